//! Everything that reads a save must also see the changes in its journals.

#[path = "../../../../tests/suite/support/fuzz.rs"]
mod rounds;

use std::collections::BTreeMap;

use tickrealm_core::Dice;

use self::rounds::{Rounds, garble};
use super::*;

fn take_journalling(store: &mut Store, world: &str, above: usize) -> Lease {
    let mut lease_request = lease_request(world);
    lease_request.options.journal_above = above;
    Lease::take(store, &lease_request).unwrap().0
}

fn journalled(store: &mut Store) -> u64 {
    store.sql(|sql| sql.first("SELECT count(*) FROM journal", &[])?.unwrap().int()).unwrap()
}

/// As [`Fixture::populated`], and then Ada has spent 7 and lost her hat, and the rock has worn down to 2. The rows
/// show none of that.
fn busy(fixture: &Fixture) -> (Store, Lease, Uuid) {
    let (mut store, mut east, ada) = fixture.populated();
    east.commit(&mut store, &writing([row(ada, "hat", "0")])).unwrap();
    expire_leases(&mut store);
    let mut east = take_journalling(&mut store, "east", 0);
    let rows = [row(ada, "purse", "3"), row(east.world.id, "rock", "2")];
    let commit = Commit { removed: vec![(ada, ada, "hat")], ..writing(rows) };
    // Any one commit may fold one of the two buckets, so commit several times.
    for _ in 0..3 {
        east.commit(&mut store, &commit).unwrap();
    }
    assert!(journalled(&mut store) > 0);
    (store, east, ada)
}

const LATEST: [&str; 2] = ["purse=3", "rock=2"];

