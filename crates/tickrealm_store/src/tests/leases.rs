use super::*;

fn purse(amount: &str, ada: Uuid) -> Commit {
    writing([row(ada, "purse", amount)])
}

on_both! {
    fn a_world_has_one_holder_until_that_lets_go(fixture) {
        let (mut store, east, _) = fixture.populated();
        assert!(matches!(Lease::take(&mut store, &lease_request("east")), Err(StoreError::InUse(_))));
        store.release_world(&lease_request("east")).unwrap();
        assert!(store.world("east").unwrap().is_live, "only its holder releases a lease");

        east.release(&mut store).unwrap();
        let (again, rows) = Lease::take(&mut store, &lease_request("east")).unwrap();
        assert_eq!((again.world.tick, rows.len()), (50, 2));
    }

    fn an_expired_lease_is_renewed_unless_another_took_the_world(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        expire_leases(&mut store);
        east.commit(&mut store, &purse("11", ada)).unwrap();
        assert!(store.world("east").unwrap().is_live);

        expire_leases(&mut store);
        take(&mut store, "east");
        assert_eq!(east.commit(&mut store, &purse("12", ada)), Err(StoreError::Fenced));
        assert_eq!(state(&mut store, "east"), ["purse=11", "rock=1"]);
    }

    fn a_late_commit_of_a_world_that_has_since_reloaded_is_fenced(fixture) {
        let (mut store, lease_request, ada) = (fixture.store(), lease_request("east"), Uuid::new_v4());
        let mut dropped = Lease::take(&mut store, &lease_request).unwrap().0;
        let mut reloaded = Lease::take(&mut store, &lease_request).unwrap().0;

        assert_eq!(dropped.commit(&mut store, &purse("1", ada)), Err(StoreError::Fenced));
        reloaded.commit(&mut store, &purse("2", ada)).unwrap();
        assert_eq!(state(&mut store, "east"), ["purse=2"]);
        store.release_world(&lease_request).unwrap();
        assert!(!store.world("east").unwrap().is_live);
    }

    fn a_character_is_let_go_by_the_commit_that_saves_its_departure(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let mut west = take(&mut store, "west");
        assert_eq!(
            west.claim(&mut store, ada).err(),
            Some(StoreError::Elsewhere("east".to_owned()))
        );
        assert_eq!(store.live_world_of(tickrealm_core::EntityUuid(ada)).unwrap().unwrap(), "east");

        east.commit(&mut store, &Commit { departed: vec![(ada, 55)], ..purse("7", ada) }).unwrap();
        let claim = west.claim(&mut store, ada).unwrap();
        assert_eq!((claim.rows, claim.left_on), (vec![row(ada, "purse", "7")], 55));

        assert_eq!(
            east.claim(&mut store, ada).err(),
            Some(StoreError::Elsewhere("west".to_owned()))
        );
        west.unclaim(&mut store, ada).unwrap();
        assert_eq!(east.claim(&mut store, ada).unwrap().left_on, 55);
    }

    fn taking_a_character_from_a_silent_world_fences_all_of_it(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        expire_leases(&mut store);
        let mut west = take(&mut store, "west");
        assert_eq!(west.claim(&mut store, ada).unwrap().left_on, 50);

        assert_eq!(east.commit(&mut store, &purse("0", ada)), Err(StoreError::Fenced));
        let (east, rows) = Lease::take(&mut store, &lease_request("east")).unwrap();
        assert_eq!(rows, [row(east.world.id, "rock", "1")]);
    }

    fn of_two_worlds_that_claim_a_character_at_once_one_gets_it(fixture) {
        let mut store = fixture.store();
        let leases =
            ["east", "west"].map(|name| (take(&mut store, name), store.reconnect().unwrap()));
        let (accounts, start) = ([(); 20].map(|()| Uuid::new_v4()), std::sync::Barrier::new(2));

        let [east, west] = std::thread::scope(|scope| {
            let start = &start;
            let race = leases.map(|(mut lease, mut store)| {
                scope.spawn(move || {
                    accounts.map(|account| {
                        start.wait();
                        lease.claim(&mut store, account).is_ok()
                    })
                })
            });
            race.map(|it| it.join().unwrap())
        });
        assert_eq!(east, west.map(|has_it| !has_it));
    }
}
