//! The worlds of one realm and their clients, with delays, cut links, double logins, hops, failed writes, lost
//! replies, crashes and frozen servers. All of it follows from one seed, and after each tick all is checked.
//!
//! `TICKREALM_FAULT_SEED` is the first seed, and `TICKREALM_FAULT_TICKS` how long to go on.

mod checks;
mod planted;
mod seat;
mod together;

use std::{collections::BTreeMap, env, panic, time::Duration};

use tempfile::TempDir;
use tickrealm::{
    core::{Dice, wire::RealmLink},
    social::Dueling,
};

use self::{
    checks::{Pulse, Secret},
    seat::Seat,
};
use crate::{
    random_play::{MARKET, follow_whim},
    support::*,
};

const PLAYERS: [&str; 3] = ["Ada", "Bob", "Cy"];
const SEATS: usize = 3;
/// Of all worlds together.
const TICKS_PER_SEED: u64 = 1_600;
/// Where a write may fail: at the start of any transaction, at the end of a commit, at a login or logout, or halfway
/// through a realm's task.
const FAILURES: [&str; 6] = [
    "UPDATE ON worlds",
    "UPDATE OF commits ON worlds",
    "UPDATE ON characters",
    "INSERT ON records",
    "INSERT ON parcels",
    "DELETE ON parcels",
];

/// What is played, and where.
#[derive(Clone, Copy)]
struct Scenario {
    worlds: &'static [&'static str],
    content: fn() -> ContentSource,
    /// Has a player act. It gets a random number, and the tick of the whole realm.
    whim: fn(&mut TestGame, TestClient, u64, u64),
    /// A fault that the checks must find.
    planted: fn(&mut App),
}

const FACE_TO_FACE: Scenario = Scenario {
    worlds: &["main", "east"],
    content: || field(MARKET),
    whim: |game, me, whim, _| follow_whim(game, me, whim),
    planted: |_| {},
};

/// How often each thing has happened.
#[derive(Debug, Default, PartialEq)]
struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    fn of(&self, what: &str) -> u64 {
        self.0.get(what).copied().unwrap_or_default()
    }

    fn add(&mut self, what: &'static str) {
        *self.0.entry(what).or_default() += 1;
    }
}

struct Hosted {
    game: TestGame,
    seats: Vec<Seat>,
    commits: u64,
    frozen_ticks: u32,
    /// Its lease has run out since its last commit, so its memory may be of no account.
    is_in_doubt: bool,
}

struct Realm<'a> {
    scenario: Scenario,
    worlds: Vec<Hosted>,
    now: u64,
    launches: u64,
    rules: Game,
    store: Store,
    lease_request: LeaseRequest,
    /// Goes round the product.
    sql: rusqlite::Connection,
    is_failing: bool,
    dice: Dice,
    tally: &'a mut Tally,
    _folder: TempDir,
}

impl<'a> Realm<'a> {
    fn new(scenario: Scenario, seed: u64, tally: &'a mut Tally) -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("save.db");
        let mut store = Store::create(&Database::sqlite(&file)).unwrap();
        let sql = rusqlite::Connection::open(file).unwrap();
        for (number, name) in (1..).zip(scenario.worlds.iter().copied()) {
            let mut world = NewWorldOptions::new(name);
            (world.realm, world.seed) = (Some("realm".to_owned()), Some(seed + number));
            store.create_world(&world).unwrap();
            // Ids are random, and decide the order of rows.
            let id = format!("0000000{number}-0000-4000-8000-000000000000");
            sql.execute("UPDATE worlds SET id = ?1 WHERE name = ?2", [&id, name]).unwrap();
        }
        for name in PLAYERS {
            store.ensure_account(Account::named(name).unwrap().id, name).unwrap();
        }
        let mut lease_request = LeaseRequest::new("");
        lease_request.options.lease = Duration::from_hours(1);
        lease_request.options.interval = Duration::from_millis(700);
        lease_request.options.pause_after = Duration::from_secs(2);
        // Commits here have about 20 changes.
        lease_request.options.journal_above = [usize::MAX, 20, 0][seed as usize % 3];
        let rules = Game::new(move |app| {
            app.add_plugins((rules((scenario.content)()), Secret::plugin, Pulse::plugin));
            (scenario.planted)(app);
        });
        let (worlds, dice) = (Vec::new(), Dice::new(seed));
        let mut realm = Self {
            scenario,
            worlds,
            now: 0,
            launches: 0,
            rules,
            store,
            lease_request,
            sql,
            is_failing: false,
            dice,
            tally,
            _folder: folder,
        };
        realm.worlds = scenario.worlds.iter().map(|name| realm.launch(name)).collect();
        realm
    }

