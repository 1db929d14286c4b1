use super::*;

fn id_of(done: &Value) -> &str {
    done["action"].as_str().unwrap()
}

fn repaired(town: &Town, item: &str) -> i64 {
    let totals = town.worlds.iter().flat_map(|it| it.server().resource::<Ledger>().iter());
    let totals = totals.filter(|it| it.0 == town.id(item) && it.1.name() == "repair");
    totals.map(|it| it.2.created.cast_signed() - it.2.destroyed.cast_signed()).sum()
}

on_both! {
    fn items_are_given_and_taken_online_and_offline_and_that_is_undone_once(database) {
        let greeting = r#"triggers: {"gift": (on: Event("login"), then: [GiveItem(item: "jam")])}"#;
        let mut town = Town::new(database, greeting, &[]);
        let (ada, bob) = (town.join("Ada", EAST), town.join("Bob", MAIN));
        town.log_out(bob);
        for player in ["Ada", "Bob"] {
            let given = town.manage("give", &[("player", player), ("item", "gem"), ("count", "5")]);
            let taken = town.manage("take", &[("player", player), ("item", "gem"), ("count", "2")]);
            assert_eq!((town.inspected(player, "gem"), repaired(&town, "gem")), (3, 3));
            town.is_refused("undo", &[("action", id_of(&given))], "only 3");
            town.manage("undo", &[("action", id_of(&taken))]);
            town.is_refused("undo", &[("action", id_of(&taken))], "undone already");
            town.manage("undo", &[("action", id_of(&given))]);
            assert_eq!((town.inspected(player, "gem"), repaired(&town, "gem")), (0, 0));
        }
        town.assert_told(ada, "An operator has given you 5 × Gem.");
        // A repair is no login.
        assert_eq!(town.totals()["jam"], 2);
        let bob = town.join("Bob", EAST);
        assert_eq!(town.owned(bob, "jam"), 2);
    }

    fn a_rollback_shows_what_has_changed_hands_and_can_be_undone(database) {
        let mut town = Town::new(database, "", &[]);
        let (ada, bob) = (town.join_with("Ada", MAIN, &[("gem", 5)]), town.join_with("Bob", MAIN, &[("coins", 30)]));
        town.settle();
        town.pass_time(60);
        town.trade([(ada, &[("gem", 3)]), (bob, &[("coins", 7)])]);
        town.game(ada).give(ada.1, "jam", 1);
        town.does(ada, ContactAction::Ignore("Bob".into()));
        let traded = town.manage("history", &[("item", "gem")])["moves"][0]["stamp"].as_str().unwrap().to_owned();
        let target = [("player", "Ada"), ("to", &*traded)];
        let preview = town.manage("rollback", &target);
        let change = |item, now, then, duplicated, lost| json!({"item": item, "data": null, "now": now, "then": then, "duplicated": duplicated, "lost": lost});
        assert_eq!(preview["items"], json!([change("coins", 7, 0, 0, 7), change("gem", 2, 5, 3, 0), change("jam", 1, 0, 0, 0)]));
        assert_eq!((preview["moves"].as_array().unwrap().len(), town.owned(ada, "gem")), (2, 2));

        // The preview is out of date once more has changed hands.
        town.trade([(ada, &[("gem", 1)]), (bob, &[])]);
        town.is_refused("rollback", &[target[0], target[1], ("confirm", preview["confirm"].as_str().unwrap())], "preview again");
        let preview = town.manage("rollback", &target);
        let done = town.manage("rollback", &[target[0], target[1], ("confirm", preview["confirm"].as_str().unwrap())]);
        let ada = town.join("Ada", EAST);
        assert_eq!(["gem", "coins", "jam"].map(|it| town.owned(ada, it)), [5, 0, 0]);
        assert_eq!((town.totals()["gem"], repaired(&town, "gem"), repaired(&town, "coins")), (9, 4, -7));
        assert!(town.seen::<Contacts>(ada).ignores("Bob"));

        let preview = town.manage("undo", &[("action", id_of(&done))]);
        town.manage("undo", &[("action", id_of(&done)), ("confirm", preview["confirm"].as_str().unwrap())]);
        assert_eq!(["gem", "coins", "jam"].map(|it| town.inspected("Ada", it)), [1, 7, 1]);
        assert_eq!(town.totals()["gem"], 5);
    }
}

#[test]
fn a_preview_follows_an_item_to_its_last_owner_and_counts_repairs() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let [ada, eve, cy] = [("Ada", "gem"), ("Eve", "jam"), ("Cy", "jam")]
        .map(|it| town.join_with(it.0, MAIN, &[(it.1, 1)]));
    town.settle();
    town.pass_time(60);
    town.trade([(ada, &[("gem", 1)]), (eve, &[])]);
    let traded = town.manage("history", &[("item", "gem")])["moves"][0]["stamp"]
        .as_str()
        .unwrap()
        .to_owned();
    town.trade([(eve, &[("gem", 1)]), (cy, &[])]);
    let target = [("player", "Ada"), ("to", &*traded)];
    let preview = town.manage("rollback", &target);
    assert_eq!(
        (&preview["items"][0]["duplicated"], &preview["moves"][0]["to"]["player"]),
        (&json!(1), &json!("Cy"))
    );

    for (verb, player, moves) in [("take", "Cy", 3), ("give", "Ada", 4)] {
        town.manage(verb, &[("player", player), ("item", "gem")]);
        let preview = town.manage("rollback", &target);
        assert_eq!(
            (&preview["items"][0]["duplicated"], preview["moves"].as_array().unwrap().len()),
            (&json!(0), moves)
        );
    }

    // It must not destroy what its preview has not shown.
    let code = town.manage("rollback", &target)["confirm"].as_str().unwrap().to_owned();
    town.game(ada).give(ada.1, "coins", 9);
    town.settle();
    town.is_refused("rollback", &[target[0], target[1], ("confirm", &code)], "preview again");
}

