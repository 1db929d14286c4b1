use tickrealm::items::audit;

use super::Adventurer;
use crate::support::*;

const SQUARE: Tile = tile(0, 0);

#[test]
fn a_new_character_finishes_all_three_quests() {
    let mut ada = Adventurer::new();

    warm_welcome(&mut ada);
    assert_eq!(ada.game.quest(ada.me, "warm_welcome"), QuestStatus::Completed);
    tongue_tied(&mut ada);
    assert_eq!(ada.game.quest(ada.me, "tongue_tied"), QuestStatus::Completed);
    bump_in_the_night(&mut ada);
    assert_eq!(ada.game.quest(ada.me, "bump_in_the_night"), QuestStatus::Completed);

    ada.go_near(SQUARE);
    ada.talk("warden", &[]);
    let owned = ada.game.seen::<Inventory>(ada.me).stacks();
    let mut owned = owned.chain(ada.game.seen::<ItemOverflow>(ada.me).stacks());
    assert!(owned.any(|it| it.item == ada.game.id("wardens_cloak")), "four points earn the cloak");
    assert_eq!(audit(ada.game.server()), []);
}

fn warm_welcome(ada: &mut Adventurer) {
    let me = ada.me;
    ada.talk("warden", &["Show me the ropes."]);
    ada.gather("tree", "logs", 1);

    ada.game.walk(me, tile(0, -8));
    ada.game.send(me, ada.game.item_on_item(me, "tinderbox", "logs"));
    ada.wait(200, |game, me| game.carried(me, "net") == 1);

    ada.go_near(tile(19, -5));
    for _ in 0..5 {
        if ada.game.carried(me, "cooked_minnow") == 0 {
            ada.gather("minnow_shoal", "raw_minnow", 3);
            ada.make("campfire", "cook_minnow", 3);
        }
    }

    ada.game.use_item(me, "items.equip", "bronze_sword");
    ada.game.use_item(me, "items.equip", "wooden_shield");
    ada.go_near(tile(2, -10));
    ada.kill("goblin");

    ada.interact("items.open_bank", "bank_booth");
    ada.wait(60, TestGame::has::<BankScreen>);
    ada.talk("warden", &["What now?"]);
}

fn tongue_tied(ada: &mut Adventurer) {
    ada.talk("priest", &["I'll get you a new clapper."]);
    ada.go_near(SQUARE);
    ada.talk("smith", &["The chapel bell needs a clapper."]);

    ada.go_near(tile(0, 28));
    ada.gather("copper_rock", "copper_ore", 2);
    ada.gather("tin_rock", "tin_ore", 2);

    ada.go_near(SQUARE);
    ada.make("furnace", "smelt_bronze", 2);
    ada.make("anvil", "smith_bell_clapper", 1);

    ada.go_near(tile(0, 10));
    ada.talk("priest", &["One clapper, still warm."]);
}

fn bump_in_the_night(ada: &mut Adventurer) {
    ada.talk("mage", &["You look tired.", "I'll bring it back."]);
    ada.go_near(tile(34, 1));
    ada.talk("goblin_elder", &["I need the wardstone back."]);

    ada.go_near(tile(42, 0));
    for _ in 0..3 {
        ada.kill("goblin");
    }
    ada.interact("story.use_object", "goblin_chest");
    ada.wait(40, |game, me| game.carried(me, "wardstone") == 1);

    ada.go_near(SQUARE);
    ada.interact("tiles.stairs", "barrow_entrance");
    ada.wait(60, |game, me| game.at(me).floor == -1);
    ada.interact("story.use_object", "ward_plinth");
    ada.kill("sleepwalker");
    ada.interact("tiles.stairs", "barrow_exit");
    ada.wait(20, |game, me| game.at(me).floor == 0);

    ada.go_near(tile(0, 10));
    ada.talk("mage", &["The wardstone is back in place."]);
}
