use serde_json::Value;

use crate::{release_1::assert_keeps_its_fields, support::Home};

const TARGETS: &str = r#"(
    mobs: {
        "dummy": (name: "Dummy", combat: (health: 6, max_hit: 0)),
        "gnat": (name: "Gnat", loot: "gnat", combat: (health: 1, max_hit: 0, respawn: 1)),
        "ogre": (name: "Ogre", levels: {"attack": 99}, combat: (health: 9000, max_hit: 3)),
    },
    statuses: {"hasty": (name: "Hasty", stats: {"attack_speed": 300})},
    abilities: {"smite": (name: "Smite", on_bar: [], aim: Enemy, cooldown: 3, then: [OnTarget([Damage(3)])])},
    loot_tables: {"gnat": (always: [(item: "logs", count: (2, 2))])},
    resources: {"spring": (name: "Spring", gather: (
        verb: "Draw", skill: "woodcutting", bait: "coins", period: 5,
        yields: [(item: "logs", xp: 10, chance: (256, 256))],
    ))},
)"#;

fn simulate(arguments: &str) -> Value {
    let home = Home::with_game();
    home.write("game/targets.ron", TARGETS);
    let line = format!("simulate {arguments} game --minutes 4 --json");
    let report = home.run(&line.split(' ').collect::<Vec<_>>());
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_keeps_its_fields(report["activity"].as_str().unwrap(), &report);
    report
}

fn figure(report: &Value, pointer: &str) -> f64 {
    report.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("{pointer}: {report}"))
}

#[test]
fn the_figures_of_a_fight_follow_from_its_kills() {
    let report = simulate("gnat");
    let kills_an_hour = figure(&report, "/kills") * 3_600.0 / figure(&report, "/seconds");
    let per_kill = |pointer| (figure(&report, pointer) / kills_an_hour * 100.0).round() / 100.0;

    assert_eq!(report["chance_of_dying"], 0.0);
    assert_eq!(per_kill("/loot_per_hour/logs"), 2.0);
    assert_eq!(per_kill("/loot_value_per_hour"), 10.0);
    assert_eq!(
        per_kill("/xp_per_hour/attack"),
        4.0,
        "it has one point of health, and so cannot heal"
    );
}

#[test]
fn a_seed_repeats_its_figures_and_levels_gear_and_style_change_them() {
    let usual = simulate("dummy");
    assert_eq!(simulate("dummy"), usual);
    assert_ne!(simulate("dummy --seed 2")["seconds_to_kill"], usual["seconds_to_kill"]);

    let strong = simulate("dummy --level 60 --wear golden_sword --style 2");
    assert!(figure(&strong, "/seconds_to_kill") < figure(&usual, "/seconds_to_kill") / 2.0);
    assert!(figure(&strong, "/xp_per_hour/strength") > 0.0);
}

#[test]
fn a_hopeless_fight_is_always_lost_and_food_draws_it_out() {
    let (bare, fed) = (simulate("ogre"), simulate("ogre --eat bread=10"));
    assert_eq!(bare["chance_of_dying"], 1.0);
    assert_eq!(bare["seconds_to_kill"], Value::Null);
    assert!(figure(&fed, "/fights") < figure(&bare, "/fights"));
    assert!(figure(&fed, "/used_per_hour/bread") > 0.0);
}

#[test]
fn gathering_goes_at_the_pace_of_its_rules_and_never_fills_the_inventory() {
    // One log every 5 ticks is 1,200 an hour, less the wait for the first.
    let report = simulate("spring --carry coins");
    let logs = figure(&report, "/loot_per_hour/logs");
    assert!((1_185.0..=1_200.0).contains(&logs), "{report}");
    assert_eq!(figure(&report, "/xp_per_hour/woodcutting"), logs * 10.0);
    assert_eq!(figure(&report, "/used_per_hour/coins"), logs);

    assert!(figure(&simulate("tree --carry axe"), "/items") > 20.0, "spent trees are replaced");
}

#[test]
fn what_cannot_be_simulated_says_why() {
    let home = Home::with_game();
    for (arguments, why) in [
        ("slim", "Did you mean `slime`?"),
        ("tree", "You need an axe"),
        ("trader", "neither attacked nor gathered"),
        ("slime --wear logs", "cannot be worn"),
        ("slime --eat logs", "cannot be eaten"),
        ("slime --style 4", "no such style"),
        ("slime --level attack=0", "from 1 to 99"),
        ("slime --carry logs=99", "logs=99: "),
    ] {
        let line = format!("simulate {arguments} game");
        let complaint = home.fail(&line.split(' ').collect::<Vec<_>>());
        assert!(complaint.contains(why), "{arguments}: {complaint}");
    }
}

#[test]
fn statuses_and_abilities_count_in_a_fight() {
    let seconds = |arguments| figure(&simulate(arguments), "/seconds_to_kill");
    let usual = seconds("dummy");
    assert!(seconds("dummy --status hasty") < usual * 0.7);
    assert!(seconds("dummy --use smite") < usual * 0.7);
}