on_both! {
    fn a_restart_folds_the_journal(fixture) {
        let (mut store, ..) = busy(fixture);
        expire_leases(&mut store);
        take(&mut store, "east");
        assert_eq!(state(&mut store, "east"), LATEST);
        assert_eq!(journalled(&mut store), 0);
    }

    fn so_do_a_last_commit_and_a_migration(fixture) {
        let (mut store, mut east, ada) = busy(fixture);
        east.commit(&mut store, &Commit { is_last: true, ..Commit::default() }).unwrap();
        assert_eq!((state(&mut store, "east"), journalled(&mut store)), (LATEST.map(String::from).into(), 0));

        for _ in 0..2 {
            east.commit(&mut store, &writing([row(ada, "purse", "4")])).unwrap();
        }
        east.release(&mut store).unwrap();
        let scripts = [schema::MIGRATIONS, &["UPDATE state SET data = data || '0'"]].concat();
        store.transaction(sql::Access::Write, |sql| schema::migrate(sql, &scripts)).unwrap();
        assert_eq!((state(&mut store, "east")[0].as_str(), journalled(&mut store)), ("purse=40", 0));
    }

    fn a_character_that_was_never_put_away_is_claimed_as_it_was_last_saved(fixture) {
        let (mut store, mut east, ada) = busy(fixture);
        assert_eq!(east.claim(&mut store, ada).unwrap().rows, [row(ada, "purse", "3")]);
    }

    fn a_character_is_up_to_date_when_it_leaves_or_is_taken_from_a_silent_world(fixture) {
        let (mut store, mut east, ada) = busy(fixture);
        let mut west = take_journalling(&mut store, "west", 0);
        let purse = |claim: crate::lease::Claim| claim.rows.into_iter().map(|it| it.data).collect::<Vec<_>>();
        east.commit(&mut store, &Commit { departed: vec![(ada, 60)], ..Commit::default() }).unwrap();
        assert_eq!(purse(west.claim(&mut store, ada).unwrap()), ["3"]);

        west.commit(&mut store, &Commit { arrived: vec![ada], ..writing([row(ada, "purse", "1")]) }).unwrap();
        run(&mut store, "UPDATE worlds SET lease_until = 1 WHERE name = 'west'");
        assert_eq!(purse(east.claim(&mut store, ada).unwrap()), ["1"]);

        east.commit(&mut store, &Commit { departed: vec![(ada, 61)], ..writing([row(ada, "purse", "0")]) }).unwrap();
        take(&mut store, "west");
        assert!(state(&mut store, "east").contains(&"purse=0".to_owned()), "nothing old comes back");
    }

    fn copies_exports_and_backups_hold_it_and_no_other_worlds_own(fixture) {
        let (mut store, ..) = busy(fixture);
        let mut west = take_journalling(&mut store, "west", 0);
        west.commit(&mut store, &writing([row(west.world.id, "tree", "1")])).unwrap();

        store.copy_world("east", "copy", WorldStatus::Saved).unwrap();
        let export = store.export("east", None).unwrap();
        store.import(&export, "imported").unwrap();
        assert_eq!([state(&mut store, "copy"), state(&mut store, "imported")], [LATEST; 2]);

        store.back_up(&fixture.file("backup.db")).unwrap();
        let mut backup = Store::open(&Database::sqlite(fixture.file("backup.db"))).unwrap();
        assert_eq!(backup.export("east", None).unwrap(), export);
    }

    fn characters_keep_their_latest_when_their_world_is_reset(fixture) {
        let (mut store, ..) = busy(fixture);
        expire_leases(&mut store);
        store.reset_world("east").unwrap();
        assert_eq!((state(&mut store, "east"), journalled(&mut store)), (vec!["purse=3".to_owned()], 0));
    }

    fn a_damaged_journal_is_refused_and_left_as_it_is(fixture) {
        let (mut store, ..) = busy(fixture);
        expire_leases(&mut store);
        run(&mut store, "UPDATE journal SET changes = changes || 'write 1 99 x'");
        let before = (journalled(&mut store), state(&mut store, "east"));
        assert!(matches!(Lease::take(&mut store, &lease_request("east")), Err(StoreError::Damaged(_))));
        assert_eq!((journalled(&mut store), state(&mut store, "east")), before);
    }

    fn commits_of_any_size_come_to_what_plain_writes_would_and_the_journal_stays_short(fixture) {
        let (mut store, dice) = (fixture.store(), &mut Dice::new(1));
        let mut east = take_journalling(&mut store, "east", 12);
        let (world, mut model) = (east.world.id, BTreeMap::new());
        for number in 0..140 {
            let mut commit = Commit::default();
            let mut any = || (Uuid::from_u128(dice.roll(1..=90).into()), *dice.pick(&["a", "b b", "é"]).unwrap());
            let size = if number < 100 { number % 7 } else { 0 };
            commit.despawned = (0..size / 3).map(|_| (world, any().0)).collect();
            commit.removed = (0..size).map(|_| any()).map(|(entity, key)| (world, entity, key)).collect();
            let write = |(entity, key)| StateRow { entity, ..row(world, key, &format!("{entity}\nremove {number}")) };
            commit.written = (0..3 * size).map(|_| write(any())).collect();

            model.retain(|&(entity, _), _| !commit.despawned.contains(&(world, entity)));
            commit.removed.iter().for_each(|&(_, entity, key)| _ = model.remove(&(entity, key.to_owned())));
            model.extend(commit.written.iter().map(|it| ((it.entity, it.key.clone()), format!("{}={}", it.key, it.data))));
            east.commit(&mut store, &commit).unwrap();
            if number % 35 == 34 {
                let name = format!("copy{number}");
                store.copy_world("east", &name, WorldStatus::Saved).unwrap();
                let (mut found, mut wanted) = (state(&mut store, &name), model.values().cloned().collect::<Vec<_>>());
                found.sort();
                wanted.sort();
                assert_eq!(found, wanted);
                assert_eq!(journalled(&mut store) == 0, number == 139);
            }
        }
    }
}

#[test]
fn fuzz_a_damaged_journal_is_refused_or_read() {
    let mut store = Store::create(&Database::in_memory()).unwrap();
    let world = store.create_world(&NewWorldOptions::new("east")).unwrap();
    let mut east = take_journalling(&mut store, "east", 0);
    let id = Uuid::from_u128(0x40);
    let written = vec![row(id, "purse", "(coins:12)"), row(id, "név", "\"é\"")];
    let commit = Commit {
        despawned: vec![(id, world.id)],
        removed: vec![(id, id, "hat")],
        ..writing(written)
    };
    east.commit(&mut store, &commit).unwrap();
    let text =
        store.sql(|sql| sql.first("SELECT changes FROM journal", &[])?.unwrap().text()).unwrap();

    let mut outcomes = [0; 2];
    for mut dice in Rounds::at_least(300) {
        let damaged = String::from_utf8_lossy(&garble(&text, &text, &mut dice)).into_owned();
        store.sql(|sql| sql.run("UPDATE journal SET changes = $1", values![&damaged])).unwrap();
        let read = store.sql(|sql| journal::Journal::overlay_of(sql, &world.realm));
        assert!(matches!(read, Ok(_) | Err(StoreError::Damaged(_))));
        outcomes[usize::from(read.is_err())] += 1;
    }
    assert!(outcomes.iter().all(|&it| it >= 5), "read and refused: {outcomes:?}");
}
