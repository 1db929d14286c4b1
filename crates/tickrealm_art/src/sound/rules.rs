//! What is heard when, and where.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::{Ground, prelude::*};

use super::Sound;
use crate::TimeOfDay;

/// An occasion that a sound rule can give a sound.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum SoundTrigger {
    /// A foot lands. It is heard from the walker.
    Step,
    /// The blow of a gesture falls, as in `Gesture("attack")`, `Gesture("gather")` or `Gesture("make")`. It is heard
    /// from the actor.
    Gesture(String),
    /// A fighter fires a projectile. It is heard from the shooter.
    Shot,
    /// A fighter is hurt. It is heard from the victim.
    Hit,
    /// A hit on a fighter does no harm. It is heard from the victim.
    Miss,
    /// A fighter dies. It is heard from the fighter.
    Death,
    /// A resource runs out. It is heard from the resource.
    Spent,
    /// A door opens. It is heard from the door.
    Open,
    /// A door shuts. It is heard from the door.
    Shut,
    /// The player's inventory gains an item. It is a sound of the interface.
    Gain,
    /// The player gains a level. It is a sound of the interface.
    LevelUp,
    /// The player clicks something in the HUD. It is a sound of the interface.
    Click,
}

/// Gives an [`SoundTrigger`] its sound. Of the rules that fit, the one with the most conditions wins.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SoundRule {
    /// The occasion that triggers it.
    pub on: SoundTrigger,
    /// Sounds, of which one is picked at random. `[]` is silence.
    pub play: Vec<Id<Sound>>,
    /// The rule fits only if the occasion happens to an entity of one of these blueprints. Without this, any will do.
    #[serde(default)]
    pub by: Vec<Id<Blueprint>>,
    /// The rule fits only if that entity's target is of one of these blueprints. If it has no target, it must stand
    /// beside one. Without this, any will do.
    #[serde(default)]
    pub at: Vec<Id<Blueprint>>,
    /// The rule fits only if the entity stands on one of these grounds. Without this, any will do.
    #[serde(default)]
    pub grounds: Vec<Id<Ground>>,
    /// For `Shot` only: the rule fits only if the projectile has one of these models. Without this, any will do.
    #[serde(default)]
    pub projectiles: Vec<Id<Model>>,
    /// For `Gain` only: the rule fits only if one of these items is gained. Without this, any will do.
    #[serde(default)]
    pub items: Vec<Id<Item>>,
}

impl SoundRule {
    /// Higher for a rule with more conditions. In a tie, a rule with `by` wins.
    pub fn rank(&self) -> (usize, bool) {
        let (by, at, grounds) = (self.by.len(), self.at.len(), self.grounds.len());
        let lists = [by, at, grounds, self.projectiles.len(), self.items.len()];
        (lists.into_iter().filter(|&it| it > 0).count(), by > 0)
    }
}

impl ContentKind for SoundRule {
    const NAME: &str = "sound rule";
}

impl Section for SoundRule {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if !self.projectiles.is_empty() && self.on != SoundTrigger::Shot {
            check.fail("projectiles", "only a rule with `on: Shot` can have `projectiles`");
        }
        if !self.items.is_empty() && self.on != SoundTrigger::Gain {
            check.fail("items", "only a rule with `on: Gain` can have `items`");
        }
    }
}

/// A loop that is heard from the nearest of some things or tiles.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SoundSource {
    /// The sound that loops, on the effects bus. It is heard from the nearest of the source's entities and tiles.
    pub sound: Id<Sound>,
    /// The blueprints of the entities that make the sound, such as fires. A source needs this or `grounds`.
    #[serde(default)]
    pub blueprints: Vec<Id<Blueprint>>,
    /// The grounds that make the sound, such as water.
    #[serde(default)]
    pub grounds: Vec<Id<Ground>>,
}

impl ContentKind for SoundSource {
    const NAME: &str = "sound source";
}

impl Section for SoundSource {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if self.blueprints.is_empty() && self.grounds.is_empty() {
            check.fail("sound", "a sound source needs `blueprints` or `grounds`");
        }
    }
}

/// A part of the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Daytime {
    /// The sun is up.
    Day,
    /// The sun is down.
    Night,
}

/// The music and ambience of a place and time.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Soundscape {
    /// The regions in which it plays. Without this, it plays everywhere.
    pub regions: Vec<Id<Region>>,
    /// The part of the day in which it plays. Without this, it always plays.
    pub time: Option<Daytime>,
    /// A sound that loops on the music bus.
    pub music: Option<Id<Sound>>,
    /// A sound that loops on the effects bus.
    pub ambience: Option<Id<Sound>>,
    /// How long its sounds take to replace what was playing. Default 3.
    pub fade_seconds: f32,
}

impl Default for Soundscape {
    fn default() -> Self {
        Self { regions: Vec::new(), time: None, music: None, ambience: None, fade_seconds: 3.0 }
    }
}

impl Soundscape {
    /// The soundscape for `tile` at `hour`. The smallest region wins, and in a tie, one that names a time.
    pub fn at(content: &Content, tile: Tile, hour: TimeOfDay) -> Option<&Self> {
        let tile = Plot::original(tile, content);
        let now = if hour.is_night() { Daytime::Night } else { Daytime::Day };
        let tiles_in = |it: &Region| {
            (u64::from(it.to.0.abs_diff(it.from.x)) + 1)
                .saturating_mul(u64::from(it.to.1.abs_diff(it.from.z)) + 1)
        };
        let extent = |scape: &Self| {
            let regions = scape.regions.iter().filter_map(|&it| content.get::<Region>(it));
            let smallest = regions.filter(|it| it.contains(tile)).map(tiles_in).min();
            smallest.or(scape.regions.is_empty().then_some(u64::MAX))
        };
        (content.iter::<Self>())
            .filter(|(_, it)| it.time.is_none_or(|time| time == now))
            .filter_map(|(_, it)| Some((extent(it)?, it)))
            .min_by_key(|(extent, it)| (*extent, it.time.is_none()))
            .map(|(_, it)| it)
    }
}

impl ContentKind for Soundscape {
    const NAME: &str = "soundscape";
}

impl Section for Soundscape {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.within("fade_seconds", self.fade_seconds, 0.05..=60.0);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_content::<SoundRule>("sound_rules")
        .declare_fields::<SoundRule>()
        .declare_content::<SoundSource>("sound_sources")
        .declare_fields::<SoundSource>()
        .declare_content::<Soundscape>("soundscapes")
        .declare_fields::<Soundscape>();
}
