//! A standby takes over from a server that is killed or frozen, while bots play.

use super::{recount::held, *};

const BOTS: u64 = 24;

fn signal(server: &Server, name: &str) {
    assert!(
        Command::new("kill")
            .args(["-s", name, &server.process.0.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
}

fn get(address: &str, path: &str) -> String {
    let (mut socket, mut page) =
        (TcpStream::connect(address.split("//").last().unwrap()).unwrap(), String::new());
    write!(socket, "GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
    socket.read_to_string(&mut page).unwrap();
    page
}

fn is_ready(server: &Server) -> bool {
    get(&server.address, "/ready").contains(" 200 ")
}

fn has_all_players(server: &Server) -> bool {
    get(&server.metrics, "/metrics")
        .contains(&format!("tickrealm_players{{world=\"main\"}} {BOTS}\n"))
}

fn take_over(name: &str, how: &str) {
    let (home, url) = (home_with_game(), new_postgres(name));
    let start = |more: &[&str]| {
        let port =
            std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        Server::start_with(
            &home,
            &[
                &["--db", &url, "--listen", &port, "--public-address", &format!("ws://{port}")],
                more,
            ]
            .concat(),
        )
    };
    let (first, standby) = (start(&[]), start(&["--standby", "--world", "main"]));
    // A server looks for standbys this often.
    thread::sleep(Duration::from_secs(5));
    let mut bots = command(
        &home,
        &["bots", &first.address, "--count", &BOTS.to_string(), "--seconds", "300", "--db", &url],
    );
    let _bots = Running(bots.stdout(Stdio::null()).spawn().unwrap());
    let count = |query| psql(&url, query).trim().parse::<u64>().unwrap();
    wait_until(|| {
        has_all_players(&first) && count("SELECT count(*) FROM moves WHERE why = 'trade'") > 0
    });
    assert_eq!([&first, &standby].map(is_ready), [true, false]);
    assert!(get(&standby.address, "/health").contains(" 200 "));

    let failed = Instant::now();
    signal(&first, how);
    // The world opens with the characters that it had, so the number of players does not show who is back.
    wait_until(|| {
        let log = log_of(&home);
        let since = log.split_once("taking over").map_or("", |it| it.1);
        (0..BOTS).all(|it| since.contains(&format!("logged in name=\"bot{it}\"")))
    });
    println!("after {how}, {BOTS} players were back in {:?}", failed.elapsed());
    wait_until(|| is_ready(&standby) && has_all_players(&standby));

    if how == "STOP" {
        let lease = || psql(&url, "SELECT holder, server FROM worlds");
        let (held_by, commits) = (lease(), count("SELECT commits FROM worlds"));
        signal(&first, "CONT");
        wait_until(|| {
            log_of(&home).contains("standing by")
                && count("SELECT commits FROM worlds") > commits + 1
        });
        let log = log_of(&home);
        assert!(log.contains("lease was lost"), "{log}");
        assert!(!is_ready(&first), "{log}");
        assert!(has_all_players(&standby), "{log}");
        assert_eq!((lease(), standby.metric("reloads_total")), (held_by, 0));
    }
    assert!(
        command(&home, &["backup", "copy.db", "--db", &url]).output().unwrap().status.success()
    );
    let save = recount_of(&home, "copy.db");
    assert_eq!(held(&save.rows), save.booked());
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn a_standby_takes_over_from_a_server_that_dies() {
    take_over("standby_killed", "KILL");
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn a_standby_takes_over_from_a_server_that_freezes_which_then_writes_nothing() {
    take_over("standby_frozen", "STOP");
}
