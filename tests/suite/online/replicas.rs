//! A replica is the server's view for that client, no less and no more.

use proptest::{
    collection::vec,
    prelude::any,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::json;
use tickrealm::core::{DeclaredActions, Dice, wire::OutgoingActions};

use super::*;
use crate::support::views::{Picture, spelling};

#[derive(Component, Serialize, Deserialize)]
struct Banner(String);

#[derive(Component, Serialize, Deserialize)]
struct Hint(u32);

#[derive(Component, Serialize, Deserialize)]
struct Diary(u32);

#[derive(Component, Serialize, Deserialize)]
struct Points(EntityId);

#[derive(Serialize, Deserialize)]
struct Point {
    at: EntityId,
    with: Id<Item>,
}

fn plugin(app: &mut App) {
    let point = |In(request): In<Request<Point>>, mut commands: Commands| {
        commands.entity(request.player).insert(Points(request.action.at));
        Ok(())
    };
    app.add_plugins(tap::plugin)
        .replicate::<Banner>("test.banner", Audience::Everyone)
        .replicate::<Hint>("test.hint", Audience::Chosen)
        .replicate::<Diary>("test.diary", Audience::Owner)
        .replicate::<Points>("test.points", Audience::Everyone)
        .declare_action("test.point", "Points at something.", point);
}

/// How many coins a player has in their inventory (0) or bank (1). No other number is near it.
fn fortune(player: usize, place: usize) -> u32 {
    (0x00A5_C3E1 + 0x1111 * (2 * player + place) as u32) << 7
}

fn add_coins(game: &mut TestGame, client: TestClient, place: usize, count: u32) {
    let (coins, player) = (game.stack("coins", count), game.character(client).id());
    let holder = [Inventory::of(player), Bank::of(player)].into_iter().nth(place).unwrap();
    game.server_mut().transact(|it| it.produce(Cause::new("test"), holder, coins)).unwrap();
}

fn meddle(game: &mut TestGame, players: [TestClient; 3], things: &mut Vec<EntityId>, seed: u64) {
    let dice = &mut Dice::new(seed);
    let player = *dice.pick(&players).unwrap();
    let (player_id, number) = (game.id_of(player), dice.roll(0..=3));
    let reach = if dice.chance(1, 6) { 30 } else { 7 };
    let spot = tile(dice.offset(reach), dice.offset(reach));
    let thing = dice.pick(things).copied();
    let anything = thing.filter(|_| dice.chance(3, 4)).unwrap_or(player_id);
    match (dice.roll(0..=21), thing) {
        (0 | 1, _) => game.act(player, Walk(spot)),
        (2, _) => _ = game.character(player).insert(Position::new(spot)),
        (3, _) => add_coins(game, player, number as usize % 2, 1),
        (4, _) | (_, None) => {
            let blueprint = game.id(["rat", "boulder"][number as usize % 2]);
            let entity = game.server_mut().spawn_blueprint(blueprint, Position::new(spot));
            things.push(EntityId::of(game.server(), entity));
        }
        (5, _) => things.push(*game.server_mut().spawn(EntityId::default()).get().unwrap()),
        (6, Some(thing)) => {
            things.retain(|&it| it != thing);
            if number < 2 { game.entity(thing).retire() } else { game.entity(thing).despawn() }
        }
        (7, _) => _ = game.entity(anything).insert(Position::new(spot.on_floor(number as i16 / 3))),
        (8, Some(thing)) => _ = game.entity(thing).insert(Owner(player_id)),
        (9, Some(thing)) => _ = game.entity(thing).remove::<Owner>(),
        (10, _) => _ = game.entity(anything).insert(Private),
        (11, _) => _ = game.entity(anything).remove::<Private>(),
        (12 | 13, _) => _ = game.entity(anything).insert(ChosenViewers([player_id].into())),
        (14, _) => _ = game.entity(anything).remove::<ChosenViewers>(),
        (15, _) => {
            _ = game.entity(anything).insert((Banner(number.to_string()), Points(player_id)))
        }
        (16 | 17, _) => _ = game.entity(anything).insert((Hint(number), Diary(number))),
        (18, _) => _ = game.entity(anything).remove::<(Banner, Hint)>(),
        (19, _) => _ = game.entity(anything).remove::<(Diary, Points)>(),
        (20, Some(thing)) => _ = game.entity(thing).insert(Scenery),
        (_, Some(thing)) => _ = game.entity(thing).remove::<Scenery>(),
    }
}

fn play(script: &[Vec<u64>]) {
    let view = "(settings: (view: (actors: 6, scenery: 12)))";
    let (mut game, ada) = TestGame::start_with(view, plugin);
    let (players, mut things) = ([ada, game.join("Bob"), game.join("Cy")], Vec::new());
    let taps = players.map(|player| Tap::on(&mut game, player));
    let fortunes = || (0..3).flat_map(|player| [(player, 0), (player, 1)]);
    for (player, place) in fortunes() {
        add_coins(&mut game, players[player], place, fortune(player, place));
    }

    for seeds in script {
        seeds.iter().for_each(|&seed| meddle(&mut game, players, &mut things, seed));
        game.ticks_in_one_frame(1 + u32::from(seeds.len() == 1));
        for player in players {
            let viewer = game.character(player).id();
            Picture::due_to(game.server(), viewer).assert_is_replica_in(game.client(player));
        }
    }

    for (reader, tap) in taps.iter().enumerate() {
        let bytes = tap.take_received().concat();
        for (player, place) in fortunes() {
            // The first byte holds the few coins that were added along the way.
            let mark = &postcard::to_stdvec(&fortune(player, place)).unwrap()[1..];
            assert_eq!(bytes.windows(mark.len()).any(|it| it == mark), reader == player);
        }
    }
}

#[test]
fn whatever_happens_each_replica_is_its_view_and_holds_no_other_players_goods() {
    let config = Config {
        cases: 4,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 10,
        failure_persistence: None,
        ..default()
    };
    let outcome = TestRunner::new(config).run(&vec(vec(any::<u64>(), 0..8), 120), |script| {
        play(&script);
        Ok(())
    });
    // The script is long, and the panic above says more.
    assert!(outcome.is_ok());
}

#[test]
fn only_what_changed_is_sent_and_nothing_when_nothing_did() {
    let (mut game, ada) = TestGame::start_with("", plugin);
    let (tap, boulder) = (Tap::on(&mut game, ada), game.spawn("boulder", tile(2, 0)));
    game.entity(boulder).insert(Banner("!".repeat(1_000)));
    game.tick();
    tap.take_received();

    game.entity(boulder).insert(Banner("!".repeat(1_000)));
    game.ticks(5);
    assert_eq!(tap.take_received().len(), 0);

    game.entity(boulder).insert(Facing(Edge::East));
    game.tick();
    assert!(matches!(&tap.take_received()[..], [frame] if frame.len() < 20));
}

#[test]
fn in_a_crowd_the_view_shrinks_to_the_nearest() {
    let (mut game, ada) = TestGame::start("(settings: (view: (players: 4)))");
    let crowd_at = |game: &mut TestGame, x, count| {
        (0..count).for_each(|_| _ = game.server_mut().spawn((Player, Position::new(tile(x, 0)))));
        game.tick();
        game.in_view::<RemotePlayer>(ada)
            .iter()
            .map(|it| area_of(*it).unwrap().corner.x)
            .collect::<Vec<_>>()
    };
    assert_eq!(crowd_at(&mut game, 9, 3), [9; 3]);
    assert_eq!(crowd_at(&mut game, 2, 2), [2, 2, 9, 9]);
    assert_eq!(crowd_at(&mut game, 0, 9), [0; 4]);
}

#[test]
fn a_burst_is_spread_over_flushes_and_all_of_it_arrives() {
    let (mut game, ada) = TestGame::start_with("", plugin);
    let tap = Tap::on(&mut game, ada);
    for _ in 0..300 {
        game.server_mut().spawn((Position::new(tile(3, 0)), Banner("!".repeat(1_000))));
    }

    game.until(10, |game| game.in_view::<Banner>(ada).len() == 300);
    let sizes: Vec<_> = tap.take_received().iter().map(Vec::len).collect();
    assert!(sizes.iter().all(|&size| size < 70_000), "{sizes:?}");
}

#[test]
fn a_plugins_action_is_taken_from_json_and_its_reference_holds_as_the_target_comes_and_goes() {
    let (mut game, ada) = TestGame::start_with("", plugin);
    let rat = game.spawn("rat", tile(20, 0));
    let decode = |args| {
        let world = game.client(ada);
        spelling(world).scope(|| world.resource::<DeclaredActions>().from_json("test.point", args))
    };
    assert_says(decode(json!({"at": rat, "with": "wand"})).unwrap_err(), "unknown item `wand`");
    let (name, bytes) = decode(json!({"at": rat, "with": "sword"})).unwrap();
    game.client_mut(ada).resource_mut::<OutgoingActions>().push(name, bytes);
    game.tick();

    let pointed_at = |game: &TestGame| game.sees::<Name>(ada, game.seen::<Points>(ada).0).cloned();
    assert_eq!(pointed_at(&game), None);
    game.teleport(ada, tile(10, 0));
    assert_eq!(pointed_at(&game), Some(Name::new("Rat")));

    game.entity(rat).retire();
    game.spawn("rat", tile(20, 0));
    assert_eq!(pointed_at(&game), None);
}

#[test]
fn frames_are_the_same_on_any_number_of_threads() {
    let frames_on = |threads| {
        let (mut game, ada) = TestGame::start_with("(settings: (view: (players: 9)))", plugin);
        let hello = Tap::on(&mut game, ada).take_sent().remove(0);
        game.server_mut().insert_resource(tickrealm::net::SendThreads(threads));
        let join = |number| {
            let (near, far) = Link::pair();
            ConnectedAccounts::admit(
                game.server_mut(),
                far,
                Account::named(&format!("p{number}")).unwrap(),
            );
            near.send(hello.clone()).map(|()| near).unwrap()
        };
        let (links, mut dice): (Vec<_>, _) = ((0..2_520).map(join).collect(), Dice::new(1));
        for _ in 0..4 {
            game.tick();
            let mut players = game.server_mut().query_filtered::<Entity, With<Player>>();
            for player in players.iter(game.server()).collect::<Vec<_>>() {
                let spot = tile(dice.offset(20), dice.offset(20));
                game.server_mut().entity_mut(player).insert(Position::new(spot));
            }
        }
        let drain = |link: &Link| std::iter::from_fn(|| link.receive().unwrap()).collect();
        links.iter().map(drain).collect::<Vec<Vec<_>>>()
    };
    let alone = frames_on(1);
    assert!(alone.iter().all(|frames| frames.len() >= 3));
    assert!(alone == frames_on(3));
}
