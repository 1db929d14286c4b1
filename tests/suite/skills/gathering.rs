use super::*;

const NODES: &str = r#"(
    tool_kinds: {"sickle": (name: "a sickle")},
    items: {
        "sickle": (name: "Sickle", tool: (kind: "sickle")),
        "scythe": (name: "Scythe", tool: (kind: "sickle", level: 10, period: 2), equip: (slot: Weapon)),
    },
    resources: {
        "reeds": (name: "Reeds", gather: (
            verb: "Cut", skill: "foraging", tool: "sickle", yields: [(item: "berry", xp: 1, chance: (256, 256))],
        )),
        "pool": (name: "Pool", gather: (verb: "Fish", skill: "foraging", bait: "rune", yields: [
            (item: "pebble", level: 5, xp: 1, chance: (256, 256)),
            (item: "gem", level: 20, xp: 1, chance: (256, 256)),
        ])),
        "thicket": (name: "Thicket", gather: (
            verb: "Search", skill: "foraging", period: 1, yields: [(item: "coins", xp: 0.1, chance: (63, 255))],
        )),
        "sapling": (name: "Sapling", gather: (
            verb: "Chop", skill: "foraging", yields: [(item: "berry", xp: 1, chance: (256, 256))],
            depletes: (respawn: (10, 10), model: "missile"),
        )),
        "oak": (name: "Oak", gather: (
            verb: "Chop", skill: "foraging", yields: [(item: "berry", xp: 1, chance: (256, 256))],
            depletes: (after: 10, respawn: (99, 99)),
        )),
    },
)"#;

fn beside(node: &str) -> (TestGame, TestClient, Interact) {
    let (mut game, ada) = TestGame::start(NODES);
    let node = game.spawn(node, tile(1, 0));
    (game, ada, Interact::new(GATHER, node))
}

#[test]
fn gathering_rolls_every_four_ticks_until_the_inventory_is_full() {
    let (mut game, ada, pick) = beside("bush");
    game.give(ada, "pebble", 25);

    game.act(ada, pick);
    assert_eq!(successes(&mut game, ada, 20), [4, 8, 12]);
    assert_eq!((game.carried(ada, "berry"), game.xp(ada, "foraging")), (3, Xp::whole(30)));
    assert_eq!(game.last_notice(ada), "Your inventory is full.");
}

#[test]
fn clicking_fast_gathers_no_faster() {
    let (mut game, ada, pick) = beside("bush");
    let other = Interact::new(GATHER, game.spawn("bush", tile(-1, 0)));

    for click in [&pick, &other].repeat(8) {
        game.act(ada, Walk(tile(0, 0)));
        game.send(ada, click.clone());
    }
    assert_eq!(game.carried(ada, "berry"), 4);
}

#[test]
fn walking_away_ends_the_work() {
    let (mut game, ada, pick) = beside("bush");
    game.send(ada, pick);
    game.act(ada, Walk(tile(1, 1)));
    assert!(successes(&mut game, ada, 10).is_empty());
}

#[test]
fn the_best_tool_that_the_level_allows_is_used() {
    let (mut game, ada, cut) = beside("reeds");
    game.arm(ada, "scythe", 1);
    assert_eq!(game.refused(ada, cut.clone()), "You need a sickle that you have the level to use.");

    game.give(ada, "sickle", 1);
    game.act(ada, cut);
    assert_eq!(successes(&mut game, ada, 8), [4, 8]);

    game.train_to(ada, "foraging", 10);
    assert_eq!(gaps(&game.record::<XpGained>(ada, 7)), [2, 2]);
}

#[test]
fn fishing_needs_the_level_spends_bait_and_tries_the_hardest_catch_first() {
    let (mut game, ada, fish) = beside("pool");
    assert_eq!(game.refused(ada, fish.clone()), "You need level 5 Foraging.");

    for (level, catch) in [(5, "pebble"), (20, "gem")] {
        game.train_to(ada, "foraging", level);
        game.give(ada, "rune", 2);
        game.act(ada, fish.clone());
        game.ticks(16);
        assert_eq!((game.carried(ada, catch), game.carried(ada, "rune")), (2, 0));
        assert_eq!(game.last_notice(ada), "You need Rune.");
    }
}

#[test]
fn the_chance_of_success_grows_with_the_level() {
    let (mut game, ada, search) = beside("thicket");
    game.act(ada, search);
    let as_novice = successes(&mut game, ada, 120).len();
    assert!((18..=42).contains(&as_novice), "about a quarter, not {as_novice}");

    game.train_to(ada, "foraging", 99);
    assert_eq!(successes(&mut game, ada, 20).len(), 20);
}

#[test]
fn a_spent_node_yields_to_only_one_and_then_grows_back() {
    let (mut game, ada, chop) = beside("sapling");
    let (bob, sapling) = (game.join("Bob"), chop.target);
    let is_spent = |game: &TestGame| game.sees::<Depleted>(ada, sapling).is_some();

    game.act(ada, chop.clone());
    game.act(bob, chop.clone());
    game.until(4, is_spent);
    assert_eq!(game.carried(ada, "berry") + game.carried(bob, "berry"), 1);
    assert_eq!(game.sees(ada, sapling), Some(&Visual(game.id("missile"))));
    assert_eq!(game.refused(ada, chop), "You cannot do that.");

    assert_eq!(1 + game.until(20, |game| !is_spent(game)), 10);
    assert_eq!(game.sees::<Visual>(ada, sapling), None);
}

#[test]
fn a_trees_timer_counts_up_while_it_is_chopped_and_down_while_it_is_not() {
    let (mut game, ada, chop) = beside("oak");
    game.act(ada, chop.clone());
    assert_eq!(successes(&mut game, ada, 8), [4, 8]);

    game.act(ada, Walk(tile(0, 0)));
    game.ticks(8);
    game.act(ada, chop);
    assert_eq!(successes(&mut game, ada, 20), [4, 8, 12]);
}

#[test]
fn a_shoal_hops_only_to_free_tiles_that_can_be_reached() {
    // Of the five tiles of water, the first is walled in and the last holds a rock.
    let (mut game, _) = TestGame::start(
        r#"(
            resources: {"shoal": (name: "Shoal", blocks: Nothing, gather: (
                verb: "Net", skill: "foraging", yields: [(item: "berry", xp: 1, chance: (1, 1))],
                moves: (every: (1, 1), radius: 4),
            ))},
            maps: {"ditch": (origin: (0, 2), legend: "plain", edges: true, rows: [
                "+-+ + + + +",
                "|~ ~ ~ ~ ~ ",
                "+-+ + + + +",
            ])},
        )"#,
    );
    game.spawn("boulder", tile(4, 2));
    let shoals = [1, 2].map(|x| game.spawn("shoal", tile(x, 2)));

    let mut visited = std::collections::BTreeSet::new();
    for _ in 0..30 {
        game.tick();
        let columns = shoals.map(|shoal| game.tile_of(shoal).x);
        assert_ne!(columns[0], columns[1]);
        visited.extend(columns);
    }
    assert_eq!(visited, [1, 2, 3].into());
}
