use super::*;

const BEEKEEPING: &str = r#"(
    skills: {"beekeeping": (name: "Beekeeping")},
    items: {"comb": (name: "Honeycomb"), "candle": (name: "Candle")},
    resources: {"hive": (name: "Hive", gather: (
        verb: "Harvest", skill: "beekeeping", yields: [(item: "comb", xp: 25, chance: (128, 256))],
    ))},
    recipes: {"candle": (
        skill: "beekeeping", level: 2, xp: 37.5, inputs: [(item: "comb", count: 2)], outputs: [(item: "candle")],
    )},
    legends: {"apiary": (tiles: {'H': (spawn: "hive")})},
    maps: {"apiary": (origin: (4, 4), legend: "apiary", rows: ["H"])},
)"#;

#[test]
fn one_file_adds_a_skill_with_its_resource_and_recipe() {
    let (mut game, ada) = TestGame::start(BEEKEEPING);

    game.interact(ada, GATHER, game.nearest(ada, "hive").unwrap());
    game.until(100, |game| game.level(ada, "beekeeping").base == 2);
    assert_eq!(game.carried(ada, "comb"), 4);

    let [held, other] = [0, 1].map(|slot| InventoryItem { slot, item: game.id("comb") });
    game.send(ada, UseItemOn::new(held, UseTarget::Item(other)));
    game.send(ada, Make(game.id("candle"), 2));
    game.until(10, |game| game.carried(ada, "candle") == 2);
    assert_eq!(game.xp(ada, "beekeeping"), Xp::whole(175));
    assert_eq!(game.last_notice(ada), "Your Beekeeping level is now 3!");
}
