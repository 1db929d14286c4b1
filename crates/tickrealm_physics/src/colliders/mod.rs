//! Builds colliders on other threads, and stages them in where something needs them.

mod chunk;
mod ground;
mod index;
mod obstacles;
mod shapes;

use std::sync::{Arc, LazyLock};

use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use bevy_rapier3d::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

pub use self::ground::NeedsGround;
pub(crate) use self::{ground::StagedGround, obstacles::StandsFor};
use crate::RAPIER;

const FLOOR_GROUPS: i16 = 16;
const PREPARATION_STEPS: u8 = 4;

/// Floors share one space, so a collider needs these to touch only its own. They repeat every 16 floors.
pub fn floor_groups(floor: i16) -> CollisionGroups {
    let (things, characters) = groups_of(floor);
    CollisionGroups::new(things, things | characters)
}

/// Characters pass through each other, as they do on tiles.
pub(crate) fn character_groups(floor: i16) -> CollisionGroups {
    let (things, characters) = groups_of(floor);
    CollisionGroups::new(characters, things)
}

fn groups_of(floor: i16) -> (Group, Group) {
    let bit = 1 << floor.rem_euclid(FLOOR_GROUPS);
    (Group::from_bits_retain(bit), Group::from_bits_retain(bit << FLOOR_GROUPS))
}

/// Work that is done off the frame. It counts as finished after a fixed number of steps, so that a run
/// can be repeated. If the pool has not got to it by then, the step does it.
struct Preparation<T> {
    work: Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>,
    steps_left: u8,
}

impl<T: Send + Sync + 'static> Preparation<T> {
    fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work = Arc::new(LazyLock::new(Box::new(work) as _));
        let wanted = Arc::downgrade(&work);
        let early = async move { wanted.upgrade().iter().for_each(|it| _ = LazyLock::force(it)) };
        AsyncComputeTaskPool::get().spawn(early).detach();
        Self { work, steps_left: PREPARATION_STEPS }
    }

    /// Call it once a step. Whether it has just finished.
    fn poll(&mut self) -> bool {
        let is_due = self.steps_left == 1;
        self.steps_left = self.steps_left.saturating_sub(1);
        is_due
    }

    fn result(&self) -> Option<&T> {
        (self.steps_left == 0).then(|| &**self.work)
    }
}

pub(crate) fn plugin(app: &mut App) {
    const GROUND: &str = "physics.stage_ground";
    app.init_resource::<StagedGround>()
        .init_resource::<shapes::Shapes>()
        .init_resource::<index::SceneryIndex>()
        .add_observer(index::forget)
        .declare_section::<shapes::Solid>("collider")
        .declare_fields::<chunk::WallHeight>()
        .declare_system(
            SystemSpec::step(Phase::Physics, GROUND, "Stages the colliders of ground and walls.")
                .after("physics.dormancy"),
            ground::stage,
        )
        .declare_system(
            SystemSpec::step(
                Phase::Physics,
                "physics.stage_shapes",
                "Stages the colliders of scenery and bodies.",
            )
            .after(GROUND)
            .before(RAPIER),
            obstacles::stage,
        );
}
