//! What a host has recorded runs again to the same state.

use std::{fs, path::PathBuf};

use tickrealm::{
    online::{Replay, ReplayError},
    social::MarketScreen,
};

use super::{hosted::*, *};
use crate::{
    random_play::MARKET,
    together::{OPEN_MARKET, TOWN},
};

fn recorded(game: Game, most_bytes: u64) -> (Served, Save, PathBuf) {
    let save = Save::new();
    let (file, mut options) = (save.folder.path().join("run"), saved_in(save.store.database()));
    (options.record, options.record_bytes) = (Some(file.clone()), most_bytes);
    (Served::start_with(game, options, "main", |_| {}), save, file)
}

/// Pauses the world, so that this is also its state when it stops.
fn last_hash(worlds: &Worlds, world: &str) -> u64 {
    worlds.pause(world).unwrap();
    worlds.with(world, |world| state_hash(world)).unwrap()
}

fn fight(client: &mut HeadlessClient) {
    let mut mobs = client.try_query_filtered::<&EntityId, With<Mob>>().unwrap();
    let mob = *mobs.iter(client).min().unwrap();
    client.act(Interact::new(ATTACK, mob));
    wait(client, |client| {
        client.character().is_some_and(|it| it.get::<Focus>().is_some_and(|it| it.0.is_some()))
    });
}

#[test]
fn logins_fights_hops_pauses_kicks_and_restarts_are_repeated() {
    let (served, _save, file) = recorded(field_game(MARKET), u64::MAX);
    let (worlds, mut east) = (served.host.worlds().clone(), NewWorldOptions::new("east"));
    east.realm = Some(worlds.list().unwrap().remove(0).realm);
    worlds.create(&east).unwrap();
    let (mut ada, mut bob) = (visit(&served, "Ada", "main"), visit(&served, "Bob", "main"));
    hop(&mut ada, "east");
    fight(&mut bob);
    worlds.pause("east").unwrap();
    ada.act(Walk(tile(2, 0)));
    wait(&mut ada, |ada| was_told(ada, "An operator has paused"));
    worlds.resume("east").unwrap();
    fight(&mut ada);

    let mut boss = HeadlessClient::new(&served.game, served.host.local_login("Boss")).unwrap();
    boss.wait_for_character(PATIENCE).unwrap();
    boss.act(RunCommand("give Boss gem 3".to_owned()));
    boss.act(RunCommand("ban Bob".to_owned()));
    wait(&mut boss, |boss| was_told(boss, "Bob is banned") && gems::<Inventory>(boss) == Some(3));
    worlds.stop("east").unwrap();
    worlds.start("east").unwrap();
    drop((ada, bob));
    let _ada = visit(&served, "Ada", "east");
    eventually(|| tick_of(&worlds, "main") > Some(110));

    let hashes = ["main", "east"].map(|world| last_hash(&worlds, world));
    served.host.shut_down().unwrap();
    let runs = Replay::new(served.game).run(&file).unwrap();
    let told: Vec<_> = runs.iter().map(|it| (&*it.world, it.first_tick > 0, it.is_whole)).collect();
    assert_eq!(told, [("main", false, true), ("east", false, true), ("east", true, true)]);
    assert_eq!([runs[0].hash, runs[2].hash], hashes);
}

