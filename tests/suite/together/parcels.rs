use super::*;

const SEND_GEMS: &str = r#"SendParcel(to: "'Bob'", item: "gem", count: 2, taken: true)"#;

on_both! {
    fn a_parcel_reaches_a_player_in_another_world_or_at_their_next_login(database) {
        let mut town = Town::new(database, &telling(&["parcel"], "{event.count}"), &[SEND_GEMS]);
        let (ada, bob) = (town.join_with("Ada", MAIN, &[("gem", 5)]), town.join("Bob", EAST));
        town.cast(ada, 0);
        assert_eq!((town.owned(ada, "gem"), town.owned(bob, "gem")), (3, 2));
        town.assert_told(bob, "parcel 2");

        town.log_out(bob);
        town.cast(ada, 0);
        assert_eq!(town.totals()["gem"], 5);
        let bob = town.join("Bob", MAIN);
        assert_eq!((town.owned(ada, "gem"), town.owned(bob, "gem")), (1, 4));
        town.log_out(bob);
        let bob = town.join("Bob", EAST);
        assert_eq!((town.owned(bob, "gem"), town.totals()["gem"]), (4, 5));
    }

    fn a_crash_or_a_lost_reply_at_any_step_delivers_a_parcel_once_or_not_at_all(database) {
        let mut town = Town::new(database, "", &[SEND_GEMS]);
        let (mut ada, mut bob) = (town.join_with("Ada", MAIN, &[("gem", 28)]), town.join("Bob", EAST));
        town.settle();
        for (step, fault) in (1..=4).flat_map(|step| [(step, 0), (step, 1), (step, 2)]) {
            let send = town.deed(0);
            town.game(ada).act(ada.1, send);
            town.ticks(step);
            match fault {
                MAIN => ada = (town.crash(MAIN), town.join("Ada", MAIN)).1,
                EAST => bob = (town.crash(EAST), town.join("Bob", EAST)).1,
                _ => town.worlds.iter_mut().for_each(|it| it.settings::<Saves>().lose_next_reply()),
            }
            town.ticks(25);
            assert_eq!(town.owned(ada, "gem") + town.owned(bob, "gem"), 28, "fault {fault} at step {step}");
        }
        assert!(town.owned(bob, "gem") >= 16 && town.totals()["gem"] == 28);
    }
}

#[test]
fn what_is_sent_to_nobody_comes_back_and_nothing_new_is_made_for_them() {
    let mut town =
        Town::new(Backend::Sqlite, "", &[SEND_GEMS, r#"SendParcel(to: "'Bob'", item: "gem")"#]);
    let ada = town.join_with("Ada", MAIN, &[("gem", 2)]);
    for deed in [0, 1] {
        assert_eq!(town.answer(ada, town.deed(deed)), "There is nobody called Bob.");
    }
    assert_eq!((town.owned(ada, "gem"), town.totals()["gem"]), (2, 2));
}

#[test]
fn a_full_pack_loses_nothing() {
    let mut town = Town::new(Backend::Sqlite, "", &[SEND_GEMS]);
    let (ada, bob) = (
        town.join_with("Ada", MAIN, &[("gem", 2)]),
        town.join_with("Bob", EAST, &[("pebble", 28)]),
    );
    town.cast(ada, 0);
    assert_eq!(town.seen::<ItemOverflow>(bob).stacks().map(|it| it.count).sum::<u32>(), 2);
    town.assert_told(bob, "Some items are being held for you to reclaim.");
}

#[test]
fn a_script_sends_a_parcel_in_a_world_that_is_not_saved() {
    let script = r#"fn on_run(me) { me.SendParcel(#{to: "Bob", item: "gem", count: 3}); }"#;
    let (mut game, ada) = TestGame::start_from(
        with_deeds("", &[r#"RunScript("it.rhai")"#]).with_file("it.rhai", script),
    );
    let bob = game.join("Bob");
    game.cast(ada, "0");
    game.ticks(2);
    assert_eq!(game.carried(bob, "gem"), 3, "{}", game.last_notice(ada));
}
