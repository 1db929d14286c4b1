use std::path::Path;

use tickrealm::prelude::*;

use crate::support::Home;

#[expect(dead_code, reason = "its `main` is only compiled; its own test runs")]
#[path = "../../../template/main.rs"]
mod template;

fn approach(game: &mut Harness, player: TestClient, verb: &'static str, blueprint: &str) {
    let target = game.nearest(player, blueprint).unwrap();
    game.act(player, Interact::new(verb, target));
    game.tick();
}

#[test]
fn a_new_game_has_no_problems_and_its_quest_can_be_played_through() {
    let home = Home::new();
    home.run(&["new", "my first game"]);
    assert_eq!(home.run(&["check", "my first game"]), "No problems in my first game.\n");

    let content = ContentSource::folder(home.0.path().join("my first game"));
    let mut game = Harness::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
    let (ada, quest) = (game.join("Ada"), game.id::<Quest>("firewood"));
    approach(&mut game, ada, TALK, "woodcutter");
    game.tick_until(20, |it| it.replica(ada).contains::<Conversation>());
    game.act(ada, Respond::new(game.seen::<Conversation>(ada).serial, 0));
    game.tick();

    for _ in 0..600 {
        match game.seen::<Journal>(ada).progress(quest).unwrap().stage {
            _ if game.seen::<Focus>(ada).0.is_some() => game.tick(),
            0 => approach(&mut game, ada, ATTACK, "slime"),
            1 => approach(&mut game, ada, GATHER, "tree"),
            _ => break,
        }
    }
    approach(&mut game, ada, TALK, "woodcutter");
    game.tick_until(40, |it| it.seen::<Inventory>(ada).count(it.id("golden_sword")) == 1);
}

#[test]
fn nothing_is_overwritten() {
    let home = Home::new();
    home.write("used/player.ron", "mine");
    home.write("hidden/.gitignore", "mine");
    home.write("file", "mine");

    assert!(home.fail(&["new", "used"]).contains("has player.ron already"));
    assert!(home.fail(&["new", "hidden", "--rust"]).contains("has .gitignore already"));
    assert!(home.fail(&["new", "file"]).contains("file: "));
    assert_eq!(home.0.path().join("used").read_dir().unwrap().count(), 1);

    home.run(&["new", "hidden"]);
    for path in ["used/player.ron", "hidden/.gitignore", "file"] {
        assert_eq!(home.read(path), "mine");
    }
}

#[test]
fn a_rust_project_depends_on_a_version_a_path_or_a_repository() {
    let home = Home::new();
    home.run(&["new", "3 Towers!", "--rust"]);
    let manifest = home.read("3 Towers!/Cargo.toml");
    assert!(manifest.contains("name = \"game_3_towers\""), "{manifest}");
    let version = format!("{{ version = \"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(manifest.contains(&format!("tickrealm_cli = {version}")), "{manifest}");
    assert_eq!(home.read("3 Towers!/src/main.rs"), include_str!("../../../template/main.rs"));
    home.run(&["check", "3 Towers!/game"]);

    home.run(&["new", "cloned", "--rust", "--git", "file:///srv/tickrealm"]);
    assert_eq!(
        home.read("cloned/Cargo.toml").matches("git = \"file:///srv/tickrealm\"").count(),
        2
    );

    let source = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    home.run(&["new", "local", "--rust", "--path", source.to_str().unwrap()]);
    assert_eq!(home.read("local/Cargo.toml").matches("{ path = ").count(), 2);

    let complaint = home.fail(&["new", "lost", "--rust", "--path", "cloned"]);
    assert!(complaint.contains("does not hold Tickrealm's source"), "{complaint}");
    assert!(!home.0.path().join("lost").exists());
}
