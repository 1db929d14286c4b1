//! A saved world whose players walk, fight, gather, bank and chat among four times as many mobs.

use std::{collections::BTreeMap, thread, time::Duration};

use bevy::prelude::*;
use tempfile::TempDir;
use tickrealm::{
    core::Dice,
    items::{Ledger, audit},
    online::HostError,
    prelude::*,
};
use tickrealm_bench::{
    Province, Report, Samples, Stage, advance, cpu_of, helpers_cpu, other_threads, timed,
};

use crate::players;

pub(crate) const PLAYERS: u32 = 2_000;
pub(crate) const WARM_UP: u32 = 60;
/// Whole rounds of the players' chores, which take 120 ticks.
pub(crate) const TICKS: u32 = 360;
/// A server commits every 2 s, which is a little less often.
const TICKS_PER_COMMIT: u64 = 3;
const HOUR: Duration = Duration::from_secs(3_600);

/// What has happened since the warm-up.
#[derive(Default)]
pub(crate) struct Tally {
    /// The frame of each tick: taking in actions, the rules, sending, and on every third the save's capture.
    pub(crate) ticks: Samples,
    /// On the save's own thread.
    pub(crate) commits: Samples,
    /// Of the world's thread, in all frames.
    cpu: Duration,
    sent: u64,
    accepted: u64,
    messages: u64,
    /// Summed over ticks and witnesses.
    in_view: usize,
}

pub(crate) struct Scene {
    pub(crate) stage: Stage,
    pub(crate) tally: Tally,
    pub(crate) folder: TempDir,
    dice: Dice,
}

impl Scene {
    pub(crate) fn new(province: Province, configure: impl FnOnce(&mut SaveOptions)) -> Self {
        let (folder, game) =
            (tempfile::tempdir().expect("a folder"), Game::new(move |app| province.add_to(app)));
        let mut request = LeaseRequest::new("main");
        // The game's clock runs far ahead of the disk's.
        let options = &mut request.options;
        (options.interval, options.lease, options.pause_after) = (HOUR, HOUR, HOUR);
        options.history = true;
        configure(options);
        let server = game.headless_app_with(Role::Server, |app| {
            let mut store = Store::create(&Database::sqlite(folder.path().join("save.db")))?;
            store.create_world(&NewWorldOptions::new("main"))?;
            Ok::<_, HostError>(Saves::attach(app, store, &request).map(drop)?)
        });
        let stage = Stage::new(&game, server.expect("it launches"), province.players() as usize);
        Self { stage, tally: default(), folder, dice: Dice::new(1) }
    }

    pub(crate) fn tick(&mut self) {
        let Self { stage, tally, dice, .. } = self;
        let (clocks, before) = (*stage.server.world().resource::<Clocks>(), stage.now());
        let steps = clocks.tick().div_duration_f64(clocks.step()).round() as u32;
        tally.cpu += cpu_of(|| (1..steps).for_each(|_| _ = stage.step()));
        tally.sent += players::act(stage, dice);
        let mut saves = stage.server.world_mut().resource_mut::<Saves>();
        let commit = before.is_multiple_of(TICKS_PER_COMMIT).then(|| saves.hurry());
        assert_eq!(stage.now(), before);
        tally.cpu += cpu_of(|| tally.ticks.push(stage.step()));
        assert_eq!(stage.now(), before + 1);
        if let Some(wanted) = commit {
            tally.commits.push(timed(|| await_commit(stage, wanted)).0);
        }
        stage.receive(|client| {
            let answers = client.messages::<ActionAnswered>();
            tally.accepted += answers.filter(|it| it.accepted).count() as u64;
            tally.messages += client.message_names().count() as u64;
        });
        tally.in_view += stage.witnesses().map(|it| it.entities().count()).sum::<usize>();
    }

    /// `more` adds to what the players do before each tick.
    pub(crate) fn measure(&mut self, ticks: u32, mut more: impl FnMut(&mut Stage)) -> Report {
        let mut play = |scene: &mut Self, ticks| {
            scene.tally = default();
            for _ in 0..ticks {
                more(&mut scene.stage);
                scene.tick();
            }
        };
        play(self, WARM_UP);
        let before = (spent_by_system(&self.stage), helpers_cpu(), saving_cpu());
        play(self, ticks);
        let (helpers, saving) = (helpers_cpu() - before.1, saving_cpu() - before.2);

        let mut spent: Vec<_> = spent_by_system(&self.stage)
            .into_iter()
            .map(|(name, total)| (total - before.0[&name], name))
            .collect();
        spent.sort();
        for (total, name) in spent.iter().rev().take(40) {
            eprintln!("  {name:<28}{:>10.2?} a tick", *total / ticks);
        }
        self.check_work();
        let (tally, per_tick) = (&self.tally, |count: u64| count as f64 / f64::from(ticks));
        Report::new("tick")
            .millis("cpu_ms", (tally.cpu + helpers) / ticks)
            .millis("mean_ms", tally.ticks.mean())
            .millis("p99_ms", tally.ticks.percentile(99))
            .millis("commit_ms", tally.commits.mean())
            .millis("saving_cpu_ms", saving / ticks)
            .figure("actions", per_tick(tally.accepted))
            .figure("messages", per_tick(tally.messages))
            .figure("in_view", per_tick((tally.in_view / self.stage.witnesses().count()) as u64))
    }

    pub(crate) fn check_work(&mut self) {
        let (Tally { sent, accepted, .. }, players) = (&self.tally, self.stage.clients.len());
        assert!(*accepted > sent * 9 / 10, "only {accepted} of {sent} actions were accepted");
        self.stage.check_replicas();
        let world = self.stage.server.world_mut();
        assert_eq!(audit(world), []);
        let banked = world.query::<&Bank>().iter(world).filter(|bank| !bank.is_empty()).count();
        let made = |id| {
            let item = world.resource::<Content>().id(id);
            let flows = world.resource::<Ledger>().iter().filter(|it| Some(it.0) == item);
            flows.map(|(.., flow)| flow.created as usize).sum::<usize>()
        };
        let (logs, bones) = (made("logs"), made("bones"));
        eprintln!("  {logs} logs cut, {bones} bones dropped, {banked} banks in use");
        assert!(logs.min(bones).min(banked) > players / 4, "the players idled");
    }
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

fn saving_cpu() -> Duration {
    other_threads("self").into_iter().filter(|it| it.0 == "saves").map(|it| it.1).sum()
}

fn spent_by_system(stage: &Stage) -> BTreeMap<String, Duration> {
    let systems = stage.server.world().resource::<SystemRegistry>().iter();
    systems.filter_map(|it| Some((it.name().to_owned(), it.timing()?.total))).collect()
}
