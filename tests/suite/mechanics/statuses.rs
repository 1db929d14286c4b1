use tickrealm::mechanics::VisibleStatuses;

use super::*;

#[test]
fn each_way_of_stacking_has_its_stacks_and_its_end() {
    for (stacking, stacks, left) in
        [("Refresh", 2, 10), ("Stack(3)", 3, 10), ("Extend", 2, 16), ("Ignore", 2, 6)]
    {
        let status =
            format!(r#"statuses: {{"it": (name: "It", ticks: 10, stacking: {stacking})}}"#);
        let (mut game, ada) = start(&status, &[r#"AddStatus("it", 2)"#]);
        game.cast(ada, "0");
        game.ticks(3);
        game.cast(ada, "0");
        assert_eq!(game.stacks(game.id_of(ada), "it"), stacks, "{stacking}");
        assert_eq!(game.until(20, |game| !game.bears(ada, "it")), left, "{stacking}");
    }
}

#[test]
fn a_kill_by_poison_is_the_poisoners() {
    let status =
        r#"statuses: {"poison": (name: "Poison", harmful: true, every: 2, each: [LoseHealth(1)])}"#;
    let (mut game, ada) = start(status, &[r#"OnTarget([AddStatus("poison")])"#]);
    let (rat, bob) = (game.spawn("rat", tile(5, 0)), game.join("Bob"));
    game.cast_on(ada, "0", game.id_of(bob));
    assert!(!game.bears(bob, "poison"), "players cannot fight here");

    game.cast_on(ada, "0", rat);
    assert_eq!(**game.sees::<VisibleStatuses>(bob, rat).unwrap(), [game.id("poison")]);
    game.until(12, |game| !game.piles(ada, "bones").is_empty());
    assert_eq!(game.piles(bob, "bones"), []);
}

#[test]
fn a_stun_stops_a_mob_and_a_walk_but_not_chat() {
    let status = r#"statuses: {"stun": (name: "Stunned", ticks: 12, forbids: ["*"])}"#;
    let (mut game, ada) = start(status, &[r#"OnTarget([AddStatus("stun")])"#]);
    let (bob, ogre) = (game.join_at("Bob", tile(0, 9)), game.spawn("ogre", tile(3, 0)));
    game.cast_on(ada, "0", ogre);
    let held_at = game.tile_of(ogre);
    game.teleport(ada, tile(-1, 0));
    game.tick();
    assert_eq!((game.hits_on(ada, game.id_of(ada), 8), game.tile_of(ogre)), (vec![], held_at));
    assert_ne!(game.hits_on(ada, game.id_of(ada), 12), []);

    game.send(bob, Walk(tile(12, 9)));
    game.cast_on(ada, "0", game.id_of(bob));
    let held_at = game.at(bob);
    assert_eq!(game.refused(bob, Walk(tile(0, 9))), "You cannot do that now: Stunned.");
    game.send(bob, SetRunning(true));
    assert_eq!(game.messages::<Notice>(bob), []);
    game.ticks(5);
    assert_eq!(game.at(bob), held_at);
}

#[test]
fn immunity_and_cure_go_by_id_or_tag_and_death_ends_statuses() {
    let groups = r#"
        statuses: {
            "burn": (name: "Burn", tags: ["fire"]), "scald": (name: "Scald", tags: ["fire"]),
            "wet": (name: "Wet", immune_to: ["burn"]), "oath": (name: "Oath", survives_death: true),
        },
        mobs: {"imp": (name: "Imp", immune_to: ["fire"])},
    "#;
    let (mut game, ada) = start(
        groups,
        &[
            r#"OnTarget([AddStatus("burn"), AddStatus("scald")])"#,
            r#"RemoveStatus("fire"), AddStatus("wet"), AddStatus("oath")"#,
        ],
    );
    let (me, imp) = (game.id_of(ada), game.spawn("imp", tile(2, 0)));
    let all = |game: &TestGame, id| ["burn", "scald", "wet", "oath"].map(|it| game.stacks(id, it));
    game.cast_on(ada, "0", imp);
    game.cast_on(ada, "0", me);
    assert_eq!((all(&game, imp), all(&game, me)), ([0; 4], [1, 1, 0, 0]));
    game.cast(ada, "1");
    assert_eq!(all(&game, me), [0, 0, 1, 1]);
    game.cast_on(ada, "0", me);
    assert_eq!(all(&game, me), [0, 1, 1, 1]);
    game.die(ada);
    assert_eq!(all(&game, me), [0, 0, 0, 1]);
}

#[test]
fn the_unseen_are_sent_only_to_those_who_see_them_and_mobs_ignore_them() {
    let statuses = r#"statuses: {
        "sight": (name: "Sight", hidden: true),
        "cloak": (name: "Cloak", ticks: 20, unseen: true, seen_by: [HasStatus("sight")]),
    }"#;
    let (mut game, ada) = start(statuses, &[r#"AddStatus("cloak")"#, r#"AddStatus("sight")"#]);
    let (me, bob) = (game.id_of(ada), game.join_at("Bob", tile(-9, 0)));
    game.cast(ada, "0");
    let ogre = game.spawn("ogre", tile(2, 0));
    game.ticks(3);
    assert_eq!((game.sees::<Player>(bob, me).is_some(), game.target_of(ogre)), (false, None));
    assert!(game.refused(bob, Interact::new("items.ask_to_trade", me)).contains("no longer"));

    game.cast(bob, "1");
    assert!(game.sees::<Player>(bob, me).is_some() && game.sees::<Statuses>(bob, me).is_none());
    assert_eq!(game.sees::<VisibleStatuses>(ada, game.id_of(bob)), None);
    game.until(20, |game| game.target_of(ogre) == Some(me));
}

#[test]
fn a_status_whose_definition_is_gone_is_kept_and_does_nothing() {
    let content = |name| {
        field(&format!(
            r#"(
        statuses: {{"{name}": (name: "Root", forbids: ["tiles.move"])}},
        triggers: {{"root": (on: Enter("arena"), then: [AddStatus("{name}")])}},
    )"#
        ))
    };
    let (mut game, ada) = TestGame::start_from(content("root"));
    game.teleport(ada, ARENA);
    game.try_reload(content("other")).unwrap();
    game.walk(ada, tile(26, 0));
    game.try_reload(content("root")).unwrap();
    assert_eq!(game.refused(ada, Walk(ARENA)), "You cannot do that now: Root.");
}
