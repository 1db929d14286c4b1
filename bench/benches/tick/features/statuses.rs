//! What it costs that every player has a status.

use tickrealm::prelude::*;
use tickrealm_bench::{Province, Report, Stage};

use super::play_in_turns;
use crate::scene::{PLAYERS, Scene};

/// It is shown to all, changes stats that fights read, has a periodic effect, and runs out and comes back.
pub(super) const STATUS: &str = r##"(
    statuses: {"vigour": (
        name: "Vigour", look: (tint: "#ffd080"), ticks: "roll(60, 140)", every: 10, each: [Heal(1)],
        stats: {"strength": 2, "defence_stab": "level.defence / 2"},
        on_end: [AddStatus("vigour")], survives_death: true,
    )},
    triggers: {"vigour": (on: Join, then: [AddStatus("vigour")])},
)"##;

pub(super) fn bearers(stage: &mut Stage) -> usize {
    let world = stage.server.world_mut();
    let status = world.resource::<Content>().id("vigour");
    world
        .query::<&Statuses>()
        .iter(world)
        .filter(|all| status.is_some_and(|it| all.find(it).is_some()))
        .count()
}

pub(super) fn compare() -> Report {
    let mut scenes =
        [&[][..], &[STATUS]].map(|it| Scene::new(Province::new(PLAYERS).with_content(it), |_| {}));
    play_in_turns(&mut scenes);
    let [without, with] = scenes.each_mut().map(|it| bearers(&mut it.stage));
    assert!(without == 0 && with > PLAYERS as usize * 99 / 100);
    let [plain, busy] = scenes.map(|it| it.tally);
    Report::new("statuses")
        .millis("without_ms", plain.ticks.mean())
        .millis("with_ms", busy.ticks.mean())
        .ratio("overhead", busy.ticks.mean(), plain.ticks.mean())
}
