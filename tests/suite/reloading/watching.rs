use std::{
    fs, thread,
    time::{Duration, Instant},
};

use super::*;

#[track_caller]
fn eventually(game: &mut TestGame, is_done: impl Fn(&TestGame) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done(game) {
        assert!(Instant::now() < deadline, "the folder was not reloaded");
        thread::sleep(Duration::from_millis(20));
        game.tick();
    }
}

#[test]
fn a_watched_folder_is_reloaded_and_operators_are_told_what_is_wrong_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("gems.ron");
    fs::write(folder.path().join("world.ron"), include_str!("../support/world.ron")).unwrap();
    let (mut game, ada) = TestGame::start_from(ContentSource::folder(folder.path()).watched());
    let bob = game.join("Bob");
    game.character(ada).insert(Operator);
    let greeting = game.last_notice(bob).to_owned();

    fs::write(&file, r#"(items: {"ruby": (name: "Ruby")})"#).unwrap();
    eventually(&mut game, |game| name_on_client(game, bob, "ruby").is_some());
    assert_eq!(game.last_notice(ada), "The content is reloaded.");

    fs::write(&file, "(items: {\n\"ruby\": (nme: \"Garnet\")})").unwrap();
    let complaint = "gems.ron:2: unknown field `nme`; did you mean `name`?";
    eventually(&mut game, |game| game.last_notice(ada).ends_with(complaint));
    assert_eq!(name_on_client(&game, bob, "ruby").unwrap(), "Ruby");
    assert_eq!(game.last_notice(bob), greeting, "only operators are told");

    fs::remove_file(&file).unwrap();
    eventually(&mut game, |game| name_on_client(game, bob, "ruby").is_none());
}
