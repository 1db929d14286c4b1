//! Builds colliders on background threads, and spawns them where something needs them.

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
pub(crate) use self::{ground::GroundColliders, obstacles::ColliderOwner};
use crate::RAPIER;
use crate::systems::DORMANCY;

const FLOOR_GROUPS: i16 = 16;
const JOB_STEPS: u8 = 4;

/// The collision groups of a floor. All floors share one physics world, so a collider needs these to touch only its own
/// floor. The groups repeat every 16 floors.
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

/// Work that runs on a background thread. It counts as finished after a fixed number of steps, which keeps the
/// simulation deterministic. If the task pool has not run it by then, the step runs it.
struct BackgroundJob<T> {
    work: Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>,
    steps_left: u8,
}

impl<T: Send + Sync + 'static> BackgroundJob<T> {
    fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work = Arc::new(LazyLock::new(Box::new(work) as _));
        let wanted = Arc::downgrade(&work);
        let early = async move { wanted.upgrade().iter().for_each(|it| _ = LazyLock::force(it)) };
        AsyncComputeTaskPool::get().spawn(early).detach();
        Self { work, steps_left: JOB_STEPS }
    }

    /// Call this once per step. Returns whether the job has just finished.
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
    app.init_resource::<GroundColliders>()
        .init_resource::<shapes::ShapeCache>()
        .init_resource::<index::SceneryIndex>()
        .add_observer(index::forget)
        .declare_section::<shapes::ColliderSection>("collider")
        .declare_fields::<chunk::WallHeight>()
        .declare_system(
            SystemSpec::step(Phase::Physics, GROUND, "Builds the colliders of ground and walls.")
                .after(DORMANCY),
            ground::update_colliders,
        )
        .declare_system(
            SystemSpec::step(
                Phase::Physics,
                "physics.stage_shapes",
                "Builds the colliders of scenery and bodies.",
            )
            .after(GROUND)
            .before(RAPIER),
            obstacles::update_colliders,
        );
}
