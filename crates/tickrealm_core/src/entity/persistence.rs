//! Markers and events that tell plugins when entities are saved and loaded.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Present if the world was loaded from a save. A system that populates a new world at launch should check for it.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Resumed;

/// Marks an entity while it is loaded from a save, or unloaded into one. It tells observers of the entity's
/// components that it is not really being created or destroyed.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct InTransit;

/// Marks a character that is about to leave the world, by logging out or switching worlds, for example.
/// Observe `On<Add, Departing>` to make final changes to it; they are still saved.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Departing;

/// Present while a world logs everyone out because it is stopping. Those who are [`Departing`] did not choose to go.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct WorldClosing;

/// An entity that is saved with the player that its [`Owner`](crate::Owner) names, and that leaves and
/// enters the world with them. Insert both components at spawn, and never change the owner. To give its
/// contents to another player, move the contents.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Belonging;

/// A [`Belonging`] was loaded with its owner, but the world it came from no longer exists. It is retired
/// after this event.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Orphaned {
    /// The belonging.
    pub entity: Entity,
    /// Its owner.
    pub owner: Entity,
}

impl Orphaned {
    /// For the belonging `entity` of `owner`.
    pub fn new(entity: Entity, owner: Entity) -> Self {
        Self { entity, owner }
    }
}
