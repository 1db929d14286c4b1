//! An operator's slip loses nothing.

use super::*;

const SERVE: [&str; 4] = ["serve", "game", "--listen", "127.0.0.1:0"];

/// A running server whose operator is Ada.
struct Site {
    home: Home,
    server: Running,
    address: String,
}

impl Site {
    fn open(home: Home, arguments: &[&str]) -> Self {
        home.run(&["password", "Ada", "--create"]);
        home.run(&["operator", "Ada"]);
        let (server, address) = home.serve("127.0.0.1:0", &[&["game"], arguments].concat());
        Self { home, server, address }
    }

    fn restart(self) -> Self {
        assert!(self.server.terminate());
        let (server, address) = self.home.serve("127.0.0.1:0", &["game"]);
        Self { home: self.home, server, address }
    }

    fn arguments<'a>(&'a self, line: &'a str) -> Vec<&'a str> {
        ["admin", &self.address, "--name", "Ada"].into_iter().chain(line.split(' ')).collect()
    }

    #[track_caller]
    fn order(&self, line: &str) -> String {
        self.home.run(&self.arguments(line))
    }

    #[track_caller]
    fn refused(&self, line: &str) -> String {
        let output = self.home.command(&self.arguments(line)).output().unwrap();
        assert!(!output.status.success(), "`{line}` succeeded");
        String::from_utf8(output.stdout).unwrap()
    }
}

/// The save that `text` says is kept.
fn copy_named_in(text: &str) -> &str {
    let path = text.split_once("kept in ").unwrap_or_else(|| panic!("{text}")).1;
    path.split([',', '\n']).next().unwrap().trim_end_matches('.')
}

#[test]
fn a_reset_or_a_delete_keeps_a_copy_and_says_how_to_undo_it_even_in_the_operators_own_world() {
    let site = Site::open(village(100), &[]);
    site.order("world save main friday");
    site.order("give Ada coins 51234");
    for (line, world, text) in
        [("world reset main", "main", "51234"), ("world delete friday", "friday", "Ada")]
    {
        let answer = site.order(line);
        assert_says(&answer, "tickrealm restore");
        assert_says(
            &site.home.run(&["export", "--db", copy_named_in(&answer), "--world", world]),
            text,
        );
    }
}

#[test]
fn the_only_world_cannot_be_stopped_or_deleted() {
    let site = Site::open(village(100), &[]);
    for line in ["world stop main", "world delete main"] {
        assert_says(&site.refused(line), "the only world that this server runs");
    }
}

#[test]
fn a_restart_keeps_the_order_of_worlds_and_leaves_out_those_that_are_stopped_or_broken() {
    let site = Site::open(village(100), &["--world", "live"]);
    for line in [
        "world save live friday",
        "world load friday archive",
        "world load friday backup",
        "world stop backup",
    ] {
        site.order(line);
    }
    let export = site.home.run(&["export", "--world", "live"]);
    fs::write(
        site.home.0.path().join("slip.ron"),
        export.replace("(current:", "(curent:").replace("(seed:", "(sede:"),
    )
    .unwrap();
    site.home.run(&["import", "save", "slip.ron", "--world", "a_trial"]);
    assert_says(&site.refused("world start a_trial"), "cannot be read");

    let site = site.restart();
    assert_says(&site.order("world stop live"), "The world live is stopped.");
    site.order("world start live");
    let site = site.restart();
    assert_says(&site.order("players"), "live (1)");
    let worlds = site.order("worlds");
    let running: Vec<_> = worlds
        .lines()
        .filter(|it| it.contains("on this server"))
        .filter_map(|it| it.split(':').next())
        .collect();
    assert_eq!(running, ["archive", "live"]);
}

#[test]
fn a_save_that_is_replaced_or_deleted_under_the_server_is_rescued() {
    for is_replaced in [true, false] {
        let Site { home, mut server, address } = Site::open(village(100), &[]);
        let save = home.0.path().join("tickrealm.db");
        home.run(&["backup", "copy.db"]);
        home.run(&["admin", &address, "--name", "Ada", "give", "Ada", "coins", "51234"]);
        match is_replaced {
            true => fs::rename(home.0.path().join("copy.db"), &save).unwrap(),
            false => fs::remove_file(&save).unwrap(),
        }
        assert_eq!(eventually(|| server.0.try_wait().unwrap()).code(), Some(1));

        let log = read(&home, "serve.log");
        assert_says(&home.run(&["export", "--db", copy_named_in(&log)]), "51234");
        match is_replaced {
            true => assert!(!home.run(&["export"]).contains("51234")),
            false => assert_says(&home.fail(&SERVE), "is gone, but a server left"),
        }
    }
}

#[test]
fn a_log_that_is_deleted_under_the_server_is_rescued() {
    let Site { home, mut server, address } = Site::open(village(100), &[]);
    home.run(&["admin", &address, "--name", "Ada", "give", "Ada", "coins", "51234"]);
    fs::remove_file(home.0.path().join("tickrealm.db-wal")).unwrap();
    assert_eq!(eventually(|| server.0.try_wait().unwrap()).code(), Some(1));
    assert_says(&home.run(&["export"]), "51234");
}

