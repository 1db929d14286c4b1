use tickrealm::items::audit;

use super::*;

const WANDS: &str = r#"
    item_properties: {"charges": (name: "Charges"), "maker": (name: "Maker")},
    slots: {"belt": (name: "Belt")},
    items: {
        "wand": (name: "Wand", value: 50, properties: {"charges": 9}, equip: (slot: Custom("belt"))),
        "dart": (name: "Dart", stackable: true),
    },
"#;
const BOTH: [&str; 2] = ["Charges: 9", "Charges: 2, Maker: Ada"];

/// Ada carries a new wand, and after it a worn one.
fn two_wands() -> (TestGame, TestClient) {
    let (mut game, ada) = start(
        WANDS,
        &[
            r#"GiveItem(item: "wand"), GiveItem(item: "wand", properties: {"charges": 2, "maker": "name"})"#,
            r#"OnItem(Item("dart"), [Set("item.maker", "name")])"#,
        ],
    );
    game.cast(ada, "0");
    assert_eq!(game.described(ada, "wand"), BOTH);
    (game, ada)
}

fn wand_in(game: &TestGame, slot: usize) -> InventoryItem {
    InventoryItem { slot, item: game.id("wand") }
}

#[test]
fn a_trade_delivers_exactly_the_item_that_it_showed() {
    let (mut game, ada) = two_wands();
    let bob = game.join_at("Bob", tile(1, 0));
    game.interact(ada, "items.ask_to_trade", game.id_of(bob));
    game.interact(bob, "items.ask_to_trade", game.id_of(ada));
    game.send(ada, TradeAction::Offer(wand_in(&game, 1), 1));
    let shown = game.seen::<Trading>(bob).partner_unique_offer.clone();
    game.send(ada, SwapSlots { from: wand_in(&game, 0), to: 1 });
    for client in [ada, bob, ada, bob] {
        game.send(client, TradeAction::Accept(game.seen::<Trading>(client).revision));
    }
    assert_eq!(Vec::from_iter(game.seen::<Inventory>(bob).unique_items().map(|it| it.1)), shown);
    assert_eq!([game.described(ada, "wand"), game.described(bob, "wand")], BOTH.map(|it| [it]));
}

