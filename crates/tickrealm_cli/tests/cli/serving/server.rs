use std::{io::Read, net::TcpStream};

use super::*;

pub(super) const SERVE: [&str; 6] =
    ["serve", "game", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"];

/// Starts `command`, and returns it with the addresses of its game and its metrics.
pub(super) fn start(home: &Home, command: &mut Command) -> (Running, String, String) {
    let [out, log] =
        ["serve.out", "serve.log"].map(|it| File::create(home.0.path().join(it)).unwrap());
    let mut server = Running(command.stdout(out).stderr(log).spawn().unwrap());
    let (game, metrics) = eventually(|| {
        assert_eq!(server.0.try_wait().unwrap(), None, "{}", read(home, "serve.log"));
        let out = read(home, "serve.out");
        let (game, metrics) = out.strip_suffix('\n')?.split_once("\nMetrics on http://")?;
        Some((game.strip_prefix("Listening on ")?.to_owned(), metrics.to_owned()))
    });
    (server, game, metrics)
}

fn ask_for_metrics(address: &str) -> TcpStream {
    let mut scraper = TcpStream::connect(address).unwrap();
    scraper.set_read_timeout(Some(PATIENCE)).unwrap();
    scraper.write_all(b"GET /metrics HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").unwrap();
    scraper
}

pub(super) fn scrape(address: &str) -> String {
    let mut text = String::new();
    ask_for_metrics(address).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn metrics_count_ticks_systems_players_bytes_and_queues() {
    let home = village(100);
    let (_server, address, metrics) = start(&home, &mut home.command(&SERVE));
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");

    let system = r#"tickrealm_system_seconds_total{world="main",system="net.send"}"#;
    // A player is counted from their first whole tick, which is after their first view.
    let wanted = [system, "\ntickrealm_players{world=\"main\"} 1\n"];
    let text = eventually(|| {
        Some(scrape(&metrics)).filter(|text| wanted.iter().all(|it| text.contains(it)))
    });
    let value = |name: &str| {
        let found = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        found.unwrap_or_else(|| panic!("no {name} in {text}")).parse::<f64>().unwrap()
    };
    assert!(text.starts_with("HTTP/1.1 200") && text.ends_with("# EOF\n"));
    for name in ["sent_bytes_total", "received_bytes_total", r#"tick_seconds_count{world="main"}"#]
    {
        assert!(value(&format!("tickrealm_{name}")) > 0.0, "{name}");
    }
    assert_eq!(value("tickrealm_queued_logins"), 0.0);
    value(r#"tickrealm_queued_bytes{world="main"}"#);
}

#[cfg(unix)]
#[test]
fn on_a_signal_the_server_saves_and_exits_cleanly() {
    let home = village(100);
    let mut place = json!([0, 0, 0]);
    for (signal, goal) in [("INT", json!([0, 1, 0])), ("TERM", json!([1, 1, 0]))] {
        let (mut server, address) = home.serve("127.0.0.1:0", &["game"]);
        let mut ada = Agent::join(&home, &address, "Ada");
        assert_eq!(ada.next_of("view")["me"]["at"], place);
        ada.send(json!({"action": "tiles.walk", "args": goal}));
        ada.next(|it| it["me"]["at"] == goal);
        // She would keep calling a port that is no longer the test's.
        drop(ada);

        let kill = format!("kill -{signal} {}", server.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(eventually(|| server.0.try_wait().unwrap()).code(), Some(0));
        assert_says(&read(&home, "serve.log"), "the world is saved and closed");
        place = goal;
    }
}

#[cfg(unix)]
#[test]
fn accepting_resumes_after_callers_have_taken_all_the_files_that_they_may() {
    let home = village(100);
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -n 80 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_tickrealm")]);
    shell.args(SERVE).current_dir(home.0.path()).env_remove("TICKREALM_DB").env_remove("RUST_LOG");
    let (_server, address, metrics) = start(&home, &mut shell);
    let mut bob = Agent::join(&home, &address, "Bob");
    bob.next_of("view");

    let port = address.trim_start_matches("wss://");
    let crowd: Vec<_> = (0..100).map(|_| TcpStream::connect(port).unwrap()).collect();
    // Half of the 80 are kept for saving, 10 of the rest for turning callers away, and 5 for the web page.
    eventually(|| scrape(&metrics).contains("\ntickrealm_connections 25\n").then_some(()));
    bob.send(json!({"action": "tiles.walk", "args": [0, 5, 0]}));
    bob.next(|it| it["me"]["at"] == json!([0, 5, 0]));
    drop(crowd);

    Agent::join(&home, &address, "Ada").next_of("view");
    assert_says(&scrape(&metrics), "tickrealm_connections");
}

#[test]
fn even_the_fullest_log_holds_no_password_token_or_escape() {
    let home = village(100);
    let mut command = home.command(&SERVE);
    let (_server, address, _) = start(&home, command.arg("--log-json").env("RUST_LOG", "trace"));
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.send(json!({"action": "online.say", "args": ["World", "\u{1b}[2J"]}));
    ada.until_told("cannot be shown");
    let complaint = home.fail(&["agent", &address, "--name", "Eve\u{1b}[2J"]);
    assert!(complaint.contains("A name must be") && !complaint.contains('\u{1b}'));
    let mut guess = home.command(&["agent", &address, "--name", "Ada"]);
    assert!(!guess.env("TICKREALM_PASSWORD", "battery staple").output().unwrap().status.success());

    let log = read(&home, "serve.log");
    let lines = log[..log.rfind('\n').unwrap()].lines();
    let events: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|it| it["fields"]["message"] == "login refused"));
    for secret in [PASSWORD, "battery staple", "[2J"] {
        let hexadecimal: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!log.contains(secret) && !log.contains(&hexadecimal), "{secret} is in the log");
    }
    // A token is 64 hexadecimal digits, and so is the certificate's fingerprint.
    let long_numbers = log.split(|it: char| !it.is_ascii_hexdigit()).filter(|it| it.len() >= 64);
    assert!(long_numbers.into_iter().all(|it| read(&home, "known_servers").contains(it)));
}

#[test]
fn options_that_make_no_sense_are_explained() {
    let home = village(100);
    for (options, complaint) in [
        (["--limit", "players=5"], "there is no limit `players=5`; there are: "),
        (["--limit", "frame_bytes=lots"], "needs a whole number, as in `frame_bytes=65536`"),
        (["--limit", "idle_seconds=99999999"], "a limit is too large"),
        (["--limit", "admissions_per_second=0"], "too small: `admissions_per_second=0`"),
        (["--cert", "missing.pem"], "missing.pem"),
    ] {
        assert_says(&home.fail(&[&SERVE[..], &options].concat()), complaint);
    }
    let exposed = ["serve", "game", "--plain", "--listen", "0.0.0.0:0"];
    assert_says(&home.fail(&exposed), "would show passwords");
}

#[test]
fn a_watching_server_takes_up_a_saved_file_and_logs_a_broken_one() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game", "--watch"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");

    let file = home.0.path().join("game/more.ron");
    fs::write(&file, "(props: {").unwrap();
    eventually(|| read(&home, "serve.log").contains("more.ron:1").then_some(()));
    let obelisk = r#"(
        npcs: {"obelisk": (name: "Obelisk")},
        legends: {"more": (tiles: {'o': (spawn: "obelisk")})},
        maps: {"more": (origin: (2, 2), layer: 9, legend: "more", rows: ["o"])},
    )"#;
    fs::write(&file, obelisk).unwrap();
    ada.next(|view| view["entities"].to_string().contains("Obelisk"));
}
