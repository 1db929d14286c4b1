use super::*;
use crate::schema::MIGRATIONS;

/// The backups taken before a migration from `format`. With PostgreSQL they are in the working folder.
fn backups(fixture: &Fixture, format: usize) -> Vec<PathBuf> {
    let folder = if fixture.database.is_shared() { ".".into() } else { fixture.file("") };
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    files.filter(|it| it.to_string_lossy().contains(&format!(".format-{format}."))).collect()
}

/// Returns the error from opening the fixture's file, and checks that neither it nor its log was written to.
#[track_caller]
fn refusal(fixture: &Fixture) -> String {
    let bytes =
        || ["save.db", "save.db-wal"].map(|it| fs::read(fixture.file(it)).unwrap_or_default());
    let before = bytes();
    let error = Store::create(&fixture.database).err().expect("it is refused").to_string();
    assert!(bytes() == before, "it was touched: {error}");
    error
}

/// A save as a crash leaves it: with `script` and all before that still in its log.
fn crashed_after(script: &str) -> Fixture {
    let (live, crashed) = (Fixture::sqlite(), Fixture::sqlite());
    let (mut store, ..) = live.populated();
    run(&mut store, script);
    for name in ["save.db", "save.db-wal"] {
        fs::copy(live.file(name), crashed.file(name)).unwrap();
    }
    crashed
}

on_both! {
    fn only_creating_makes_a_save(fixture) {
        assert!(matches!(Store::open(&fixture.database), Err(StoreError::Missing(_))));
        drop(fixture.store());
        assert_eq!(Store::open(&fixture.database).unwrap().worlds().unwrap().len(), 2);
    }

    fn a_newer_or_foreign_database_is_refused(fixture) {
        let mut store = fixture.store();
        run(&mut store, "UPDATE tickrealm SET format = 99");
        assert_eq!(
            Store::create(&fixture.database).err(),
            Some(StoreError::NewerFormat { found: 99, known: MIGRATIONS.len() as i64 })
        );

        run(&mut store, "DROP TABLE tickrealm");
        assert!(matches!(Store::create(&fixture.database), Err(StoreError::Invalid(_))));
    }

    fn a_database_of_format_1_opens_with_its_accounts_and_worlds(fixture) {
        let mut old = Store::open_with(&fixture.database, &MIGRATIONS[..1], true).unwrap();
        for (number, name) in ["Ada", "\u{410}da"].into_iter().enumerate() {
            let (id, folded) = (Uuid::from_u128(number as u128 + 1), tickrealm_core::fold_name(name));
            run(&mut old, &format!("INSERT INTO accounts (id, name, folded_name) VALUES ('{id}', '{name}', '{folded}')"));
        }
        for (name, realm) in [("archive", "a copy"), ("live", "main")] {
            let id = Uuid::new_v4();
            run(&mut old, &format!("INSERT INTO worlds (name, realm, id, game, status) VALUES ('{name}', '{realm}', '{id}', 'main', 'active')"));
        }
        drop(old);

        let mut store = Store::open(&fixture.database).unwrap();
        assert_eq!(backups(fixture, 1).into_iter().map(|it| fs::remove_file(it).unwrap()).count(), 1);
        assert!(store.account("ada").unwrap().is_some() && store.account("\u{410}da").unwrap().is_some());
        assert!(matches!(store.create_account("Ad\u{430}", None), Err(StoreError::Invalid(_))));
        let worlds = store.worlds().unwrap();
        store.back_up(&fixture.file("after.db")).unwrap();
        assert!(worlds[1].place < worlds[0].place && !worlds[0].is_stopped, "{worlds:?}");
    }

    fn a_save_of_format_2_that_lacks_the_realms_tables_gets_them(fixture) {
        let (mut old, id) = (Store::open_with(&fixture.database, &MIGRATIONS[..2], true).unwrap(), Uuid::new_v4());
        run(&mut old, &format!(
            "INSERT INTO worlds (name, realm, id, game, status) VALUES ('east', 'east', '{id}', 'main', 'active');
             INSERT INTO state VALUES ('east', '{id}', '{id}', 'rock', 1, '1');
             DROP TABLE realms; DROP TABLE records; DROP TABLE parcels"
        ));
        let mut store = Store::open(&fixture.database).unwrap();
        backups(fixture, 2).into_iter().try_for_each(fs::remove_file).unwrap();
        store.back_up(&fixture.file("after.db")).unwrap();
        run(&mut store, "SELECT * FROM realms, records, parcels");
        assert_eq!(state(&mut store, "east"), ["rock=1"]);
    }

    fn a_migration_waits_for_servers_is_backed_up_and_is_all_or_nothing(fixture) {
        let (mut store, east, _) = fixture.populated();
        let migrate =
            |script| Store::open_with(&fixture.database, &[MIGRATIONS, &[script]].concat(), false).map(drop);
        let lock = store.lock_for_serving().unwrap();
        assert!(matches!(migrate("UPDATE state SET data = '0'"), Err(StoreError::InUse(_))));
        east.release(&mut store).unwrap();
        drop(lock);

        assert!(migrate("UPDATE state SET data = '0'; DROP TABLE missing").is_err());
        assert_eq!(state(&mut store, "east"), ["purse=10", "rock=1"]);
        backups(fixture, MIGRATIONS.len()).into_iter().try_for_each(fs::remove_file).unwrap();

        migrate("UPDATE state SET data = '0'").unwrap();
        let [backup] = &backups(fixture, MIGRATIONS.len())[..] else { panic!("one backup was due") };
        let kept = state(&mut Store::open(&Database::sqlite(backup)).unwrap(), "east");
        fs::remove_file(backup).unwrap();
        assert_eq!(
            [state(&mut store, "east"), kept],
            [["purse=0", "rock=0"], ["purse=10", "rock=1"]]
        );
    }
}

#[test]
fn a_damaged_file_is_refused_and_left_untouched() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| bytes[..16].fill(b'x'),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[8_192..].fill(0xAB),
    ];
    for damage in damages {
        let fixture = Fixture::sqlite();
        drop(fixture.populated());
        let mut bytes = fs::read(fixture.file("save.db")).unwrap();
        damage(&mut bytes);
        fs::write(fixture.file("save.db"), bytes).unwrap();
        assert!(refusal(&fixture).starts_with("the save is damaged, and was left untouched"));
    }
}

#[test]
fn a_newer_or_foreign_file_is_left_untouched_with_its_log() {
    assert!(
        refusal(&crashed_after("UPDATE tickrealm SET format = 99"))
            .starts_with("the save is of format 99")
    );
    assert!(
        refusal(&crashed_after("DROP TABLE tickrealm")).contains("other than a Tickrealm save")
    );
}

#[test]
fn a_log_whose_file_is_emptied_or_gone_is_kept() {
    let fixture = crashed_after("");
    fs::write(fixture.file("save.db"), "").unwrap();
    assert!(refusal(&fixture).contains("is empty"));
    fs::remove_file(fixture.file("save.db")).unwrap();
    assert!(refusal(&fixture).contains("is gone"));
}

#[test]
fn a_world_with_an_impossible_count_of_commits_is_not_run() {
    let fixture = Fixture::sqlite();
    let mut store = fixture.store();
    run(&mut store, "UPDATE worlds SET commits = -1");
    assert!(matches!(Lease::take(&mut store, &lease_request("east")), Err(StoreError::Damaged(_))));
}
