use super::*;

/// A game that tells its players of each of `events`, with the text beside it.
fn watching(events: &[(&str, &str)]) -> (TestGame, TestClient) {
    let trigger = |(name, text): &(&str, &str)| {
        format!(r#""{name}": (on: Event("{name}"), then: [Tell("{text}")]),"#)
    };
    start(&format!("triggers: {{{}}}", events.iter().map(trigger).collect::<String>()), &[])
}

#[track_caller]
fn assert_told(game: &mut TestGame, client: TestClient, texts: &[&str]) {
    for text in texts {
        game.until(40, |game| game.times_told(client, text) > 0);
    }
}

#[test]
fn content_hears_of_fights() {
    let (mut game, ada) = watching(&[
        ("attack", "attack {target.name} {event.hits}"),
        ("hit", "hit {target.name} {event.damage}"),
        ("hurt", "hurt by {target.name}"),
        ("kill", "kill {target.name}"),
        ("death", "death"),
        ("respawn", "respawn"),
    ]);
    let rat = game.spawn("rat", tile(1, 0));
    game.interact(ada, ATTACK, rat);
    assert_told(&mut game, ada, &["attack Rat Crush", "hit Rat 1", "hurt by Rat", "kill Rat"]);
    game.die(ada);
    assert_told(&mut game, ada, &["death", "respawn"]);
}

#[test]
fn content_hears_of_work_items_and_places() {
    let (mut game, ada) = watching(&[
        ("login", "login"),
        ("gather", "gather {event.item} {target.name}"),
        ("craft", "craft {event.recipe}"),
        ("level", "level {event.skill} {event.level}"),
        ("equip", "equip {item_name}"),
        ("drop", "drop {event.item}"),
        ("enter", "enter {event.region}"),
    ]);
    let (bush, stove) = (game.spawn("bush", tile(1, 0)), game.spawn("stove", tile(-1, 0)));
    game.interact(ada, GATHER, bush);
    game.until(20, |game| game.carried(ada, "berry") == 2);
    game.open::<RecipeMenu>(ada, "skills.use_station", stove);
    game.send(ada, Make(game.id("jam"), 1));
    assert_told(&mut game, ada, &["login", "gather berry Bush", "craft jam"]);
    game.train_to(ada, "cooking", 3);
    game.arm(ada, "sword", 1);
    game.use_item(ada, "items.drop", "jam");
    game.teleport(ada, ARENA);
    assert_told(&mut game, ada, &["level cooking 3", "equip Sword", "drop jam", "enter arena"]);
}

#[test]
fn a_trigger_can_be_for_mobs_or_for_the_world() {
    let (mut game, ada) = start(
        r#"triggers: {
            "spite": (who: Only(["rat"]), on: Event("death"), then: [OnTarget([Tell("{source.name} curses you.")])]),
            "noon": (who: World, at: Daily(13, 0), then: [Add("world.bells", 1), Announce("Bell {world.bells}.")]),
        }"#,
        &["OnTarget([Damage(9)])"],
    );
    let (rat, _bob) = (game.spawn("rat", tile(2, 0)), game.join("Bob"));
    game.cast_on(ada, "0", rat);
    assert_told(&mut game, ada, &["Rat curses you."]);

    for seconds in [3_600, -7_200, 7_200, 3 * 86_400] {
        game.pass_time(seconds);
        game.ticks(3);
    }
    assert_eq!(["Bell 1.", "Bell 2.", "Bell 3."].map(|it| game.times_told(ada, it)), [1, 1, 0]);
}

#[test]
fn days_and_timetables_follow_the_games_time_zone() {
    let (mut game, ada) = TestGame::start(
        r#"(
        settings: (calendar: (utc_offset_minutes: 660)),
        triggers: {"midnight": (at: Weekly(Tuesday, 0, 0), then: [Tell("Day {weekday}, hour {hour}.")])},
    )"#,
    );
    game.tick();
    assert_eq!(game.last_notice(ada), "Day 1, hour 23.");
    game.pass_time(3_600);
    game.tick();
    assert_eq!(game.last_notice(ada), "Day 2, hour 0.");
}

