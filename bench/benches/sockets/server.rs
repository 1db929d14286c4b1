//! The server's process, as seen from outside. Its memory and processor time are read from Linux's `/proc`.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
};

use serde_json::Value;
use tickrealm_bench::other_threads;

/// Ends its process when it is dropped.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Running {
    /// Waits for the line of JSON that it ends with.
    pub(crate) fn report(&mut self) -> Value {
        serde_json::from_reader(self.0.stdout.take().expect("it is piped")).expect("it reports")
    }

    fn proc(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.0.id())).unwrap_or_default()
    }

    pub(crate) fn resident_mib(&self) -> f64 {
        let status = self.proc("status");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        number(line.and_then(|it| it.split_whitespace().next())) / 1_024.0
    }

    /// Threads that share a name are added up.
    pub(crate) fn seconds_by_thread(&self) -> BTreeMap<String, f64> {
        let mut seconds = BTreeMap::new();
        for (name, time) in other_threads(&self.0.id().to_string()) {
            *seconds.entry(name).or_default() += time.as_secs_f64();
        }
        seconds
    }

    pub(crate) fn processor_seconds(&self) -> f64 {
        processor_seconds(&self.0.id().to_string())
    }
}

/// Of a process, with those of its children that have ended.
pub(crate) fn processor_seconds(process: &str) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(11).take(4).map(|hundredths| number(Some(hundredths)) / 100.0).sum()
}

fn number(text: Option<&str>) -> f64 {
    text.and_then(|it| it.parse().ok()).unwrap_or(f64::NAN)
}

/// All that has crossed loopback, both ways, with the headers of TLS, TCP and IP.
pub(crate) fn loopback_bytes() -> f64 {
    let devices = fs::read_to_string("/proc/net/dev").unwrap_or_default();
    let line = devices.lines().find_map(|line| line.trim_start().strip_prefix("lo:"));
    number(line.and_then(|it| it.split_whitespace().next()))
}

pub(crate) struct Server {
    pub(crate) process: Running,
    pub(crate) address: String,
    metrics: String,
}

impl Server {
    pub(crate) fn start(mut program: Command, address: &str) -> Self {
        program.args(["serve", "--listen", address, "--metrics", "127.0.0.1:0"]);
        let mut process = Running(
            program.env("RUST_LOG", "warn").stdout(Stdio::piped()).spawn().expect("it starts"),
        );
        let mut lines = BufReader::new(process.0.stdout.as_mut().expect("it is piped")).lines();
        let [address, metrics] = ["Listening on ", "Metrics on http://"].map(|prefix| {
            let line = lines.next().and_then(Result::ok).expect("the server starts");
            line.strip_prefix(prefix).expect("it says where it listens").to_owned()
        });
        Self { process, address, metrics }
    }

    /// Stops it as a service manager would.
    pub(crate) fn stop(mut self) {
        let sent = Command::new("kill").arg(self.process.0.id().to_string()).status();
        assert!(sent.and_then(|_| self.process.0.wait()).is_ok_and(|it| it.success()), "it stops");
    }

    pub(crate) fn metrics(&self) -> Metrics {
        let (mut socket, mut text) =
            (TcpStream::connect(&self.metrics).expect("it is up"), String::new());
        let request = b"GET /metrics HTTP/1.1\r\nHost: bench\r\nConnection: close\r\n\r\n";
        socket
            .write_all(request)
            .and_then(|()| socket.read_to_string(&mut text))
            .expect("it answers");
        Metrics(text)
    }
}

pub(crate) struct Metrics(String);

impl Metrics {
    /// The value of the first line of this `name` that has `label` in it.
    pub(crate) fn get(&self, name: &str, label: &str) -> f64 {
        let mut lines =
            self.0.lines().filter_map(|it| it.strip_prefix("tickrealm_")?.strip_prefix(name));
        let line = lines.find(|rest| rest.starts_with([' ', '{']) && rest.contains(label));
        number(line.and_then(|it| it.rsplit(' ').next()))
    }
}
