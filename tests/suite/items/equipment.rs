use super::*;

fn worn(game: &TestGame, client: TestClient) -> Vec<Stack> {
    game.seen::<Equipment>(client).stacks().collect()
}

#[test]
fn equipping_and_unequipping_in_quick_succession_makes_no_copy() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "sword", 1);
    let wield = game.item_use(ada, "items.equip", "sword");

    for _ in 0..4 {
        game.act(ada, wield.clone());
        game.act(ada, wield.clone());
        game.act(ada, Unequip(EquipmentSlot::Weapon));
        game.act(ada, Unequip(EquipmentSlot::Weapon));
    }
    game.act(ada, wield);
    game.ticks(4);
    assert_eq!((slots(&game, ada), worn(&game, ada)), (vec![], vec![game.stack("sword", 1)]));
}

#[test]
fn a_two_hander_and_a_shield_displace_each_other() {
    let (mut game, ada) = TestGame::start("");
    game.arm(ada, "sword", 1);
    game.arm(ada, "shield", 1);

    game.arm(ada, "bow", 1);
    assert_eq!(worn(&game, ada), [game.stack("bow", 1)]);
    assert_eq!(slots(&game, ada), [(0, game.stack("sword", 1)), (1, game.stack("shield", 1))]);

    game.use_item(ada, "items.equip", "shield");
    assert_eq!(worn(&game, ada), [game.stack("shield", 1)]);
    assert_eq!(game.carried(ada, "bow"), 1);
}

#[test]
fn what_cannot_be_stored_does_not_come_off() {
    let (mut game, ada) = TestGame::start("");
    game.arm(ada, "sword", 1);
    game.arm(ada, "shield", 1);
    game.give(ada, "bow", 1);
    game.fill_inventory(ada);

    assert_eq!(game.refused(ada, game.item_use(ada, "items.equip", "bow")), NO_ROOM);
    assert_eq!(game.refused(ada, Unequip(EquipmentSlot::Shield)), NO_ROOM);
}

#[test]
fn gear_asks_for_base_levels() {
    let (mut game, ada) = TestGame::start(
        r#"(items: {
            "helm": (name: "Helm", equip: (slot: Head, requires: {"defence": 5})),
            "tonic": (name: "Tonic", consume: (verb: "Drink", effects: [Boost(skill: "defence", flat: 9)])),
        })"#,
    );
    game.give(ada, "helm", 1);
    game.give(ada, "tonic", 1);
    game.use_item(ada, "combat.consume", "tonic");
    let wear = game.item_use(ada, "items.equip", "helm");
    assert_eq!(game.refused(ada, wear.clone()), "You need level 5 Defence.");

    game.train_to(ada, "defence", 5);
    game.send(ada, wear);
    assert_eq!(worn(&game, ada), [game.stack("helm", 1)]);
}

#[test]
fn more_ammunition_joins_what_is_in_the_quiver() {
    let (mut game, ada) = TestGame::start("");
    game.arm(ada, "arrow", 10);
    game.give(ada, "arrow", 5);

    game.use_item(ada, "items.equip", "arrow");
    assert_eq!((slots(&game, ada), worn(&game, ada)), (vec![], vec![game.stack("arrow", 15)]));
}