#[test]
fn an_item_on_offer_cannot_be_changed_under_the_partners_eyes() {
    let (mut game, ada) = start(WANDS, &[r#"OnItem(Item("wand"), [Set("item.charges", 0)])"#]);
    let bob = game.join_at("Bob", tile(1, 0));
    game.give(ada, "wand", 1);
    game.interact(ada, "items.ask_to_trade", game.id_of(bob));
    game.interact(bob, "items.ask_to_trade", game.id_of(ada));
    game.send(ada, TradeAction::Offer(wand_in(&game, 0), 1));
    game.cast(ada, "0");
    for client in [ada, bob, ada, bob] {
        game.send(client, TradeAction::Accept(game.seen::<Trading>(client).revision));
    }
    assert_eq!(game.described(bob, "wand"), ["Charges: 9"]);
}

#[test]
fn the_bank_keeps_them_apart() {
    let (mut game, ada) = two_wands();
    let booth = game.spawn("booth", tile(0, 1));
    game.open::<OpenScreen>(ada, "items.open_bank", booth);
    game.send(ada, BankAction::DepositCarried);
    game.send(ada, BankAction::Withdraw(game.stack("wand", 5)));
    assert_eq!(game.described(ada, "wand"), BOTH[..1]);
    let (_, worn) = game.seen::<Bank>(ada).unique_items().next().unwrap();
    game.send(ada, BankAction::WithdrawUnique(worn.key()));
    assert_eq!(
        (game.described(ada, "wand"), audit(game.server())),
        (BOTH.map(String::from).into(), vec![])
    );
}

#[test]
fn a_shop_sells_back_what_it_bought() {
    let (mut game, ada) = two_wands();
    let stall = game.spawn("stall", tile(0, 1));
    game.give(ada, "coins", 500);
    game.open::<ShopScreen>(ada, "items.open_shop", stall);
    game.send(ada, ShopAction::Sell(wand_in(&game, 1), 1));
    assert_eq!(game.described(ada, "wand"), BOTH[..1]);
    game.refused(ada, ShopAction::Buy(game.id("wand"), 1));
    game.send(ada, ShopAction::BuyUnique(game.seen::<ShopScreen>(ada).unique[0].key()));
    assert_eq!(
        (game.described(ada, "wand"), audit(game.server())),
        (BOTH.map(String::from).into(), vec![])
    );
}

#[test]
fn the_ground_and_a_headstone_keep_data() {
    let (mut game, ada) = two_wands();
    for slot in [0, 1] {
        game.send(ada, UseItem::new(wand_in(&game, slot), "items.drop"));
    }
    for pile in game.piles(ada, "wand") {
        game.interact(ada, "items.take", pile);
    }
    let sorted =
        |game: &TestGame| std::collections::BTreeSet::from_iter(game.described(ada, "wand"));
    assert_eq!(sorted(&game), BOTH.map(String::from).into());

    game.give(ada, "gem", 3);
    game.die(ada);
    assert_eq!(game.carried(ada, "wand"), 0);
    let stone = *game.in_view::<HeadstoneItems>(ada)[0].get().unwrap();
    game.interact(ada, "combat.recover", stone);
    game.until(5, |game| game.carried(ada, "wand") == 2);
    assert_eq!((sorted(&game), audit(game.server())), (BOTH.map(String::from).into(), vec![]));
}

#[test]
fn a_slot_from_content_is_worn_and_others_are_not_sent_its_data() {
    let (mut game, ada) = two_wands();
    let (bob, belt) = (game.join("Bob"), EquipmentSlot::Custom(game.id("belt")));
    game.send(ada, UseItem::new(wand_in(&game, 1), "items.equip"));
    let seen = game.sees::<Equipment>(bob, game.id_of(ada)).unwrap();
    assert_eq!((seen.worn(belt), seen.unique_items().count()), (Some(game.stack("wand", 1)), 0));
    game.send(ada, Unequip(belt));
    assert_eq!(game.described(ada, "wand"), BOTH);
}

#[test]
fn one_of_a_stack_that_gets_data_leaves_the_stack() {
    let (mut game, ada) = two_wands();
    game.give(ada, "dart", 5);
    game.cast(ada, "1");
    game.give(ada, "dart", 1);
    assert_eq!(
        (game.carried(ada, "dart"), game.described(ada, "dart")),
        (6, vec![String::new(), "Maker: Ada".into()])
    );
    game.fill_inventory(ada);
    game.refused(ada, game.ability("1", AbilityTarget::None));
}

#[test]
fn a_cast_a_screen_and_a_wait_keep_to_their_item_when_the_pack_is_rearranged() {
    for (how, cast) in [("UseUpItem", 4), ("After(4, [UseUpItem])", 0), (r#"OpenScreen("ask")"#, 0)]
    {
        let groups = format!(
            r#"{WANDS}
            screens: {{"ask": (parts: [Button(label: "Tap", then: [Add("item.charges", -1)]), Button(label: "Yes", then: [UseUpItem])])}},
            abilities: {{"break": (name: "Break", on_items: ["wand"], cast: {cast}, then: [{how}])}}"#
        );
        let (mut game, ada) = start(
            &groups,
            &[r#"GiveItem(item: "wand", properties: {"charges": 5}), GiveItem(item: "wand")"#],
        );
        game.cast(ada, "0");
        game.use_item(ada, "abilities.item_1", "wand");
        game.send(ada, SwapSlots { from: wand_in(&game, 0), to: 1 });
        game.ticks(4);
        if game.button(ada, "Yes").is_some() {
            game.press(ada, "Tap", &[]);
            game.press(ada, "Yes", &[]);
        }
        assert_eq!(game.described(ada, "wand"), ["Charges: 9"], "{how}");
    }
}

#[test]
fn a_repeated_effect_goes_on_changing_its_item() {
    let (mut game, ada) = start(
        WANDS,
        &[
            r#"OnItem(Item("wand"), [Repeat(every: 1, times: 3, then: [Spend("item.charges", 1)])])"#,
        ],
    );
    game.give(ada, "wand", 2);
    game.cast(ada, "0");
    game.ticks(4);
    assert_eq!(game.described(ada, "wand"), ["Charges: 6", "Charges: 9"]);
}

#[test]
fn a_kill_can_drop_an_item_with_rolled_data_for_the_killer() {
    let trigger = r#"triggers: {"affix": (on: Event("kill"), then: [DropItem(item: "wand", properties: {"charges": "roll(20, 20)"}), DropLoot("rat")])}"#;
    let (mut game, ada) = start(&format!("{WANDS}{trigger}"), &["OnTarget([Damage(9)])"]);
    let (bob, rat) = (game.join("Bob"), game.spawn("rat", tile(3, 0)));
    game.cast_on(ada, "0", rat);
    game.until(10, |game| game.piles(ada, "bones").len() == 2);
    assert_eq!(game.piles(bob, "wand"), []);
    game.interact(ada, "items.take", game.piles(ada, "wand")[0]);
    game.until(10, |game| game.described(ada, "wand") == ["Charges: 20"]);
    assert_eq!((game.at(ada), audit(game.server())), (tile(3, 0), vec![]));
}

#[test]
fn all_changes_of_a_list_go_to_the_one_item_that_left_the_stack() {
    let deed = r#"OnItem(Item("dart"), [
        Set("item.maker", "name"), Add("item.charges", 1), Try([Add("item.charges", 2)]),
    ])"#;
    let (mut game, ada) = start(WANDS, &[r#"GiveItem(item: "dart", count: 5)"#, deed]);
    game.cast(ada, "0");
    game.cast(ada, "1");
    assert_eq!(game.described(ada, "dart"), ["", "Charges: 3, Maker: Ada"]);
    assert_eq!(game.carried(ada, "dart"), 5);
}

#[test]
fn a_screen_is_about_the_item_that_left_the_stack() {
    let screen = r#"screens: {"forge": (title: "Forge", parts: [Button(label: "Charge", then: [Add("item.charges", 1)])])},"#;
    let deed = r#"OnItem(Item("dart"), [Set("item.maker", "name"), OpenScreen("forge")])"#;
    let deeds = [r#"GiveItem(item: "dart", count: 5)"#, deed];
    let (mut game, ada) = start(&format!("{screen}{WANDS}"), &deeds);
    game.cast(ada, "0");
    game.cast(ada, "1");
    game.press(ada, "Charge", &[]);
    assert_eq!(game.described(ada, "dart"), ["", "Charges: 1, Maker: Ada"]);
}
