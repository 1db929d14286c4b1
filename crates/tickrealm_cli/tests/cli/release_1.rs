//! The commands and agents' lines of the first release. `tests/fixtures/release-1/README.md` says what a
//! failure means.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::*;

#[expect(dead_code, reason = "its `main` is only compiled; its own test runs")]
#[path = "../../../../tests/fixtures/release-1/main.rs"]
mod project;

fn frozen(name: &str) -> String {
    format!("{}/../../tests/fixtures/release-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The tests that have each report at hand call this.
#[track_caller]
pub(crate) fn assert_keeps_its_fields(name: &str, report: &Value) {
    let list = fs::read_to_string(frozen("reports.txt")).unwrap();
    let lines = list.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    let fields: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    assert!(!fields.is_empty(), "there is no report `{name}`");
    for field in fields {
        assert!(report.pointer(&format!("/{field}")).is_some(), "{report} has lost `{field}`");
    }
}

#[test]
fn every_subcommand_and_flag_is_still_offered() {
    let home = Home::new();
    let list = fs::read_to_string(frozen("commands.txt")).unwrap();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        let (command, flags) = line.split_once(':').unwrap();
        if !cfg!(feature = "window") && ["play", "join"].contains(&command) {
            continue;
        }
        let arguments: Vec<_> = command.split(' ').chain(["--help"]).collect();
        let help = home.run(&arguments);
        // One flag's description may mention another.
        let offered: Vec<_> = help
            .lines()
            .flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')))
            .map(|flag| flag.trim_end_matches(','))
            .collect();
        for flag in flags.split_whitespace() {
            assert!(offered.contains(&flag), "`{command}` has lost `{flag}`");
        }
    }
}

#[test]
fn the_frozen_game_passes_its_check() {
    Home::new().run(&["check", &frozen("game")]);
}

#[test]
fn every_line_of_an_agent_is_still_understood() {
    let home = Home::new();
    let (_server, address) = home.serve("127.0.0.1:0", &[&frozen("game")]);
    let mut agent = home.command(&["agent", &address, "--name", "Scout"]);
    let output = agent.stdin(File::open(frozen("agent.jsonl")).unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let events: Vec<Value> = printed.lines().map(|it| serde_json::from_str(it).unwrap()).collect();

    let lines = fs::read_to_string(frozen("agent.jsonl")).unwrap();
    let answers: Vec<_> =
        events.iter().filter(|it| it["type"] == "sent" || it["type"] == "error").collect();
    for (line, answer) in lines.lines().zip(&answers) {
        assert_eq!(answer["type"], "sent", "{line}: {answer}");
    }
    assert_eq!(answers.len(), lines.lines().count());

    let first = |field: &str, value: &str| events.iter().find(|it| it[field] == value).unwrap();
    let (hello, view) = (first("type", "hello"), first("type", "view"));
    let (answered, chat) = (first("name", "core.answered"), first("name", "online.chat"));
    for (event, pointer) in [
        (hello, "/version"),
        (hello, "/actions/0/action"),
        (hello, "/actions/0/description"),
        (answers[0], "/serial"),
        (answered, "/data/serial"),
        (answered, "/data/accepted"),
        (chat, "/data/channel"),
        (chat, "/data/from"),
        (chat, "/data/speaker"),
        (chat, "/data/text"),
        (view, "/tick"),
        (view, "/me/id"),
        (view, "/me/name"),
        (view, "/me/offers"),
        (view, "/me/components/core.health/current"),
        (view, "/me/components/tiles.run_energy/points"),
        (view, "/inventory/0/slot"),
        (view, "/inventory/0/item"),
        (view, "/inventory/0/name"),
        (view, "/inventory/0/count"),
        (view, "/inventory/0/noted"),
        (view, "/inventory/0/offers/0/label"),
        (view, "/inventory/0/offers/0/action"),
        (view, "/inventory/0/offers/0/args"),
        (view, "/entities/0/id"),
        (view, "/entities/0/name"),
        (view, "/entities/0/at"),
        (view, "/entities/0/offers"),
        (view, "/entities/0/components/content.blueprint"),
    ] {
        assert!(event.pointer(pointer).is_some(), "{event} has lost {pointer}");
    }
    assert_eq!(view["me"]["at"], json!([0, 0, 0]));
}
