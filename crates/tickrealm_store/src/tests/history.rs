use tickrealm_core::{
    prelude::EntityUuid,
    wire::{HistoryEntry, ItemMove, ItemPlace},
};

use super::*;
use crate::{
    history::{MoveFilter, Stamp, thin_out},
    schema::MIGRATIONS,
    sql::Value,
};

const DAY: Duration = Duration::from_hours(24);

fn gift(account: Uuid, count: u64, second: u64) -> (u64, HistoryEntry) {
    let to = Some(ItemPlace {
        account: Some(EntityUuid(account)),
        name: "bag".into(),
        is_on_character: true,
    });
    (
        second,
        HistoryEntry::Move(ItemMove {
            item: "gem".into(),
            count,
            data: None,
            from: None,
            to,
            why: "gift".into(),
            tile: None,
        }),
    )
}

fn filter(account: Option<Uuid>, item: Option<&str>) -> MoveFilter {
    let (account, item) = (account.map(EntityUuid), item.map(str::to_owned));
    MoveFilter { realm: None, account, item, between: (Stamp(0), Stamp::END), most: 100 }
}

fn counts(store: &mut Store) -> Vec<u64> {
    store.moves(&filter(None, None)).unwrap().iter().map(|it| it.count).collect()
}

/// Adds `rows` moves among 5,000 players and 200 items, half of them coins.
fn fill(store: &mut Store, rows: u64) {
    let player =
        |number| format!("'00000000-0000-0000-0000-' || (100000000000 + ({number}) % 5000)");
    let (giver, taker) = (player("n * 7"), player("n * 13 + 1"));
    run(store, &format!(
        "INSERT INTO moves WITH RECURSIVE numbers(n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {rows})
         SELECT n * 1024, 'main', 'main', CASE WHEN n % 2 = 0 THEN 'coins' ELSE 'item' || (n % 199) END, 1, NULL,
         {giver}, 'inventory', 1, {taker}, 'inventory', 1, 'trade', '1 2 0' FROM numbers"
    ));
}

