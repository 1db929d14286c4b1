//! Stacks the floors above the ground floor on one another. No rule depends on it.

use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::FloorStacks;

use bevy::prelude::*;

use super::{InstanceTemplate, plot::first_floor};
use crate::prelude::*;

/// How floors are drawn above one another.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FloorSettings {
    /// How far each stacked floor lies above the one under it, in tiles. Default 1.75.
    pub height: f32,
    /// How many floors, from 0 up, are drawn above one another. Any other is drawn alone. Default 4.
    pub stacked: u8,
}

impl Default for FloorSettings {
    fn default() -> Self {
        Self { height: 1.75, stacked: 4 }
    }
}

impl Settings for FloorSettings {
    fn check(&self, check: &mut Check) {
        check.within("height", self.height, 0.5..=20.0);
        check.within("stacked", self.stacked, 1..=8);
    }
}

impl FloorSettings {
    /// Whether `floor` is drawn together with others.
    pub fn is_stacked(self, floor: i16) -> bool {
        (0..self.stacked.into()).contains(&floor)
    }
}

impl WorldMap {
    /// The height of the floor of `tile`, from which that of its [surface](Self::surface) counts.
    pub fn level(&self, tile: Tile) -> f32 {
        let floor = Plot::at(tile).and_then(|it| it.original_in(tile, self)).unwrap_or(tile).floor;
        if self.floors.is_stacked(floor) { self.floors.height * f32::from(floor) } else { 0.0 }
    }

    /// The stacked floors up to the highest that has anything on it, and their copies in plots.
    pub(super) fn stacks(&self, content: &Content) -> FloorStacks {
        let copies = content.iter::<InstanceTemplate>().filter_map(|(id, template)| {
            let lowest = template.from.floor;
            let (from, to) =
                (lowest.max(0), (lowest + i16::from(template.floors) - 1).min(self.top_floor));
            let first = first_floor(id).filter(|_| from < to)?;
            Some(first + from - lowest..=first + to - lowest)
        });
        FloorStacks(
            (self.top_floor > 0).then_some(0..=self.top_floor).into_iter().chain(copies).collect(),
        )
    }

    pub(super) fn note_floor(&mut self, floor: i16) {
        if floor > self.top_floor && self.floors.is_stacked(floor) {
            self.top_floor = floor;
        }
    }
}
