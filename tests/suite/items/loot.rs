use tickrealm::{core::Dice, items::LootTable};

use super::*;

#[test]
fn a_table_gives_its_sure_drops_one_weighted_pick_and_rare_rolls() {
    let (game, _) = TestGame::start(
        r#"(loot_tables: {
            "hoard": (
                always: [(item: "coins", count: (5, 7))],
                one_of: [(item: "pebble", weight: 5), (table: "armoury", weight: 3), (weight: 2)],
                rare: [(item: "gem", one_in: 20)],
            ),
            "armoury": (always: [(table: "rat")], one_of: [(item: "sword", weight: 1), (item: "bow", weight: 2)]),
        })"#,
    );
    let (content, mut dice) = (game.server().resource::<Content>(), Dice::new(1));
    let hoard = content.get::<LootTable>(game.id("hoard")).unwrap();
    let rolls: Vec<_> = (0..4_000).map(|_| hoard.roll(content, &mut dice)).collect();
    let has = |roll: &[Stack], item| roll.iter().any(|stack| stack.item == game.id(item));

    for (item, percent) in [("pebble", 50), ("bones", 30), ("bow", 20), ("sword", 10), ("gem", 5)] {
        let share = rolls.iter().filter(|roll| has(roll, item)).count() / 40;
        assert!(share.abs_diff(percent) <= 2, "{item} came {share}% of the time");
    }
    assert!(!rolls.iter().any(|roll| has(roll, "pebble") && has(roll, "bones")));

    let mut purses: Vec<_> = rolls.iter().map(|roll| roll[0]).collect();
    purses.sort_by_key(|purse| purse.count);
    purses.dedup();
    assert_eq!(purses, [5, 6, 7].map(|count| game.stack("coins", count)));
}

#[test]
fn loot_goes_to_whoever_did_most_damage_and_then_to_anyone_for_a_while() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<CombatSettings>().lift_zero_hits = true;
    game.teleport(ada, ARENA.offset(1, 0));
    let (bob, rat) = (game.join_at("Bob", ARENA.offset(-1, 0)), game.spawn("rat", ARENA));
    game.entity(rat).insert(Health::full(3));

    game.interact(bob, ATTACK, rat);
    game.until(20, |game| game.on_server::<Health>(rat).unwrap().current == 1);
    game.act(bob, CombatAction::Retaliate(false));
    game.send(bob, Walk(game.at(bob)));
    game.interact(ada, ATTACK, rat);

    game.until(20, |game| game.piles(bob, "bones").len() == 1);
    assert!(game.xp(ada, "attack") > Xp::default(), "the last blow was hers");
    assert_eq!(game.until(101, |game| game.piles(ada, "bones").len() == 1), 100);
    assert_eq!(game.until(101, |game| game.piles(bob, "bones").is_empty()), 100);
}