#[test]
fn a_veto_refuses_a_verb_with_its_reason() {
    let (mut game, ada) = TestGame::start(
        r#"(vetoes: {
        "mercy": (forbids: ["combat.attack"], when: [Is("target.blueprint == 'rat'")], says: "Spare the {target.name}."),
        "fast": (forbids: ["combat.consume"], when: [InRegion("arena")], says: "No {item_name} here."),
    })"#,
    );
    let (rat, dummy) = (game.spawn("rat", tile(1, 0)), game.spawn("dummy", tile(0, 1)));
    assert_eq!(game.refused(ada, Interact::new(ATTACK, rat)), "Spare the Rat.");
    game.interact(ada, ATTACK, dummy);
    assert_ne!(game.hits_on(ada, dummy, 3), []);

    game.give(ada, "bread", 1);
    game.teleport(ada, ARENA);
    assert_eq!(game.refused(ada, game.item_use(ada, "combat.consume", "bread")), "No Bread here.");
}

#[test]
fn a_veto_on_harm_makes_sides_that_attacks_effects_and_mobs_all_keep_to() {
    let veto = r#"vetoes: {"sides": (forbids: ["combat.harm"], when: [Is("value.side == target.value.side")], says: "Same side.")}"#;
    let (mut game, ada) = start(veto, &["OnTarget([Damage(1)])", r#"Set("value.side", 1)"#]);
    let ogre = game.spawn("ogre", tile(1, 0));
    game.interact(ada, ATTACK, ogre);
    assert_eq!(game.last_notice(ada), "Same side.");
    game.cast_on(ada, "0", ogre);
    game.ticks(5);
    assert_eq!((game.health_of(ogre), game.target_of(ogre)), (9_000, None));

    game.cast(ada, "1");
    game.until(5, |game| game.target_of(ogre).is_some());
    game.cast_on(ada, "0", ogre);
    game.until(1, |game| game.health_of(ogre) < 9_000);
}

#[test]
fn a_summon_that_goes_ends_its_statuses_and_is_heard_of_once() {
    let groups = r#"
        statuses: {"pledge": (name: "Pledge", on_end: [OnOwner([GiveItem(item: "gem")])])},
        triggers: {"bye": (who: Anyone, on: Event("despawn"), then: [OnOwner([GiveItem(item: "coins", count: "source.value.held")])])},
    "#;
    let (mut game, ada) = start(
        groups,
        &[
            r#"Summon(what: "boulder", owned: true, ticks: 3, then: [AddStatus("pledge"), Set("value.held", 7), Set("owner.value.held", 1)])"#,
        ],
    );
    game.cast(ada, "0");
    game.ticks(6);
    assert_eq!((game.carried(ada, "gem"), game.carried(ada, "coins")), (1, 7));
}

#[test]
fn an_immediate_trigger_fires_once_and_between_the_hits_of_one_tick() {
    let ward = r#"
        statuses: {"ward": (name: "Ward", stats: {"damage_taken": "-100 * min(stacks.ward, event.damage) / event.damage"})},
        triggers: {"ward": (on: Event("hurt"), immediate: true, then: [
            RemoveStatus("ward", "event.blocked"), Add("value.hits", 1),
        ])},
    "#;
    let (mut game, ada) =
        start(ward, &[r#"AddStatus("ward", 6), Damage(4), Damage(4), Damage(4)"#]);
    game.cast(ada, "0");
    game.ticks(2);
    assert_eq!((game.health(ada), game.value(ada, "hits")), (4, 3.0));
}

#[test]
fn an_immediate_trigger_that_sets_itself_off_is_stopped() {
    let more =
        r#"triggers: {"more": (on: Event("xp"), immediate: true, then: [GiveXp("foraging", 1)])}"#;
    let (mut game, ada) = start(more, &[r#"GiveXp("foraging", 1)"#]);
    game.cast(ada, "0");
    game.ticks(3);
    assert!((Xp::tenths(100)..Xp::tenths(200)).contains(&game.xp(ada, "foraging")));
}
