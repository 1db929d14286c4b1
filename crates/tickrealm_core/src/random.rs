use std::{borrow::Cow, collections::BTreeMap, ops::RangeInclusive};

use bevy::prelude::*;
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{CurrentTick, EntityId};

/// The world's random streams. Each has a name, so a new feature never disturbs another's rolls.
#[derive(Resource, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Random {
    seed: u64,
    streams: BTreeMap<Cow<'static, str>, Dice>,
}

impl Random {
    /// Streams that are all derived from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, streams: BTreeMap::new() }
    }

    /// The world's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The stream called `name`.
    pub fn stream(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Dice {
        let fresh = |name: &Cow<str>| Dice::new(xxh3_64_with_seed(name.as_bytes(), self.seed));
        self.streams.entry(name.into()).or_insert_with_key(fresh)
    }

    /// A source of dice for the tick `now`, one for each entity. They follow from the seed, `name`, the tick and the
    /// entity alone, so a roll can be looked at ahead of time, and in any order.
    #[inline]
    pub fn by_entity(&self, name: &str, now: CurrentTick) -> impl Fn(EntityId) -> Dice + use<> {
        let stream = xxh3_64_with_seed(name.as_bytes(), self.seed);
        let moment = xxh3_64_with_seed(&now.0.to_le_bytes(), stream);
        move |id| Dice(Pcg32::new(xxh3_64_with_seed(&id.0.to_le_bytes(), moment), stream))
    }
}

/// A random number generator for one stream. The same seed gives the same rolls on every platform.
#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Clone, Serialize, Deserialize)]
pub struct Dice(Pcg32);

impl Dice {
    /// A standalone generator, which is not part of the world's state.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A number in `range`, or its start if it is empty.
    #[inline]
    pub fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        // Scaled here, because `rand` may change how it samples ranges from one version to the next.
        let sides = u128::from(range.end().saturating_sub(*range.start())) + 1;
        range.start() + ((u128::from(self.0.next_u64()) * sides) >> 64) as u32
    }

    /// A number from `-reach` to `reach`.
    pub fn offset(&mut self, reach: u16) -> i32 {
        self.roll(0..=2 * u32::from(reach)) as i32 - i32::from(reach)
    }

    /// True `wins` times out of `out_of`.
    #[inline]
    pub fn chance(&mut self, wins: u32, out_of: u32) -> bool {
        self.roll(1..=out_of) <= wins
    }

    /// One of `choices`, if there are any.
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        let last = choices.len().checked_sub(1)?;
        choices.get(self.roll(0..=last as u32) as usize)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.roll(0..=last as u32) as usize);
        }
    }
}
