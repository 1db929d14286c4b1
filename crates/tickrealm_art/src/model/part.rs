use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;

use crate::{Dye, Rgb};

/// One shape of a model. It may have only one of `glows`, `glows_at_night`, `pattern` and `dye`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelPart {
    /// Which shape.
    pub shape: PartShape,
    /// Its extent in tiles along `x`, `y` and `z`, each from 0.001 to 100.
    pub size: [f32; 3],
    /// Its centre, each number from -100 to 100. Without this, it is `(0, 0, 0)`.
    #[serde(default)]
    pub at: [f32; 3],
    /// Turns it by degrees about `x`, then `y`, then `z`, each from -360 to 360.
    #[serde(default)]
    pub turn: [f32; 3],
    /// Its colour. Without one, it takes the model's `tint`.
    pub color: Option<Rgb>,
    /// Whether it shines by itself.
    #[serde(default)]
    pub glows: bool,
    /// Whether it shines after dark, as a window does.
    #[serde(default)]
    pub glows_at_night: bool,
    /// A pattern that is painted over its colour.
    pub pattern: Option<Pattern>,
    /// Which colour of a character's appearance or clothes replaces its own.
    pub dye: Option<Dye>,
    /// The limb that it swings with. A limb swings from the top of its first part. The right side is at `-x`.
    pub limb: Option<Limb>,
    /// Adds its reflection across `x`.
    #[serde(default)]
    mirror: bool,
}

/// The shapes from which models are built. Each fills a cube of side 1 before it is sized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum PartShape {
    /// A cuboid.
    Box,
    /// A faceted sphere.
    Ball,
    /// An upright cylinder.
    Cylinder,
    /// A cone with its point up.
    Cone,
    /// A roof shape, with its ridge along `z`.
    Wedge,
    /// Three sides that meet at the top, and no base. It is the cheapest, for blades of grass.
    Spike,
}

/// A part of a body that swings from its top. An animal's forelegs are its arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Limb {
    /// Swings opposite to the leg on its side, and strikes blows.
    Arm,
    /// Swings with each step.
    Leg,
}

/// Lines and shades that are painted over a colour. They are fixed in the world, so they suit what stays still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Pattern {
    /// Soft patches of light and dark.
    Mottled,
    /// Rounded stones.
    Cobbles,
    /// Large squares.
    Slabs,
    /// Boards, running north on the ground.
    Planks,
    /// Courses of masonry.
    Bricks,
    /// Overlapping rows.
    Shingles,
    /// Ridges, running east on the ground.
    Furrows,
}

impl ModelPart {
    /// A plain shape, centred on `at`.
    pub fn new(shape: PartShape, size: Vec3, at: Vec3, color: Rgb) -> Self {
        Self {
            shape,
            size: size.into(),
            at: at.into(),
            turn: [0.0; 3],
            color: Some(color),
            glows: false,
            glows_at_night: false,
            pattern: None,
            dye: None,
            limb: None,
            mirror: false,
        }
    }

    /// The transform from the unit shape to its place in the model.
    pub fn transform(&self) -> Transform {
        transform_of(self.at, self.turn).with_scale(self.size.into())
    }

    /// Reports numbers that are out of range.
    pub fn check(&self, check: &mut Check) {
        self.size.iter().for_each(|&length| check.within("size", length, 0.001..=100.0));
        check_place(self.at, self.turn, check);
        let finishes =
            [self.glows, self.glows_at_night, self.pattern.is_some(), self.dye.is_some()];
        if finishes.iter().filter(|&&it| it).count() > 1 {
            check.fail(
                "parts",
                "a part takes only one of `glows`, `glows_at_night`, `pattern` and `dye`",
            );
        }
    }

    /// It, and its reflection if it asks for one.
    pub fn with_reflection(self) -> impl Iterator<Item = Self> {
        let plain = Self { mirror: false, ..self };
        std::iter::once(plain).chain(self.mirror.then(|| plain.reflected()))
    }

    pub(super) fn scaled(mut self, scale: f32) -> Self {
        self.size = self.size.map(|length| length * scale);
        self.at = self.at.map(|length| length * scale);
        self
    }

    fn reflected(mut self) -> Self {
        self.at[0] *= -1.0;
        self.turn[1] *= -1.0;
        self.turn[2] *= -1.0;
        self
    }
}

pub(super) fn transform_of(at: [f32; 3], turn: [f32; 3]) -> Transform {
    let [x, y, z] = turn.map(f32::to_radians);
    Transform::from_translation(at.into()).with_rotation(Quat::from_euler(EulerRot::XYZEx, x, y, z))
}

pub(super) fn check_place(at: [f32; 3], turn: [f32; 3], check: &mut Check) {
    at.iter().for_each(|&length| check.within("at", length, -100.0..=100.0));
    turn.iter().for_each(|&degrees| check.within("turn", degrees, -360.0..=360.0));
}
