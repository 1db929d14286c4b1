//! Visits to trigger volumes. Physics reports them, and scripts hear of them without needing physics.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

/// A phase of an entity's visit to a trigger volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Visit {
    /// Its start.
    Enter,
    /// Each later tick of it.
    Stay,
    /// Its end, also when the visitor or the volume is gone.
    Leave,
}

impl Visit {
    /// What content calls it.
    pub fn name(self) -> &'static str {
        ["enter", "stay", "leave"][self as usize]
    }
}

/// On a server, something entered a volume, stayed in it or left it.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Visited {
    /// The volume.
    pub entity: Entity,
    /// The visitor, who may be gone by now.
    pub visitor: EntityId,
    /// Whether the visitor entered, stayed or left.
    pub visit: Visit,
}

impl Visited {
    /// `visitor` does `visit` to the volume `entity`.
    pub fn new(entity: Entity, visitor: EntityId, visit: Visit) -> Self {
        Self { entity, visitor, visit }
    }
}
