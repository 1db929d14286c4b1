//! An app that adds Rapier itself.

use bevy::ecs::system::SystemParam;
use tickrealm::physics::rapier::prelude::{
    BevyPhysicsHooks, NoUserData, RapierConfiguration, RapierPhysicsPlugin, TimestepMode,
};

use super::*;

type Rapier = RapierPhysicsPlugin<NoUserData>;

#[derive(SystemParam)]
struct Hooks;

impl BevyPhysicsHooks for Hooks {}

/// Ada has pushed a crate, which is at the place returned.
fn push(before: fn(&mut App), after: fn(&mut App)) -> (Yard, Vec3) {
    let mut game = TestGame(Harness::new(move |app| {
        before(app);
        after(app.add_plugins(GamePlugins::new(yard(""))));
    }));
    let ada = game.join("Ada");
    let mut yard = Yard { game, ada };
    yard.steps(2 * STEPS_IN_A_TICK);
    let box_ = yard.put("crate", tile(2, 0));
    yard.go(EAST, 45);
    let rest = yard.place_of(box_).translation;
    (yard, rest)
}

#[test]
fn the_game_is_the_same_wherever_the_app_has_put_rapier() {
    let (_, usual) = push(|_| {}, |_| {});
    assert!(usual.x > 4.0);
    let forms: [fn(&mut App); 3] = [
        |app| _ = app.add_plugins(Rapier::default()),
        |app| _ = app.add_plugins(Rapier::default().in_fixed_schedule()),
        |app| {
            app.add_plugins(RapierPhysicsPlugin::<Hooks>::default().in_schedule(FixedPostUpdate));
        },
    ];
    for add in forms {
        for (yard, rest) in [push(add, |_| {}), push(|_| {}, add)] {
            assert_near(rest, usual, 0.1);
            assert_near(yard.drawn(), yard.feet(), 0.01);
        }
    }
}

#[test]
fn a_client_keeps_the_apps_timestep_and_gravity() {
    let (yard, _) = push(|app| _ = app.add_plugins(Rapier::default()), |_| {});
    let read = |world: &World| {
        let mut contexts = world.try_query::<&RapierConfiguration>().unwrap();
        let is_fixed = matches!(world.resource(), TimestepMode::Fixed { .. });
        (is_fixed, contexts.single(world).unwrap().gravity.y)
    };
    assert_eq!([yard.server(), yard.client(yard.ada)].map(read), [(true, -20.0), (false, -9.81)]);
}

#[test]
fn hooks_outside_the_fixed_step_are_refused_on_a_server() {
    let launched = Harness::try_new(|app| {
        app.add_plugins((GamePlugins::new(yard("")), RapierPhysicsPlugin::<Hooks>::default()));
    });
    assert!(launched.err().unwrap().to_string().contains(".in_schedule(FixedPostUpdate)"));
}
