use super::*;

/// Ada has staked three gems, and Bob 100 coins.
fn arrange() -> (Town, Who, Who) {
    let mut town = Town::new(Backend::Sqlite, &telling(&["duel_end"], "{event.result}"), &[]);
    let ada = town.join_with("Ada", MAIN, &[("gem", 8), ("bread", 1), ("keepsake", 1)]);
    let bob = town.join_with("Bob", MAIN, &[("coins", 100)]);
    town.does(ada, DuelAction::Challenge("Bob".into()));
    assert_eq!(town.seen::<DuelView>(bob).challenger.as_deref(), Some("Ada"));
    town.does(bob, DuelAction::Challenge("Ada".into()));
    town.does(ada, DuelAction::Stake(town.held(ada, "gem"), 3));
    town.does(bob, DuelAction::Stake(town.held(bob, "coins"), 100));
    (town, ada, bob)
}

fn accept(town: &Town, who: Who) -> DuelAction {
    DuelAction::Accept(town.seen::<DuelScreen>(who).revision)
}

fn fight() -> (Town, Who, Who) {
    let (mut town, ada, bob) = arrange();
    town.does(bob, DuelAction::SetRule(town.id("no_food"), true));
    [ada, bob].into_iter().for_each(|it| town.does(it, accept(&town, it)));
    assert!(town.has::<Dueling>(ada) && town.at(ada).distance(town.at(bob)) == 1);
    (town, ada, bob)
}

/// The gems and the coins of each.
#[track_caller]
fn wealth(town: &mut Town, players: [Who; 2]) -> [[u32; 2]; 2] {
    assert!(players.iter().all(|&it| !town.has::<Dueling>(it) && town.at(it) == tile(0, 0)));
    assert_eq!((town.totals()["gem"], town.totals()["coins"]), (8, 100));
    players.map(|who| ["gem", "coins"].map(|it| town.owned(who, it)))
}

const AS_BEFORE: [[u32; 2]; 2] = [[8, 0], [0, 100]];

#[test]
fn any_change_of_terms_undoes_both_acceptances_and_closing_returns_the_stakes() {
    let (mut town, ada, bob) = arrange();
    let changes = [
        DuelAction::Unstake(0, 1),
        DuelAction::SetRule(town.id("bare"), true),
        DuelAction::Stake(town.held(ada, "bread"), 1),
    ];
    for change in changes {
        let stale = accept(&town, bob);
        town.does(bob, stale.clone());
        assert!(town.seen::<DuelScreen>(ada).opponent_accepted);
        town.does(ada, change);
        assert!(!town.seen::<DuelScreen>(ada).opponent_accepted);
        assert_eq!(town.answer(bob, stale), "The terms have changed. Look them over again.");
    }
    assert_eq!(
        town.answer(ada, DuelAction::Stake(town.held(ada, "keepsake"), 1)),
        "That cannot be traded."
    );
    assert!(
        town.answer(bob, DuelAction::SetRule(town.id("armed"), true))
            .starts_with("That does not go with")
    );
    town.does(ada, DuelAction::SetRule(town.id("bare"), false));
    town.does(ada, DuelAction::SetRule(town.id("armed"), true));
    assert_eq!(town.answer(bob, accept(&town, bob)), "Bob does not meet the rule “Swords”.");
    town.does(bob, CloseScreen);
    assert_eq!(wealth(&mut town, [ada, bob]), AS_BEFORE);
}

#[test]
fn the_winner_takes_both_stakes_and_the_loser_drops_nothing_else() {
    let (mut town, ada, bob) = fight();
    let eat = UseItem::new(town.held(ada, "bread"), "combat.consume");
    assert_eq!(town.answer(ada, eat), "That is against the rule “No food”.");
    assert!(town.answer(ada, Reclaim).starts_with("You cannot reclaim items"));
    town.game(ada).set_health(ada.1, 2);
    town.does(bob, Interact::new(ATTACK, *town.seen(ada)));
    town.game(bob).train_to(bob.1, "hitpoints", 90);
    town.until(400, |it| !it.has::<Dueling>(bob));
    town.settle();
    assert_eq!(wealth(&mut town, [ada, bob]), [[5, 0], [3, 100]]);
    town.assert_told(ada, "duel_end lost");
    town.assert_told(bob, "duel_end won");
    assert!(instances::open(&town).is_empty());
}

