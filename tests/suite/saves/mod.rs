//! Saving, loading, and many worlds.

mod absences;
mod appearance;
mod behaviors;
mod content_changes;
mod damage;
mod declarations;
mod edits;
mod format_1;
mod free_bodies;
pub(crate) mod hosted;
mod logins;
mod many_worlds;
mod mechanics;
mod other_games;
mod outages;
mod replays;
mod resuming;
mod single_player;
mod state_texts;
mod two_servers;
mod undoing;
mod visits;

use std::time::Duration;

use tempfile::TempDir;
use tickrealm::{
    items::audit,
    store::{LoadReport, WorldStatus},
};

use crate::support::{served::field_game, *};

const HOUR: Duration = Duration::from_secs(3_600);
const GRAVE: Tile = tile(6, 0);

/// An SQLite save whose worlds are run by harnesses. Dropping one of those is a crash.
struct Save {
    store: Store,
    lease_request: LeaseRequest,
    folder: TempDir,
}

impl Save {
    fn new() -> Self {
        Self::within(TempDir::new().unwrap())
    }

    fn within(folder: TempDir) -> Self {
        let store = Store::create(&Database::sqlite(folder.path().join("save.db"))).unwrap();
        let mut lease_request = LeaseRequest::new("main");
        lease_request.options.lease = HOUR;
        Self { store, lease_request, folder }
    }

    /// Runs the world "main".
    #[track_caller]
    fn run(&self, game: &Game) -> TestGame {
        self.run_world(game, "main")
    }

    #[track_caller]
    fn run_world(&self, game: &Game, world: &str) -> TestGame {
        self.try_run(game, world).unwrap_or_else(|error| panic!("{error}"))
    }

    fn try_run(&self, game: &Game, world: &str) -> Result<TestGame, String> {
        let mut lease_request = self.lease_request.clone();
        world.clone_into(&mut lease_request.world);
        let harness = Harness::saved(game, self.store.reconnect().unwrap(), &lease_request);
        harness.map(TestGame).map_err(|error| error.to_string())
    }

    /// A connection that goes round the product.
    fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("save.db")).unwrap()
    }

    /// The one column of each row that `query` finds.
    fn column<T: rusqlite::types::FromSql>(&self, query: &str) -> Vec<T> {
        let sql = self.sql();
        let mut statement = sql.prepare(query).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// The text of each row of state under `key`.
    fn rows(&self, key: &str) -> Vec<String> {
        self.column(&format!("SELECT data FROM state WHERE key = '{key}' ORDER BY data"))
    }
}

/// The test world, with a plugin of the test's own.
fn game_with(plugin: fn(&mut App)) -> Game {
    Game::new(move |app| _ = app.add_plugins((rules(field("")), plugin)))
}

#[track_caller]
fn commit(game: &mut TestGame) {
    Saves::flush(game.server_mut()).unwrap();
}

/// Commits, and crashes.
#[track_caller]
fn stop(mut game: TestGame) {
    commit(&mut game);
}

/// Has the player die at the [`GRAVE`] with eight gems, of which they keep three.
fn lose_five_gems(game: &mut TestGame, client: TestClient) {
    game.teleport(client, GRAVE);
    game.give(client, "gem", 8);
    game.die(client);
}

#[track_caller]
fn headstone(game: &TestGame, client: TestClient) -> (EntityId, HeadstoneItems) {
    let [stone] = game.in_view::<HeadstoneItems>(client)[..] else {
        panic!("one headstone was due")
    };
    (*stone.get().unwrap(), stone.get::<HeadstoneItems>().unwrap().clone())
}

fn count_of<C: Component>(game: &mut TestGame) -> usize {
    game.server_mut().query::<&C>().iter(game.server()).count()
}
