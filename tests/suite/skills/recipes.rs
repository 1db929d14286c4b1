use super::*;

const COOKBOOK: &str = r#"(recipes: {
    "toast": (
        skill: "cooking", xp: 1, station: "stove", period: 1,
        inputs: [(item: "coins")], outputs: [(item: "rune")], chance: (127, 127), spoils: [(item: "arrow")],
    ),
    "feast": (skill: "cooking", level: 9, xp: 1, station: "stove", inputs: [(item: "berry")], outputs: [(item: "bread")]),
    "relish": (skill: "cooking", xp: 1, station: "stove", when: [Wears("shield")], inputs: [(item: "berry")], outputs: [(item: "gem")]),
    "polish": (skill: "cooking", xp: 1, tools: ["sword"], inputs: [(item: "pebble")], outputs: [(item: "gem", count: 2)]),
})"#;

fn at_the_stove(item: &str, count: u32) -> (TestGame, TestClient) {
    let (mut game, ada) = TestGame::start(COOKBOOK);
    game.give(ada, item, count);
    let stove = game.spawn("stove", tile(3, 0));
    game.open::<RecipeMenu>(ada, USE_STATION, stove);
    (game, ada)
}

#[test]
fn a_recipe_repeats_until_the_count_or_the_inputs_run_out() {
    for (count, expected) in [(2, &[4, 8][..]), (u32::MAX, &[4, 8, 12])] {
        let (mut game, ada) = at_the_stove("berry", 7);
        game.act(ada, Make(game.id("jam"), count));

        assert_eq!(successes(&mut game, ada, 20), expected);
        let made = expected.len() as u32;
        assert_eq!((game.carried(ada, "jam"), game.carried(ada, "berry")), (made, 7 - 2 * made));
    }
}

#[test]
fn a_station_offers_what_the_inventory_suggests_and_checks_the_choice() {
    let (mut game, ada) = at_the_stove("berry", 1);
    let [jam, feast, toast] = ["jam", "feast", "toast"].map(|it| game.id(it));
    assert_eq!(game.seen::<RecipeMenu>(ada).recipes, [jam, feast]);

    assert_eq!(game.refused(ada, Make(jam, 1)), "You need 2 × Berry.");
    assert_eq!(game.refused(ada, Make(feast, 1)), "You need level 9 Cooking.");
    assert_eq!(game.refused(ada, Make(toast, 1)), "You cannot make that here.");
}

#[test]
fn a_failure_spoils_the_inputs_and_teaches_nothing() {
    let (mut game, ada) = at_the_stove("coins", 40);
    game.act(ada, Make(game.id("toast"), 40));
    game.ticks(40);

    let (good, spoilt) = (game.carried(ada, "rune"), game.carried(ada, "arrow"));
    assert!(good > 10 && spoilt > 10 && good + spoilt == 40, "{good} and {spoilt}");
    assert_eq!(game.xp(ada, "cooking"), Xp::whole(good));
}

#[test]
fn walking_away_or_losing_the_station_stops_the_work() {
    let stops: [fn(&mut TestGame, TestClient); 2] = [
        |game, ada| game.act(ada, Walk(tile(2, 1))),
        |game, ada| {
            let stove = game.nearest(ada, "stove").unwrap();
            game.entity(stove).retire();
        },
    ];
    for stop in stops {
        let (mut game, ada) = at_the_stove("berry", 8);
        game.act(ada, Make(game.id("jam"), 4));
        game.ticks(5);

        stop(&mut game, ada);
        game.ticks(12);
        assert_eq!(game.carried(ada, "jam"), 1);
    }
}

#[test]
fn using_one_item_on_another_offers_their_recipe_and_keeps_the_tool() {
    let (mut game, ada) = TestGame::start(COOKBOOK);
    game.give(ada, "sword", 1);
    game.give(ada, "bread", 1);
    game.give(ada, "pebble", 25);
    let nonsense = game.item_on_item(ada, "sword", "bread");
    assert_eq!(game.refused(ada, nonsense), "Nothing comes of that.");

    game.send(ada, game.item_on_item(ada, "pebble", "sword"));
    game.act(ada, Make(game.id("polish"), 9));
    game.ticks(12);
    assert_eq!(["sword", "gem", "pebble"].map(|it| game.carried(ada, it)), [1, 2, 24]);
    assert_eq!(game.last_notice(ada), "There is not enough room in your inventory.");
}

#[test]
fn an_item_used_on_a_station_must_still_be_there_on_arrival() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "berry", 1);
    let target = UseTarget::Entity(game.spawn("stove", tile(4, 0)));

    game.send(ada, UseItemOn::new(game.held(ada, "berry"), target));
    game.use_item(ada, "items.drop", "berry");
    game.tick();
    assert_eq!(game.last_notice(ada), "You no longer have that.");

    game.give(ada, "berry", 2);
    game.send(ada, UseItemOn::new(game.held(ada, "berry"), target));
    assert_eq!(game.seen::<RecipeMenu>(ada).recipes, [game.id("jam")]);
}

#[test]
fn a_recipe_is_offered_and_made_only_while_its_conditions_hold() {
    let (mut game, ada) = at_the_stove("berry", 5);
    let (relish, stove) = (game.id("relish"), game.nearest(ada, "stove").unwrap());
    assert!(!game.seen::<RecipeMenu>(ada).recipes.contains(&relish));

    game.arm(ada, "shield", 1);
    game.interact(ada, USE_STATION, stove);
    game.act(ada, Make(relish, 5));
    game.ticks(4);
    game.act(ada, Unequip(EquipmentSlot::Shield));
    game.ticks(8);
    assert_eq!((game.carried(ada, "gem"), game.last_notice(ada)), (1, "You cannot make that now."));
}

#[test]
fn a_better_station_spoils_less() {
    let (mut game, ada) = TestGame::start(&COOKBOOK.replace(
        "(recipes:",
        r#"(props: {"oven": (name: "Oven", station: "stove", station_power: 201)}, recipes:"#,
    ));
    game.give(ada, "coins", 20);
    let oven = game.spawn("oven", tile(1, 0));

    game.interact(ada, USE_STATION, oven);
    game.act(ada, Make(game.id("toast"), 20));
    game.ticks(20);
    assert_eq!(game.carried(ada, "rune"), 20, "an even chance, doubled");
}
