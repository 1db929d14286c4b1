use super::*;
use crate::sql::{Access, Connection, Value};

/// Fails one statement, either before the database runs it or afterwards, as when the reply is lost.
struct Faulty {
    inner: Box<dyn Connection>,
    statements_left: Option<usize>,
    loses_reply: bool,
}

impl Faulty {
    fn install(store: &mut Store, statements_left: usize, loses_reply: bool) {
        let inner = sql::connect(&store.database).unwrap();
        store.connection =
            Some(Box::new(Self { inner, statements_left: Some(statements_left), loses_reply }));
    }

    fn pass<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let left = self.statements_left;
        self.statements_left = left.and_then(|it| it.checked_sub(1));
        match left {
            Some(1..) => return work(&mut *self.inner),
            Some(0) if self.loses_reply => drop(work(&mut *self.inner)?),
            _ => {}
        }
        Err(StoreError::Database("the link is cut".to_owned()))
    }
}

impl Connection for Faulty {
    fn begin(&mut self, access: Access) -> Result {
        self.pass(|it| it.begin(access))
    }

    fn script(&mut self, sql: &str) -> Result {
        self.pass(|it| it.script(sql))
    }

    fn run(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        self.pass(|it| it.run(sql, parameters))
    }

    fn tables(&mut self) -> Result<Vec<String>> {
        self.pass(|it| it.tables())
    }
}

/// Everything that a commit can change, except the count of commits.
fn everything(store: &mut Store) -> (Vec<String>, Vec<Vec<Value>>, u64) {
    let characters =
        store.sql(|sql| sql.run("SELECT * FROM characters ORDER BY account", &[])).unwrap();
    let characters = characters.into_iter().map(|row| row.0.collect()).collect();
    (state(store, "east"), characters, store.world("east").unwrap().tick)
}

on_both! {
    fn failing_each_write_in_turn_leaves_the_old_state_or_the_new(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let (world, bob, pile) = (east.world.id, Uuid::new_v4(), Uuid::new_v4());
        let lying = StateRow { entity: pile, ..row(world, "pile", "5") };
        let set_up = Commit {
            removed: vec![(bob, bob, "purse")],
            arrived: vec![ada],
            departed: vec![(bob, 40)],
            tick: 50,
            ..writing([row(world, "rock", "1"), row(ada, "purse", "10"), lying])
        };
        let trial = Commit {
            removed: vec![(world, world, "rock")],
            despawned: vec![(world, pile)],
            arrived: vec![bob],
            departed: vec![(ada, 59)],
            ..writing([row(ada, "purse", "3"), row(bob, "purse", "12")])
        };
        east.claim(&mut store, bob).unwrap();
        let (mut stayed_old, mut became_new) = (0, 0);

        for (statements, loses_reply) in (0..).flat_map(|it| [(it, false), (it, true)]) {
            east.claim(&mut store, ada).unwrap();
            east.commit(&mut store, &set_up).unwrap();
            east.claim(&mut store, bob).unwrap();
            let (old, commits) = (everything(&mut store), east.world.commits);

            Faulty::install(&mut store, statements, loses_reply);
            if east.commit(&mut store, &trial).is_ok() {
                break;
            }
            let after_failure = everything(&mut store);
            east.commit(&mut store, &trial).unwrap();
            let new = everything(&mut store);

            assert_eq!(new.0, ["purse=12", "purse=3"]);
            assert_eq!(store.world("east").unwrap().commits, commits + 1);
            assert!(
                [&old, &new].contains(&&after_failure),
                "after {statements}: {after_failure:?}"
            );
            *if after_failure == old { &mut stayed_old } else { &mut became_new } += 1;
        }
        assert!(stayed_old > 15 && became_new == 1, "{stayed_old} and {became_new}");
    }

    fn a_retry_after_a_lost_reply_is_not_applied_again(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let commit = writing([row(ada, "purse", "3")]);
        east.commit(&mut store, &commit).unwrap();
        east.world.commits -= 1;
        run(&mut store, "UPDATE state SET data = 'later' WHERE key = 'purse'");

        east.commit(&mut store, &commit).unwrap();
        assert_eq!(state(&mut store, "east"), ["purse=later", "rock=1"]);
        assert_eq!([east.world.commits, store.world("east").unwrap().commits], [2, 2]);
    }

    fn thousands_of_rows_are_written_and_deleted_at_once(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let rows: Vec<_> =
            (0..4_500).map(|_| StateRow { entity: Uuid::new_v4(), ..row(ada, "x", "1") }).collect();
        east.commit(&mut store, &writing(rows.clone())).unwrap();
        assert_eq!(state(&mut store, "east").len(), 4_502);

        let removed = rows[1..2_000].iter().map(|it| (ada, it.entity, "x")).collect();
        let despawned = rows[2_000..].iter().map(|it| (ada, it.entity)).collect();
        east.commit(&mut store, &Commit { removed, despawned, ..Commit::default() }).unwrap();
        assert_eq!(state(&mut store, "east"), ["purse=10", "rock=1", "x=1"]);
    }
}

#[cfg(unix)]
#[test]
fn a_commit_to_a_file_that_has_gone_fails_until_it_is_back() {
    let fixture = Fixture::sqlite();
    let (mut store, mut east, ada) = fixture.populated();
    let commit = writing([row(ada, "purse", "3")]);

    fs::rename(fixture.file("save.db"), fixture.file("moved.db")).unwrap();
    for _ in 0..2 {
        assert!(matches!(east.commit(&mut store, &commit), Err(StoreError::Database(_))));
    }
    fs::rename(fixture.file("moved.db"), fixture.file("save.db")).unwrap();
    east.commit(&mut store, &commit).unwrap();
    assert_eq!(state(&mut store, "east"), ["purse=3", "rock=1"]);
}

/// The size of the log once 104 MiB are committed.
fn log_mib(between_commits: fn(&mut Store)) -> u64 {
    let fixture = Fixture::sqlite();
    let (mut store, mut east, ada) = fixture.populated();
    for letter in 'a'..='z' {
        let four_mib = letter.to_string().repeat(4 << 20);
        east.commit(&mut store, &writing([row(ada, "diary", &four_mib)])).unwrap();
        between_commits(&mut store);
    }
    fs::metadata(fixture.file("save.db-wal")).unwrap().len() >> 20
}

#[test]
fn the_write_ahead_log_holds_at_most_64_mib_and_one_commit() {
    let mib = log_mib(|_| {});
    assert!((60..=69).contains(&mib), "{mib} MiB");
}

#[test]
fn the_log_is_emptied_between_commits_once_it_is_half_full() {
    let mib = log_mib(|store| store.checkpoint_if_needed().unwrap());
    assert!((30..=37).contains(&mib), "{mib} MiB");
}
