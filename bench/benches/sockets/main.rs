//! `tickrealm serve` with TLS and SQLite, and `tickrealm bots` in another process, over loopback.
//!
//! Arguments: any of `spread`, `deaf`, `town`, `restart` and `flood` (all by default), `seconds=N`, `bots=N`
//! and `mobs=N`. With `as-released`, bots do only what those of the first release do. With `postgres`, under
//! `scripts/with-postgres`, the save is there.

mod database;
mod server;
mod surges;

use std::{
    env, fs,
    path::Path,
    process::{Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tickrealm::prelude::*;
use tickrealm_bench::{Province, Report, add_square, argument};

use self::server::{Running, Server, loopback_bytes};

/// Set for a process that is to be the `tickrealm` command: the players that its province has room for.
const PROVINCE: &str = "TICKREALM_BENCH_PROVINCE";
const MOBS: &str = "TICKREALM_BENCH_MOBS";
/// Set for a process that is to be the `tickrealm` command, with the scene of the frame benchmark.
const SQUARE: &str = "TICKREALM_BENCH_SQUARE";
/// Set for a server whose tick is to be delayed by each player.
const SLOW: &str = "TICKREALM_BENCH_SLOW";
/// Pauses are random, so this mean leaves the slowest bot an accepted action for every 5 ticks.
const PACE: &str = "4.6";
/// What the bots of the first release do, in turn.
const RELEASED_ACTIVITIES: &str = "walk,gather,bank,trade,fight,drop-and-take,gather,fight";
const LOGIN_PATIENCE: Duration = Duration::from_secs(900);
const BETWEEN_SAMPLES: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS_AT_THE_LOG: Duration = Duration::from_millis(50);

struct Scene {
    name: &'static str,
    bots: u32,
    has_province: bool,
    deaf_percent: u32,
}

fn main() -> ExitCode {
    if env::var(SQUARE).is_ok() {
        return tickrealm_cli::run(|app, _| add_square(app));
    } else if let Ok(players) = env::var(PROVINCE) {
        return tickrealm_cli::run(move |app, content| match players.parse() {
            Ok(players @ 1..) => {
                let usual = Province::new(players);
                let mobs = env::var(MOBS).map_or(usual.mobs(), |it| it.parse().expect("a number"));
                usual.with_mobs(mobs).add_to(app);
                if env::var(SLOW).is_ok() {
                    surges::slow_down(app);
                }
            }
            _ => _ = app.add_plugins(GamePlugins::new(content)),
        });
    }
    let bots = argument("bots").unwrap_or(10_000);
    let scene =
        |name, bots, has_province, deaf_percent| Scene { name, bots, has_province, deaf_percent };
    let scenes: [(Scene, u32, fn(&Scene, u32) -> Report); 5] = [
        (scene("spread", bots, true, 0), 600, Scene::run),
        (scene("deaf", bots, true, 5), 600, Scene::run),
        (scene("town", 2_000, false, 0), 600, Scene::run),
        (scene("restart", bots, true, 0), 180, surges::restart),
        (scene("flood", bots, true, 0), 60, surges::flood),
    ];
    let is_named = |scene: &Scene| env::args().any(|it| it == scene.name);
    let runs_all = !scenes.iter().any(|it| is_named(&it.0));
    for (scene, seconds, run) in scenes.iter().filter(|it| runs_all || is_named(&it.0)) {
        run(scene, argument("seconds").unwrap_or(*seconds)).print();
    }
    ExitCode::SUCCESS
}

impl Scene {
    fn deaf(&self) -> usize {
        (0..self.bots).filter(|number| number % 100 < self.deaf_percent).count()
    }

    fn program(&self, folder: &Path) -> Command {
        let mut program = Command::new(env::current_exe().expect("its own path"));
        program.env(PROVINCE, if self.has_province { self.bots } else { 0 }.to_string());
        program.envs(argument("mobs").map(|it| (MOBS, it.to_string())));
        program
            .current_dir(folder)
            .env("TICKREALM_HOME", folder)
            .env("TICKREALM_DB", database::address());
        program
    }

    fn start_bots(&self, server: &Server, folder: &Path, seconds: u32) -> Running {
        let mut bots = self.program(folder);
        bots.args([
            "bots",
            &server.address,
            "--db",
            &database::address(),
            "--pace",
            PACE,
            "--json",
        ]);
        if env::args().any(|it| it == "as-released") {
            bots.args(["--only", RELEASED_ACTIVITIES]);
        }
        for (flag, value) in
            [("--count", self.bots), ("--seconds", seconds), ("--deaf", self.deaf_percent)]
        {
            bots.arg(flag).arg(value.to_string());
        }
        Running(bots.stdout(Stdio::piped()).spawn().expect("it starts"))
    }

    fn start_newcomer(&self, server: &Server, folder: &Path, number: u32) -> Running {
        let (mut bot, prefix) = (self.program(folder), format!("late{number}x"));
        bot.args([
            "bots",
            &server.address,
            "--db",
            &database::address(),
            "--count",
            "1",
            "--prefix",
            &prefix,
        ]);
        Running(bot.stdout(Stdio::null()).spawn().expect("it starts"))
    }

    /// Returns the most that were in the queue at once.
    fn await_logins(&self, server: &Server, bots: &mut Running) -> f64 {
        let (called, mut most_waiting) = (Instant::now(), 0.0);
        loop {
            let metrics = server.metrics();
            most_waiting = metrics.get("waiting_players", "").max(most_waiting);
            if metrics.get("players", "") == f64::from(self.bots) {
                eprintln!("{}: all {} are in after {:.0?}", self.name, self.bots, called.elapsed());
                return most_waiting;
            }
            let is_running = matches!(bots.0.try_wait(), Ok(None));
            assert!(is_running && called.elapsed() < LOGIN_PATIENCE, "the bots did not all get in");
            thread::sleep(BETWEEN_SAMPLES / 5);
        }
    }

    fn run(&self, seconds: u32) -> Report {
        let folder = tempfile::tempdir().expect("a folder");
        let server = Server::start(self.program(folder.path()), "127.0.0.1:0");
        let mut bots = self.start_bots(&server, folder.path(), seconds);
        self.await_logins(&server, &mut bots);

        let report = self.watch(&server, &bots, seconds, folder.path());
        let played = bots.report();
        assert_eq!(played["deaf"], self.deaf());
        assert_eq!(played["deaf_dropped"], self.deaf(), "all the deaf must be dropped in time");
        assert!(played["ticks_per_action"].is_f64(), "no action was accepted");
        let keys = [
            "ticks_per_action",
            "most_ticks_per_action",
            "latency_ms",
            "accepted",
            "disconnects",
            "disconnect_reasons",
            "deaf",
            "deaf_dropped",
            "deaf_p99_ms",
        ];
        keys.into_iter().fold(report, |report, key| report.with(key, played[key].clone()))
    }

    /// The server's side of the run, up to just before the bots leave.
    fn watch(&self, server: &Server, bots: &Running, seconds: u32, folder: &Path) -> Report {
        let counters =
            || [server.process.processor_seconds(), bots.processor_seconds(), loopback_bytes()];
        let (first, before, started) = (server.metrics(), counters(), Instant::now());
        let (threads, postgres) = (server.process.seconds_by_thread(), database::Usage::now());
        let (mut memory, mut log_sizes, mut most_since_commit) = (Vec::new(), Vec::new(), 0.0);
        while started.elapsed() + 3 * BETWEEN_SAMPLES < Duration::from_secs(seconds.into()) {
            for _ in 0..BETWEEN_SAMPLES.div_duration_f64(BETWEEN_LOOKS_AT_THE_LOG).round() as u32 {
                thread::sleep(BETWEEN_LOOKS_AT_THE_LOG);
                let log = fs::metadata(folder.join("tickrealm.db-wal")).map_or(0, |it| it.len());
                log_sizes.push(log as f64 / f64::from(1 << 20));
            }
            memory.push(server.process.resident_mib());
            most_since_commit =
                server.metrics().get("seconds_since_commit", "").max(most_since_commit);
        }
        let (last, after, seconds) =
            (server.metrics(), counters(), started.elapsed().as_secs_f64());
        let gain = |name: &str, label| last.get(name, label) - first.get(name, label);
        let [server_cores, bot_cores, loopback] =
            [0, 1, 2].map(|it| (after[it] - before[it]) / seconds);
        let (ticks, commits) =
            (gain("tick_seconds_count", ""), gain("commit_gap_seconds_count", ""));
        let has_left = f64::from(self.bots) - last.get("players", "");
        let mut by_thread = server.process.seconds_by_thread();
        for (name, seconds) in &mut by_thread {
            *seconds =
                (1e4 * (*seconds - threads.get(name).unwrap_or(&0.0)) / ticks).round() / 10.0;
        }
        let traffic = ["sent_frames", "sent_bytes", "received_frames", "received_bytes"]
            .map(|name| (name, (gain(&format!("{name}_total"), "") / ticks).round()));
        assert!(has_left <= self.deaf() as f64, "{has_left} players are gone");
        let report = Report::new("sockets")
            .with("scene", self.name)
            .with("bots", self.bots)
            .figure("seconds", seconds)
            .figure("ticks", ticks)
            .figure("late_ticks", gain("late_ticks_total", ""))
            .figure("late_ticks_with_logins", last.get("late_ticks_total", ""))
            .figure("cpu_ms", 1e3 * server_cores * seconds / ticks)
            .with(
                "cpu_ms_by_thread",
                Value::from_iter(by_thread.into_iter().filter(|it| it.1 > 0.0)),
            )
            .with("in_a_tick", Value::from_iter(traffic))
            .figure("mib", memory[memory.len() - 1])
            .figure("mean_tick_ms", 1e3 * gain("tick_seconds_sum", "") / ticks)
            .figure("commits", commits)
            .figure(
                "commits_over_3_s_apart",
                commits - gain("commit_gap_seconds_bucket", r#"le="3.0""#),
            )
            .figure("most_seconds_since_commit", most_since_commit)
            .figure("reloads", gain("reloads_total", ""))
            .with("most_mib_by_fifth", most_by_fifth(&memory))
            .figure(
                "sent_bytes_per_bot_second",
                gain("sent_bytes_total", "") / seconds / f64::from(self.bots),
            )
            .figure("loopback_bytes_per_bot_second", loopback / f64::from(self.bots))
            .with("most_write_ahead_log_mib_by_fifth", most_by_fifth(&log_sizes))
            .figure("server_cores", server_cores)
            .figure("bot_cores", bot_cores);
        match postgres {
            Some(usage) => usage.add_to(report, seconds, self.bots),
            None => report,
        }
    }
}

fn most_by_fifth(samples: &[f64]) -> Vec<f64> {
    let fifths = samples.chunks(samples.len().div_ceil(5));
    fifths.map(|it| it.iter().copied().fold(0.0, f64::max).round()).collect()
}
