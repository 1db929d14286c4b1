use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// A velocity that moves the entity's `Transform` each fixed step, through anything in the way.
/// Bodies that collide use Rapier's `Velocity` instead.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct Motion {
    /// Units a second.
    pub linear: Vec3,
    /// Radians a second, about this axis.
    pub angular: Vec3,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_state::<Motion>("core.motion").declare_system(
        SystemSpec::step(Phase::Logic, "core.motion", "Moves transforms by their velocity.")
            .priority(10)
            .skip_when_empty::<With<Motion>>(),
        apply_motion,
    );
}

fn apply_motion(time: Res<Time>, mut movers: Query<(&Motion, &mut Transform)>) {
    let seconds = time.delta_secs();
    for (motion, mut transform) in &mut movers {
        if *motion != Motion::default() {
            transform.translation += motion.linear * seconds;
            let turn = Quat::from_scaled_axis(motion.angular * seconds);
            transform.rotation = (turn * transform.rotation).normalize();
        }
    }
}
