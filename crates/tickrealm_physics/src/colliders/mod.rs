//! Builds colliders on other threads, and stages them in where something needs them.

mod chunk;
mod ground;
mod index;
mod obstacles;
mod shapes;

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, block_on},
};
use bevy_rapier3d::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

pub use self::ground::NeedsGround;
pub(crate) use self::{ground::StagedGround, obstacles::StandsFor};
use crate::RAPIER;

const FLOOR_GROUPS: i16 = 16;
/// After this many steps a collider is waited for, so that a busy pool cannot hold bodies still for long.
const PATIENCE: u8 = 15;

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

/// Work that is done off the frame.
enum Preparation<T> {
    Busy(Task<T>, u8),
    Done(T),
}

impl<T: Send + 'static> Preparation<T> {
    fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::Busy(AsyncComputeTaskPool::get().spawn(async { work() }), PATIENCE)
    }

    /// Call it once a step. Whether it has just finished.
    fn poll(&mut self) -> bool {
        let Self::Busy(task, patience) = self else { return false };
        *patience -= 1;
        let is_due = task.is_finished() || *patience == 0;
        if is_due {
            *self = Self::Done(block_on(task));
        }
        is_due
    }

    fn result(&self) -> Option<&T> {
        match self {
            Self::Done(result) => Some(result),
            Self::Busy(..) => None,
        }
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
