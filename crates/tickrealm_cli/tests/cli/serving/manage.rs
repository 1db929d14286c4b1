//! `manage`, beside a running server.

use std::{io::Read, net::TcpStream};

use super::*;

#[track_caller]
pub(super) fn manage(home: &Home, line: &str) -> Value {
    let arguments: Vec<_> =
        ["manage", "--json", "--reason", "a test"].into_iter().chain(line.split(' ')).collect();
    serde_json::from_str(&home.run(&arguments)).unwrap()
}

/// Sends one request, and returns the whole response.
pub(super) fn request(address: &str, head: &str, body: &str) -> String {
    let (host, mut response) = (address.split("//").last().unwrap(), String::new());
    let mut socket = TcpStream::connect(host).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let own_host = if head.contains("Host:") { String::new() } else { format!("Host: {host}\r\n") };
    write!(
        socket,
        "{head}\r\n{own_host}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    socket.read_to_string(&mut response).unwrap();
    response
}

fn notices(view: &Value) -> &Value {
    &view["me"]["components"]["online.notices"]
}

#[test]
fn a_warning_waits_until_it_is_read_and_a_player_chooses_a_new_name() {
    let home = village(100);
    let (_server, address) = home.serve("127.0.0.1:0", &["game"]);
    home.run(&["password", "Rude"]);
    home.run(&["password", "Bob", "--reason", "A friend"]);
    assert_eq!(manage(&home, "actions")["actions"][0]["reason"], "A friend");
    assert_says(&home.fail(&["manage", "warn", "Rude", "Stop"]), "give a reason");
    manage(&home, "warn Rude Stop");
    let mut player = Agent::join(&home, &address, "Rude");
    player.next(|it| notices(it)["warning"] == "Stop");
    player.send(json!({"action": "online.answer_notice", "args": "Acknowledge"}));
    player.next(|it| it["type"] == "view" && notices(it).is_null());
    assert_eq!(manage(&home, "player Rude")["account"]["unread_warning"], Value::Null);

    manage(&home, "rename Rude");
    player.next(|it| it["me"]["name"].as_str().is_some_and(|name| name.starts_with("Player-")));
    for taken in ["rude", "Bob"] {
        player.send(json!({"action": "online.answer_notice", "args": {"ChooseName": taken}}));
        player.until_told("That name is taken.");
    }
    player.send(json!({"action": "online.answer_notice", "args": {"ChooseName": "Polite"}}));
    player.next(|it| it["me"]["name"] == "Polite" && notices(it).is_null());
    player.send(
        json!({"action": "online.say", "args": [{"Private": "polite"}, "Found by the new name"]}),
    );
    player.next(|it| it["data"]["text"] == "Found by the new name");
    drop(player);
    Agent::join(&home, &address, "Rude").next(|it| it["me"]["name"] == "Polite");
}

#[cfg(unix)]
#[test]
fn a_player_is_muted_mended_and_erased_while_online_and_the_recording_replays() {
    let home = village(100);
    let (server, address) = home.serve("127.0.0.1:0", &["game", "--record", "run.rec"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    manage(&home, "mute Ada 1h");
    eventually(|| {
        manage(&home, "player Ada")["character"]["state"].get("tiles.position").map(drop)
    });
    manage(&home, "give Ada gem 3");
    ada.until_told("An operator has given you 3");
    ada.send(json!({"action": "online.say", "args": ["Nearby", "Hello"]}));
    ada.until_told("You are muted.");
    // Her client comes back by itself.
    manage(&home, "set Ada tiles.position (5,6,0)");
    ada.next(|it| it["me"]["at"] == json!([5, 6, 0]));
    assert_says(&home.run(&["manage", "history", "--player", "Ada"]), "Ada (inventory)");
    eventually(|| (manage(&home, "status")["worlds"][0]["players"] == 1).then_some(()));

    manage(&home, "erase Ada --confirm Ada");
    assert_says(&home.fail(&["manage", "player", "Ada"]), "no account called");
    assert!(server.terminate());
    home.run(&["replay", "run.rec", "game"]);
    assert_says(&home.fail(&["manage", "announce", "Hello"]), "no world is running");
}

#[test]
fn backups_are_scheduled_recounted_thinned_and_restored_and_a_failure_shows() {
    let home = village(100);
    let folder = home.0.path().join("tickrealm.db.backups");
    fs::create_dir(&folder).unwrap();
    let old = ["backup-2020-01-01T00-00-00Z.db", "mine.db"].map(|it| folder.join(it));
    old.iter().for_each(|it| fs::write(it, "").unwrap());
    let mut command = home.command(&super::server::SERVE);
    let (server, address, metrics) =
        super::server::start(&home, command.args(["--limit", "backup_seconds=1"]));
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    eventually(|| {
        manage(&home, "player Ada")["character"]["state"].get("items.inventory").map(drop)
    });
    manage(&home, "give Ada coins 70000");
    let latest = || manage(&home, "backups")["backups"][0].clone();
    let backup = eventually(|| {
        Some(latest()).filter(|it| it["items"].as_u64() >= Some(70_000) && !old[0].exists())
    });
    assert_eq!((&backup["differences"], old[1].exists()), (&json!({}), true));
    assert_says(&super::server::scrape(&metrics), "tickrealm_backup_failed 0");

    let kept = home.0.path().join("kept");
    fs::copy(backup["file"].as_str().unwrap(), home.0.path().join("backup.db")).unwrap();
    // The server makes the folder again if it is quicker.
    eventually(|| {
        _ = fs::remove_dir_all(&kept);
        fs::rename(&folder, &kept).and_then(|()| fs::write(&folder, "in the way")).ok()
    });
    eventually(|| {
        super::server::scrape(&metrics).contains("tickrealm_backup_failed 1").then_some(())
    });
    eventually(|| {
        home.run(&["manage", "status"]).contains("The latest backup failed").then_some(())
    });
    manage(&home, "take Ada coins 70000");
    drop((ada, server));
    home.run(&["restore", "backup.db"]);
    assert_says(&home.run(&["manage", "player", "Ada"]), "70000");
    assert_eq!(manage(&home, "actions")["actions"][0]["what"], "restore from backup.db");
}

#[test]
fn a_recount_reports_items_that_the_ledger_does_not_know() {
    let home = village(100);
    let (server, address) = home.serve("127.0.0.1:0", &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    eventually(|| {
        manage(&home, "player Ada")["character"]["state"].get("items.inventory").map(drop)
    });
    manage(&home, "give Ada coins 12345");
    drop((ada, server));
    let sql = rusqlite::Connection::open(home.0.path().join("tickrealm.db")).unwrap();
    sql.execute("UPDATE state SET data = replace(data, 'count:12345', 'count:12350')", []).unwrap();
    assert_says(&home.run(&["manage", "back-up"]), "differ from the ledger: coins +5");
}

#[cfg(unix)]
#[test]
fn a_restart_counts_down_and_brings_the_players_back() {
    let home = village(100);
    let port =
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (server, address) = home.serve(&port, &["game"]);
    let mut ada = Agent::join(&home, &address, "Ada");
    ada.next_of("view");
    assert!(request(&address, "GET /ready HTTP/1.1", "").starts_with("HTTP/1.1 200"));
    for (line, heard) in [
        ("announce Soon", "Announcement: Soon"),
        ("restart 10m", "restarts in 10 minutes"),
        ("restart cancel", "called off"),
        ("restart 3s", "restarts in"),
    ] {
        manage(&home, line);
        ada.until_told(heard);
    }
    eventually(|| (read(&home, "serve.log").matches("logged in").count() == 2).then_some(()));
    ada.send(json!({"action": "tiles.walk", "args": [0, 5, 0]}));
    ada.next(|it| it["me"]["at"] == json!([0, 5, 0]));
    drop(ada);
    assert!(server.terminate());
    assert_eq!(read(&home, "serve.log").matches("the world is open").count(), 2);
}
