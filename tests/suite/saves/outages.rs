//! A database that is full, slow or gone.

use super::{hosted::*, *};

const FILL: &str =
    "CREATE TRIGGER fill BEFORE UPDATE ON worlds BEGIN SELECT RAISE(ABORT, 'disk is full'); END";
const PAUSED: &str = "The world is paused until it can be saved again.";
const GOES_ON: &str = "The world is saved, and goes on.";

/// Has the table `log` take the tick of each commit.
fn log_commits(save: &Save) {
    let script = "CREATE TABLE log (tick); CREATE TRIGGER log AFTER UPDATE OF commits ON worlds BEGIN INSERT INTO log VALUES (new.tick); END";
    save.sql().execute_batch(script).unwrap();
}

fn impatient(database: &Database) -> Served {
    let mut options = saved_in(database);
    options.saves.interval = Duration::from_millis(100);
    options.saves.pause_after = Duration::from_secs(2);
    Served::start_with(field_game(""), options, "main", |_| {})
}

#[test]
fn commits_are_at_most_three_seconds_apart() {
    let save = Save::new();
    log_commits(&save);
    let mut game = save.run(&field_game(""));
    game.ticks(100);

    let ticks = [save.column::<u32>("SELECT tick FROM log"), vec![100]].concat();
    assert!(ticks[0] == 0 && ticks.windows(2).all(|pair| pair[1] - pair[0] <= 30), "{ticks:?}");
}

#[test]
fn on_a_full_disk_operators_are_told_logins_refused_and_after_30_seconds_the_world_pauses() {
    let (save, rules) = (Save::new(), field_game(""));
    let mut game = save.run(&rules);
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| game.join(name));
    game.character(ada).insert(Operator);
    commit(&mut game);
    let last_saved = game.now().0;
    save.sql().execute_batch(FILL).unwrap();
    game.give(cy, "gem", 2);
    game.log_out(cy);

    let cy = game.connect("Cy", rules.clone());
    game.ticks(3);
    let refusal = Farewell::retry("The server cannot save just now, so nobody can log in.");
    assert_eq!(game.client(cy).resource::<ConnectionStatus>(), &ConnectionStatus::Closed(refusal));
    let warning = "The world cannot be saved: the database failed: disk is full.";
    assert_eq!([ada, bob].map(|it| game.times_told(it, warning)), [1, 0]);

    game.until(310, |game| game.last_notice(bob) == PAUSED);
    assert_eq!(game.refused(bob, Walk(tile(5, 0))), PAUSED);
    game.ticks(5);
    assert_eq!(game.now().0 - last_saved, 300);

    save.sql().execute_batch("DROP TRIGGER fill").unwrap();
    game.until(5, |game| game.last_notice(bob) == GOES_ON);
    assert_eq!(game.times_told(ada, "The world is being saved again."), 1);
    let cy = game.join("Cy");
    assert_eq!(game.carried(cy, "gem"), 2);
}

#[test]
fn a_slow_database_holds_up_no_tick_and_no_commits_pile_up_for_it() {
    let save = Save::new();
    log_commits(&save);
    let served = impatient(save.store.database());
    let (worlds, mut ada) = (served.host.worlds(), visit(&served, "Ada", "main"));

    let hog = save.sql();
    let block = move |world: &mut World| {
        Saves::flush(world).unwrap();
        hog.execute_batch("BEGIN IMMEDIATE").unwrap();
        (hog, world.resource::<CurrentTick>().0)
    };
    let (hog, blocked_on) = worlds.with("main", block).unwrap();
    eventually(|| worlds.with("main", |world| world.contains_resource::<Paused>()).unwrap());
    let paused_on = tick_of(worlds, "main").unwrap();
    assert!(paused_on > blocked_on + 2, "it stood still from {blocked_on}, not {paused_on}");

    drop(hog);
    wait(&mut ada, |ada| was_told(ada, PAUSED) && was_told(ada, GOES_ON));
    eventually(|| worlds.list().unwrap()[0].tick >= paused_on);
    let meanwhile =
        format!("SELECT tick FROM log WHERE tick > {blocked_on} AND tick < {paused_on}");
    assert!(save.column::<u32>(&meanwhile).len() <= 1, "only one commit may be in hand");
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn when_postgres_has_gone_the_world_pauses_and_when_it_is_back_nothing_is_lost() {
    let Postgres { database, name, mut admin } = Postgres::new();
    let served = impatient(&database);
    let mut ada = visit(&served, "Ada", "main");

    admin.batch_execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")).unwrap();
    let cut = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1";
    admin.execute(cut, &[&name]).unwrap();
    give_gems(served.host.worlds(), &mut ada, 2);
    let refusal = Farewell::retry("The server cannot reach its database just now.");
    assert_eq!(
        call(&served, "Bob", "main").wait_for_character(PATIENCE),
        Err(ClientError::Closed(refusal))
    );
    wait(&mut ada, |ada| was_told(ada, PAUSED));

    admin.batch_execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true")).unwrap();
    let mut store = Store::open(&database).unwrap();
    eventually(|| store.export("main", Some("Ada")).unwrap().matches("item:\"gem\"").count() == 2);
    wait(&mut ada, |ada| was_told(ada, GOES_ON));
    // The host's own connection was cut too, and has lain idle since.
    assert_eq!(served.host.worlds().list().unwrap().len(), 1);
}

#[test]
fn any_of_the_times_of_saving_may_be_for_ever() {
    let save = Save::new();
    let mut options = saved_in(save.store.database());
    options.saves.interval = Duration::MAX;
    options.saves.pause_after = Duration::MAX;
    options.saves.lease = Duration::MAX;
    options.saves.last_try = Duration::MAX;
    let served = Served::start_with(field_game(""), options, "main", |_| {});

    served.host.worlds().save_as("main", "copy").unwrap();
    served.host.shut_down().unwrap();
}
