use super::*;

#[test]
fn the_manuals_mechanics_load_on_top_of_the_starter_game_and_pass_the_check() {
    let mut content = ContentSource::default().with_file("game.ron", r#"(extends: "starter")"#);
    for page in
        ["formulas", "effects", "stats", "statuses", "abilities", "item-data", "events", "screens", "weather"]
    {
        let text = std::fs::read_to_string(format!(
            "{}/docs/content/{page}.md",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let examples = text.split("```").skip(1).step_by(2).filter_map(|it| it.strip_prefix("ron"));
        for (number, example) in examples.enumerate() {
            content = content.with_file(format!("{page}-{number}.ron"), example);
        }
    }
    assert_eq!(TestGame::start_from(content).0.findings(), [""; 0]);
}

#[test]
fn the_manuals_guidance_loads_on_top_of_the_starter_game() {
    let page = include_str!("../../../docs/content/guidance.md");
    let examples = page.split("```").skip(1).step_by(2).filter_map(|it| it.strip_prefix("ron"));
    let content = examples.enumerate().fold(starter_content(), |content, (number, example)| {
        content.with_file(format!("guidance-{number}.ron"), example)
    });
    let (game, ada) = TestGame::start_from(content);
    assert!(game.seen::<tickrealm::story::QuestOffers>(ada).contains(&game.id("kindling")));
}

#[test]
fn the_manual_has_every_term_event_and_word() {
    let folder = std::fs::read_dir(format!("{}/docs/content", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut manual: String =
        folder.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    manual += include_str!("../../../docs/content.md");
    let (game, _) = TestGame::start("");
    let content = game.server().resource::<Content>();
    let keys = tickrealm::content::declared_keys(game.server()).into_iter().map(|it| it.1);
    let stats = content
        .ids::<Stat>()
        .into_iter()
        .filter(|it| !it.contains("attack_") && !it.contains("defence_"));
    let names = content.term_names().map(|it| it.0).chain(content.event_names()).chain(keys);
    let is_missing = |name: &&str| {
        !["`", ".", "(", ":"].iter().any(|end| manual.contains(&format!("`{name}{end}")))
    };
    let missing: Vec<&str> = names.map(|it| it as &str).chain(stats).filter(is_missing).collect();
    assert_eq!(missing, [""; 0]);
}
