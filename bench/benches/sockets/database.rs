//! Where the server saves, and what that costs PostgreSQL.

use std::{env, fs, process::Command};

use tickrealm_bench::Report;

use crate::server::processor_seconds;

fn postgres() -> Option<String> {
    let server = || env::var("TICKREALM_TEST_POSTGRES").expect("scripts/with-postgres runs this");
    env::args().any(|it| it == "postgres").then(|| server() + "/postgres")
}

pub(crate) fn address() -> String {
    postgres().unwrap_or_else(|| "tickrealm.db".to_owned())
}

fn query(sql: &str) -> f64 {
    let output = Command::new("psql").args([&address(), "-Atc", sql]).output().expect("it runs");
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("a number")
}

/// What PostgreSQL has used so far.
pub(crate) struct Usage {
    seconds: f64,
    log_bytes: f64,
}

impl Usage {
    pub(crate) fn now() -> Option<Self> {
        postgres()?;
        let parent = query("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)");
        let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
        let all = format!("{parent} {}", children.expect("this is Linux"));
        Some(Self {
            seconds: all.split_whitespace().map(processor_seconds).sum(),
            log_bytes: query("SELECT pg_current_wal_lsn() - '0/0'"),
        })
    }

    /// Reports the use since this one was taken, `seconds` ago.
    pub(crate) fn add_to(self, report: Report, seconds: f64, bots: u32) -> Report {
        let (now, bots) = (Self::now().expect("it still runs"), f64::from(bots));
        report
            .figure("postgres_cores", (now.seconds - self.seconds) / seconds)
            .figure("log_bytes_per_bot_second", (now.log_bytes - self.log_bytes) / seconds / bots)
            .figure("database_bytes_per_bot", query("SELECT pg_database_size('postgres')") / bots)
    }
}
