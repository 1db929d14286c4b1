use super::*;

#[test]
fn each_pages_example_loads_on_top_of_the_starter_game_and_passes_the_check() {
    for page in [
        "instances",
        "realm",
        "parties",
        "dungeons",
        "houses",
        "duels",
        "guilds",
        "mail",
        "market",
        "leaderboards",
    ] {
        let text = std::fs::read_to_string(format!(
            "{}/docs/content/{page}.md",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let examples: Vec<_> =
            text.split("```").skip(1).step_by(2).filter_map(|it| it.strip_prefix("ron")).collect();
        assert!(!examples.is_empty(), "{page} has no example");
        let mut content = ContentSource::default().with_file("game.ron", r#"(extends: "starter")"#);
        for (number, example) in examples.into_iter().enumerate() {
            content = content.with_file(format!("{number}.ron"), example);
        }
        assert_eq!(TestGame::start_from(content).0.findings(), [""; 0], "in {page}");
    }
}
