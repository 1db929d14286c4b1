//! What the store promises. A test that takes a [`Fixture`] runs on both databases.

/// Makes two tests of each function: one on SQLite and one on PostgreSQL.
macro_rules! on_both {
    ($(fn $name:ident($fixture:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn test_body($fixture: &Fixture) $body

            #[test]
            fn on_sqlite() {
                test_body(&Fixture::sqlite());
            }

            #[test]
            #[ignore = "needs PostgreSQL; scripts/test runs it"]
            fn on_postgres() {
                test_body(&Fixture::postgres());
            }
        }
    )*};
}

mod accounts;
mod commits;
mod copies;
mod format_1;
mod history;
mod journals;
mod leases;
mod opening;
mod safety;
mod servers;
mod worlds;

use std::{env, fs, path::PathBuf, time::Duration};

use tempfile::TempDir;
use uuid::Uuid;

use crate::{
    lease::{Commit, Lease},
    rows::StateRow,
    sql::{Row, values},
    *,
};

const HOUR: Duration = Duration::from_secs(3_600);

/// A database that does not hold a save yet, and a folder for files.
struct Fixture {
    database: Database,
    folder: TempDir,
}

/// The URL of a new, empty database.
fn new_postgres() -> String {
    let server = env::var("TICKREALM_TEST_POSTGRES").expect("scripts/with-postgres sets it");
    let name = format!("test_{}", Uuid::new_v4().simple());
    let mut admin =
        postgres::Client::connect(&format!("{server}/postgres"), postgres::NoTls).unwrap();
    admin.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    format!("{server}/{name}")
}

impl Fixture {
    fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { database: Database::sqlite(folder.path().join("save.db")), folder }
    }

    fn postgres() -> Self {
        Self { database: new_postgres().parse().unwrap(), folder: TempDir::new().unwrap() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A save with the worlds "east" and "west" in one realm.
    fn store(&self) -> Store {
        let mut store = Store::create(&self.database).unwrap();
        for name in ["east", "west"] {
            store.create_world(&NewWorldOptions::new(name)).unwrap();
        }
        store
    }

    /// As [`store`](Self::store), with a rock in "east", which runs, and Ada there with a purse.
    fn populated(&self) -> (Store, Lease, Uuid) {
        let mut store = self.store();
        let ada = store.create_account("Ada", Some("hash")).unwrap().id.0;
        let mut east = take(&mut store, "east");
        east.claim(&mut store, ada).unwrap();
        let written = vec![row(east.world.id, "rock", "1"), row(ada, "purse", "10")];
        let commit = Commit { tick: 50, written, arrived: vec![ada], ..Commit::default() };
        east.commit(&mut store, &commit).unwrap();
        (store, east, ada)
    }
}

fn lease_request(world: &str) -> LeaseRequest {
    let mut lease_request = LeaseRequest::new(world);
    lease_request.options.lease = HOUR;
    lease_request
}

fn take(store: &mut Store, world: &str) -> Lease {
    Lease::take(store, &lease_request(world)).unwrap().0
}

fn expire_leases(store: &mut Store) {
    run(store, "UPDATE worlds SET lease_until = 1");
}

fn run(store: &mut Store, script: &str) {
    store.sql(|sql| sql.script(script)).unwrap();
}

/// A row of the keeper itself.
fn row(keeper: Uuid, key: &str, data: &str) -> StateRow {
    StateRow { keeper, entity: keeper, key: key.to_owned(), version: 1, data: data.to_owned() }
}

fn writing(rows: impl Into<Vec<StateRow>>) -> Commit {
    Commit { tick: 60, written: rows.into(), ..Commit::default() }
}

/// The state of a world's whole realm, as sorted lines of `key=data`.
fn state(store: &mut Store, world: &str) -> Vec<String> {
    let realm = store.world(world).unwrap().realm;
    let statement = "SELECT key || '=' || data FROM state WHERE realm = $1 ORDER BY 1";
    let mut rows = store.sql(|sql| sql.run(statement, values![&realm])).unwrap();
    rows.iter_mut().map(|row| Row::text(row).unwrap()).collect()
}