#[test]
fn a_server_stops_when_a_backup_is_copied_over_its_save() {
    let Site { home, mut server, .. } = Site::open(village(100), &[]);
    home.run(&["backup", "copy.db"]);
    fs::copy(home.0.path().join("copy.db"), home.0.path().join("tickrealm.db")).unwrap();
    assert_eq!(eventually(|| server.0.try_wait().unwrap()).code(), Some(1));
    assert_says(&read(&home, "serve.log"), "was copied over the save");
    assert_says(&home.fail(&SERVE), "is gone, but a server left");
    home.run(&["restore", "copy.db"]);
    home.serve("127.0.0.1:0", &["game"]);
}

#[test]
fn the_commands_that_undo_a_reset_work_as_they_are_printed() {
    let home = village(100);
    let db = ["--db", "my saves/live.db"];
    home.run(&[&["password", "Ada", "--create"][..], &db].concat());
    home.run(&[&["operator", "Ada"][..], &db].concat());
    let (server, address) = home.serve("127.0.0.1:0", &[&["game"][..], &db].concat());
    let site = Site { home, server, address };
    let answer = site.order("world reset main");
    site.order("give Ada coins 51234");
    assert!(site.server.terminate());

    let elsewhere = Home::new();
    for command in answer.lines().filter_map(|it| it.split_once("tickrealm ")) {
        let script = format!("\"$0\" {}", command.1);
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_tickrealm")])
            .current_dir(elsewhere.0.path());
        assert!(shell.output().unwrap().status.success(), "{script}");
    }
    for world in ["main", "restored"] {
        let export = site.home.run(&[&["export", "--world", world][..], &db].concat());
        assert!(export.contains("Ada") && !export.contains("51234"), "{export}");
    }
}

#[test]
fn a_world_that_is_named_for_one_run_does_not_become_the_first() {
    let Site { home, server, .. } = Site::open(village(100), &["--world", "live"]);
    assert!(server.terminate());
    let (server, address) = home.serve("127.0.0.1:0", &["game", "--world", "liev"]);
    assert_says(&Site { home, server, address }.restart().order("players"), "live (1)");
}

#[test]
fn a_server_that_is_restored_elsewhere_has_its_certificate() {
    let (site, elsewhere) = (Site::open(village(100), &[]), village(100));
    let backup = elsewhere.0.path().join("copy.db");
    site.home.run(&["backup", backup.to_str().unwrap()]);
    elsewhere.run(&["restore", "copy.db"]);
    let _server = elsewhere.serve("127.0.0.1:0", &["game"]);
    assert_eq!(read(&elsewhere, "tickrealm.db.pem"), read(&site.home, "tickrealm.db.pem"));
}

#[test]
fn an_older_certificate_that_is_copied_in_takes_the_place_of_a_trial_runs() {
    let [old, new] = [(); 2].map(|()| Site::open(village(100), &[]));
    let fingerprint = |site: &Site| {
        let find = |log: String| Some(log.split_once("certificate=")?.1.get(..64)?.to_owned());
        eventually(|| find(read(&site.home, "serve.log")))
    };
    assert_ne!(fingerprint(&old), fingerprint(&new));
    fs::write(new.home.0.path().join("tickrealm.db.pem"), read(&old.home, "tickrealm.db.pem"))
        .unwrap();
    assert_eq!(fingerprint(&old), fingerprint(&new.restart()));
}

#[test]
fn no_command_leaves_an_empty_save_in_the_wrong_folder() {
    let home = Home::new();
    fs::write(home.0.path().join("bad.ron"), "(format: 1)").unwrap();
    for arguments in
        [&["password", "Ada"][..], &["operator", "Ada"], &["backup", "copy.db"], &["export"]]
    {
        assert_says(&home.fail(arguments), "there is no save in");
    }
    home.fail(&["import", "save", "bad.ron"]);
    let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    home.fail(&["serve", "--listen", &busy.local_addr().unwrap().to_string()]);
    assert!(!home.0.path().join("tickrealm.db").exists());
}

#[test]
fn the_starter_game_is_not_run_over_another_games_save() {
    let site = Site::open(village(100), &[]);
    site.order("players");
    let Site { home, server, .. } = site;
    assert!(server.terminate());
    home.run(&["export", "ada.ron", "--character", "Ada"]);
    home.run(&["import", "save", "ada.ron", "--db", "ada.db"]);
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1/save.db");
    fs::copy(released, home.0.path().join("released.db")).unwrap();
    for db in ["tickrealm.db", "ada.db", "released.db"] {
        let refusal = home.fail(&["serve", "--listen", "127.0.0.1:0", "--db", db]);
        assert_says(&refusal, "belongs to another game");
    }
}
