use tickrealm::mechanics::{CameraShot, ContentScreen, ScreenFade};

use super::*;

const DAY: i64 = 86_400;

#[test]
fn farming_grows_each_players_own_crop_in_real_time() {
    let (mut game, ada) = recipe("farming");
    let (bob, patch) = (game.join("Bob"), find(&game, ada, "herb_patch"));
    for _ in 0..2 {
        let seeds = game.carried(ada, "herb_seed");
        game.interact(ada, USE, find(&game, ada, "seed_box"));
        game.until(20, |game| game.carried(ada, "herb_seed") > seeds);
    }
    let sow = UseItemOn::new(game.held(ada, "herb_seed"), UseTarget::Entity(patch));
    game.send(ada, sow);
    game.until(20, |game| game.nearest(ada, "herbs").is_some());
    assert_eq!((game.carried(ada, "herb_seed"), game.nearest(bob, "herbs")), (1, None));

    game.walk(ada, tile(0, 0));
    game.send(ada, sow);
    game.until(20, |game| game.last_notice(ada) == "You have something growing there already.");
    let herbs = find(&game, ada, "herbs");
    game.interact(ada, FIRST_OF_THING, herbs);
    game.until(20, |game| game.last_notice(ada).starts_with("They need another"));

    game.pass_time(1_200);
    game.tick();
    game.interact(ada, FIRST_OF_THING, herbs);
    game.until(20, |game| game.nearest(ada, "herbs").is_none());
    assert!((2..=4).contains(&game.carried(ada, "herb")));
    assert_eq!(game.xp(ada, "farming"), Xp::tenths(500));
}

#[test]
fn pickpocketing_pays_or_stuns() {
    let (mut game, ada) = recipe("pickpocketing");
    let merchant = find(&game, ada, "merchant");
    let (mut was_paid, mut was_stunned) = (false, false);
    for _ in 0..20 {
        let coins = game.carried(ada, "coins");
        game.interact(ada, FIRST_OF_THING, merchant);
        game.until(30, |game| game.carried(ada, "coins") > coins || game.bears(ada, "collared"));
        if game.bears(ada, "collared") {
            let here = game.at(ada);
            assert_eq!(game.refused(ada, Walk(tile(0, 0))), "He still has you by the collar.");
            game.interact(ada, FIRST_OF_THING, merchant);
            assert_eq!(game.until(10, |game| !game.bears(ada, "collared")), 6);
            assert_eq!((game.at(ada), game.carried(ada, "coins")), (here, coins));
            was_stunned = true;
        } else {
            was_paid = true;
        }
    }
    assert!(was_paid && was_stunned);
}

#[test]
fn the_cutscene_holds_the_player_and_gives_the_camera_back() {
    let (mut game, ada) = recipe("cutscene");
    let (bob, bell) = (game.join("Bob"), find(&game, ada, "old_bell"));
    game.open::<CameraShot>(ada, USE, bell);
    assert_eq!(game.refused(ada, Walk(tile(0, 0))), "You cannot look away.");

    let said = game.record::<OverheadSpeech>(ada, 14);
    let said: Vec<_> = said.iter().map(|it| it.1.text.as_str()).collect();
    assert_eq!(said, ["Who rang? Ah, Ada.", "I left this for you."]);
    assert_eq!(
        (game.tile_of(find(&game, ada, "ghost")), game.nearest(bob, "ghost")),
        (tile(5, 0), None)
    );
    game.until(5, |game| game.has::<ScreenFade>(ada));

    game.ticks(5);
    assert!(!game.has::<CameraShot>(ada) && !game.has::<ScreenFade>(ada));
    assert_eq!((game.carried(ada, "moonstone"), game.nearest(ada, "ghost")), (1, None));
    game.interact(ada, USE, bell);
    assert_eq!(game.last_notice(ada), "Nobody answers.");
}

#[test]
fn a_class_must_be_chosen_once_and_outlasts_death() {
    let (mut game, ada) = recipe("classes");
    assert_eq!(game.refused(ada, Walk(ROAD)), "Choose a class first.");
    assert_eq!(game.health(ada), 10);
    let other_choice = game.button(ada, "Rogue").unwrap();
    game.press(ada, "Warrior", &[]);
    assert_eq!(game.refused(ada, other_choice), "That is no longer on offer.");

    game.die(ada);
    assert_eq!((game.bar(ada), game.seen::<Health>(ada).max), (vec!["shout"], 15));
    game.give(ada, "ember_staff", 1);
    let wield = game.item_use(ada, "items.equip", "ember_staff");
    assert_eq!(game.refused(ada, wield), "A warrior would only burn their beard.");

    let bob = game.join("Bob");
    game.tick();
    game.press(bob, "Rogue", &[]);
    game.cast(bob, "vanish");
    assert!(game.sees::<Player>(ada, game.id_of(bob)).is_none());
    game.ticks(16);
    assert!(game.sees::<Player>(ada, game.id_of(bob)).is_some());
}

/// Chops what the board asks for, and returns what claiming it paid.
fn do_chore(game: &mut TestGame, client: TestClient) -> u32 {
    let board = find(game, client, "chore_board");
    game.open::<ContentScreen>(client, USE, board);
    assert_eq!(game.button(client, "Claim"), None);
    while game.value(client, "chore_logs") < game.value(client, "chore_goal") {
        let (tree, logs) = (game.spawn("tree", tile(1, -1)), game.carried(client, "logs"));
        game.interact(client, GATHER, tree);
        game.until(300, |game| game.carried(client, "logs") > logs);
        game.entity(tree).retire();
        game.tick();
    }
    let coins = game.carried(client, "coins");
    game.open::<ContentScreen>(client, USE, board);
    game.press(client, "Claim", &[]);
    game.carried(client, "coins") - coins
}

#[test]
fn the_daily_quest_pays_once_a_day_whatever_the_clock_does() {
    let (mut game, ada) = recipe("daily_quest");
    game.train_to(ada, "woodcutting", 60);
    assert_eq!(do_chore(&mut game, ada), 50);
    for jump in [-DAY, DAY] {
        game.pass_time(jump);
        game.ticks(2);
        assert_eq!(game.screen_lines(ada).last().unwrap(), "Come back tomorrow.");
    }
    game.pass_time(DAY);
    game.ticks(2);
    assert_eq!(do_chore(&mut game, ada), 60);
    game.pass_time(2 * DAY);
    game.ticks(2);
    assert_eq!(do_chore(&mut game, ada), 50);
}

#[test]
fn the_wishing_well_ranks_everyones_wishes_until_monday() {
    let (mut game, ada) = recipe("wishing_well");
    let (bob, fountain) = (game.join("Bob"), find(&game, ada, "fountain"));
    for (client, wish, coins) in [(ada, "A {name} hat", "10"), (bob, "Rain", "30")] {
        game.open::<ContentScreen>(client, USE, fountain);
        game.press(client, "Throw", &[("wish", wish), ("coins", coins)]);
    }
    assert_eq!(game.screen_lines(ada)[1..], ["1. Bob, 30: Rain", "2. Ada, 10: A {name} hat"]);
    game.until(4, |game| game.last_notice(ada) == "The fountain gurgles at Bob.");

    game.press(ada, "Throw", &[("coins", "91")]);
    assert_eq!(game.last_notice(ada), "Coins must be a whole number from 1 to 90.");
    game.pass_time(7 * DAY);
    game.ticks(2);
    assert_eq!(game.screen_lines(bob), ["The richest wishes"]);
}
