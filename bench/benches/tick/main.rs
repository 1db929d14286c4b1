//! The whole tick of a saved world: 2,000 players among 8,000 mobs, and then ten times that.

mod history;
mod players;
mod statuses;

use std::{collections::BTreeMap, env, thread, time::Duration};

use bevy::prelude::*;
use tickrealm::{
    core::Dice,
    items::{Ledger, audit},
    online::HostError,
    prelude::*,
};
use tickrealm_bench::{Province, Report, Samples, Stage, advance, timed};

const WARM_UP: u64 = 60;
/// Whole rounds of the players' chores, which take 120 ticks.
const TICKS: u64 = 360;
const TENFOLD_TICKS: u64 = 120;
/// A server commits every 2 s, which is a little less often.
const TICKS_PER_COMMIT: u64 = 3;
const HOUR: Duration = Duration::from_secs(3_600);

#[derive(Default)]
struct Times {
    /// The frame of each tick: taking in actions, the rules, sending, and on every third the save's capture.
    ticks: Samples,
    /// The 17 other frames of each tick together.
    rests: Samples,
    /// On the save's own thread.
    commits: Samples,
}

fn open(province: Province, folder: &std::path::Path, history: bool) -> Stage {
    let game = Game::new(move |app| province.add_to(app));
    let server = game.headless_app_with(Role::Server, |app| {
        let mut store = Store::create(&Database::sqlite(folder.join("save.db")))?;
        store.create_world(&NewWorldOptions::new("main"))?;
        let mut lease_request = LeaseRequest::new("main");
        lease_request.options.history = history;
        // The game's clock runs far ahead of the disk's.
        (
            lease_request.options.interval,
            lease_request.options.lease,
            lease_request.options.pause_after,
        ) = (HOUR, HOUR, HOUR);
        Ok::<_, HostError>(Saves::attach(app, store, &lease_request).map(drop)?)
    });
    Stage::new(&game, server.expect("it launches"), province.players() as usize)
}

fn await_commit(stage: &mut Stage, wanted: u64) {
    loop {
        let status = stage.server.world().resource::<Saves>().status();
        assert_eq!(status.error, None);
        if status.commits >= wanted {
            return;
        }
        thread::sleep(Duration::from_millis(5));
        advance(&mut stage.server, Duration::ZERO);
    }
}

/// Returns how many actions were sent, and how many accepted.
fn play(stage: &mut Stage, ticks: u64, times: &mut Times) -> (u64, u64) {
    let (mut dice, mut sent, mut accepted) = (Dice::new(stage.now()), 0, 0);
    let clocks = *stage.server.world().resource::<Clocks>();
    let steps = clocks.tick().div_duration_f64(clocks.step()).round() as u32;
    for _ in 0..ticks {
        let before = stage.now();
        times.rests.push((1..steps).map(|_| stage.step()).sum());
        sent += players::act(stage, &mut dice);
        let mut saves = stage.server.world_mut().resource_mut::<Saves>();
        let commit = before.is_multiple_of(TICKS_PER_COMMIT).then(|| saves.hurry());
        assert_eq!(stage.now(), before);
        times.ticks.push(stage.step());
        assert_eq!(stage.now(), before + 1);
        if let Some(wanted) = commit {
            times.commits.push(timed(|| await_commit(stage, wanted)).0);
        }
        stage.receive(|client| {
            accepted += client.messages::<ActionAnswered>().filter(|it| it.accepted).count() as u64
        });
    }
    (sent, accepted)
}

fn check_work(stage: &mut Stage, players: u32) {
    stage.check_replicas();
    let world = stage.server.world_mut();
    assert_eq!(audit(world), []);
    let banked = world.query::<&Bank>().iter(world).filter(|bank| !bank.is_empty()).count();
    let made = |id| {
        let item = world.resource::<Content>().id(id);
        let flows = world.resource::<Ledger>().iter().filter(|it| Some(it.0) == item);
        flows.map(|(.., flow)| flow.created).sum::<u64>()
    };
    let (logs, bones) = (made("logs"), made("bones"));
    eprintln!("  {logs} logs cut, {bones} bones dropped, {banked} banks in use");
    assert!(logs.min(bones).min(banked as u64) > u64::from(players) / 4, "the players idled");
}

/// Two worlds take turns tick by tick, so that whatever else the machine does slows both alike.
fn play_in_turns(mut stages: [Stage; 2], players: u32) -> [(Stage, Times); 2] {
    stages.iter_mut().for_each(|stage| _ = play(stage, WARM_UP, &mut Times::default()));
    let mut worlds = stages.map(|stage| (stage, Times::default()));
    for _ in 0..TICKS {
        worlds.iter_mut().for_each(|(stage, times)| _ = play(stage, 1, times));
    }
    worlds.iter_mut().for_each(|(stage, _)| check_work(stage, players));
    worlds
}

fn spent_by_system(stage: &Stage) -> BTreeMap<String, Duration> {
    let systems = stage.server.world().resource::<SystemRegistry>().iter();
    systems.filter_map(|it| Some((it.name().to_owned(), it.timing()?.total))).collect()
}

fn measure(players: u32, ticks: u64) -> Times {
    let (folder, province) = (tempfile::tempdir().expect("a folder"), Province::new(players));
    eprintln!("{players} players and {} mobs on {1} × {1} tiles", province.mobs(), province.side());
    let (mut stage, mut times) = (open(province, folder.path(), true), Times::default());
    play(&mut stage, WARM_UP, &mut Times::default());
    let before = spent_by_system(&stage);
    let (sent, accepted) = play(&mut stage, ticks, &mut times);
    assert!(accepted > sent * 9 / 10, "only {accepted} of {sent} actions were accepted");

    let mut spent: Vec<_> = spent_by_system(&stage)
        .into_iter()
        .map(|(name, total)| (total - before[&name], name))
        .collect();
    spent.sort();
    for (total, name) in spent.iter().rev().take(24) {
        eprintln!("  {name:<28}{:>10.2?} a tick", *total / ticks as u32);
    }
    check_work(&mut stage, players);
    times
}

fn main() {
    if env::args().any(|it| it == "--statuses") {
        return statuses::compare();
    } else if env::args().any(|it| it == "--history") {
        return history::compare();
    }
    let report = |report: Report, suffix, Times { ticks, rests, commits }: &Times| {
        report
            .millis(&format!("mean{suffix}_ms"), ticks.mean())
            .millis(&format!("p99{suffix}_ms"), ticks.percentile(99))
            .millis(&format!("between_ticks{suffix}_ms"), rests.mean())
            .millis(&format!("commit{suffix}_ms"), commits.mean())
    };
    let usual = measure(2_000, TICKS);
    let line = report(Report::new("tick"), "", &usual);
    if env::args().any(|it| it == "--small") {
        return line.print();
    }
    let tenfold = measure(20_000, TENFOLD_TICKS);
    report(line, "_10x", &tenfold)
        .ratio("growth_10x", tenfold.ticks.mean(), usual.ticks.mean())
        .print();
}
