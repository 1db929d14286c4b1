//! Ordinary surroundings do not stop the game.

use std::{net::TcpStream, process::Command};

use super::*;
use crate::support::{new_postgres, psql};

/// Starts `serve` from a shell that has run `setup`, with its log going to `log`.
fn serve_after(home: &Home, setup: &str, log: Stdio, arguments: &[&str]) -> (Running, String) {
    let serve = home.command(&[&["serve", "game", "--listen", "127.0.0.1:0"], arguments].concat());
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("{setup}; exec \"$@\""), "sh"])
        .arg(serve.get_program())
        .args(serve.get_args());
    shell.current_dir(home.0.path()).env_remove("TICKREALM_DB").stdout(Stdio::piped()).stderr(log);
    let (mut server, mut line) = (Running(shell.spawn().unwrap()), String::new());
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (server, line.trim().strip_prefix("Listening on ").expect("it listens").to_owned())
}

fn log_file(home: &Home) -> Stdio {
    fs::File::create(home.0.path().join("serve.log")).unwrap().into()
}

#[test]
fn a_log_whose_reader_has_left_or_stalled_holds_nothing_up() {
    for has_left in [true, false] {
        let (home, (reader, mut writer)) = (village(100), std::io::pipe().unwrap());
        // A pipe holds this much, so the next write waits.
        writer.write_all(&[b'.'; 1 << 16]).unwrap();
        let _reader = (!has_left).then_some(reader);
        let (server, address) = serve_after(&home, ":", writer.into(), &[]);
        Agent::join(&home, &address, "Ada").next_of("view");
        assert!(server.terminate());
        assert_says(&home.run(&["export"]), "Ada");
    }
}

#[test]
fn a_hangup_stops_the_server_unless_it_runs_under_nohup() {
    let home = village(100);
    let (server, address) = serve_after(&home, "trap '' HUP", log_file(&home), &[]);
    server.signal("HUP");
    Agent::join(&home, &address, "Ada").next_of("view");
    assert!(!read(&home, "serve.log").contains("shutting down"));
    assert!(server.terminate());

    let mut command = Command::new("env");
    command.args([
        "--default-signal=HUP",
        env!("CARGO_BIN_EXE_tickrealm"),
        "serve",
        "game",
        "--listen",
        "127.0.0.1:0",
    ]);
    let command =
        command.current_dir(home.0.path()).env_remove("TICKREALM_DB").stdout(Stdio::null());
    let mut server = Running(command.stderr(log_file(&home)).spawn().unwrap());
    eventually(|| read(&home, "serve.log").contains("listening").then_some(()));
    server.signal("HUP");
    assert!(eventually(|| server.0.try_wait().unwrap()).success());
}

#[test]
fn callers_past_the_limit_on_open_files_leave_some_for_the_save() {
    let home = village(100);
    let (server, address) = serve_after(&home, "ulimit -n 200", log_file(&home), &["--plain"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    let callers: Vec<_> = (0..300)
        .map(|_| TcpStream::connect(address.trim_start_matches("ws://")).unwrap())
        .collect();
    let open = || fs::read_dir(format!("/proc/{}/fd", server.0.id())).unwrap().count();
    eventually(|| (open() > 90).then_some(()));
    ada.send(json!({"action": "tiles.walk", "args": [0, 5, 0]}));
    ada.next(|it| it["me"]["at"] == json!([0, 5, 0]));
    assert!(open() < 160, "{} files are open", open());
    assert_says(&read(&home, "serve.log"), "raise `ulimit -n`");
    assert!(server.terminate());
    drop(callers);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_debug_log_holds_no_hash() {
    let (home, url) = (village(100), new_postgres("debug_log"));
    let (server, address) =
        serve_after(&home, "export RUST_LOG=debug", log_file(&home), &["--db", &url]);
    Agent::join(&home, &address, "Ada").next_of("view");
    assert!(server.terminate());

    let query = "SELECT password_hash FROM accounts UNION ALL SELECT hash FROM tokens";
    let hashes = psql(&url, query);
    let log = read(&home, "serve.log");
    assert_says(&log, "executing statement");
    assert_eq!(hashes.lines().map(|it| log.contains(it)).collect::<Vec<_>>(), [false, false]);
    assert!(!log.contains("PRIVATE KEY"));
}
