use super::*;

fn has_token(store: &mut Store, hash: &str) -> bool {
    store.account_by_token(hash).unwrap().is_some()
}

on_both! {
    fn a_name_is_taken_in_every_letter_case(fixture) {
        let mut store = fixture.store();
        let ada = store.create_account("Åda", Some("hash")).unwrap();

        assert!(matches!(store.create_account("åDA", None), Err(StoreError::Taken(_))));
        assert!(store.account("ÅDA").unwrap() == Some(ada));
        assert!(store.account("Bob").unwrap().is_none());
    }

    fn roles_bans_and_mutes_are_given_and_lifted(fixture) {
        let mut store = fixture.store();
        store.create_account("Ada", None).unwrap();
        let mut change = |change| store.change_account("ada", change).unwrap();

        assert!(change(AccountChange::Operator(true)).is_operator);
        assert!(change(AccountChange::Ban(Duration::MAX)).banned_until.is_some());
        assert!(change(AccountChange::Mute(HOUR)).muted_until.is_some());
        let lifted = change(AccountChange::Ban(Duration::ZERO));
        assert!(lifted.banned_until.is_none() && lifted.muted_until.is_some());
        let missing = store.change_account("Bob", AccountChange::Operator(true));
        assert!(matches!(missing, Err(StoreError::Missing(_))));
    }

    fn a_token_lasts_until_it_expires_or_sixteen_newer_ones_come(fixture) {
        let mut store = fixture.store();
        let ada = store.create_account("Ada", Some("hash")).unwrap();
        store.add_token(&ada, "stale", Duration::ZERO).unwrap();
        assert!(!has_token(&mut store, "stale"));

        for number in 1..=17 {
            assert!(store.add_token(&ada, &number.to_string(), HOUR * number).unwrap());
        }
        assert_eq!(["1", "2", "17"].map(|it| has_token(&mut store, it)), [false, true, true]);
    }

    fn a_ban_or_a_new_password_revokes_tokens_given_and_on_their_way(fixture) {
        let mut store = fixture.store();
        let changes = [AccountChange::Ban(HOUR), AccountChange::PasswordHash("new".to_owned())];
        for (name, change) in ["Ada", "Bob"].into_iter().zip(changes) {
            let account = store.create_account(name, Some("old")).unwrap();
            assert!(store.add_token(&account, name, HOUR).unwrap());

            store.change_account(name, change).unwrap();
            assert!(!has_token(&mut store, name));
            assert!(!store.add_token(&account, name, HOUR).unwrap());
        }
    }

    fn hostile_text_is_only_ever_data(fixture) {
        let (mut store, mut east, ada) = fixture.populated();
        let hostile = "'); DROP TABLE state; -- \"$1 ?1 {now} {rows} %_\\ \u{202E}🐉";

        assert_eq!(store.create_account(hostile, Some(hostile)).unwrap().name, hostile);
        assert_eq!(store.account(hostile).unwrap().unwrap().password_hash.unwrap(), hostile);
        assert!(!has_token(&mut store, "' OR '1'='1"));
        assert!(matches!(store.create_world(&NewWorldOptions::new(hostile)), Err(StoreError::Invalid(_))));
        east.commit(&mut store, &writing([row(ada, hostile, hostile)])).unwrap();
        assert_eq!(
            state(&mut store, "east"),
            [&format!("{hostile}={hostile}"), "purse=10", "rock=1"]
        );
    }
}
