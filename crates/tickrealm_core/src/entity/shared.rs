//! Components that several features read. They are here to avoid dependency cycles between those features' crates.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// How much more damage an entity can take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Health {
    /// What is left. At 0 the entity is dead.
    pub current: u32,
    /// Full health.
    pub max: u32,
}

impl Default for Health {
    fn default() -> Self {
        Self::full(1)
    }
}

impl Health {
    /// Unhurt, with `max` points.
    pub fn full(max: u32) -> Self {
        Self { current: max, max }
    }

    /// Whether health is 0.
    #[inline]
    pub fn is_dead(&self) -> bool {
        self.current == 0
    }

    /// Adds `points`, up to the maximum.
    pub fn heal(&mut self, points: u32) {
        self.current = self.current.saturating_add(points).min(self.max);
    }
}

/// An actor that has lately attacked or been attacked.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct InCombat {
    /// The tick on which this component is removed.
    #[serde(with = "deadline")]
    pub until: u64,
}

impl InCombat {
    /// Lasts until the tick `until`.
    pub fn new(until: u64) -> Self {
        Self { until }
    }
}

/// The kind of content that is trained and has levels.
#[derive(Debug)]
pub enum Skill {}

impl ContentKind for Skill {
    const NAME: &'static str = "skill";
}

/// A character's level in one skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Level {
    /// The level earned, without boosts or drains.
    pub base: u32,
    /// The level after boosts and drains. Rolls use this one.
    pub current: u32,
}

impl Level {
    /// Neither boosted nor drained.
    pub fn new(level: u32) -> Self {
        Self { base: level, current: level }
    }
}

/// A character's stats: its level in each skill.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Levels(BTreeMap<Id<Skill>, Level>);

impl Levels {
    /// The level in `skill`, which is 1 unless set.
    #[inline]
    pub fn get(&self, skill: Id<Skill>) -> Level {
        self.0.get(&skill).copied().unwrap_or(Level::new(1))
    }

    /// Sets the level in `skill`.
    pub fn set(&mut self, skill: Id<Skill>, level: Level) {
        self.0.insert(skill, level);
    }
}

/// The kind of content that says what something looks like.
#[derive(Debug)]
pub enum Model {}

impl ContentKind for Model {
    const NAME: &'static str = "model";
}

/// The model with which clients draw an entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(transparent)]
pub struct Visual(pub Id<Model>);

/// Tells the clients that see an actor to animate something it did.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Gesture {
    /// Who did it.
    pub actor: EntityId,
    /// What it was, such as `"attack"`.
    pub name: Cow<'static, str>,
}

impl Gesture {
    /// `actor` does `name`.
    pub fn new(actor: EntityId, name: impl Into<Cow<'static, str>>) -> Self {
        Self { actor, name: name.into() }
    }

    /// Shows everyone who sees `actor` that it does `name`.
    pub fn show(world: &mut World, actor: Entity, name: &'static str) {
        let gesture = Self::new(EntityId::of(world, actor), name);
        world.resource_mut::<Outbox>().to_viewers(actor, gesture);
    }
}

/// Speech from something other than a player, sent to the clients that see the speaker.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct OverheadSpeech {
    /// Who spoke.
    pub speaker: EntityId,
    /// What they said.
    pub text: String,
}

impl OverheadSpeech {
    /// `speaker` says `text`.
    pub fn new(speaker: EntityId, text: impl Into<String>) -> Self {
        Self { speaker, text: text.into() }
    }
}

/// Roughly where an entity is, which decides who sees it. An entity without one is seen by everyone.
///
/// Whatever moves the entity keeps this up to date.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct Location {
    /// Tiles east.
    pub x: i32,
    /// Tiles north.
    pub z: i32,
    /// Entities see each other on the same floor, and across [stacked](crate::FloorStacks) ones.
    pub floor: i16,
}

/// Part of the landscape, and so seen from further away than actors and items are.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Scenery;

/// The player to whom an entity belongs.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Owner(pub EntityId);

/// The players who are sent an entity's [`Audience::Chosen`] components, besides its [`Owner`]. They also
/// see the entity when it is [`Private`].
#[derive(
    Component,
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
    Reflect,
)]
#[reflect(Component, Serialize, Deserialize)]
pub struct ChosenViewers(pub BTreeSet<EntityId>);

/// Hides an entity from everyone but its [`Owner`] and its [`ChosenViewers`].
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Private;