#[test]
fn orders_parcels_and_instances_across_two_worlds_are_repeated() {
    let content = field(MARKET).with_file("town.ron", TOWN);
    let (served, _save, file) =
        recorded(Game::new(move |app| _ = app.add_plugins(rules(content.clone()))), u64::MAX);
    let worlds = served.host.worlds().clone();
    worlds.create(&NewWorldOptions::new("east")).unwrap();
    let mut players = [visit(&served, "Ada", "main"), visit(&served, "Bob", "east")];
    let content = players[0].resource::<Content>().clone();
    let (berry, exchange) =
        (content.id("berry").unwrap(), FromBlueprint(content.id("exchange").unwrap()));
    let order =
        |it: &HeadlessClient| it.character()?.get::<MarketScreen>()?.orders.first().cloned();
    for (player, action) in
        players.iter_mut().zip([MarketAction::Sell(berry, 3, 20), MarketAction::Buy(berry, 3, 20)])
    {
        let mut things = player.try_query::<(&FromBlueprint, &EntityId)>().unwrap();
        let stall = *things.iter(player).find(|it| *it.0 == exchange).unwrap().1;
        player.act(Interact::new(OPEN_MARKET, stall));
        wait(player, |it| it.character().unwrap().contains::<MarketScreen>());
        player.act(action);
        wait(player, |it| order(it).is_some());
    }
    for (player, berries) in players.iter_mut().zip([1, 7]) {
        wait(player, |it| order(it).is_some_and(|it| it.filled == 3));
        let number = order(player).unwrap().number;
        player.act(MarketAction::Collect(number));
        wait(player, |it| {
            order(it).is_none()
                && it.character().unwrap().get::<Inventory>().unwrap().count(berry) == berries
        });
        player.act(HouseAction::Enter);
        wait(player, |it| it.character().unwrap().contains::<InInstance>());
    }

    let hashes = ["main", "east"].map(|world| last_hash(&worlds, world));
    served.host.shut_down().unwrap();
    let runs = Replay::new(served.game).run(&file).unwrap();
    assert_eq!(runs.iter().map(|it| it.hash).collect::<Vec<_>>(), hashes);
}

#[test]
fn what_was_not_recorded_is_found_out() {
    let (served, _save, file) = recorded(field_game(""), u64::MAX);
    let mut ada = visit(&served, "Ada", "main");
    give_gems(served.host.worlds(), &mut ada, 1);
    served.host.shut_down().unwrap();

    let replay = |game| Replay::new(game).run(&file);
    assert!(matches!(replay(field_game("")), Err(ReplayError::Diverged { .. })));
    assert!(matches!(replay(field_game(MARKET)), Err(ReplayError::OtherContent(_))));
}

#[test]
fn a_recording_ends_within_its_limit_and_the_world_goes_on() {
    const LIMIT: u64 = 4_000;
    let (served, save, file) = recorded(field_game(""), LIMIT);
    let is_whole = || Replay::new(field_game("")).run(&file).unwrap().iter().any(|it| it.is_whole);
    eventually(is_whole);
    visit(&served, "Ada", "main");
    served.host.shut_down().unwrap();
    let bytes = fs::read(&file).unwrap();
    assert!(bytes.len() as u64 <= LIMIT);

    let replay = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        Replay::new(field_game("")).run(&file).map_err(|error| error.to_string())
    };
    assert!(!replay(&bytes[..bytes.len() - 5]).unwrap()[0].is_whole, "as after a crash");
    let flipped = [&bytes[..bytes.len() - 1], &[!bytes[bytes.len() - 1]]].concat();
    assert!(replay(&flipped).unwrap_err().ends_with("it is damaged"));
    assert!(replay(b"Tickrealm recording 99.0.0\n").unwrap_err().contains("release \"99.0.0\""));
    assert!(replay(b"(items: {})").unwrap_err().contains("it is no recording"));

    let mut options = saved_in(save.store.database());
    options.record = Some(file.clone());
    assert!(matches!(Host::open(field_game(""), options), Err(HostError::Recording(..))));
    assert_eq!(fs::read(&file).unwrap(), b"(items: {})");
}

#[test]
fn free_movement_among_loose_bodies_is_repeated() {
    let crates = r#"(legends: {"a": (tiles: {'c': (spawn: "crate")})}, maps: {"a": (origin: (2, -1), legend: "a", rows: ["c", "cc", "c"])})"#;
    let content = crate::physics::yard(crates);
    let game = Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
    let (served, _save, file) = recorded(game, u64::MAX);
    let mut ada = visit(&served, "Ada", "main");
    ada.resource_mut::<Steering>().direction = Vec2::X;
    wait(&mut ada, |ada| ada.character().is_some_and(|it| it.get::<Position>().unwrap().x >= 5));

    let hash = last_hash(served.host.worlds(), "main");
    served.host.shut_down().unwrap();
    assert_eq!(Replay::new(served.game).run(&file).unwrap()[0].hash, hash);
}
