//! Texts of format 1, which every release must read. Never edit them.

use super::*;

const EXPORT: &str = r#"(
    format: 1,
    game: "main",
    world: Some((
        id: "11111111-1111-4111-8111-111111111111",
        seed: Some(7),
        tick: 50,
        entities: {
            "11111111-1111-4111-0000-000000000001": {"rock": (1, (size:1))},
            "11111111-1111-4111-0000-000000000003": {"tree": (2, "oak")},
        },
    )),
    characters: [(
        name: "Ada",
        account: "22222222-2222-4222-8222-222222222222",
        password_hash: Some("hash"),
        banned_until: 0,
        muted_until: 99999999999999,
        left_on: 40,
        entities: {
            "22222222-2222-4222-8222-222222222222": {"hat": (1, ()), "purse": (1, 10)},
        },
    )],
)"#;

/// Buckets of the journal of that world, by number.
const JOURNAL: [(u64, &str); 3] = [
    (
        0,
        "entity 11111111-1111-4111-8111-111111111111 11111111-1111-4111-0000-000000000001\n\
         write 1 8 rock\n(size:2)\n",
    ),
    (
        1,
        "entity 11111111-1111-4111-8111-111111111111 11111111-1111-4111-0000-000000000003\n\
         despawn\n",
    ),
    (
        273,
        "entity 22222222-2222-4222-8222-222222222222 22222222-2222-4222-8222-222222222222\n\
         remove hat\n",
    ),
];

on_both! {
    fn an_export_is_imported(fixture) {
        let mut store = fixture.store();
        let world = store.import(EXPORT, "old").unwrap();
        let ada = store.account("Ada").unwrap().unwrap();

        assert_eq!((world.seed, world.tick), (Some(7), 50));
        assert_eq!(ada.password_hash.as_deref(), Some("hash"));
        assert!(ada.muted_until.is_some() && ada.banned_until.is_none());
        assert_eq!(state(&mut store, "old"), ["hat=()", "purse=10", "rock=(size:1)", "tree=\"oak\""]);
    }

    fn a_journal_is_folded(fixture) {
        let mut store = fixture.store();
        let world = store.import(EXPORT, "old").unwrap();
        for (bucket, changes) in JOURNAL {
            let insert = "INSERT INTO journal VALUES ($1, $2, $3, 1, $4)";
            store.sql(|sql| sql.run(insert, values![&world.realm, world.id, bucket, changes])).unwrap();
        }

        take(&mut store, "old");
        assert_eq!(state(&mut store, "old"), ["purse=10", "rock=(size:2)"]);
    }
}
