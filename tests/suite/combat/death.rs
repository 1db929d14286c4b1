use super::*;

fn belongings(game: &TestGame, client: TestClient) -> Vec<Stack> {
    game.seen::<Inventory>(client).stacks().chain(game.seen::<Equipment>(client).stacks()).collect()
}

#[test]
fn a_slain_player_is_back_near_home_six_ticks_later_and_rested() {
    let (mut game, ada) = TestGame::start("");
    game.train_to(ada, "prayer", 50);
    game.act(ada, SetPrayer(game.id("ward"), true));
    game.character(ada).insert(RunEnergy::new(0, false));
    game.walk(ada, tile(14, 0));
    game.act(ada, SetPrayer(game.id("ward"), false));
    game.act(ada, SetPrayer(game.id("cling"), true));
    game.spawn("ogre", tile(15, 0));

    game.until(100, |game| game.has::<Dying>(ada));
    assert!(game.level(ada, "prayer").current < 50 && game.seen::<RunEnergy>(ada).points < 10_000);
    assert_eq!(game.until(9, |game| !game.has::<Dying>(ada)), 6);

    assert!(game.at(ada).distance(tile(0, 0)) <= 2);
    assert_eq!((game.health(ada), game.level(ada, "prayer")), (10, Level::new(50)));
    assert_eq!(game.seen::<RunEnergy>(ada).points, RunEnergy::FULL);
    assert_eq!(game.seen::<ActivePrayers>(ada), &ActivePrayers::default());
}

#[test]
fn the_dying_neither_walk_nor_take_nor_eat() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "bread", 2);
    game.use_item(ada, "items.drop", "bread");
    let take = Interact::new("items.take", game.piles(ada, "bread")[0]);
    game.send(ada, Walk(tile(9, 0)));
    game.set_health(ada, 0);

    let eat = game.item_use(ada, "combat.consume", "bread");
    let reasons =
        [game.refused(ada, Walk(tile(5, 5))), game.refused(ada, take), game.refused(ada, eat)];
    assert_eq!(reasons, ["You are in no state to do that."; 3]);
    assert_eq!((game.at(ada), game.health(ada)), (tile(1, 0), 0));
}

#[test]
fn two_deaths_in_a_row_both_happen() {
    let (mut game, ada) = TestGame::start("");
    game.spawn("ogre", tile(3, 0));
    game.until(300, |game| game.times_told(ada, "You have died.") == 2);
    game.until(6, |game| game.health(ada) == 10);
}

#[test]
fn hits_still_in_the_air_do_not_follow_the_dead() {
    let (mut game, ada, bob) = rivals();
    game.settings::<CombatSettings>().player_dying_ticks = 1;
    game.teleport(bob, WILDS.offset(10, 0));
    take_up_magic(&mut game, ada, 2);
    let victim = game.id_of(bob);

    game.interact(ada, ATTACK, victim);
    assert_eq!(game.carried(ada, "rune"), 0);
    game.die(bob);
    assert_eq!(game.hits_on(bob, victim, 8), []);
}

#[test]
fn the_three_most_valuable_single_items_are_kept() {
    let (mut game, ada) = TestGame::start("");
    game.arm(ada, "sword", 1);
    // Runes and arrows are worth the same.
    for (item, count) in [("coins", 900), ("rune", 5), ("arrow", 5), ("gem", 1)] {
        game.give(ada, item, count);
    }

    game.die(ada);
    assert_eq!(belongings(&game, ada), ["rune", "gem", "sword"].map(|it| game.stack(it, 1)));
}

#[test]
fn a_prayer_keeps_one_more_and_a_skull_none() {
    for (starts_it, prays, kept) in [(false, true, 4), (true, false, 0), (true, true, 1)] {
        let (mut game, ada, bob) = rivals();
        game.give(ada, "gem", 6);
        game.send(ada, SetPrayer(game.id("cling"), prays));
        if starts_it {
            game.interact(ada, ATTACK, game.id_of(bob));
        }

        game.die(ada);
        assert_eq!((game.carried(ada, "gem"), game.has::<Skulled>(ada)), (kept, false));
    }
}

#[test]
fn in_the_wilds_the_rest_falls_at_once_for_the_killer() {
    let (mut game, ada, bob) = rivals();
    game.settings::<ItemSettings>().piles_per_tile = 2;
    game.give(bob, "gem", 8);
    game.give(bob, "keepsake", 1);
    game.set_health(bob, 1);

    game.interact(ada, ATTACK, game.id_of(bob));
    game.until(90, |game| game.carried(bob, "gem") == 3);
    assert_eq!(game.piles(ada, "gem").len(), 5, "they spill over onto other tiles");
    assert_eq!(game.in_view::<Headstone>(ada).len(), 0);

    game.teleport(bob, WILDS);
    assert_eq!([game.piles(bob, "gem"), game.piles(ada, "keepsake")], [[], []]);
    assert_eq!(game.piles(bob, "keepsake").len(), 1);
}

#[test]
fn pulling_the_cable_is_no_way_out_of_a_fight() {
    let (mut game, ada) = TestGame::start("");
    let (rat, body) = (game.spawn("rat", tile(1, 0)), game.id_of(ada));
    set_on(&mut game, rat, ada);
    game.tick();
    game.entity(rat).retire();

    game.disconnect(ada);
    let lingered = game.until(100, |game| game.on_server::<Player>(body).is_none());
    assert!(lingered >= 16, "gone after {lingered} ticks");
}
