//! Everyone at once: after a restart, and at a world that cannot hold them.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm::prelude::*;
use tickrealm_bench::Report;

use crate::{BETWEEN_SAMPLES, LOGIN_PATIENCE, SLOW, Scene, server::Server};

const PLAY_BEFORE_RESTART: Duration = Duration::from_secs(10);
/// A world counts as full once it has taken nobody for this long.
const FULL_AFTER: Duration = Duration::from_secs(30);
/// Bots that share a machine with the server run out of time before it does, unless its players cost more.
const DELAY_PER_PLAYER: Duration = Duration::from_micros(100);

/// Stands for a game whose rules take longer for each player.
pub(crate) fn slow_down(app: &mut App) {
    let spec = SystemSpec::tick(TickStage::World, "province.delay", "Waits for each player.");
    app.declare_system(spec, |players: Query<(), With<Player>>| {
        thread::sleep(DELAY_PER_PLAYER * players.iter().len() as u32);
    });
}

/// The bots play for `seconds` in all, which must leave them time to come back.
pub(crate) fn restart(scene: &Scene, seconds: u32) -> Report {
    let folder = tempfile::tempdir().expect("a folder");
    let first = Server::start(scene.program(folder.path()), "127.0.0.1:0");
    let mut bots = scene.start_bots(&first, folder.path(), seconds);
    scene.await_logins(&first, &mut bots);
    thread::sleep(PLAY_BEFORE_RESTART);

    let (address, stopped) = (first.address.replace("wss://", ""), Instant::now());
    first.stop();
    let (stopping, server) =
        (stopped.elapsed(), Server::start(scene.program(folder.path()), &address));
    let (down, most_waiting) = (stopped.elapsed(), scene.await_logins(&server, &mut bots));
    let (returning, metrics) = (stopped.elapsed() - down, server.metrics());
    let played = bots.report();
    assert_eq!(played["disconnects"], scene.bots, "each lost its link once");
    Report::new("restart")
        .with("bots", scene.bots)
        .figure("stopping_seconds", stopping.as_secs_f64())
        .figure("down_seconds", down.as_secs_f64())
        .figure("returning_seconds", returning.as_secs_f64())
        .figure("most_waiting", most_waiting)
        .with("last_in_queue", played["last_in_queue"].clone())
        .figure("late_ticks", metrics.get("late_ticks_total", ""))
}

pub(crate) fn flood(scene: &Scene, seconds: u32) -> Report {
    assert!(
        seconds <= 60,
        "`flood` plays for at most 60 seconds, as bots that cannot enter give up"
    );
    let folder = tempfile::tempdir().expect("a folder");
    let mut program = scene.program(folder.path());
    program.env(SLOW, "1");
    let server = Server::start(program, "127.0.0.1:0");
    let mut bots = scene.start_bots(&server, folder.path(), seconds);
    let (started, mut grown, mut players) = (Instant::now(), Instant::now(), 0.0);
    while players == 0.0 || grown.elapsed() < FULL_AFTER {
        assert!(
            started.elapsed() < LOGIN_PATIENCE && players < f64::from(scene.bots),
            "it never filled"
        );
        thread::sleep(BETWEEN_SAMPLES);
        let now = server.metrics().get("players", "");
        if now > players * 1.02 {
            (players, grown) = (now, Instant::now());
        }
    }

    // The limit follows the load, so a newcomer may also find a place in the queue.
    let before = server.metrics();
    let _newcomers: Vec<_> = (0..10)
        .map(|number| {
            thread::sleep(Duration::from_secs(seconds.into()) / 10);
            scene.start_newcomer(&server, folder.path(), number)
        })
        .collect();
    let after = server.metrics();
    assert!(matches!(bots.0.try_wait(), Ok(None)), "the bots have given up");
    let gain = |name| after.get(name, "") - before.get(name, "");
    Report::new("flood")
        .with("bots", scene.bots)
        .figure("players", after.get("players", ""))
        .figure("waiting", after.get("waiting_players", ""))
        .figure("refusals", after.get("refused_players_total", ""))
        .figure("mean_tick_ms", 1e3 * gain("tick_seconds_sum") / gain("tick_seconds_count"))
        .figure("ticks_with_logins", after.get("tick_seconds_count", ""))
        .figure("late_ticks_with_logins", after.get("late_ticks_total", ""))
}