    fn launch(&mut self, name: &str) -> Hosted {
        self.mend_database();
        name.clone_into(&mut self.lease_request.world);
        let store = self.store.reconnect().unwrap();
        let mut game = TestGame(Harness::saved(&self.rules, store, &self.lease_request).unwrap());
        game.settings::<CombatSettings>().headstone_ticks = 60;
        game.settings::<CombatSettings>().in_combat_ticks = 4;
        self.launches += 1;
        Pulse::start(game.server_mut(), self.launches);
        let seats = (0..SEATS).map(|_| Seat::new(&mut game, &self.rules)).collect();
        Hosted { game, seats, commits: 0, frozen_ticks: 0, is_in_doubt: false }
    }

    fn mend_database(&mut self) {
        if std::mem::take(&mut self.is_failing) {
            self.sql.execute_batch("DROP TRIGGER fail").unwrap();
        }
    }

    fn meddle(&mut self) {
        if self.is_failing && self.dice.chance(1, 15) {
            self.mend_database();
        } else if !self.is_failing && self.dice.chance(1, 100) {
            let place = self.dice.pick(&FAILURES).unwrap();
            let trigger = format!(
                "CREATE TRIGGER fail BEFORE {place} BEGIN SELECT RAISE(ABORT, 'no room'); END"
            );
            self.sql.execute_batch(&trigger).unwrap();
            self.is_failing = true;
        }
        for (number, name) in self.scenario.worlds.iter().copied().enumerate() {
            let error =
                self.worlds[number].game.server().resource::<Saves>().status().fatal_error();
            assert!(
                error.is_none_or(|it| *it == StoreError::Fenced && self.worlds[number].is_in_doubt)
            );
            let is_fenced = error.is_some();
            let link = self.worlds[number].game.server().resource::<RealmLink>();
            let under_way = [
                ("crashes before a task was committed", !link.requests.work.is_empty()),
                ("crashes before an answer was taken", !link.replies.answers.is_empty()),
                ("crashes before a delivery was committed", !link.requests.delivered.is_empty()),
            ];
            let mut players = self.worlds[number].game.server().try_query::<&Dueling>();
            let has_duel = players
                .as_mut()
                .is_some_and(|it| it.iter(self.worlds[number].game.server()).len() > 0);
            if is_fenced || self.dice.chance(1, if has_duel { 40 } else { 250 }) {
                under_way.into_iter().filter(|it| it.1).for_each(|it| self.tally.add(it.0));
                // The old one is dropped with whatever it had not committed.
                self.worlds[number] = self.launch(name);
                self.tally.add(if is_fenced { "fenced worlds" } else { "crashes" });
            } else if self.dice.chance(1, 40) {
                self.worlds[number].game.settings::<Saves>().lose_next_reply();
                self.tally.add("lost replies");
            } else if !self.is_failing && self.dice.chance(1, 300) {
                self.sql
                    .execute("UPDATE worlds SET lease_until = 0 WHERE name = ?1", [name])
                    .unwrap();
                (self.worlds[number].frozen_ticks, self.worlds[number].is_in_doubt) = (30, true);
            }
        }

        // Most logins go to the first world, so that players meet.
        let is_online = |name| {
            self.worlds
                .iter()
                .filter(|it| it.frozen_ticks == 0)
                .flat_map(|it| &it.seats)
                .any(|it| it.player() == Some(name))
        };
        let player = *self.dice.pick(&PLAYERS).unwrap();
        let (is_double, other) =
            (is_online(player), self.dice.roll(1..=self.worlds.len() as u32 - 1));
        let place = if self.dice.chance(1, 4) { other as usize } else { 0 };
        if !is_double || self.dice.chance(1, 25) {
            self.log_in(player, place, if is_double { "double logins" } else { "logins" });
        }
    }

    fn log_in(&mut self, player: &'static str, place: usize, what: &'static str) {
        let Hosted { game, seats, frozen_ticks: 0, .. } = &mut self.worlds[place] else { return };
        if let Some(seat) = seats.iter_mut().find(|it| it.player().is_none()) {
            seat.log_in(game, player, self.dice.roll(0..=5).saturating_sub(2));
            self.tally.add(what);
        }
    }

