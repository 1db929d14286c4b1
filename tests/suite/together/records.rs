use super::*;

/// A record that holds items.
#[derive(Default, Serialize, Deserialize)]
struct Vault(Cargo);

impl Stored for Vault {
    const KIND: &str = "test.vault";
}

impl Record for Vault {
    fn cargo(&self) -> Vec<&Cargo> {
        vec![&self.0]
    }
}

/// Takes two gems to the vault, in a task that may have a fault.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Deposit {
    Honestly,
    Doubling,
    Losing,
    Panicking,
}

fn deposit(In(Request { player, action, .. }): In<Request<Deposit>>, world: &mut World) -> Verdict {
    let task = RealmTask::new(move |realm| {
        let (mut vault, gems) =
            (realm.get::<Vault>("one")?.unwrap_or_default(), std::mem::take(realm.carried()));
        let copies = if let Deposit::Doubling = action {
            2
        } else {
            usize::from(!matches!(action, Deposit::Losing))
        };
        (0..copies).for_each(|_| vault.0.add(gems.clone()));
        realm.put("one", &vault)?;
        assert!(!matches!(action, Deposit::Panicking), "this is the test's own fault");
        Ok(vault.0.iter().map(|it| it.0.count).sum::<u32>())
    });
    let task = task.then_with_player(|player, count| {
        let entity = player.id();
        player.resource_mut::<Outbox>().tell(entity, format!("{count} in the vault"));
    });
    let gems = Stack::new(world.resource::<Content>().id("gem").unwrap(), 2);
    task.start_with(world, player, |items| Ok(vec![items.take(Inventory::of(player), gems)?]))
}

fn vault(app: &mut App) {
    app.declare_action("test.deposit", "Deposits.", deposit);
}

on_both! {
    fn a_task_that_would_make_or_lose_items_or_panics_is_undone(database) {
        let mut town = Town::with_plugin(database, "", &[], vault);
        let (ada, bob) = (town.join_with("Ada", MAIN, &[("gem", 4)]), town.join_with("Bob", EAST, &[("gem", 2)]));
        assert_eq!(town.answer(bob, Deposit::Honestly), "2 in the vault");
        for fault in [Deposit::Doubling, Deposit::Losing, Deposit::Panicking] {
            town.does(ada, fault);
            assert_eq!(town.owned(ada, "gem"), 4);
        }
        assert_eq!(town.answer(ada, Deposit::Honestly), "4 in the vault");
        assert_eq!(town.totals()["gem"], 6);
    }

    fn worlds_that_change_a_value_at_once_lose_no_change_and_only_one_wins_a_race(database) {
        let deeds = [
            r#"ChangeRealm(key: "pot", add: 1)"#,
            r#"ChangeRealm(key: "pot", add: -7, at_least: 0)"#,
            r#"Tell("pot {realm.pot}")"#,
        ];
        let mut town = Town::new(database, &telling(&["realm_change"], "{event.done} {event.new}"), &deeds);
        let players = [town.join("Ada", MAIN), town.join("Bob", EAST)];
        for deed in [0, 0, 0, 0, 0, 1] {
            let deed = town.deed(deed);
            players.into_iter().for_each(|it| town.game(it).act(it.1, deed));
            town.settle();
        }
        let times = |town: &Town, text| players.map(|it| town.times_told(it, text)).iter().sum::<usize>();
        assert_eq!([times(&town, "realm_change 1 10"), times(&town, "realm_change 0 3")], [1, 1]);
        town.crash(EAST);
        let bob = town.join("Bob", EAST);
        assert_eq!([players[0], bob].map(|it| town.answer(it, town.deed(2))), ["pot 3"; 2]);
    }

    fn a_job_of_the_realm_runs_once_even_if_a_world_crashes(database) {
        let job = r#"triggers: {"rent": (who: Realm, at: Daily(0, 0), then: [ChangeRealm(key: "days", add: 1)])}"#;
        let mut town = Town::new(database, job, &[r#"Tell("day {realm.days}")"#]);
        let ada = town.join("Ada", EAST);
        let days = |town: &mut Town| town.answer(ada, town.deed(0))[4..].parse::<u32>().unwrap_or(0);
        let before = days(&mut town);
        for step in 0..6 {
            town.pass_time(86_400);
            town.ticks(step);
            let now = town.worlds[EAST].server().resource::<WallClock>().seconds();
            town.worlds[MAIN] = town.launch("main");
            let behind = now.cast_signed() - town.worlds[MAIN].server().resource::<WallClock>().seconds().cast_signed();
            town.worlds[MAIN].pass_time(behind);
            town.ticks(16);
            assert_eq!(days(&mut town), before + step + 1);
        }
    }
}

#[test]
fn a_signal_reaches_each_world_of_the_realm_once() {
    let hear = r#"triggers: {"horn": (who: World, on: Signal("horn"), then: [Announce("{event.by} blows the horn.")])}"#;
    let mut town = Town::new(Backend::Sqlite, hear, &[r#"SignalRealm("horn", {"by": "name"})"#]);
    let players = [town.join("Ada", MAIN), town.join("Bob", EAST)];
    town.cast(players[1], 0);
    players.into_iter().for_each(|it| town.assert_told(it, "Bob blows the horn."));
}

#[test]
fn a_player_who_asks_too_fast_is_refused_and_keeps_their_items() {
    let mut town = Town::with_plugin(Backend::Sqlite, "", &[], vault);
    town.set::<RealmSettings>(|it| (it.burst, it.ticks_per_task) = (2, 100));
    let ada = town.join_with("Ada", MAIN, &[("gem", 8)]);
    let answers = [(); 3].map(|()| town.answer(ada, Deposit::Honestly));
    assert_eq!(
        answers[1..],
        ["4 in the vault", "You are asking too fast (the setting `realm.burst`)."]
    );
    assert_eq!(town.owned(ada, "gem"), 4);
}
