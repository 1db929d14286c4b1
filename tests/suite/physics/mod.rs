//! Free movement, bodies, joints, vehicles and volumes, at the usual 30 steps a second.

mod bodies;
mod joints;
mod own_rapier;
mod prediction;
mod sandbox;
mod vehicles;
mod volumes;
mod walking;

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use tickrealm::physics::rapier::prelude::{Collider, RigidBodyDisabled, Velocity};

use crate::support::*;

const EAST: Vec2 = Vec2::X;
const NORTH: Vec2 = Vec2::Y;
const STEPS_IN_A_TICK: u32 = 18;

/// A flat field, where a character starts at (0.5, 0, -0.5) in Bevy's space.
pub(crate) fn yard(ron: &str) -> ContentSource {
    ContentSource::default()
        .with_file("yard.ron", include_str!("yard.ron"))
        .with_file("test.ron", ron)
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, leeway: f32) {
    assert!(found.abs_diff_eq(expected, leeway), "{found} is not within {leeway} of {expected}");
}

#[derive(Deref, DerefMut)]
struct Yard {
    #[deref]
    game: TestGame,
    ada: TestClient,
}

impl Yard {
    #[track_caller]
    fn new(ron: &str) -> Self {
        Self::of(yard(ron), Duration::ZERO)
    }

    /// Ada stands ready, on a link with this `delay` each way.
    #[track_caller]
    fn of(content: ContentSource, delay: Duration) -> Self {
        let mut game = TestGame(Harness::new(move |app| {
            _ = app.add_plugins(GamePlugins::new(content.clone()))
        }));
        let ada = game.join_with_delay("Ada", delay);
        game.steps(2 * STEPS_IN_A_TICK);
        Self { game, ada }
    }

    /// Places a blueprint, and waits until it is simulated.
    fn put(&mut self, blueprint: &str, at: Tile) -> EntityId {
        let id = self.spawn(blueprint, at);
        self.steps(2 * STEPS_IN_A_TICK);
        id
    }

    fn steering(&mut self) -> Mut<'_, Steering> {
        self.game.client_mut(self.ada).resource_mut()
    }

    fn hold(&mut self, direction: Vec2, steps: u32) {
        self.steering().direction = direction;
        self.steps(steps);
    }

    /// Holds a direction, lets go, and waits for all to settle.
    fn go(&mut self, direction: Vec2, steps: u32) {
        self.hold(direction, steps);
        self.hold(Vec2::ZERO, 2 * STEPS_IN_A_TICK);
    }

    fn place_of(&self, id: EntityId) -> Transform {
        *self.on_server(id).unwrap()
    }

    /// Where the server has Ada.
    fn feet(&self) -> Vec3 {
        self.place_of(self.id_of(self.ada)).translation
    }

    /// Where her client draws her.
    fn drawn(&self) -> Vec3 {
        self.seen::<Transform>(self.ada).translation
    }
}
