use std::net::{TcpListener, TcpStream};

use super::*;
use crate::release_1::assert_keeps_its_fields;

#[test]
fn bots_do_every_chore_briskly_and_report_it() {
    let home = village(200);
    // Loopback is spared both.
    let limits = ["--limit", "connections_per_address=1", "--limit", "registrations_per_hour=1"];
    let (_server, address) = home.serve("127.0.0.1:0", &[&["game"], &limits[..]].concat());

    // Eight pairs cover every chore at once, and in 60 ticks each gets through two.
    let report = home.run(&["bots", &address, "--count", "16", "--seconds", "12", "--json"]);
    let report: Value = serde_json::from_str(&report).unwrap();
    for kind in ["walk", "fight", "gather", "bank", "chat"] {
        assert!(report["accepted"][kind].as_u64() > Some(0), "no {kind} in {report}");
    }
    assert!(report["ticks_per_action"].as_f64().unwrap() <= 5.0, "{report}");
    let [mean, slowest] =
        ["ticks_per_action", "most_ticks_per_action"].map(|it| report[it].as_f64());
    assert!(slowest >= mean, "{report}");
    assert!(report["latency_ms"]["max"].as_u64() > Some(0), "{report}");
    assert_eq!(report["disconnects"], 0);
    assert!(report["ticks"].is_u64(), "{report}");
}

#[test]
fn bots_that_stop_reading_are_dropped_and_no_others() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game", "--limit", "idle_seconds=3"]);

    let flags = ["--count", "4", "--deaf", "2", "--seconds", "18", "--json"];
    let report = home.run(&[&["bots", &address], &flags[..]].concat());
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_keeps_its_fields("bots", &report);
    let counts = ["bots", "deaf", "deaf_dropped", "disconnects"].map(|it| report[it].as_u64());
    assert_eq!(counts, [4, 2, 2, 0].map(Some), "{report}");
    for phase in ["before", "during"] {
        assert!(report["deaf_p99_ms"][phase].as_u64() > Some(0), "{report}");
    }
}

#[test]
fn bots_report_why_they_were_disconnected() {
    let home = village(100);
    home.run(&["password", "Boss", "--create"]);
    home.run(&["operator", "Boss"]);
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut boss = Agent::join(&home, &address, "Boss");
    boss.next_of("view");

    let mut bots = home.command(&["bots", &address, "--count", "1", "--seconds", "120"]);
    let mut bots = Running(bots.stdout(Stdio::piped()).spawn().unwrap());
    let has_set_off = |it: &Value| it["name"] == "bot0" && it["at"] != json!([0, 0, 0]);
    boss.next(|it| it["entities"].as_array().is_some_and(|all| all.iter().any(has_set_off)));
    boss.send(json!({"action": "core.command", "args": "kick bot0"}));

    let report = std::io::read_to_string(bots.0.stdout.take().unwrap()).unwrap();
    assert_says(&report, "Latency: median");
    assert_says(&report, "Disconnects: 1\n  1 × An operator has kicked you.");
}

#[test]
fn bots_that_cannot_log_in_say_why() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game", "--limit", "connections=1"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    assert_says(&home.fail(&["bots", &address, "--count", "1"]), "the limit `connections`");
}

#[test]
fn a_wrong_address_is_explained() {
    let home = Home::new();
    assert_says(&home.fail(&["bots", "http://127.0.0.1:1"]), "is no address; write `host`");

    // The near end of a connection is a port of the test's own, on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let deaf = held.local_addr().unwrap().to_string();
    for command in [&["bots", &deaf][..], &["agent", &deaf, "--name", "Ada"]] {
        assert_says(&home.fail(command), &format!("Cannot reach wss://{deaf}"));
    }
}
