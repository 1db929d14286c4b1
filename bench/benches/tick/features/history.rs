//! What keeping the history of items costs the tick, and the commit.

use std::path::Path;

use tickrealm::{
    prelude::*,
    store::wire::{MoveFilter, Stamp},
};
use tickrealm_bench::{Province, Report};

use super::play_in_turns;
use crate::scene::{PLAYERS, Scene};

fn moves_in(folder: &Path) -> usize {
    let all = MoveFilter {
        realm: None,
        account: None,
        item: None,
        between: (Stamp(0), Stamp::END),
        most: u32::MAX,
    };
    let store = Store::open(&Database::sqlite(folder.join("save.db")));
    store.and_then(|mut it| it.moves(&all)).expect("the save opens").len()
}

pub(super) fn compare() -> Report {
    let mut scenes = [false, true]
        .map(|has_history| Scene::new(Province::new(PLAYERS), |it| it.history = has_history));
    play_in_turns(&mut scenes);
    let moves = scenes.each_ref().map(|it| moves_in(it.folder.path()));
    let [without, with] = scenes.map(|it| it.tally);
    eprintln!("  {} moves recorded", moves[1]);
    assert!(moves[0] == 0 && moves[1] > 10 * PLAYERS as usize);
    Report::new("history")
        .millis("without_ms", without.ticks.mean())
        .millis("with_ms", with.ticks.mean())
        .ratio("overhead", with.ticks.mean(), without.ticks.mean())
        .millis("commit_without_ms", without.commits.mean())
        .millis("commit_with_ms", with.commits.mean())
}