#[test]
fn an_offline_character_goes_back_to_how_it_left_an_earlier_time() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    for item in ["gem", "jam"] {
        let ada = town.join_with("Ada", MAIN, &[(item, 1)]);
        town.log_out(ada);
        town.pass_time(3_600);
    }
    town.is_refused(
        "rollback",
        &[("player", "Ada"), ("to", "2026-01-05 13:30")],
        "has not changed since",
    );
    town.is_refused(
        "rollback",
        &[("player", "Ada"), ("to", "2026-01-05 11:00")],
        "the oldest is of 2026-01-05 12:",
    );
    let target = [("player", "Ada"), ("to", "2026-01-05 12:30")];
    let preview = town.manage("rollback", &target);
    town.manage(
        "rollback",
        &[target[0], target[1], ("confirm", preview["confirm"].as_str().unwrap())],
    );
    assert_eq!(["gem", "jam"].map(|it| town.inspected("Ada", it)), [1, 0]);
    town.totals();
}

#[test]
fn an_item_is_given_back_with_the_data_that_the_history_shows() {
    let mut town = Town::new(Backend::Sqlite, "", &[MAKE_CUP]);
    let [ada, bob] = ["Ada", "Bob"].map(|it| town.join(it, MAIN));
    town.cast(ada, 0);
    town.trade([(ada, &[("cup", 1)]), (bob, &[])]);
    let data = town.manage("history", &[("item", "cup")])["moves"][0]["data"].clone();
    assert_eq!(
        town.manage("player", &[("player", "Bob")])["character"]["items"]["items.inventory"][0]["data"],
        data
    );
    town.is_refused("take", &[("player", "Bob"), ("item", "cup")], "only 0");
    for (verb, player) in [("take", "Bob"), ("give", "Ada")] {
        town.manage(verb, &[("player", player), ("item", "cup"), ("data", data.as_str().unwrap())]);
    }
    assert_eq!(
        (town.game(ada).described(ada.1, "cup"), town.owned(bob, "cup")),
        (vec!["Made by: Ada".to_owned()], 0)
    );
}

#[test]
fn state_is_set_and_a_repair_that_cannot_be_made_changes_nothing() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    town.join("Ada", MAIN);
    let state =
        |town: &mut Town| town.manage("player", &[("player", "Ada")])["character"]["state"].clone();
    let before = state(&mut town)["tiles.position"].clone();
    let done =
        town.manage("set", &[("player", "Ada"), ("key", "tiles.position"), ("value", "(3, 4, 0)")]);
    let ada = town.join("Ada", MAIN);
    assert_eq!(town.at(ada), tile(3, 4));
    town.manage("undo", &[("action", id_of(&done))]);
    assert_eq!(state(&mut town)["tiles.position"], before);

    for (name, fields, why) in [
        ("set", [("key", "tiles.position"), ("value", "(3, oops")], "cannot be read"),
        ("set", [("key", "items.ledger"), ("value", "{}")], "no state called"),
        ("set", [("key", "core.name"), ("value", "\"Boss\"")], "outside the character"),
        ("give", [("item", "gme"), ("count", "1")], "Did you mean `gem`?"),
        ("give", [("item", "gem"), ("count", "0")], "count must be"),
        ("give", [("item", "gem"), ("data", "{")], "data cannot be read"),
    ] {
        town.is_refused(name, &[("player", "Ada"), fields[0], fields[1]], why);
    }
    assert_eq!((town.totals().get("gem"), &state(&mut town)["tiles.position"]), (None, &before));
}

#[test]
fn setting_a_container_and_undoing_that_each_show_first_what_happens_to_items() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let ada = town.join_with("Ada", MAIN, &[("gem", 5)]);
    town.log_out(ada);
    let found = town.manage("player", &[("player", "Ada")]);
    let value = found["character"]["state"]["items.inventory"].as_str().unwrap();
    let value = value.replacen("\"gem\"", "\"jam\"", 1);
    let set = [("player", "Ada"), ("key", "items.inventory"), ("value", &*value)];
    let preview = town.manage("set", &set);
    assert_eq!((&preview["items"][1]["item"], town.inspected("Ada", "jam")), (&json!("jam"), 0));
    let code = ("confirm", preview["confirm"].as_str().unwrap());
    town.manage("set", &[set[0], set[1], set[2], code]);
    assert_eq!(preview["items"][1]["then"], town.inspected("Ada", "jam"));

    // She had the coins before the repair that is undone, and has parted with them since.
    town.join_with("Ada", MAIN, &[("coins", 9)]);
    let bob = town.join("Bob", MAIN);
    town.settle();
    let found = town.manage("player", &[("player", "Ada")]);
    let same = found["character"]["state"]["items.inventory"].as_str().unwrap();
    let harmless = town.manage("set", &[set[0], set[1], ("value", same)]);
    let ada = town.join("Ada", MAIN);
    town.trade([(ada, &[("coins", 9)]), (bob, &[])]);
    town.settle();
    let preview = town.manage("undo", &[("action", id_of(&harmless))]);
    assert_eq!((&preview["items"][0]["duplicated"], town.totals()["coins"]), (&json!(9), 9));
}

#[test]
fn a_request_that_a_world_gets_late_is_refused() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    town.join("Ada", MAIN);
    town.pass_time(100 * 365 * 86_400);
    town.is_refused("give", &[("player", "Ada"), ("item", "gem")], "too late");
    assert_eq!(town.inspected("Ada", "gem"), 0);
}
