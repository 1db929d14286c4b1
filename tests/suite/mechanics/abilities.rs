use tickrealm::mechanics::{AbilityBar, Casting};

use super::*;
use crate::support::parts::meadow;

const SPELLS: &str = r#"(
    pools: {"mana": (name: "Mana", max: 10, gains: 1, every: 1000)},
    abilities: {
        "zap": (
            name: "Zap", on_bar: [], aim: Enemy, range: 4, cast: 3, cooldown: 10, cooldown_group: "spells",
            cost: [Spend("pool.mana", 4)], then: [OnTarget([Damage(5)])],
        ),
        "glow": (name: "Glow", on_bar: [], cooldown: 2, cooldown_group: "spells", then: [Tell("You glow.")]),
        "secret": (name: "Secret", on_bar: [Wears("sword")], then: [GiveItem(item: "gem")]),
        "mark": (name: "Mark", on_bar: [], aim: Tile, range: 4, then: [Summon(what: "boulder", exact: true)]),
    },
)"#;

#[test]
fn an_ability_walks_into_range_takes_its_time_and_is_paid_for_as_it_lands() {
    let (mut game, ada) = TestGame::start(SPELLS);
    let dummy = game.spawn("dummy", tile(8, 0));
    game.cast_on(ada, "zap", dummy);
    game.until(10, |game| game.has::<Casting>(ada));
    assert_eq!((game.at(ada), game.pool(ada, "mana")), (tile(4, 0), 10));
    assert_eq!(game.until(5, |game| !game.has::<Casting>(ada)), 3);
    assert_eq!((game.health_of(dummy), game.pool(ada, "mana")), (8_995, 6));
    assert_eq!(
        game.refused(ada, game.ability("glow", AbilityTarget::None)),
        "That is not ready yet."
    );

    game.ticks(10);
    game.cast_on(ada, "zap", dummy);
    game.ticks(3);
    assert_eq!(game.pool(ada, "mana"), 2);
    assert_eq!(game.seen::<AbilityBar>(ada).iter().filter(|it| !it.is_affordable).count(), 1);
    assert_eq!(
        game.refused(ada, game.ability("zap", AbilityTarget::Entity(dummy))),
        "You need 4 Mana."
    );
}

#[test]
fn a_cast_that_is_broken_off_costs_nothing() {
    let (mut game, ada) = TestGame::start(SPELLS);
    let dummy = game.spawn("dummy", tile(2, 0));
    game.cast_on(ada, "zap", dummy);
    game.send(ada, Walk(tile(0, 1)));
    game.ticks(5);
    assert_eq!((game.health_of(dummy), game.pool(ada, "mana")), (9_000, 10));
}

#[test]
fn the_server_checks_whose_ability_it_is_and_its_aim() {
    let (mut game, ada) = TestGame::start(SPELLS);
    let (bob, booth) = (game.join("Bob"), game.spawn("booth", tile(0, 2)));
    let to = AbilityTarget::Entity;
    for (ability, target, reason) in [
        ("secret", AbilityTarget::None, "You do not have that ability."),
        ("zap", AbilityTarget::Tile(tile(1, 0)), "That needs another sort of target."),
        ("zap", to(game.id_of(ada)), "You cannot do that to yourself."),
        ("zap", to(game.id_of(bob)), "There is no fighting here."),
        ("zap", to(booth), "You cannot do that."),
        ("mark", AbilityTarget::Tile(tile(5, 0)), "That is out of range."),
        ("mark", AbilityTarget::Tile(tile(999_999, -999_999)), "That is out of range."),
    ] {
        assert_eq!(game.refused(ada, game.ability(ability, target)), reason);
    }
    game.send(ada, game.ability("mark", AbilityTarget::Tile(tile(4, 0))));
    assert_eq!(game.tile_of(game.nearest(ada, "boulder").unwrap()), tile(4, 0));
}

#[test]
fn abilities_statuses_and_screens_work_without_combat_and_items() {
    const RON: &str = r#"(
        statuses: {"glad": (name: "Glad", harmful: true, ticks: 5, forbids: ["tiles.move"])},
        screens: {"note": (parts: [Text("Hello, {target.name}."), Carried()])},
        abilities: {
            "wave": (name: "Wave", on_bar: [], aim: Thing, attack: true, then: [OnTarget([AddStatus("glad")]), OpenScreen("note")]),
            "hit": (name: "Hit", on_bar: [], aim: Enemy),
        },
    )"#;
    let mut game = TestGame(Harness::new(|app| {
        app.add_plugins(
            meadow(RON)
                .disable::<CombatPlugin>()
                .disable::<SkillsPlugin>()
                .disable::<ItemsPlugin>(),
        );
    }));
    let ada = game.join("Ada");
    let nan = game.nearest(ada, "nan").unwrap();
    game.cast_on(ada, "hit", nan);
    assert_eq!(game.last_notice(ada), "You cannot do that.");
    game.cast_on(ada, "wave", nan);
    game.until(10, |game| game.screen_lines(ada) == ["Hello, Nan."]);
    assert_eq!((game.stacks(nan, "glad"), game.findings()), (1, vec![]));
}
