//! Which floors are in view of one another.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The groups of floors that lie above one another, such as a street and its houses' upper storeys. A player is sent
/// the entities of all floors in their group. The map keeps it up to date.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Resource, Clone, Serialize, Deserialize)]
pub struct FloorStacks(pub Vec<RangeInclusive<i16>>);

impl FloorStacks {
    /// The floors that are seen from `floor`, itself included.
    pub fn around(&self, floor: i16) -> RangeInclusive<i16> {
        self.0.iter().find(|it| it.contains(&floor)).cloned().unwrap_or(floor..=floor)
    }
}
