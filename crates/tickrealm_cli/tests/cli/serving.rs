//! `serve`, and the commands that join it.

mod admin;
mod agents;
mod bots;
mod console;
mod manage;
mod replays;
mod server;
#[cfg(unix)]
mod slips;
#[cfg(target_os = "linux")]
mod surroundings;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    process::{ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::support::*;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
const FIELD: &str = include_str!("../../../../tests/suite/support/world.ron");
const VILLAGE: &str = r#"(
    legends: {"village": (tiles: {'B': (spawn: "booth"), '*': (spawn: "bush"), 'd': (spawn: "dummy")})},
    regions: {"ring": (name: "Ring", from: (-20, -19), to: (19, 19), multi_combat: true)},
    maps: {"village": (origin: (-2, -2), legend: "village", rows: ["B   *", "     ", "     ", "     ", "d   d"])},
)"#;

#[track_caller]
fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} does not say {part:?}");
}

/// A home with a small, quick game in the folder `game`.
fn village(tick_ms: u32) -> Home {
    let home = Home::new();
    let game = home.0.path().join("game");
    fs::create_dir(&game).unwrap();
    let field = FIELD.replace("tick_ms: 100", &format!("tick_ms: {tick_ms}"));
    fs::write(game.join("field.ron"), field).unwrap();
    fs::write(game.join("village.ron"), VILLAGE).unwrap();
    home
}

#[cfg(unix)]
impl Running {
    fn signal(&self, name: &str) {
        let sent = std::process::Command::new("kill")
            .args(["-s", name, &self.0.id().to_string()])
            .status();
        assert!(sent.unwrap().success());
    }

    /// Returns whether it says that all is saved.
    fn terminate(mut self) -> bool {
        self.signal("TERM");
        eventually(|| self.0.try_wait().unwrap()).success()
    }
}

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.0.path().join(file)).unwrap()
}

/// A running `agent`.
struct Agent {
    process: Running,
    output: BufReader<ChildStdout>,
}

impl Agent {
    fn join(home: &Home, address: &str, name: &str) -> Self {
        let mut command = home.command(&["agent", address, &format!("--name={name}")]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), process: Running(child) }
    }

    fn send(&mut self, line: impl ToString) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{}", line.to_string()).unwrap();
    }

    /// The next event that `is_wanted`. If none comes, the agent's input is ended, so that it stops.
    #[track_caller]
    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool + Sync) -> Value {
        let (output, process) = (&mut self.output, &mut self.process.0);
        let found = thread::scope(|scope| {
            let reader = scope.spawn(|| {
                output
                    .lines()
                    .map(|it| serde_json::from_str(&it.unwrap()).unwrap())
                    .find(&is_wanted)
            });
            let started = Instant::now();
            while !reader.is_finished() {
                process.stdin.take_if(|_| started.elapsed() > PATIENCE);
                thread::sleep(Duration::from_millis(5));
            }
            reader.join().unwrap()
        });
        found.expect("the agent prints it")
    }

    #[track_caller]
    fn next_of(&mut self, kind: &str) -> Value {
        self.next(|it| it["type"] == kind)
    }

    #[track_caller]
    fn until_told(&mut self, text: &str) {
        self.next(|it| it["data"].as_str().is_some_and(|line| line.contains(text)));
    }
}
