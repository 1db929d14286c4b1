use tickrealm::items::audit;

use super::*;

const RECOVER: &str = "combat.recover";
const GRAVE: Tile = tile(6, 0);

/// Has the player die at `place` and lose five gems, and returns the one headstone.
fn lose_gems(game: &mut TestGame, client: TestClient, place: Tile) -> EntityId {
    game.teleport(client, place);
    game.give(client, "gem", 8 - game.carried(client, "gem"));
    game.die(client);
    let [headstone] = game.in_view::<Headstone>(client)[..] else {
        panic!("one headstone was due")
    };
    *headstone.get().unwrap()
}

#[test]
fn only_the_owner_sees_into_a_headstone_and_takes_from_it() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join_at("Bob", GRAVE);
    let headstone = lose_gems(&mut game, ada, GRAVE);

    assert_eq!(game.sees::<Name>(bob, headstone).unwrap().as_str(), "Ada's headstone");
    assert_eq!(game.sees::<HeadstoneItems>(bob, headstone), None);
    assert_eq!(game.refused(bob, Interact::new(RECOVER, headstone)), "You cannot do that.");
    assert_eq!(game.sees::<HeadstoneItems>(ada, headstone).unwrap().count(game.id("gem")), 5);

    game.interact(ada, RECOVER, headstone);
    game.until(10, |game| game.carried(ada, "gem") == 8);
    assert_eq!(game.sees::<Headstone>(bob, headstone).map(drop), None);
}

#[test]
fn what_does_not_fit_stays_in_the_headstone() {
    let (mut game, ada) = TestGame::start("");
    let headstone = lose_gems(&mut game, ada, GRAVE);
    game.give(ada, "pebble", 23);

    game.interact(ada, RECOVER, headstone);
    game.until(10, |game| game.last_notice(ada) == "You have no room for the rest.");
    assert_eq!(game.sees::<HeadstoneItems>(ada, headstone).unwrap().count(game.id("gem")), 3);
}

#[test]
fn a_second_death_adds_to_the_headstone_and_renews_it() {
    let (mut game, ada) = TestGame::start("");
    let first = lose_gems(&mut game, ada, GRAVE);
    assert_eq!(lose_gems(&mut game, ada, tile(-6, 0)), first);

    let remains = game.sees::<HeadstoneItems>(ada, first).unwrap();
    assert_eq!((remains.count(game.id("gem")), remains.until()), (10, game.now().after(1_500)));
}

#[test]
fn an_old_headstone_spills_onto_the_ground() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<CombatSettings>().headstone_ticks = 10;
    game.settings::<CombatSettings>().spilled_ticks = 20;
    lose_gems(&mut game, ada, GRAVE);

    assert_eq!(game.until(30, |game| game.in_view::<Headstone>(ada).is_empty()), 10);
    let spilled: Vec<_> = game.piles(ada, "gem").iter().map(|&it| game.tile_of(it)).collect();
    assert_eq!(spilled, [GRAVE; 5]);
    assert_eq!(game.until(30, |game| game.piles(ada, "gem").is_empty()), 20);
    assert_eq!(audit(game.server()), []);
}

#[test]
fn a_player_who_loses_nothing_leaves_no_headstone() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "gem", 3);
    game.die(ada);
    assert_eq!((game.carried(ada, "gem"), game.in_view::<Headstone>(ada).len()), (3, 0));
}

#[test]
fn a_death_that_buries_nothing_neither_renews_nor_announces_an_older_headstone() {
    let (mut game, ada) = TestGame::start("");
    let headstone = lose_gems(&mut game, ada, GRAVE);
    let until = game.sees::<HeadstoneItems>(ada, headstone).unwrap().until();

    game.die(ada);
    lose_gems(&mut game, ada, WILDS);
    assert_eq!(game.sees::<HeadstoneItems>(ada, headstone).unwrap().until(), until);
    assert_eq!(game.times_told(ada, "A headstone holds what you lost."), 1);
    assert_eq!(game.times_told(ada, "What you lost fell to the ground."), 1);
}
