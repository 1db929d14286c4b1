use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

/// Moves the game of `from` into `to` by way of an export.
fn moves_whole(from: &Fixture, to: &Fixture) {
    let text = from.populated().0.export("east", None).unwrap();
    let mut store = Store::create(&to.database).unwrap();

    assert_eq!(store.import(&text, "moved").unwrap().tick, 50);
    assert_eq!(state(&mut store, "moved"), ["purse=10", "rock=1"]);
    assert_eq!(store.account("Ada").unwrap().unwrap().password_hash.unwrap(), "hash");
    assert_eq!(store.export("moved", None).unwrap(), text);
}

on_both! {
    fn a_backup_taken_during_commits_is_of_one_moment(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let (mut live, is_over) = (store.reconnect().unwrap(), AtomicBool::new(false));
        let files = ["1.db", "2.db", "3.db", "4.db"].map(|name| fixture.file(name));

        let taken = std::thread::scope(|scope| {
            scope.spawn(|| {
                for gift in (2..).take_while(|_| !is_over.load(Relaxed)) {
                    let rows = [
                        row(ada, "purse", &(11 - gift).to_string()),
                        row(east.world.id, "rock", &gift.to_string()),
                    ];
                    east.commit(&mut live, &writing(rows)).unwrap();
                }
            });
            let taken = files.iter().try_for_each(|file| store.back_up(file));
            is_over.store(true, Relaxed);
            taken
        });
        taken.unwrap();

        for file in &files {
            let mut backup = Store::open(&Database::sqlite(file)).unwrap();
            let amount = |line: &String| line.split_once('=').unwrap().1.parse::<i64>().unwrap();
            assert_eq!(state(&mut backup, "east").iter().map(amount).sum::<i64>(), 11);
            assert!(!backup.world("east").unwrap().is_live);
        }
        assert!(matches!(store.back_up(&files[0]), Err(StoreError::Taken(_))));
    }

    fn a_restore_waits_for_servers_to_stop_and_keeps_what_it_replaces(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let backup = fixture.file("backup.db");
        store.back_up(&backup).unwrap();
        east.commit(&mut store, &writing([row(ada, "purse", "99")])).unwrap();
        store.create_account("Bob", None).unwrap();

        let lock = store.lock_for_serving().unwrap();
        assert!(matches!(Store::restore(&fixture.database, &backup), Err(StoreError::InUse(_))));
        east.release(&mut store).unwrap();
        drop((store, lock));

        let kept = Store::restore(&fixture.database, &backup).unwrap().unwrap();
        let replaced = state(&mut Store::open(&Database::sqlite(&kept)).unwrap(), "east");
        fs::remove_file(kept).unwrap();
        let mut store = Store::open(&fixture.database).unwrap();
        assert_eq!(
            [state(&mut store, "east"), replaced],
            [["purse=10", "rock=1"], ["purse=99", "rock=1"]]
        );
        assert!(store.account("Bob").unwrap().is_none());
    }

    fn a_damaged_backup_replaces_nothing(fixture) {
        let (mut store, east, _) = fixture.populated();
        east.release(&mut store).unwrap();
        for damage in ["", "junk"] {
            fs::write(fixture.file("backup.db"), damage.repeat(500)).unwrap();
            let restored = Store::restore(&fixture.database, &fixture.file("backup.db"));
            assert!(restored.unwrap_err().to_string().contains("backup.db is no backup"));
        }
        assert_eq!(
            state(&mut Store::open(&fixture.database).unwrap(), "east"),
            ["purse=10", "rock=1"]
        );
    }

    fn an_export_moves_a_game_from_sqlite(fixture) {
        moves_whole(&Fixture::sqlite(), fixture);
    }

    fn an_export_moves_a_game_to_sqlite(fixture) {
        moves_whole(fixture, &Fixture::sqlite());
    }

    fn a_character_is_imported_into_a_new_realm(fixture) {
        let (mut store, ..) = fixture.populated();
        let text = store.export("east", Some("ADA")).unwrap();
        assert!(matches!(store.export("east", Some("Bob")), Err(StoreError::Missing(_))));

        assert_ne!(store.import(&text, "isle").unwrap().realm, store.world("east").unwrap().realm);
        assert_eq!(state(&mut store, "isle"), ["purse=10"]);
    }

    fn an_import_that_is_refused_leaves_nothing(fixture) {
        let text = Fixture::sqlite().populated().0.export("east", None).unwrap();
        let mut store = fixture.store();
        store.create_account("Ada", None).unwrap();

        let mut refusal = |text: &str| store.import(text, "isle").unwrap_err().to_string();
        assert_eq!(refusal(&text), "another account called \"Ada\" exists already");
        assert!(refusal(&text[..text.len() / 2]).starts_with("the export cannot be read"));
        assert!(
            refusal(&text.replace("format: 4", "format: 9, novelty: 1")).contains("of format 9")
        );
        assert_eq!(store.worlds().unwrap().len(), 2);
    }
}
