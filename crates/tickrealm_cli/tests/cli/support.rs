use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Child, Command, Output, Stdio},
};

use tempfile::TempDir;

pub(crate) const PASSWORD: &str = "correct horse";

/// A user's empty folder, in which the program runs and keeps its data.
pub(crate) struct Home(pub(crate) TempDir);

/// A process that is killed when this is dropped.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Home {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickrealm"));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
            .env("TICKREALM_HOME", self.0.path())
            .env("TICKREALM_PASSWORD", PASSWORD)
            .env_remove("TICKREALM_DB");
        command
    }

    /// Runs a command that must succeed, and returns what it printed.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs a command that must fail, and returns its complaint.
    #[track_caller]
    pub(crate) fn fail(&self, arguments: &[&str]) -> String {
        let Output { status, stderr, .. } = self.command(arguments).output().unwrap();
        assert!(!status.success(), "{arguments:?} succeeded");
        String::from_utf8(stderr).unwrap()
    }

    /// Starts `serve`, logging to `serve.log`, and returns it with its address once it listens.
    #[track_caller]
    pub(crate) fn serve(&self, listen: &str, arguments: &[&str]) -> (Running, String) {
        let log = self.0.path().join("serve.log");
        let mut command = self.command(&[&["serve", "--listen", listen], arguments].concat());
        let mut server = Running(
            command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap(),
        );
        let mut line = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("Listening on ");
        (
            server,
            address
                .unwrap_or_else(|| panic!("{}", std::fs::read_to_string(log).unwrap()))
                .to_owned(),
        )
    }
}

/// What PostgreSQL answers to `query`, a row to a line.
#[track_caller]
pub(crate) fn psql(url: &str, query: &str) -> String {
    let Output { status, stdout, stderr } =
        Command::new("psql").args([url, "-XAtqc", query]).output().unwrap();
    assert!(status.success(), "{query}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The URL of a new database.
pub(crate) fn new_postgres(name: &str) -> String {
    let server = std::env::var("TICKREALM_TEST_POSTGRES").expect("scripts/with-postgres sets it");
    psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
    format!("{server}/{name}")
}
