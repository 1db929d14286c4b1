use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use postgres::config::SslMode;

use super::*;
use crate::database::Kind;

on_both! {
    fn news_reaches_those_who_are_listening(fixture) {
        let mut store = fixture.store();
        store.announce("before").unwrap();
        let mut news = store.reconnect().unwrap().into_listener().unwrap();
        store.announce("it's").unwrap();
        store.announce("after").unwrap();

        let timeout = Duration::from_millis(10);
        let heard: Vec<_> = (0..9_000).flat_map(|_| news.wait(timeout).unwrap()).take(2).collect();
        assert_eq!(heard, ["it's", "after"]);
    }
}

#[test]
fn a_file_has_one_server_which_voids_the_leases_of_the_one_before() {
    let fixture = Fixture::sqlite();
    let (mut store, ..) = fixture.populated();
    let _lock = store.lock_for_serving().unwrap();
    take(&mut store, "east");

    let second = Store::open(&fixture.database).unwrap().lock_for_serving();
    assert!(matches!(second, Err(StoreError::InUse(_))));
    assert!(store.world("east").unwrap().is_live);
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn servers_that_start_at_once_make_one_schema() {
    let fixture = Fixture::postgres();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| Store::create(&fixture.database).unwrap().worlds().unwrap());
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn postgres_is_reached_over_tls_only_if_its_authority_is_trusted() {
    let (url, authority) = (new_postgres(), env::var("TICKREALM_TEST_POSTGRES_CA").unwrap());
    let is_encrypted = |query: &str| {
        let mut store = Store::create(&format!("{url}?{query}").parse()?)?;
        let statement = "SELECT 1 FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl";
        store.sql(|sql| sql.first(statement, &[])).map(|row| row.is_some())
    };
    assert_eq!(is_encrypted(""), Ok(false));
    assert_eq!(is_encrypted(&format!("sslrootcert={authority}")), Ok(true));
    assert_eq!(is_encrypted(&format!("sslmode=verify-full&sslrootcert={authority}")), Ok(true));

    let stranger = env::var("TICKREALM_TEST_POSTGRES_WRONG_CA").unwrap();
    for query in [&format!("sslrootcert={stranger}"), "sslmode=require"] {
        let error = is_encrypted(query).unwrap_err().to_string();
        assert!(error.contains("UnknownIssuer"), "{error}");
    }
}

#[test]
fn a_url_never_shows_its_password() {
    let database: Database = "postgres://ada:hunter2@127.0.0.1/realm".parse().unwrap();
    let error =
        "postgres://ada:hunter2@127.0.0.1/realm?nonsense=1".parse::<Database>().unwrap_err();
    assert!(!format!("{database} {database:?} {error}").contains("hunter2"));
}

#[test]
fn a_writer_that_hardly_pauses_does_not_lock_another_out_of_a_file() {
    let fixture = Fixture::sqlite();
    let mut store = fixture.store();
    let (mut busy, is_over) = (store.reconnect().unwrap(), AtomicBool::new(false));
    let nap = |milliseconds| std::thread::sleep(Duration::from_millis(milliseconds));

    let made = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Relaxed) {
                run(&mut busy, "BEGIN IMMEDIATE");
                nap(200);
                run(&mut busy, "COMMIT");
                nap(3);
            }
        });
        let made = (0..8).try_for_each(|number| {
            nap(30);
            store.create_account(&format!("bot{number}"), None).map(drop)
        });
        is_over.store(true, Relaxed);
        made
    });
    assert_eq!(made, Ok(()));
}

#[test]
fn a_url_is_read_as_the_tools_of_postgres_read_it() {
    let read = |url: &str| match url.parse::<Database>().unwrap().0 {
        Kind::Postgres(target) => *target,
        _ => panic!("{url} was taken for a file"),
    };
    let target = read("postgres://ada:a?b&&c@127.0.0.1/realm?sslrootcert=/my%20keys/ca.pem");
    assert_eq!(target.config.get_password(), Some(&b"a?b&&c"[..]));
    assert_eq!(target.root_certificate, Some(PathBuf::from("/my keys/ca.pem")));

    let target = read("postgres://127.0.0.1/realm?sslrootcert=system");
    assert_eq!((target.root_certificate, target.config.get_ssl_mode()), (None, SslMode::Require));
}
