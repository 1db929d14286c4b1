//! Copies of the starter game's dungeon.

use std::{fs, path::Path, time::Duration};

use bevy::prelude::*;
use tickrealm::{core::Dice, items::audit, prelude::*};
use tickrealm_bench::{Report, Samples, Stage, timed};

use crate::{commit, open, settle, use_ability};

const LIVE: usize = 500;
const TICKS: u64 = 300;
const CHURNED: usize = 10_000;
const AT_ONCE: usize = 20;

const CONTENT: &str = r#"(
    extends: "starter",
    players: {"player": (levels: {"hitpoints": 99, "defence": 99})},
    abilities: {
        // Whoever stays is put past the first door, among the mobs.
        "descend": (name: "Descend", on_bar: [], then: [EnterDungeon("tithe_cellars"), After(9, [Teleport(204, 10, -1)], "on")]),
        "close": (name: "Close", on_bar: [], then: [DropItem(item: "coins"), CloseInstance]),
    },
)"#;

fn start(world: &str, players: usize, folder: &Path) -> Stage {
    open(ContentSource::default().with_file("game.ron", CONTENT), world, players, folder)
}

fn count_open(stage: &Stage) -> usize {
    stage.server.world().resource::<Instances>().iter().len()
}

/// Sends each idle player after a mob of their own instance, or on a walk.
fn keep_busy(stage: &mut Stage, dice: &mut Dice) {
    let world = stage.server.world_mut();
    let mut mobs = world.query_filtered::<(&EntityId, &Position), (With<Mob>, Without<Dying>)>();
    let mobs: Vec<_> = mobs.iter(world).map(|(&id, at)| (id, at.tile())).collect();
    for client in 0..stage.clients.len() {
        let me = stage.character(client);
        let (at, is_idle) = (
            me.get::<Position>().expect("a place").tile(),
            me.get::<Focus>().is_none_or(|it| it.0.is_none()),
        );
        if is_idle && dice.chance(1, 3) {
            match mobs
                .iter()
                .filter(|it| it.1.distance(at) <= 12)
                .min_by_key(|it| it.1.distance(at))
            {
                Some(mob) if dice.chance(2, 3) => {
                    stage.clients[client].act(&Interact::new(ATTACK, mob.0))
                }
                _ => stage.clients[client].act(&Walk(at.offset(dice.offset(8), dice.offset(8)))),
            };
        }
    }
}

/// All frames of a tick, and the wait for its commit.
fn time_tick(stage: &mut Stage) -> Duration {
    let time = timed(|| {
        stage.step_to_tick();
        stage.now().is_multiple_of(3).then(|| commit(stage));
    });
    stage.receive(|_| {});
    time.0
}

pub(crate) fn live(report: Report, folder: &Path) -> Report {
    let (mut stage, mut dice) = (start("live", LIVE, folder), Dice::new(1));
    let (descend, mut opening) = (use_ability(&stage, "descend"), Vec::new());
    for first in (0..LIVE).step_by(AT_ONCE) {
        stage.clients[first..][..AT_ONCE].iter_mut().for_each(|it| _ = it.act(&descend));
        opening.push(time_tick(&mut stage));
    }
    let (mut playing, mut fighters) = (Vec::new(), 0);
    for _ in 0..TICKS {
        keep_busy(&mut stage, &mut dice);
        playing.push(time_tick(&mut stage));
        fighters += (0..LIVE).filter(|&it| stage.character(it).contains::<InCombat>()).count();
        assert_eq!(count_open(&stage), LIVE);
    }
    stage.check_replicas();
    let (world, fighters) = (stage.server.world(), fighters / TICKS as usize);
    assert!(audit(world).is_empty() && fighters > LIVE / 4, "{fighters} were fighting");

    let tick = world.resource::<Clocks>().tick();
    let late = opening.iter().chain(&playing).filter(|&&it| it > tick).count();
    let [opening, playing] = [opening, playing].map(Samples::from_iter);
    report
        .with("live_instances", LIVE)
        .with("entities", world.resource::<EntityIndex>().iter().count())
        .with("fighting", fighters)
        .with("late_ticks", late)
        .millis("tick_median_ms", playing.median())
        .millis("tick_most_ms", playing.percentile(100))
        .millis("opening_tick_most_ms", opening.percentile(100))
}

fn resident_mib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("this is Linux");
    let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:")).expect("it is listed");
    line.trim_end_matches("kB").trim().parse::<f64>().expect("a number") / 1024.0
}

pub(crate) fn churn(report: Report, folder: &Path) -> Report {
    let mut stage = start("churn", AT_ONCE, folder);
    let (steps, mut memory) = (
        [("descend", AT_ONCE), ("close", 0)].map(|it| (use_ability(&stage, it.0), it.1)),
        Vec::new(),
    );
    for _ in 0..CHURNED / AT_ONCE {
        for (ability, left_open) in &steps {
            stage.clients.iter_mut().for_each(|it| _ = it.act(ability));
            (0..2).for_each(|_| settle(&mut stage));
            assert_eq!(count_open(&stage), *left_open);
        }
        memory.push(resident_mib());
    }
    let tenths: Vec<_> = memory
        .chunks(memory.len() / 10)
        .map(|it| it.iter().sum::<f64>() / it.len() as f64)
        .collect();
    eprintln!("resident MiB in each tenth: {tenths:.1?}");
    report
        .with("opened_and_closed", CHURNED)
        .figure("second_tenth_mib", tenths[1])
        .figure("last_tenth_mib", tenths[9])
        .figure("memory_growth", tenths[9] / tenths[1])
}
