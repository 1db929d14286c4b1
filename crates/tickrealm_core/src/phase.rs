use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::systems::PROPAGATE_TRANSFORMS;
use crate::{DeclareSystem, SystemSpec};

/// The parts of a frame, in running order.
///
/// A set orders systems only within one schedule, so give the phase to a
/// [`SystemSpec`](crate::SystemSpec), which picks the schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[non_exhaustive]
pub enum Phase {
    /// Input from devices is turned into actions. In [`FrameStart`].
    Input,
    /// Data received from the network is applied. In [`FrameStart`].
    Network,
    /// Game rules: each frame in [`FrameStart`], each step in `FixedUpdate`, each tick in [`GameTick`].
    Logic,
    /// Physics bodies move. In `FixedPostUpdate`, after each step's logic.
    Physics,
    /// Poses and smooth movement. In `PostUpdate`.
    Animation,
    /// Sound. In `PostUpdate`.
    Audio,
    /// What is drawn, then transform propagation and culling. In `PostUpdate`.
    Render,
    /// Sending, overlays and cleanup. In `Last`.
    PostRender,
}

/// The parts of a tick, in running order. All are in [`GameTick`] and in [`Phase::Logic`].
///
/// Mobs go first, so a mob's hit lands in the tick of its attack, and a player's hit in the next tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TickStage {
    /// Timers fire and mobs decide what to do.
    World,
    /// Players' queued actions are applied.
    Actions,
    /// Hits land on mobs.
    MobHits,
    /// Mobs act on a target that is in reach.
    MobAct,
    /// Mobs that did not act move.
    MobMove,
    /// Mobs that moved try to act again.
    MobActAgain,
    /// Hits land on players.
    PlayerHits,
    /// Players act on a target that is in reach.
    PlayerAct,
    /// Players that did not act move.
    PlayerMove,
    /// Players that moved try to act again.
    PlayerActAgain,
    /// Players log out, then others log in. It follows combat, so nothing attacks a player on the tick of arrival.
    Logins,
    /// Things expire and respawn, and derived values catch up.
    Expiry,
}

impl TickStage {
    /// Every stage, in running order.
    pub const ALL: &[Self] = &[
        Self::World,
        Self::Actions,
        Self::MobHits,
        Self::MobAct,
        Self::MobMove,
        Self::MobActAgain,
        Self::PlayerHits,
        Self::PlayerAct,
        Self::PlayerMove,
        Self::PlayerActAgain,
        Self::Logins,
        Self::Expiry,
    ];
}

/// Runs once a frame, after `PreUpdate` and before the fixed steps.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameStart;

/// Runs once a tick on servers, at the start of the fixed step in which the tick falls.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GameTick;

pub(crate) fn plugin(app: &mut App) {
    use Phase::*;

    app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(RunFixedMainLoop, FrameStart);
    app.configure_sets(FrameStart, (Input, Network, Logic).chain())
        .configure_sets(PostUpdate, (Animation, Audio, Render).chain())
        .declare_engine_work(
            SystemSpec::frame(Render, PROPAGATE_TRANSFORMS, "Propagates transforms."),
            TransformSystems::Propagate,
        )
        .edit_schedule(GameTick, |tick| {
            tick.set_executor(SingleThreadedExecutor::new());
            for &stage in TickStage::ALL {
                tick.configure_sets(stage.in_set(Logic));
            }
            for pair in TickStage::ALL.windows(2) {
                tick.configure_sets(pair[0].before(pair[1]));
            }
        });
}
