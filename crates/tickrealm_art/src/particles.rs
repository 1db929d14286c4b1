use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{PartShape, Rgb};

/// A kind of small shape that flies, tumbles and shrinks away, such as sparks or smoke.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Particles {
    /// The shape of each particle.
    pub shape: PartShape,
    /// From 1 to 8 colours, of which each particle has one. Without this, they are grey.
    pub colors: Vec<Rgb>,
    /// Whether they shine by themselves.
    pub glows: bool,
    /// How many a burst has.
    pub count: u16,
    /// How many seconds each lasts, give or take a quarter.
    pub seconds: f32,
    /// The width of each in tiles, at first and just before it shrinks away. Both are from 0 to 10.
    pub size: (f32, f32),
    /// How many tiles from the source they may start.
    pub spread: f32,
    /// Their speed in tiles a second, in a random direction.
    pub speed: f32,
    /// An upward speed in tiles a second, which is added to `speed`.
    pub rise: f32,
    /// Their downward acceleration, in tiles per second squared.
    pub gravity: f32,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            shape: PartShape::Box,
            colors: vec![Rgb::default()],
            glows: false,
            count: 10,
            seconds: 0.6,
            size: (0.08, 0.08),
            spread: 0.1,
            speed: 1.0,
            rise: 0.0,
            gravity: 0.0,
        }
    }
}

impl Particles {
    /// The id of the particles for a hit, unless the victim's model has its own.
    pub const HIT: &str = "hit";
    /// The id of the particles for gaining a level.
    pub const LEVEL_UP: &str = "level_up";
}

impl ContentKind for Particles {
    const NAME: &str = "particle";
}

impl Section for Particles {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if !(1..=8).contains(&self.colors.len()) {
            check.fail("colors", "`colors` must list from 1 to 8 colours");
        }
        check.within("count", self.count, 0..=200);
        check.within("seconds", self.seconds, 0.05..=20.0);
        check.within("size", self.size.0, 0.0..=10.0);
        check.within("size", self.size.1, 0.0..=10.0);
        check.within("spread", self.spread, 0.0..=20.0);
        check.within("speed", self.speed, 0.0..=50.0);
        check.within("rise", self.rise, -50.0..=50.0);
        check.within("gravity", self.gravity, -50.0..=50.0);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Particles>("particles")
        .declare_fields::<Particles>()
        .declare_standard_content("the standard particles", include_str!("particles.ron"));
}
