//! Plays the starter game from the first login to the end of the dungeon, at a person's pace.
//!
//! `walkthrough.ron` says what to click. It and `assets/` are read as the test runs, so an edit needs no new build.
//! To see the report, run `cargo test --test suite first_hour -- --nocapture`.

mod diary;
mod steps;

use std::{fs, path::Path};

use tickrealm::items::audit;

use self::{diary::Diary, steps::Step};
use super::Adventurer;
use crate::support::*;

/// Ticks have their usual length, since crops grow by the clock. Steps are few, since nothing moves freely.
const CLOCKS: &str = "(settings: (clocks: (step_hz: 10, tick_ms: 600, send_hz: 10)))";
const TICKS_IN_A_MINUTE: u64 = 100;

#[test]
fn a_newcomer_is_led_through_an_hour_that_ends_in_the_dungeon() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let script =
        fs::read_to_string(root.join("tests/suite/starter/first_hour/walkthrough.ron")).unwrap();
    let steps: Vec<Step> =
        ron::from_str(&script).unwrap_or_else(|error| panic!("walkthrough.ron:{error}"));
    let content = ContentSource::folder(root.join("assets")).with_file("clocks.ron", CLOCKS);
    let mut ada = Adventurer::join(Harness::new(move |app| {
        _ = app.add_plugins((rules(content.clone()), diary::plugin))
    }));
    let (me, start) = (ada.me, ada.game.now().0);

    let mut idle = 0;
    for step in &steps {
        idle += step.take(&mut ada);
    }
    let (diary, played) = (ada.game.client(me).resource::<Diary>(), ada.game.now().0 - start);
    let (dullest, after) = diary.longest_gap(ada.game.now().0);
    println!("{diary}");
    println!(
        "It took {}, of which {} went to reading and deciding.",
        diary::time(played),
        diary::time(idle)
    );
    println!("The longest stretch with nothing new took {}, after {after}.", diary::time(dullest));

    let content = ada.game.client(me).resource::<Content>();
    for quest in content.ids::<Quest>() {
        assert_eq!(ada.game.quest(me, quest), QuestStatus::Completed, "{quest}");
    }
    assert_eq!(ada.game.value(me, "tithe_clears"), 1.0);
    assert!((50..=70).contains(&(played / TICKS_IN_A_MINUTE)), "it is not about an hour");
    assert!(dullest <= 2 * TICKS_IN_A_MINUTE);
    assert_eq!(diary.unguided, Vec::<String>::new(), "nothing said where to go");
    assert_eq!(audit(ada.game.server()), []);
}
