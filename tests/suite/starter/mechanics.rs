use super::*;

#[test]
fn turnips_are_sown_with_the_farmers_seeds_and_ripen_in_five_minutes() {
    let mut ada = Adventurer::new();
    ada.go_near(tile(0, -26));
    ada.talk("farmer", &["May I grow something?"]);
    let (plot, me) = (ada.find("plot"), ada.me);
    ada.game.send(me, UseItemOn::new(ada.game.held(me, "turnip_seed"), UseTarget::Entity(plot)));
    ada.interact("abilities.thing_1", "turnips");
    ada.wait(5, |game, me| game.last_notice(me) == "They are not ripe yet.");
    ada.game.pass_time(300);
    ada.game.tick();
    ada.interact("abilities.thing_1", "turnips");
    ada.wait(10, |game, me| game.carried(me, "turnip") >= 2);
}

#[test]
fn a_villagers_pocket_gives_coins_or_a_stun() {
    let mut ada = Adventurer::new();
    let (mut stuns, me) = (0, ada.me);
    for _ in 0..15 {
        let xp = ada.game.xp(me, "thieving");
        ada.interact("abilities.thing_1", "villager");
        ada.wait(60, |game, me| game.xp(me, "thieving") > xp || game.bears(me, "stunned"));
        stuns += u32::from(ada.game.bears(me, "stunned"));
        ada.wait(10, |game, me| !game.bears(me, "stunned"));
    }
    assert!(stuns > 0 && ada.game.carried(me, "coins") >= 15 - stuns);
}

#[test]
fn the_first_sword_lunges() {
    let mut ada = Adventurer::new();
    let me = ada.me;
    ada.game.use_item(me, "items.equip", "bronze_sword");
    ada.go_near(tile(0, -10));
    let goblin = ada.find("goblin");
    ada.game.cast_on(me, "lunge", goblin);
    ada.wait(30, |game, me| game.pool(me, "energy") == 60);
    assert_eq!(ada.game.target_of(ada.game.id_of(me)), Some(goblin));
}

#[test]
fn a_spider_poisons_and_an_antidote_cures() {
    let mut ada = Adventurer::new();
    let me = ada.me;
    ada.game.give(me, "antidote", 1);
    ada.go_near(tile(0, -10));
    ada.game.spawn("spider", ada.game.at(me).step(Heading::South));
    ada.wait(60, |game, me| game.bears(me, "poison"));
    ada.game.use_item(me, "combat.consume", "antidote");
    assert!(!ada.game.bears(me, "poison"));
}
