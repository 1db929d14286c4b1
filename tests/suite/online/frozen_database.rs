use std::{thread, time::Duration};

use super::*;

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn a_host_whose_database_stops_answering_still_shuts_down_and_says_so() {
    let server = std::env::var("TICKREALM_TEST_POSTGRES").expect("scripts/with-postgres sets it");
    let mut admin =
        postgres::Client::connect(&format!("{server}/postgres"), postgres::NoTls).unwrap();
    admin.batch_execute("CREATE DATABASE frozen").unwrap();
    let (user, address) = server.split_once('@').unwrap();
    let cable = Cable::to(address.parse().unwrap());

    let mut options = HostOptions::default();
    options.database = format!("{user}@{}/frozen", cable.address).parse().unwrap();
    options.saves.last_try = Duration::from_millis(200);
    let served = Served::start_with(field_game(""), options, "main", |_| {});
    cable.block();
    // This thread now waits for the database while it holds the host's own connection.
    let worlds = served.host.worlds().clone();
    thread::spawn(move || (0..2).for_each(|_| _ = worlds.list()));
    thread::sleep(Duration::from_millis(500));
    assert_says(served.host.shut_down().unwrap_err(), "does not answer");
}
