//! What plugins need to know of entities that go to a save and come back.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The world was loaded from a save. A system that fills a new world at launch should look for this.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct Resumed;

/// On an entity while it is read from a save, or put away in one. Observers of its components can tell by
/// this that it is neither new nor destroyed.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct InTransit;

/// On a character that is about to leave the world, as by logging out or hopping. Observe `On<Add, Departing>`
/// to settle up with it: what is done to it then is still saved.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Departing;

/// An entity that is saved with the player that its [`Owner`](crate::Owner) names, and that leaves the
/// world and comes back with them. Give both at spawn, and never another owner: to hand its goods over, move them.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Belonging;

/// A [`Belonging`] came with its owner from a world that is no more. It is retired after this.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Orphaned {
    /// The belonging.
    pub entity: Entity,
    /// Its owner.
    pub owner: Entity,
}

impl Orphaned {
    /// `entity` came with `owner`.
    pub fn new(entity: Entity, owner: Entity) -> Self {
        Self { entity, owner }
    }
}
