use super::*;

#[test]
fn the_manuals_mechanics_load_on_top_of_the_starter_game_and_pass_the_check() {
    let mut content = ContentSource::default().with_file("game.ron", r#"(extends: "starter")"#);
    for page in [
        "formulas",
        "effects",
        "stats",
        "statuses",
        "abilities",
        "item-data",
        "events",
        "screens",
        "weather",
    ] {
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
