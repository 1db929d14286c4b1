//! A save knows which game it belongs to.

use super::*;

fn game_of(ron: &'static str) -> Game {
    let base = r#"(grounds: {"turf": ()}, terrains: {"land": (seed: 1, origin: (-5, -5), size: (11, 11), bands: [(ground: "turf")])},
        skills: {"arms": (name: "Arms")}, players: {"player": (name: "Hero", start: (0, 0))},
        props: {"urn": (name: "Urn")})"#;
    let content = ContentSource::default().with_file("base.ron", base).with_file("more.ron", ron);
    Game::new(move |app| _ = app.add_plugins(rules(content.clone())))
}

#[track_caller]
fn assert_is_refused(save: &Save, game: &Game, world: &str) {
    let rows = || save.column::<String>("SELECT key || data FROM state ORDER BY 1");
    let (before, refusal) = (rows(), save.try_run(game, world).err().expect("it is refused"));
    assert!(refusal.contains("belongs to another game"), "{refusal}");
    assert_eq!(rows(), before);
}

#[test]
fn a_game_with_other_definitions_is_refused_even_in_a_new_world() {
    let save = Save::new();
    stop(save.run(&game_of("()")));
    assert_is_refused(&save, &field_game(""), "main");
    assert_is_refused(&save, &field_game(""), "second");
    stop(save.run(&game_of(r#"(items: {"a": (name: "A"), "b": (name: "B")})"#)));
    stop(save.run(&field_game("(settings: (game: (adopts_saves: true)))")));
    stop(save.run(&field_game("")));
}

#[test]
fn an_id_tells_apart_games_that_are_alike_and_joins_those_that_are_not() {
    let save = Save::new();
    stop(save.run(&game_of("()")));
    stop(save.run(&game_of(r#"(settings: (game: (id: "harbor")))"#)));
    assert_is_refused(&save, &game_of(r#"(settings: (game: (id: "hills")))"#), "main");
    assert_is_refused(&save, &game_of("()"), "main");
    stop(save.run(&field_game(r#"(settings: (game: (id: "harbor")))"#)));
}

#[test]
fn a_save_of_format_1_is_known_by_its_blueprints() {
    let folder = TempDir::new().unwrap();
    std::fs::copy(format_1::fixture("save.db"), folder.path().join("save.db")).unwrap();
    assert_is_refused(&Save::within(folder), &game_of("()"), "main");
}
