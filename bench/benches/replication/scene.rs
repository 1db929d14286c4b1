//! Entities that wander over a square, the same for both sides.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::core::Dice;

/// The first this many entities are the clients' characters.
pub(crate) const CLIENTS: usize = 500;
const ENTITIES: usize = 2_500;
const VIEW: u32 = 15;
/// With this a view holds about 36.
const SIDE: i32 = 250;

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) x: i32,
    pub(crate) z: i32,
}

/// What stays the same, and is sent when an entity comes into view.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Label(pub(crate) String);

pub(crate) struct Scene {
    pub(crate) places: Vec<Place>,
    dice: Dice,
}

impl Scene {
    pub(crate) fn new() -> Self {
        let mut dice = Dice::new(1);
        let mut along = || dice.roll(0..=SIDE as u32 - 1) as i32;
        Self { places: (0..ENTITIES).map(|_| Place { x: along(), z: along() }).collect(), dice }
    }

    pub(crate) fn label(entity: usize) -> Label {
        Label(format!("Entity {entity}"))
    }

    /// Moves every character and a quarter of the rest by a tile, and returns which.
    pub(crate) fn step(&mut self) -> Vec<usize> {
        let movers: Vec<_> =
            (0..ENTITIES).filter(|&it| it < CLIENTS || self.dice.chance(1, 4)).collect();
        for &mover in &movers {
            let (place, by) =
                (&mut self.places[mover], if self.dice.chance(1, 2) { 1 } else { -1 });
            let along = if self.dice.chance(1, 2) { &mut place.x } else { &mut place.z };
            *along += if (0..SIDE).contains(&(*along + by)) { by } else { -by };
        }
        movers
    }

    pub(crate) fn sees(&self, client: usize, entity: usize) -> bool {
        let (from, to) = (self.places[client], self.places[entity]);
        from.x.abs_diff(to.x).max(from.z.abs_diff(to.z)) <= VIEW
    }

    /// What a client should have, sorted.
    pub(crate) fn view(&self, client: usize) -> Vec<Place> {
        let seen = (0..ENTITIES).filter(|&entity| self.sees(client, entity));
        let mut places: Vec<_> = seen.map(|entity| self.places[entity]).collect();
        places.sort();
        places
    }
}
