use super::Adventurer;
use crate::support::*;

/// This one has every plugin and the usual clocks, as `examples/play.rs` does.
#[test]
fn a_newcomer_rounds_obstacles_chops_fights_loots_and_gains_a_level() {
    let harness = Harness::new(|app| _ = app.add_plugins(GamePlugins::new(starter_content())));
    let mut ada = Adventurer::join(harness);
    let me = ada.me;

    let tree = ada.find("tree");
    let trunk = ada.game.sees::<Position>(me, tree).unwrap().tile();
    let (before, behind) = (trunk.offset(1, 0), trunk.offset(-1, 0));
    ada.game.walk(me, before);
    ada.game.act(me, Walk(behind));
    let steps = ada.game.until(10, |game| {
        assert_ne!(game.at(me), trunk);
        game.at(me) == behind
    });
    assert!(steps > 2, "the tree was in the way");

    ada.gather("tree", "logs", 1);
    assert_eq!(ada.game.xp(me, "woodcutting"), Xp::whole(25));

    ada.game.use_item(me, "items.equip", "bronze_sword");
    ada.go_near(tile(2, -10));
    ada.kill("goblin");
    assert!(ada.game.xp(me, "attack") >= Xp::whole(20), "4 for each of its 5 health");

    ada.game.interact(me, "items.take", ada.game.piles(me, "bones")[0]);
    ada.wait(10, |game, me| game.carried(me, "bones") == 1);

    for grove in [tile(4, -8), tile(11, -12), tile(6, -16)] {
        ada.go_near(grove);
        ada.gather("tree", "logs", 1);
    }
    assert_eq!(ada.game.level(me, "woodcutting"), Level::new(2));
    assert_eq!(ada.game.times_told(me, "Your Woodcutting level is now 2!"), 1);
}

#[test]
fn a_hungry_newcomer_finds_a_loaf_at_the_inn() {
    let mut ada = Adventurer::new();
    ada.game.interact(ada.me, "items.take", ada.game.piles(ada.me, "bread")[0]);
    ada.wait(30, |game, me| game.carried(me, "bread") == 1);
}
