//! What a plugin needs to move players in a way of its own, as physics does.

use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::LastTurn;
use crate::prelude::*;

/// A player whom a plugin moves, in place of the usual steps from tile to tile. Insert it on both sides.
///
/// The server still finds their routes, but does not walk them. The client stops turning keys and sticks into walks,
/// and leaves it to the plugin to read [`Steering`].
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct CustomMovement {
    /// On the server, the tiles ahead on the player's route, as of the latest tick.
    pub route_ahead: VecDeque<Tile>,
    /// Whether the HUD offers a button for jumping.
    pub can_jump: bool,
}

impl CustomMovement {
    /// One in which the player can jump.
    pub fn with_jumping() -> Self {
        Self { can_jump: true, ..default() }
    }
}

/// An actor that something else carries, and whose legs therefore keep still.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Passenger;

/// On a client, the movement input of a player with [`CustomMovement`]. Input devices write it in `Phase::Input`.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct Steering {
    /// East and north. A length of 1 is full speed.
    pub direction: Vec2,
    /// Jumps, or leaves a vehicle. Whoever acts on it clears it.
    pub jump: bool,
}

/// Records that `mover`, which does not move by tile steps, has arrived on `tile`. This triggers any warp there.
pub fn record_arrival(mover: &mut EntityWorldMut, tile: Tile) {
    let now = mover.resource::<CurrentTick>().0;
    if let Some(mut last) = mover.insert(Position::new(tile)).get_mut::<LastTurn>() {
        last.moved_on = now;
    }
}
