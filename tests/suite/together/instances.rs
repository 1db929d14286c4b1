use tickrealm::realm::Instance;

use super::*;

const DEEDS: [&str; 4] = [
    r#"EnterInstance("cave")"#,
    r#"EnterInstance("cave", "'ours'")"#,
    r#"Add("instance.levers", 1), Tell("{instance.levers}")"#,
    "CloseInstance",
];
const DOORSTEP: Tile = tile(5, 5);

fn start() -> (Town, Who, Who) {
    let events = telling(&["instance_enter", "instance_leave"], "{event.instance}");
    let mut town = Town::new(Backend::Sqlite, &events, &DEEDS);
    let (ada, bob) = (town.join_with("Ada", MAIN, &[("gem", 8)]), town.join("Bob", MAIN));
    town.game(ada).teleport(ada.1, DOORSTEP);
    (town, ada, bob)
}

pub(super) fn open(town: &Town) -> Vec<Instance> {
    town.worlds[MAIN].server().resource::<Instances>().iter().map(|it| it.1.clone()).collect()
}

fn drop_gem(town: &mut Town, who: Who) {
    town.does(who, UseItem::new(town.held(who, "gem"), "items.drop"));
}

#[test]
fn each_owner_has_a_copy_with_its_own_mobs_and_values_and_a_name_shares_one() {
    let (mut town, ada, bob) = start();
    [ada, bob].into_iter().for_each(|it| town.cast(it, 0));
    town.assert_told(ada, "instance_enter cave");
    let kings = [ada, bob].map(|it| town.game(it).nearest(it.1, "rat_king").unwrap());
    assert!(kings[0] != kings[1] && town.game(ada).in_view::<RemotePlayer>(ada.1).is_empty());
    assert_eq!([ada, ada, bob].map(|it| town.answer(it, town.deed(2))), ["1", "2", "1"]);

    [ada, bob].into_iter().for_each(|it| town.cast(it, 1));
    assert_eq!((town.at(ada), open(&town).len()), (town.at(bob), 1));
    town.cast(bob, 3);
    assert_eq!((town.at(ada), town.at(bob), open(&town).len()), (DOORSTEP, tile(0, 0), 0));
}

#[test]
fn an_empty_instance_closes_leaves_nothing_behind_and_returns_what_was_dropped() {
    let (mut town, ada, _) = start();
    let entities =
        |town: &Town| town.worlds[MAIN].server().resource::<EntityIndex>().iter().count();
    let before = entities(&town);
    town.cast(ada, 0);
    drop_gem(&mut town, ada);
    assert!(entities(&town) > before && town.owned(ada, "gem") == 7);
    town.does(ada, LeaveInstance);
    town.settle();
    town.assert_told(ada, "instance_leave cave");
    assert_eq!((town.at(ada), entities(&town), town.owned(ada, "gem")), (DOORSTEP, before, 8));
}

#[test]
fn whoever_logs_out_or_crashes_inside_comes_back_at_the_door_with_all_that_they_own() {
    let (mut town, mut ada, _) = start();
    for crashes in [false, true] {
        town.cast(ada, 0);
        drop_gem(&mut town, ada);
        if crashes {
            town.crash(MAIN)
        } else {
            town.log_out(ada)
        }
        ada = town.join("Ada", MAIN);
        assert_eq!((town.at(ada), town.owned(ada, "gem"), open(&town).len()), (DOORSTEP, 8, 0));
    }
    assert_eq!(town.totals()["gem"], 8);
}

#[test]
fn what_was_dropped_inside_outlasts_a_reset_of_the_world() {
    let (mut town, ada, _) = start();
    town.cast(ada, 0);
    drop_gem(&mut town, ada);
    let world = town.worlds[MAIN].server_mut();
    tickrealm::online::wire::log_out_everyone(world, &Farewell::stop("Closing."));
    Saves::finish(world).unwrap();
    town.store.reset_world("main").unwrap();
    town.crash(MAIN);
    let ada = town.join("Ada", MAIN);
    assert_eq!(town.owned(ada, "gem"), 8);
}

#[test]
fn a_headstone_is_brought_out_to_the_door_though_others_stay_inside() {
    let (mut town, ada, bob) = start();
    [ada, bob].into_iter().for_each(|it| town.cast(it, 1));
    town.game(ada).die(ada.1);
    town.ticks(12);
    assert!(town.has::<InInstance>(bob) && !town.has::<InInstance>(ada));
    let stone = *town.game(ada).in_view::<HeadstoneItems>(ada.1)[0].get().unwrap();
    assert_eq!(town.game(ada).tile_of(stone), DOORSTEP);
    town.does(ada, Interact::new("combat.recover", stone));
    assert_eq!(town.owned(ada, "gem"), 8);
}

#[test]
fn a_world_refuses_more_than_its_limit_and_puts_out_intruders() {
    let (mut town, ada, bob) = start();
    town.set::<InstanceSettings>(|it| it.most = 1);
    town.cast(ada, 0);
    assert!(town.answer(bob, town.deed(0)).contains("`instances.most`"));
    let inside = town.at(ada);
    town.game(bob).teleport(bob.1, inside);
    town.settle();
    assert_eq!(town.at(bob), tile(0, 0));
}

#[test]
fn a_script_opens_an_instance_under_a_name_of_its_own() {
    let script = r#"fn on_run(me) { me.EnterInstance("cave", "raid"); }"#;
    let content = with_deeds("", &[r#"RunScript("it.rhai")"#]).with_file("town.ron", TOWN);
    let (mut game, ada) = TestGame::start_from(content.with_file("it.rhai", script));
    game.cast(ada, "0");
    let owner = game.server().resource::<Instances>().iter().next().map(|it| it.1.owner().clone());
    assert_eq!(owner, Some(InstanceOwner::Named("raid".into())), "{}", game.last_notice(ada));
}

#[test]
fn a_map_on_the_floors_of_copies_is_refused_only_in_a_game_with_instances() {
    let attic = || {
        field(
            r#"(
            legends: {"attic": (tiles: {'.': (ground: "grass")})},
            maps: {"attic": (origin: (0, 0, 16384), legend: "attic", rows: ["."])},
        )"#,
        )
    };
    TestGame::start_from(attic());
    let errors = content_errors(attic().with_file("town.ron", TOWN));
    assert!(matches!(&errors[..], [only] if only.to_string().contains("floors from 16,384 up")));
}
