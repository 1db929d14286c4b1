use tickrealm::mechanics::Casting;

use super::*;

#[test]
fn the_buff_potion_has_three_doses_and_leaves_its_drinker_weary() {
    let (mut game, ada) = recipe("buff_potion");
    game.use_item(ada, FIRST_OF_ITEM, "fury_flask");
    assert_eq!(game.described(ada, "fury_flask"), ["Doses: 2"]);
    assert_eq!(game.stat(ada, "damage_dealt"), 20.0);

    game.act(ada, Walk(tile(12, 0)));
    assert_eq!(game.until(12, |game| game.at(ada) == tile(12, 0)), 8);

    for _ in 0..2 {
        game.use_item(ada, FIRST_OF_ITEM, "fury_flask");
        game.ticks(3);
    }
    assert_eq!((game.carried(ada, "fury_flask"), game.carried(ada, "vial")), (0, 1));
    assert_eq!(game.until(300, |game| game.bears(ada, "weary")), 300 - 16);
    assert_eq!((game.stat(ada, "damage_dealt"), game.stat(ada, "attack_speed")), (0.0, -25.0));
}

#[test]
fn healing_mends_another_player_and_trains_the_healer() {
    let (mut game, ada) = recipe("healing");
    let bob = game.join_at("Bob", tile(6, 0));
    let mend = game.ability("mend", AbilityTarget::Entity(game.id_of(bob)));
    assert_eq!(game.refused(ada, mend), "Bob is not hurt.");

    game.set_health(bob, 1);
    game.send(ada, mend);
    game.until(4, |game| game.health(bob) == 4);
    assert_eq!((game.last_notice(bob), game.pool(ada, "mana")), ("Ada mends you.", 15));
    game.ticks(16);
    assert_eq!((game.health(bob), game.xp(ada, "magic")), (7, Xp::tenths(120)));

    game.set_health(bob, 1);
    game.set_health(ada, 1);
    game.send(ada, game.ability("circle", AbilityTarget::Tile(tile(5, 0))));
    game.ticks(3);
    assert_eq!((game.health(ada), game.health(bob)), (1, 5));
}

#[test]
fn utility_spells_teleport_and_turn_items_to_coins() {
    let (mut game, ada) = recipe("utility_spells");
    game.send(ada, game.ability("blink", AbilityTarget::Tile(tile(6, 0))));
    assert_eq!((game.at(ada), game.carried(ada, "gale_glyph")), (tile(6, 0), 18));

    game.cast(ada, "homeward");
    game.send(ada, Walk(tile(7, 0)));
    game.ticks(6);
    assert_eq!((game.at(ada), game.has::<Casting>(ada)), (tile(7, 0), false));
    game.cast(ada, "homeward");
    game.ticks(5);
    assert_eq!(game.at(ada), tile(0, 0));

    game.give(ada, "steel_sword", 1);
    game.send(ada, game.ability("alchemy", AbilityTarget::Item(game.held(ada, "steel_sword"))));
    let carried = ["steel_sword", "coins", "ember_glyph"].map(|it| game.carried(ada, it));
    assert_eq!(carried, [0, 187, 27]);
    game.ticks(5);
    let on_coins = game.ability("alchemy", AbilityTarget::Item(game.held(ada, "coins")));
    assert_eq!(game.refused(ada, on_coins), "There is no gold in that.");
}

#[test]
fn the_wand_shoots_until_it_is_spent_and_can_be_filled() {
    let (mut game, ada) = recipe("wand");
    game.teleport(ada, ROAD);
    let golem = game.spawn("golem", tile(0, -15));
    game.entity(golem).insert(tickrealm::tiles::Immobile);
    game.use_item(ada, "items.equip", "spark_wand");
    game.act(ada, game.ability("spark", AbilityTarget::Entity(golem)));
    let shots = game.record::<Projectile>(ada, 25);
    assert_eq!(shots.iter().filter(|it| it.1.to == golem).count(), 3);
    assert_eq!(game.last_notice(ada), "The wand is spent.");

    game.send(ada, Unequip(EquipmentSlot::Weapon));
    assert_eq!(game.described(ada, "spark_wand"), ["Charges: 0"]);
    game.send(ada, game.item_on_item(ada, "ember_glyph", "spark_wand"));
    assert_eq!(game.described(ada, "spark_wand"), ["Charges: 20, Filled by: Ada"]);
    assert_eq!(game.carried(ada, "ember_glyph"), 0);
}
