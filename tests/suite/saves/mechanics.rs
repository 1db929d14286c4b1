//! What mechanics from content keep over a logout, a crash and a replay.

use tickrealm::online::Replay;

use super::{hosted::*, *};
use crate::mechanics::with_deeds;

const GROUPS: &str = r#"
    item_properties: {"charges": (name: "Charges")},
    slots: {"belt": (name: "Belt")},
    items: {"wand": (name: "Wand", equip: (slot: Custom("belt")))},
    pools: {"mana": (name: "Mana", max: 10)},
    statuses: {
        "root": (name: "Root", ticks: 400, forbids: ["tiles.move"]),
        "growing": (name: "Growing", seconds: 600, on_end: [Say("Ripe.")]),
    },
    triggers: {"daily": (at: Daily(0, 0), then: [GiveItem(item: "gem"), Set("value.seen_at", "now")])},
"#;
const EVERYTHING: &str = r#"
    GiveItem(item: "wand", count: 2, properties: {"charges": 4}), AddStatus("root"), Spend("pool.mana", 3),
    Add("world.uses", 1), After(300, [Tell("Uses: {world.uses}.")]),
    Summon(what: "bush", private: true, then: [AddStatus("growing")])
"#;

fn game(more: &str) -> Game {
    let content = with_deeds(GROUPS, &[EVERYTHING]).with_file("more.ron", more);
    Game::new(move |app| _ = app.add_plugins(rules(content.clone())))
}

#[test]
fn statuses_item_data_pools_and_delayed_effects_outlast_a_crash() {
    let save = Save::new();
    let mut first = save.run(&game(""));
    let ada = first.join("Ada");
    first.cast(ada, "0");
    first.use_item(ada, "items.equip", "wand");
    stop(first);

    // A slot that sorts before the belt must not take its item.
    let mut second = save.run(&game(r#"(slots: {"anklet": (name: "Anklet")})"#));
    let ada = second.join("Ada");
    second.tick();
    assert_eq!((second.pool(ada, "mana"), second.carried(ada, "gem")), (7, 1));
    assert_eq!(second.refused(ada, Walk(tile(5, 5))), "You cannot do that now: Root.");
    second.send(ada, Unequip(EquipmentSlot::Custom(second.id("belt"))));
    assert_eq!(second.described(ada, "wand"), ["Charges: 4"; 2]);
    second.until(300, |game| game.last_notice(ada) == "Uses: 1.");
    assert_eq!(audit(second.server()), []);
}

#[test]
fn real_time_goes_on_while_a_player_is_away_and_ticks_do_not() {
    let save = Save::new();
    let mut game = save.run(&game(""));
    let ada = game.join("Ada");
    game.cast(ada, "0");
    game.log_out(ada);
    game.pass_time(3 * 86_400);
    game.ticks(400);

    let ada = game.join("Ada");
    game.ticks(2);
    assert_eq!(game.stacks(game.nearest(ada, "bush").unwrap(), "growing"), 0);
    assert_eq!((game.bears(ada, "root"), game.carried(ada, "gem")), (true, 2));
}

#[test]
fn a_restart_with_the_clock_set_back_pays_no_day_twice() {
    let save = Save::new();
    let mut first = save.run(&game(""));
    let ada = first.join("Ada");
    first.tick();
    first.pass_time(86_400);
    first.ticks(2);
    assert_eq!(first.carried(ada, "gem"), 2);
    stop(first);

    let mut second = save.run(&game(""));
    let ada = second.join("Ada");
    for (days, gems) in [(-1, 2), (1, 2), (1, 3)] {
        second.pass_time(days * 86_400);
        second.ticks(2);
        assert_eq!(second.carried(ada, "gem"), gems);
    }
}

#[test]
fn a_replay_reads_the_recorded_clock_and_rolls_the_same_dice() {
    let dice = r#"(triggers: {"dice": (every: 1, then: [Add("value.sum", "roll(1, 1000) + now % 1000")])})"#;
    let save = Save::new();
    let (file, mut options) = (save.folder.path().join("run"), saved_in(save.store.database()));
    options.record = Some(file.clone());
    let served = Served::start_with(game(dice), options, "main", |_| {});
    let (worlds, mut ada) = (served.host.worlds().clone(), visit(&served, "Ada", "main"));
    let deed = ada.resource::<Content>().id("0").unwrap();
    ada.act(UseAbility::new(deed, AbilityTarget::None));
    wait(&mut ada, |ada| ada.character().is_some_and(|it| it.contains::<Statuses>()));
    // By then the machine's clock has moved on, so a replay that read it would differ.
    let started = tick_of(&worlds, "main").unwrap();
    eventually(|| tick_of(&worlds, "main") > Some(started + 15));
    worlds.pause("main").unwrap();
    let hash = worlds.with("main", |world| state_hash(world)).unwrap();
    served.host.shut_down().unwrap();
    assert_eq!(Replay::new(served.game).run(&file).unwrap()[0].hash, hash);
}
