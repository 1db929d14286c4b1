use super::*;

#[test]
fn damage_from_content_is_credited_and_keeps_to_the_rules_of_zones() {
    let (mut game, ada) = start("", &[r#"OnTarget([Damage("source.level.hitpoints / 5")])"#]);
    let (rat, bob) = (game.spawn("rat", tile(3, 0)), game.join_at("Bob", tile(0, 2)));
    game.cast_on(ada, "0", rat);
    game.until(10, |game| !game.piles(ada, "bones").is_empty());
    assert_eq!(game.piles(bob, "bones"), []);

    game.cast_on(ada, "0", game.id_of(bob));
    game.ticks(2);
    assert_eq!(game.health(bob), 10);
    game.teleport(ada, WILDS);
    game.teleport(bob, tile(2, 25));
    game.cast_on(ada, "0", game.id_of(bob));
    game.tick();
    assert_eq!((game.health(bob), game.has::<Skulled>(ada)), (8, true));
}

#[test]
fn an_area_is_searched_nearest_first_and_one_refusal_stops_no_other() {
    let (mut game, ada) = start(
        "",
        &[
            r#"OnEach((within: 5, who: Players, most: 2), [TakeItem(item: "gem"), OnSource([GiveItem(item: "gem")])])"#,
        ],
    );
    let others =
        [("Bob", 1, 0), ("Cy", 2, 1), ("Di", 3, 1), ("Ed", 6, 1)].map(|(name, x, gems)| {
            let client = game.join_at(name, tile(x, 0));
            (0..gems).for_each(|_| game.give(client, "gem", 1));
            client
        });
    game.cast(ada, "0");
    assert_eq!(
        (game.carried(ada, "gem"), others.map(|it| game.carried(it, "gem"))),
        (1, [0, 0, 1, 1])
    );
    assert_eq!(tickrealm::items::audit(game.server()), []);
}

#[test]
fn effects_are_delayed_repeated_replaced_and_cancelled() {
    let (mut game, ada) = start(
        "",
        &[
            r#"After(3, [Tell("Boom.")], "fuse")"#,
            r#"Cancel("fuse")"#,
            r#"Repeat(every: 2, times: 3, then: [Tell("Drip.")])"#,
        ],
    );
    let ticks =
        |game: &mut TestGame| Vec::from_iter(game.record::<Notice>(ada, 10).iter().map(|it| it.0));
    game.cast(ada, "0");
    game.cast(ada, "0");
    assert_eq!(ticks(&mut game), [3]);
    game.cast(ada, "0");
    game.cast(ada, "1");
    assert_eq!(ticks(&mut game), [0; 0]);
    game.cast(ada, "2");
    assert_eq!(ticks(&mut game), [2, 4, 6]);
}

#[test]
fn only_so_many_effects_wait_on_one_entity() {
    let (mut game, ada) = start("", &[r#"After(1000, [Tell("Late.")])"#]);
    (0..64).for_each(|_| game.cast(ada, "0"));
    assert_eq!(
        game.refused(ada, game.ability("0", AbilityTarget::None)),
        "Too much is going on already."
    );
}

#[test]
fn effects_that_set_each_other_off_are_stopped_and_the_world_goes_on() {
    let statuses = r#"statuses: {"loop": (name: "Loop", on_start: [Add("value.turns", 1), RemoveStatus("loop")], on_end: [AddStatus("loop")])}"#;
    let (mut game, ada) = start(statuses, &[r#"AddStatus("loop")"#]);
    game.cast(ada, "0");
    assert_eq!(game.value(ada, "turns"), 8.0);
    game.walk(ada, tile(2, 0));
}

#[test]
fn a_push_stops_at_an_obstacle_and_a_pull_beside_its_source() {
    let (mut game, ada) = start("", &["OnTarget([Push(5)])", "OnTarget([Push(-9)])"]);
    let rat = game.spawn("rat", tile(2, 0));
    game.spawn("boulder", tile(5, 0));
    game.cast_on(ada, "0", rat);
    assert_eq!(game.tile_of(rat), tile(4, 0));
    game.cast_on(ada, "1", rat);
    assert_eq!(game.tile_of(rat), tile(1, 0));
}

#[test]
fn a_summon_has_its_owner_and_its_lifetime() {
    let (mut game, ada) = start("", &[r#"Summon(what: "rat", owned: true, ticks: "2 + 3")"#]);
    game.cast(ada, "0");
    let rat = game.nearest(ada, "rat").unwrap();
    assert_eq!(game.on_server(rat), Some(&Owner(game.id_of(ada))));
    assert_eq!(game.until(9, |game| game.nearest(ada, "rat").is_none()), 5);
}

#[test]
fn of_two_who_despawn_one_thing_in_one_tick_only_one_is_paid() {
    let (mut game, ada) =
        start("", &[r#"Summon(what: "boulder")"#, r#"GiveItem(item: "gem"), OnTarget([Despawn])"#]);
    let bob = game.join("Bob");
    game.cast(ada, "0");
    let claim = game.ability("1", AbilityTarget::Entity(game.nearest(ada, "boulder").unwrap()));
    game.act(ada, claim);
    game.send(bob, claim);
    game.ticks(3);
    assert_eq!(game.carried(ada, "gem") + game.carried(bob, "gem"), 1);
}

#[test]
fn a_mob_can_be_turned_on_whoever_ranks_highest() {
    let threat = r#"triggers: {"threat": (who: Only(["dummy"]), every: 1, then: [
        OnEach((within: 9, who: Players, when: [Is("value.threat")], highest: "value.threat", most: 1), [
            Targeting(Me, [OnSource([UseVerb("combat.attack")])]),
        ]),
    ])}"#;
    let (mut game, ada) = start(threat, &[r#"Add("value.threat", 1)"#]);
    let (bob, dummy) = (game.join_at("Bob", tile(-4, 0)), game.spawn("dummy", tile(2, 0)));
    game.cast(ada, "0");
    game.cast(bob, "0");
    assert_eq!(game.target_of(dummy), Some(game.id_of(ada)));
    game.cast(bob, "0");
    assert_eq!(game.target_of(dummy), Some(game.id_of(bob)));
}

#[test]
fn a_headstones_lifetime_can_be_read_and_extended() {
    let (mut game, ada) = start(
        "",
        &[r#"Set("target.lifetime", 5)"#, r#"Add("target.lifetime", "target.lifetime + 20")"#],
    );
    game.give(ada, "gem", 5);
    game.die(ada);
    let stone = *game.in_view::<HeadstoneItems>(ada)[0].get().unwrap();
    game.cast_on(ada, "0", stone);
    game.cast_on(ada, "1", stone);
    assert_eq!(game.until(40, |game| game.on_server::<HeadstoneItems>(stone).is_none()), 28);
}

#[test]
fn a_procedure_is_part_of_its_callers_list_and_cannot_run_without_end() {
    let procedures = r#"procedures: {
        "pay": (then: [Spend("value.credit", 1), GiveItem(item: "gem")]),
        "loop": (then: [GiveItem(item: "coins"), Call("loop")]),
    }"#;
    let (mut game, ada) = start(
        procedures,
        &[
            r#"Add("value.credit", 1), Call("pay")"#,
            r#"GiveItem(item: "coins"), Call("pay")"#,
            r#"Call("loop")"#,
        ],
    );
    game.cast(ada, "0");
    assert_eq!(game.carried(ada, "gem"), 1);
    for deed in ["1", "2"] {
        game.refused(ada, game.ability(deed, AbilityTarget::None));
    }
}

#[test]
fn an_owner_is_credited_with_the_hit_and_the_poison_of_a_summon_that_has_gone() {
    let groups = r#"
        statuses: {"venom": (name: "Venom", every: 3, each: [LoseHealth(5)])},
        triggers: {
            "kill": (on: Event("kill"), then: [Add("value.kills", 1)]),
            "trap": (who: Only(["boulder"]), on: Event("spawn"), then: [
                OnEach((within: 5, blueprints: ["rat"]), [Call("harm")]), Despawn,
            ]),
        },
    "#;
    for harm in ["Damage(5)", r#"AddStatus("venom")"#] {
        let groups = format!(r#"{groups} procedures: {{"harm": (then: [{harm}])}}"#);
        let (mut game, ada) = start(&groups, &[r#"Summon(what: "boulder", owned: true)"#]);
        game.spawn("rat", tile(3, 0));
        game.cast(ada, "0");
        game.ticks(15);
        assert_eq!((game.nearest(ada, "boulder"), game.value(ada, "kills")), (None, 1.0), "{harm}");
    }
}
