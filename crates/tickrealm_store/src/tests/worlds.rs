use super::*;

on_both! {
    fn worlds_are_made_listed_and_paused(fixture) {
        let mut store = fixture.store();
        let isle =
            NewWorldOptions { seed: Some(u64::MAX), game: "flights".to_owned(), ..NewWorldOptions::new("isle") };
        store.create_world(&isle).unwrap();
        store.set_paused("isle", true).unwrap();

        let listed: Vec<_> =
            store.worlds().unwrap().into_iter().map(|it| (it.name, it.seed, it.status)).collect();
        assert_eq!(
            (listed.len(), &listed[1]),
            (3, &("isle".to_owned(), Some(u64::MAX), WorldStatus::Paused))
        );
        assert!(matches!(store.create_world(&isle), Err(StoreError::Taken(_))));
        assert!(matches!(store.set_paused("north", true), Err(StoreError::Missing(_))));
    }

    fn a_copy_is_a_realm_of_its_own_with_the_characters_where_they_were(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let (mut west, bob) = (take(&mut store, "west"), Uuid::new_v4());
        west.claim(&mut store, bob).unwrap();
        let visit = writing([row(bob, "hat", "1"), row(west.world.id, "tree", "1")]);
        west.commit(&mut store, &Commit { arrived: vec![bob], ..visit }).unwrap();

        store.copy_world("east", "dawn", WorldStatus::Saved).unwrap();
        east.commit(&mut store, &writing([row(ada, "purse", "0")])).unwrap();
        assert!(matches!(Lease::take(&mut store, &lease_request("dawn")), Err(StoreError::Invalid(_))));

        store.copy_world("dawn", "noon", WorldStatus::Active).unwrap();
        assert_eq!(state(&mut store, "noon"), ["hat=1", "purse=10", "rock=1"]);
        let (mut noon, rows) = Lease::take(&mut store, &lease_request("noon")).unwrap();
        assert_eq!(rows, [row(noon.world.id, "rock", "1"), row(ada, "purse", "10")]);
        assert_eq!(noon.claim(&mut store, bob).unwrap().left_on, 60);
    }

    fn a_reset_or_deleted_world_leaves_its_characters(fixture) {
        let (mut store, east, ada) = fixture.populated();
        assert!(matches!(store.reset_world("east"), Err(StoreError::InUse(_))));
        assert!(matches!(store.delete_world("east"), Err(StoreError::InUse(_))));
        assert_eq!(state(&mut store, "east"), ["purse=10", "rock=1"]);

        east.release(&mut store).unwrap();
        store.reset_world("east").unwrap();
        let reset = store.world("east").unwrap();
        assert!(reset.tick == 0 && reset.id != east.world.id);
        assert_eq!(state(&mut store, "east"), ["purse=10"]);

        store.delete_world("east").unwrap();
        let claim = take(&mut store, "west").claim(&mut store, ada).unwrap();
        assert_eq!((claim.rows.len(), claim.left_on), (1, 50));
    }

    fn a_silent_world_that_was_reset_cannot_commit(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        expire_leases(&mut store);
        store.reset_world("east").unwrap();
        assert_eq!(
            east.commit(&mut store, &writing([row(ada, "purse", "0")])),
            Err(StoreError::Fenced)
        );
    }

    fn a_deleted_save_leaves_nothing(fixture) {
        let (mut store, ..) = fixture.populated();
        store.copy_world("east", "dawn", WorldStatus::Saved).unwrap();
        assert!(matches!(store.reset_world("dawn"), Err(StoreError::Invalid(_))));

        store.delete_world("dawn").unwrap();
        let rows = store.sql(|sql| {
            sql.run("SELECT realm FROM state UNION ALL SELECT realm FROM characters", &[])
        });
        assert_eq!(rows.unwrap().len(), 3);
    }
}
