//! What it costs that every player has a status.

use tickrealm::prelude::*;
use tickrealm_bench::{Province, Report, Stage};

use crate::{open, play_in_turns};

const PLAYERS: u32 = 2_000;
/// It is shown to all, changes stats that fights read, has a periodic effect, and runs out and comes back.
const STATUS: &str = r##"(
    statuses: {"vigour": (
        name: "Vigour", look: (tint: "#ffd080"), ticks: "roll(60, 140)", every: 10, each: [Heal(1)],
        stats: {"strength": 2, "defence_stab": "level.defence / 2"},
        on_end: [AddStatus("vigour")], survives_death: true,
    )},
    triggers: {"vigour": (on: Join, then: [AddStatus("vigour")])},
)"##;

fn bearers(stage: &mut Stage) -> usize {
    let world = stage.server.world_mut();
    let status = world.resource::<Content>().id("vigour");
    world
        .query::<&Statuses>()
        .iter(world)
        .filter(|all| status.is_some_and(|it| all.find(it).is_some()))
        .count()
}

pub(crate) fn compare() {
    let folders = [(); 2].map(|()| tempfile::tempdir().expect("a folder"));
    let stages = [("", &folders[0]), (STATUS, &folders[1])]
        .map(|(ron, folder)| open(Province::new(PLAYERS).with_content(ron), folder.path(), true));
    let [(mut without, plain), (mut with, busy)] = play_in_turns(stages, PLAYERS);
    assert!(bearers(&mut without) == 0 && bearers(&mut with) > PLAYERS as usize * 99 / 100);
    Report::new("statuses")
        .millis("without_ms", plain.ticks.mean())
        .millis("with_ms", busy.ticks.mean())
        .ratio("overhead", busy.ticks.mean(), plain.ticks.mean())
        .print();
}
