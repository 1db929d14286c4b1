use super::{recount::held, *};

/// Runs one command as the operator Ada, who is made if need be.
#[track_caller]
fn admin(home: &Home, server: &Server, line: &str) -> String {
    let words: Vec<_> = line.split(' ').collect();
    home.run(&[&["admin", &server.address, "--name", "Ada"], &words[..]].concat())
}

fn served_home() -> (Home, Server) {
    let home = home_with_game();
    home.run(&["password", "Ada", "--create"]);
    home.run(&["operator", "Ada"]);
    let server = Server::start(&home);
    (home, server)
}

fn berries(home: &Home, file: &str) -> Option<i64> {
    held(&read_save(home, file, recount::Recount::of).rows).get("berry").copied()
}

#[test]
fn a_backup_of_a_live_server_is_restored_once_that_has_stopped() {
    let (home, server) = served_home();
    admin(&home, &server, "give Ada berry 3");
    wait_until(|| home.run(&["export"]).contains("item:\"berry\""));
    home.run(&["backup", "monday.db"]);
    assert!(home.fail(&["backup", "monday.db"]).contains("exists already"));

    admin(&home, &server, "give Ada berry 4");
    assert!(home.fail(&["restore", "monday.db"]).contains("in use by a running server"));
    assert!(
        home.fail(&["serve", "game", "--listen", "127.0.0.1:0"])
            .contains("in use by a running server")
    );
    assert!(server.shut_down().success());
    assert_eq!(berries(&home, "tickrealm.db"), Some(7));

    assert!(home.fail(&["restore", "monday.db", "--reason", &"a".repeat(301)]).contains("300"));
    let said = home.run(&["restore", "monday.db", "--reason", "Too many berries"]);
    assert!(home.run(&["manage", "actions"]).contains("Too many berries"));
    let kept = said.trim().rsplit_once("is kept in ").unwrap().1.trim_end_matches('.');
    assert!(Server::start(&home).shut_down().success());
    assert_eq!([berries(&home, "tickrealm.db"), berries(&home, kept)], [Some(3), Some(7)]);
}

#[test]
fn an_export_is_edited_and_imported_into_another_database() {
    let (home, server) = served_home();
    admin(&home, &server, "give Ada berry");
    assert!(server.shut_down().success());
    home.run(&["export", "main.ron"]);
    assert!(home.fail(&["export", "main.ron"]).contains("exists already"));
    assert!(home.fail(&["import", "save", "main.ron"]).contains("exists already"));
    assert!(
        home.fail(&["import", "save", "game/yard.ron", "--world", "yard"])
            .contains("cannot be read")
    );

    home.run(&["import", "save", "main.ron", "--db", "other.db"]);
    assert_eq!(home.run(&["export", "--db", "other.db"]), home.run(&["export"]));

    let ada = home
        .run(&["export", "--character", "ada"])
        .replace("\"berry\",count:1", "\"berry\",count:9");
    fs::write(path(&home, "ada.ron"), ada).unwrap();
    home.run(&["import", "save", "ada.ron", "--db", "ada.db"]);
    assert_eq!(berries(&home, "ada.db"), Some(9));
}

#[test]
fn an_operator_manages_worlds_from_admin() {
    let (home, server) = served_home();
    let lines = "world create isle 7\nworld pause isle\nworld save isle dawn\nworld load dawn noon\nworld pause noon\n\
                 world resume isle\nworld reset isle\nworld create spare\nworld delete spare\nworlds\n";
    fs::write(path(&home, "lines"), lines).unwrap();
    let mut admin = home.command(&["admin", &server.address, "--name", "Ada"]);
    let output = admin.stdin(fs::File::open(path(&home, "lines")).unwrap()).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let said = String::from_utf8(output.stdout).unwrap();
    let listed: Vec<_> =
        said.lines().filter_map(|line| Some(line.split_once(", tick")?.0)).collect();
    assert_eq!(
        listed,
        [
            "dawn: saved, not running",
            "isle: active, on this server",
            "main: active, on this server",
            "noon: paused, on this server"
        ]
    );
}

#[test]
fn a_damaged_save_stops_the_server_and_is_left_as_it_is() {
    let home = home_with_game();
    let damage = "not a database, though long enough to pass for the start of one. ".repeat(100);
    fs::write(path(&home, "tickrealm.db"), &damage).unwrap();

    let complaint = home.fail(&["serve", "game", "--listen", "127.0.0.1:0"]);
    assert!(complaint.contains("the save is damaged, and was left untouched"), "{complaint}");
    assert_eq!(fs::read_to_string(path(&home, "tickrealm.db")).unwrap(), damage);
}

#[test]
fn a_server_that_stops_with_unsaved_state_exits_with_an_error() {
    let home = home_with_game();
    let server = Server::start(&home);
    let sql = rusqlite::Connection::open(path(&home, "tickrealm.db")).unwrap();
    sql.execute_batch("CREATE TRIGGER fill BEFORE UPDATE ON worlds BEGIN SELECT RAISE(ABORT, 'disk is full'); END").unwrap();

    assert_eq!(server.shut_down().code(), Some(1));
    assert!(
        log_of(&home).contains("stopped with unsaved changes: the database failed: disk is full")
    );
}