    /// A world that is frozen misses what the others send meanwhile.
    fn tick_worlds(&mut self) {
        let (whim, now) = (self.scenario.whim, self.now);
        let mut running: Vec<_> =
            self.worlds.iter_mut().filter(|it| it.frozen_ticks == 0).collect();
        for Hosted { game, seats, .. } in &mut running {
            for seat in seats {
                seat.before_tick(game, &mut self.dice, self.tally, |game, me, roll| {
                    whim(game, me, roll, now)
                });
            }
        }
        Harness::tick_together(
            &mut running.iter_mut().map(|it| &mut it.game.0).collect::<Vec<_>>(),
        );
        let mut hops = Vec::new();
        for Hosted { game, seats, .. } in running {
            hops.extend(
                seats.iter_mut().filter_map(|it| it.after_tick(game, &mut self.dice, self.tally)),
            );
        }
        for (player, world) in hops {
            self.log_in(
                player,
                self.scenario.worlds.iter().position(|it| *it == world).unwrap(),
                "hops",
            );
        }
    }

    fn tick(&mut self) {
        self.meddle();
        self.now += 1;
        self.tick_worlds();
        for number in 0..self.worlds.len() {
            let Hosted { game, commits, frozen_ticks, is_in_doubt, .. } = &mut self.worlds[number];
            if *frozen_ticks > 0 {
                *frozen_ticks -= 1;
                continue;
            }
            Pulse::check(game.server_mut(), self.tally);
            let status = game.server().resource::<Saves>().status();
            status.error.iter().for_each(|_| self.tally.add("ticks with a failed write"));
            game.server()
                .get_resource::<Paused>()
                .iter()
                .for_each(|_| self.tally.add("paused ticks"));
            checks::items_in_memory(game.server());
            checks::nobody_in_a_closed_instance(game.server());
            if std::mem::replace(commits, status.commits) != status.commits {
                *is_in_doubt = false;
                let holds_items = checks::items_in_the_save(&self.sql);
                self.tally.add(if holds_items { "commits" } else { "commits with no items" });
            }
            let trusted = self.worlds.iter().filter(|it| !it.is_in_doubt);
            checks::one_body_each(trusted.map(|it| it.game.server()));
            self.tally.add("ticks");
        }
    }
}

/// Returns the hash of each world at the end.
fn simulate(scenario: Scenario, seed: u64, ticks: u64, tally: &mut Tally) -> Vec<u64> {
    let run = panic::AssertUnwindSafe(|| {
        let mut realm = Realm::new(scenario, seed, tally);
        let end = realm.tally.of("ticks") + ticks;
        while realm.tally.of("ticks") < end {
            realm.tick();
        }
        realm.worlds.iter().map(|it| state_hash(it.game.server())).collect()
    });
    panic::catch_unwind(run).unwrap_or_else(|why| {
        println!("repeat this with TICKREALM_FAULT_SEED={seed}");
        panic::resume_unwind(why)
    })
}

/// Runs `scenario` for `ticks`, in which each of `wanted` must come about.
fn run(scenario: Scenario, ticks: u64, wanted: &[&str]) {
    let number =
        |name, usual: u64| env::var(name).map_or(usual, |it| it.parse().expect("a number"));
    let (first, ticks) =
        (number("TICKREALM_FAULT_SEED", 1), number("TICKREALM_FAULT_TICKS", ticks));
    let mut tally = Tally::default();
    for seed in (first..).take(ticks.div_ceil(TICKS_PER_SEED) as usize) {
        simulate(scenario, seed, TICKS_PER_SEED, &mut tally);
    }
    println!("{tally:?}");
    let missing: Vec<_> = wanted.iter().filter(|it| tally.of(it) == 0).collect();
    assert!(missing.is_empty(), "there were no {missing:?}");
}

#[test]
fn no_fault_doubles_an_item_or_a_body_or_shows_a_secret() {
    let wanted = [
        "commits",
        "crashes",
        "cut links",
        "deaths",
        "delayed frames",
        "double logins",
        "fenced worlds",
        "paused ticks",
        "replicas checked",
        "secrets told to their owners",
        "ticks with a failed write",
        "trades",
    ];
    run(FACE_TO_FACE, 3_200, &wanted);
}

#[test]
fn a_seed_repeats_its_run() {
    let run = |seed| {
        let mut tally = Tally::default();
        (simulate(together::TOGETHER, seed, 360, &mut tally), tally)
    };
    let first = run(77);
    assert_eq!(first, run(77));
    assert_ne!(first.0, run(78).0);
}
