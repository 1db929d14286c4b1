//! What keeping the history of items costs the tick, and the commit.

use std::path::Path;

use tickrealm::{
    prelude::*,
    store::wire::{MoveFilter, Stamp},
};
use tickrealm_bench::{Province, Report};

use crate::{open, play_in_turns};

const PLAYERS: u32 = 2_000;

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

pub(crate) fn compare() {
    let folders = [(); 2].map(|()| tempfile::tempdir().expect("a folder"));
    let stages = [0, 1].map(|at| open(Province::new(PLAYERS), folders[at].path(), at == 1));
    let [(_, without), (_, with)] = play_in_turns(stages, PLAYERS);
    let moves = folders.each_ref().map(|it| moves_in(it.path()));
    eprintln!("  {} moves recorded", moves[1]);
    assert!(moves[0] == 0 && moves[1] > 10 * PLAYERS as usize);
    Report::new("history")
        .millis("without_ms", without.ticks.mean())
        .millis("with_ms", with.ticks.mean())
        .ratio("overhead", with.ticks.mean(), without.ticks.mean())
        .millis("commit_without_ms", without.commits.mean())
        .millis("commit_with_ms", with.commits.mean())
        .print();
}
