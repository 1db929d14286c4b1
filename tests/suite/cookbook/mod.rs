//! The recipes in `examples/cookbook`, each played as its page says.

mod fights;
mod magic;
mod town;

use std::{fs, path::PathBuf};

use crate::support::*;

const USE: &str = "story.use_object";
/// The first ability in the menu of a thing, and of an item.
const FIRST_OF_THING: &str = "abilities.thing_1";
const FIRST_OF_ITEM: &str = "abilities.item_1";
/// On the road south of the town, where there may be fighting.
const ROAD: Tile = tile(0, -9);

fn folder(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), path].iter().collect()
}

/// A recipe, with ticks that take one step each.
fn recipe(name: &str) -> (TestGame, TestClient) {
    const CLOCKS: &str = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";
    let content = ContentSource::folder(folder("examples/cookbook").join(name));
    let (mut game, ada) = TestGame::start_from(content.with_file("clocks.ron", CLOCKS));
    game.ticks(2);
    assert_eq!(game.findings(), [""; 0]);
    (game, ada)
}

#[track_caller]
fn find(game: &TestGame, client: TestClient, blueprint: &str) -> EntityId {
    game.nearest(client, blueprint).unwrap_or_else(|| panic!("no `{blueprint}` is in view"))
}

#[test]
fn each_recipe_is_short_and_has_a_page() {
    let index = fs::read_to_string(folder("docs/cookbook.md")).unwrap();
    let recipes: Vec<_> =
        fs::read_dir(folder("examples/cookbook")).unwrap().map(Result::unwrap).collect();
    assert!(recipes.len() >= 14);
    for recipe in recipes {
        let name = recipe.file_name().into_string().unwrap();
        let files = fs::read_dir(recipe.path()).unwrap().map(|it| it.unwrap().path());
        let is_source = |it: &PathBuf| it.extension().is_some_and(|it| it == "ron" || it == "rhai");
        let text: String =
            files.filter(is_source).map(|it| fs::read_to_string(it).unwrap()).collect();
        let lines = text.lines().filter(|it| !it.trim().starts_with("//")).count();
        assert!(lines <= 70, "{name} has {lines} lines");
        assert!(folder(&format!("docs/cookbook/{name}.md")).exists(), "{name} has no page");
        assert!(index.contains(&format!("(cookbook/{name}.md)")), "{name} is not listed");
    }
}
