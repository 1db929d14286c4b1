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
