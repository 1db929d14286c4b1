//! What it costs that every player has a status.

use tickrealm::prelude::*;
use tickrealm_bench::{Province, Report, Stage};

use crate::{TICKS, Times, WARM_UP, check_work, open, play};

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

/// Two worlds take turns tick by tick, so that whatever else the machine does slows both alike.
pub(crate) fn compare() {
    let folders = [(); 2].map(|()| tempfile::tempdir().expect("a folder"));
    let mut worlds = [("", &folders[0]), (STATUS, &folders[1])].map(|(ron, folder)| {
        let mut stage = open(Province::new(PLAYERS).with_content(ron), folder.path());
        play(&mut stage, WARM_UP, &mut Times::default());
        (stage, Times::default())
    });
    for _ in 0..TICKS {
        worlds.iter_mut().for_each(|(stage, times)| _ = play(stage, 1, times));
    }
    worlds.iter_mut().for_each(|(stage, _)| check_work(stage, PLAYERS));
    let [(mut without, plain), (mut with, busy)] = worlds;
    assert!(bearers(&mut without) == 0 && bearers(&mut with) > PLAYERS as usize * 99 / 100);
    Report::new("statuses")
        .millis("without_ms", plain.ticks.mean())
        .millis("with_ms", busy.ticks.mean())
        .ratio("overhead", busy.ticks.mean(), plain.ticks.mean())
        .print();
}
