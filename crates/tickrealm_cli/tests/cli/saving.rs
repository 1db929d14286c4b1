//! The save tools, and a server that is killed.

mod killing;
mod migrating;
#[path = "../../../../tests/suite/support/recount.rs"]
mod recount;
#[cfg(unix)]
mod standby;
mod together;
mod tools;

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::support::{Home, Running, new_postgres, psql};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "it never came about");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A home with the game of `yard.ron` in its folder `game`.
fn home_with_game() -> Home {
    let home = Home::new();
    fs::create_dir(path(&home, "game")).unwrap();
    fs::write(path(&home, "game/yard.ron"), include_str!("saving/yard.ron")).unwrap();
    home
}

fn path(home: &Home, name: &str) -> PathBuf {
    home.0.path().join(name)
}

/// `TICKREALM_TEST_PROGRAM` names a copy of the program, so that a long run outlasts a rebuild.
fn command(home: &Home, arguments: &[&str]) -> Command {
    let usual = home.command(arguments);
    let Some(program) = env::var_os("TICKREALM_TEST_PROGRAM") else { return usual };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(home.0.path()).stdin(Stdio::null());
    for (name, value) in usual.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// `serve`, running the home's game.
struct Server {
    process: Running,
    address: String,
    metrics: String,
}

impl Server {
    #[track_caller]
    fn start(home: &Home) -> Self {
        Self::start_with(home, &["--listen", "127.0.0.1:0"])
    }

    #[track_caller]
    fn start_with(home: &Home, more: &[&str]) -> Self {
        let arguments = [&["serve", "game", "--plain", "--metrics", "127.0.0.1:0"], more].concat();
        let log =
            fs::File::options().create(true).append(true).open(path(home, "serve.log")).unwrap();
        let mut process =
            Running(command(home, &arguments).stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut lines =
            BufReader::new(process.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let mut after = |start| lines.find_map(|line| line.strip_prefix(start).map(str::to_owned));
        let found = after("Listening on ").zip(after("Metrics on http://"));
        let (address, metrics) = found.unwrap_or_else(|| panic!("{}", log_of(home)));
        Self { process, address, metrics }
    }

    /// The metric `name` of the world "main".
    fn metric(&self, name: &str) -> u64 {
        let (mut socket, mut page) = (TcpStream::connect(&self.metrics).unwrap(), String::new());
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        socket.read_to_string(&mut page).unwrap();
        let start = format!("tickrealm_{name}{{world=\"main\"}} ");
        let value = page.lines().find_map(|line| line.strip_prefix(&start));
        value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
    }

    /// Asks it to stop, as a service manager would.
    fn shut_down(mut self) -> ExitStatus {
        let id = self.process.0.id().to_string();
        assert!(Command::new("sh").args(["-c", "kill -TERM $0", &id]).status().unwrap().success());
        wait_until(|| self.process.0.try_wait().unwrap().is_some());
        self.process.0.wait().unwrap()
    }
}

fn log_of(home: &Home) -> String {
    fs::read_to_string(path(home, "serve.log")).unwrap()
}

/// It reads a copy, so that the server finds the file and its log as they were left.
fn read_save<T>(home: &Home, file: &str, read: impl FnOnce(&rusqlite::Connection) -> T) -> T {
    let copy = tempfile::tempdir().unwrap();
    for name in [file.to_owned(), format!("{file}-wal")].iter().filter(|it| path(home, it).exists())
    {
        fs::copy(path(home, name), copy.path().join(name)).unwrap();
    }
    read(&rusqlite::Connection::open(copy.path().join(file)).unwrap())
}

/// It also checks the history, which an imported save lacks.
fn recount_of(home: &Home, file: &str) -> recount::Recount {
    read_save(home, file, |sql| {
        let recount = recount::Recount::of(sql);
        recount.assert_history_adds_up(sql);
        recount
    })
}