on_both! {
    fn moves_are_written_once_with_their_commit_and_pruned_by_age_and_by_number(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let now = Stamp::now().second();
        let history = vec![gift(ada, 1, now - 3 * 86_400), gift(ada, 2, now), gift(ada, 3, now), gift(ada, 4, now)];
        let commit = Commit { history, second: now, ..writing([]) };
        store.loses_next_reply = true;
        east.commit(&mut store, &commit).unwrap_err();
        east.commit(&mut store, &commit).unwrap();
        store.prune_history(4 * DAY, 4, DAY).unwrap();
        assert_eq!(counts(&mut store), [4, 3, 2, 1]);
        store.prune_history(2 * DAY, 4, DAY).unwrap();
        assert_eq!(counts(&mut store), [4, 3, 2]);
        store.prune_history(2 * DAY, 2, DAY).unwrap();
        assert_eq!(counts(&mut store), [4, 3]);

        expire_leases(&mut store);
        take(&mut store, "east");
        assert_eq!(east.commit(&mut store, &commit), Err(StoreError::Fenced));
        assert_eq!(counts(&mut store), [4, 3]);
    }

    fn every_search_of_the_history_reads_an_index(fixture) {
        let rows = env::var("TICKREALM_HISTORY_ROWS").map_or(60_000, |it| it.parse().unwrap());
        let mut store = fixture.store();
        fill(&mut store, rows);
        let is_shared = fixture.database.is_shared();
        if is_shared {
            run(&mut store, "ANALYZE moves");
        }
        let player = Some("00000000-0000-0000-0000-100000000014".parse().unwrap());
        for (player, item, index) in [(None, None, "time"), (None, Some("item7"), "item"), (player, None, "er"), (player, Some("coins"), "er")] {
            let filter = MoveFilter { between: (Stamp(0), Stamp(rows * 900)), ..filter(player, item) };
            let (statements, values) = filter.statements();
            for statement in statements {
                let explain = format!("EXPLAIN {} {statement}", if is_shared { "" } else { "QUERY PLAN" });
                let plan: Vec<Value> = store.sql(|sql| sql.run(&explain, &values)).unwrap().into_iter().flat_map(|it| it.0).collect();
                let plan = format!("{plan:?}");
                let is_indexed = plan.split("moves_by_").nth(1).is_some_and(|it| it.split([' ', '"']).next().unwrap().ends_with(index));
                assert!(is_indexed && !plan.contains("Seq Scan on moves") && !plan.contains("SCAN moves"), "{plan}");
            }
            let started = std::time::Instant::now();
            let found = store.moves(&filter).unwrap().len();
            println!("{rows} rows, {player:?} {item:?}: {found} in {:?}", started.elapsed());
            assert!(found > 0);
        }
    }

    fn a_backup_holds_the_whole_history_and_one_that_differs_fails_its_check(fixture) {
        let (mut store, ..) = fixture.populated();
        fill(&mut store, 25_000);
        let (file, mut seen) = (fixture.file("copy.db"), Vec::new());
        let copied = store.copy_to_file(&file, MIGRATIONS).unwrap();
        Store::check_backup(&file, &copied, &mut |_, key, text| seen.push(format!("{key}={text}"))).unwrap();
        seen.sort();
        assert_eq!((copied["moves"].0, seen), (25_000, vec!["purse=10".to_owned(), "rock=1".to_owned()]));

        run(&mut Store::open(&Database::sqlite(&file)).unwrap(), "UPDATE state SET data = '11' WHERE key = 'purse'");
        let fault = Store::check_backup(&file, &copied, &mut |_, _, _| {}).unwrap_err();
        assert!(fault.to_string().contains("`state` of the backup"), "{fault}");
    }

    fn only_a_lease_that_has_run_out_leaves_its_world_abandoned(fixture) {
        let mut store = fixture.store();
        let (east, _west) = (take(&mut store, "east"), take(&mut store, "west"));
        east.release(&mut store).unwrap();
        assert_eq!((store.abandoned_worlds().unwrap().len(), store.is_stalled("west", HOUR)), (0, Ok(false)));
        run(&mut store, "UPDATE worlds SET lease_until = 1 WHERE name = 'west'");
        assert_eq!(store.abandoned_worlds().unwrap(), ["west"]);
        assert_eq!(["east", "west"].map(|it| store.is_stalled(it, HOUR).unwrap()), [false, true]);
    }

    fn a_character_in_a_world_that_has_missed_commits_is_worth_waiting_for(fixture) {
        let (mut store, _east, ada) = fixture.populated();
        let mut west = take(&mut store, "west");
        store.sql(|sql| sql.run("UPDATE worlds SET lease_until = {now} + 3000 WHERE name = 'east'", &[])).unwrap();
        assert_eq!(west.claim(&mut store, ada).err(), Some(StoreError::Stalled("east".to_owned())));
    }

    fn a_save_of_format_2_is_migrated_with_all_that_it_has(fixture) {
        let mut old = Store::open_with(&fixture.database, &MIGRATIONS[..2], true).unwrap();
        let id = Uuid::new_v4();
        run(&mut old, &format!(
            "INSERT INTO accounts (id, name, folded_name, is_operator) VALUES ('{id}', 'Ada', 'ada', 1);
             INSERT INTO worlds (name, realm, id, game, status, lease_until) VALUES ('main', 'main', '{id}', 'main', 'active', 5);
             INSERT INTO characters VALUES ('main', '{id}', NULL, 7);
             INSERT INTO state VALUES ('main', '{id}', '{id}', 'purse', 1, '10')"
        ));
        // The backup that a migration makes would go to the working folder.
        old.transaction(sql::Access::Write, |sql| schema::migrate(sql, MIGRATIONS)).unwrap();
        let mut store = Store::open(&fixture.database).unwrap();
        let character = store.character("main", EntityUuid(id)).unwrap().unwrap().state;
        assert_eq!((character.tick, &*character.parts["purse"].1), (7, "10"));
        assert_eq!(store.account("Ada").unwrap().unwrap().role, Some(StaffRole::Operator));
        assert!(store.abandoned_worlds().unwrap().is_empty());
    }
}

#[test]
fn thinning_keeps_the_newest_and_one_for_each_period_however_long_it_goes_on() {
    const TIERS: [(u64, u64); 2] = [(24, 24 * 7), (24 * 7, 24 * 28)];
    let mut kept = Vec::new();
    for now in 0..24 * 100 {
        kept.insert(0, now);
        thin_out(&kept, now, 3, &TIERS).into_iter().rev().for_each(|at| _ = kept.remove(at));
    }
    let days = [99, 98, 97, 96, 95, 94, 93, 91, 84, 77].map(|it| 24 * it);
    assert_eq!(kept, [&[2_399, 2_398, 2_397], &days[..]].concat());
}