#[test]
fn a_logout_or_giving_up_loses() {
    let (mut town, ada, bob) = fight();
    town.log_out(bob);
    let bob = town.join("Bob", EAST);
    assert_eq!(wealth(&mut town, [ada, bob]), [[8, 100], [0, 0]]);

    let (mut town, ada, bob) = fight();
    town.does(ada, DuelAction::Forfeit);
    assert_eq!(wealth(&mut town, [ada, bob]), [[5, 0], [3, 100]]);
}

#[test]
fn a_double_death_or_running_out_of_time_is_a_draw() {
    let (mut town, ada, bob) = fight();
    [ada, bob]
        .into_iter()
        .for_each(|it| town.game(it).character(it.1).get_mut::<Health>().unwrap().current = 0);
    town.ticks(16);
    assert_eq!(wealth(&mut town, [ada, bob]), AS_BEFORE);
    town.assert_told(ada, "duel_end draw");

    let (mut town, ada, bob) = arrange();
    town.set::<DuelSettings>(|it| it.fight_ticks = 10);
    [ada, bob].into_iter().for_each(|it| town.does(it, accept(&town, it)));
    town.settle();
    assert_eq!(wealth(&mut town, [ada, bob]), AS_BEFORE);
    town.assert_told(bob, "duel_end draw");
}

#[test]
fn a_crash_or_a_shutdown_gives_each_their_own_stake() {
    for (start, shuts_down) in [(arrange as fn() -> _, false), (fight, false), (fight, true)] {
        let (mut town, ..) = start();
        if shuts_down {
            tickrealm::online::wire::log_out_everyone(
                town.worlds[MAIN].server_mut(),
                &Farewell::stop("Closing."),
            );
            town.settle();
        }
        town.crash(MAIN);
        let players = [town.join("Ada", MAIN), town.join("Bob", EAST)];
        assert_eq!(wealth(&mut town, players), AS_BEFORE);
    }
}

#[test]
fn a_rule_can_hold_both_in_place_and_an_opponents_poison_ends_with_the_duel() {
    let groups = r#"
        duel_rules: {"still": (name: "Still", forbids: ["tiles.move"])},
        statuses: {"poison": (name: "Poison", harmful: true, ticks: 900)},
    "#;
    let mut town = Town::new(Backend::Sqlite, groups, &[r#"OnTarget([AddStatus("poison")])"#]);
    town.set::<DuelSettings>(|it| it.starts = Some((tile(140, 0), tile(143, 3))));
    let (ada, bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
    town.does(ada, DuelAction::Challenge("Bob".into()));
    town.does(bob, DuelAction::Challenge("Ada".into()));
    town.does(bob, DuelAction::SetRule(town.id("still"), true));
    [ada, bob].into_iter().for_each(|it| town.does(it, accept(&town, it)));
    town.does(ada, Interact::new(ATTACK, *town.seen(bob)));
    town.does(ada, UseAbility::new(town.id("0"), AbilityTarget::Entity(*town.seen(bob))));
    assert!(town.at(ada).distance(town.at(bob)) == 3 && town.game(bob).bears(bob.1, "poison"));

    town.does(ada, DuelAction::Forfeit);
    town.does(ada, Walk(tile(0, 3)));
    assert!(town.at(ada) == tile(0, 3) && !town.game(bob).bears(bob.1, "poison"));
}

#[test]
fn a_status_that_holds_a_player_outlasts_a_duel_that_held_them_too() {
    let groups = r#"
        duel_rules: {"still": (name: "Still", forbids: ["tiles.move"])},
        statuses: {"rooted": (name: "Rooted", ticks: 40, forbids: ["tiles.move"])},
    "#;
    let mut town = Town::new(Backend::Sqlite, groups, &[r#"AddStatus("rooted")"#]);
    let (ada, bob) = (town.join("Ada", MAIN), town.join("Bob", MAIN));
    town.does(ada, DuelAction::Challenge("Bob".into()));
    town.does(bob, DuelAction::Challenge("Ada".into()));
    town.does(bob, DuelAction::SetRule(town.id("still"), true));
    [ada, bob].into_iter().for_each(|it| town.does(it, accept(&town, it)));
    town.does(ada, UseAbility::new(town.id("0"), AbilityTarget::None));
    town.does(ada, DuelAction::Forfeit);

    let held = |town: &Town| [ada, bob].map(|it| town.has::<tickrealm::tiles::Immobile>(it));
    assert_eq!(held(&town), [true, false]);
    town.until(40, |it| held(it) == [false, false]);
}
