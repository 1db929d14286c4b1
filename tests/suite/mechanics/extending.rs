use super::*;

#[test]
fn a_game_changes_single_fields_of_the_game_that_it_extends() {
    let ron = r#"(extends: "starter", items: {"bread": (value: 77)}, players: {"player": (start: (3, 0))})"#;
    let (game, ada) = TestGame::start_from(ContentSource::default().with_file("mine.ron", ron));
    let bread = game.client(ada).resource::<Content>().get::<Item>(game.id("bread")).unwrap();
    assert_eq!((bread.value, bread.name.contains("read")), (77, true));
    assert_eq!((game.at(ada), game.carried(ada, "bronze_sword")), (tile(3, 0), 1));
}

#[test]
fn a_fault_in_a_changed_definition_is_at_its_own_line() {
    let ron = "(extends: \"starter\", items: {\n\"bread\": (value: 77),\n\"coins\": (valeu: 2)})";
    let errors = content_errors(ContentSource::default().with_file("mine.ron", ron));
    assert_eq!((errors.len(), &*errors[0].file, errors[0].line), (1, "mine.ron", 3));
}
