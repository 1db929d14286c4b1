use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::Rgb;

const MOST_BASES: usize = 8;
const MOST_PARTS: usize = 256;

/// A model stands on its origin and faces `+z`. One unit is a tile.
#[derive(Deserialize)]
#[serde(default)]
struct ModelParts {
    /// Another model, whose parts come first.
    base: Option<Id<Model>>,
    scale: f32,
    /// The colour of parts that have none.
    tint: Option<Rgb>,
    parts: Vec<ModelPart>,
}

impl Default for ModelParts {
    fn default() -> Self {
        Self { base: None, scale: 1.0, tint: None, parts: Vec::new() }
    }
}

/// One shape of a model.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelPart {
    /// Which shape.
    pub shape: PartShape,
    /// Its extent on each axis.
    pub size: [f32; 3],
    /// Its centre.
    #[serde(default)]
    pub at: [f32; 3],
    /// Degrees about `x`, then `y`, then `z`.
    #[serde(default)]
    pub turn: [f32; 3],
    /// Without one it takes the model's tint.
    pub color: Option<Rgb>,
    /// Whether it shines by itself.
    #[serde(default)]
    pub glows: bool,
    /// The limb that it swings with; left or right goes by the sign of its `x`.
    pub limb: Option<Limb>,
    /// Adds its reflection across `x`.
    #[serde(default)]
    mirror: bool,
}

/// The shapes from which models are built. Each fills a cube of side 1 before it is sized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum PartShape {
    /// A cuboid.
    Box,
    /// A faceted sphere.
    Ball,
    /// Upright.
    Cylinder,
    /// Point up.
    Cone,
    /// A roof shape, with its ridge along `z`.
    Wedge,
}

/// A part of a body that swings from its top. An animal's forelegs are its arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Limb {
    /// Swings against the leg on its side, and strikes.
    Arm,
    /// Swings with each step.
    Leg,
}

impl Section for ModelParts {
    type Of = Model;

    fn check(&self, check: &mut Check) {
        check.within("scale", self.scale, 0.01..=100.0);
        check.within("parts", self.parts.len(), 0..=MOST_PARTS);
        if self.lineage(check.content()).nth(MOST_BASES + 1).is_some() {
            check.fail("base", format!("`base` goes round in a circle, or over {MOST_BASES} deep"));
        }
        for part in &self.parts {
            part.check(check);
        }
    }
}

impl ModelParts {
    /// This, its base, and so on.
    fn lineage<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |model| content.get(model.base?))
    }
}

impl ModelPart {
    /// Takes the unit shape to its place in the model.
    pub fn transform(&self) -> Transform {
        let [x, y, z] = self.turn.map(f32::to_radians);
        Transform {
            translation: self.at.into(),
            rotation: Quat::from_euler(EulerRot::XYZEx, x, y, z),
            scale: self.size.into(),
        }
    }

    /// Reports numbers that are out of range.
    pub fn check(&self, check: &mut Check) {
        for axis in 0..3 {
            check.within("size", self.size[axis], 0.001..=100.0);
            check.within("at", self.at[axis], -100.0..=100.0);
            check.within("turn", self.turn[axis], -360.0..=360.0);
        }
    }

    /// It, and its reflection if it asks for one.
    pub fn with_reflection(self) -> impl Iterator<Item = Self> {
        let plain = Self { mirror: false, ..self };
        std::iter::once(plain).chain(self.mirror.then(|| plain.reflected()))
    }

    fn reflected(mut self) -> Self {
        self.at[0] *= -1.0;
        self.turn[1] *= -1.0;
        self.turn[2] *= -1.0;
        self
    }
}

/// A model in a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Look {
    /// Without one, a plain bundle stands in.
    pub model: Option<Id<Model>>,
    /// Replaces the model's own tint.
    pub tint: Option<Rgb>,
}

impl Look {
    /// `model` in its own colours.
    pub fn of(model: Id<Model>) -> Self {
        Self { model: Some(model), tint: None }
    }

    /// Its shapes, with bases, mirrors, scales and tints worked in.
    pub fn parts(self, content: &Content) -> Vec<ModelPart> {
        let Some(model) = self.model.and_then(|model| content.get::<ModelParts>(model)) else {
            return vec![ModelPart {
                shape: PartShape::Ball,
                size: [0.4, 0.3, 0.4],
                at: [0.0, 0.15, 0.0],
                turn: [0.0; 3],
                color: self.tint,
                glows: false,
                limb: None,
                mirror: false,
            }];
        };
        let (mut parts, mut scale, mut tint) = (Vec::new(), 1.0, self.tint);
        for model in model.lineage(content).take(MOST_BASES + 1) {
            (scale, tint) = (scale * model.scale, tint.or(model.tint));
            for part in &model.parts {
                let scaled = |axes: [f32; 3]| axes.map(|length| length * scale);
                let part = ModelPart {
                    size: scaled(part.size),
                    at: scaled(part.at),
                    color: part.color.or(tint),
                    ..*part
                };
                parts.extend(part.with_reflection());
            }
        }
        parts
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Model>("models").declare_fields::<ModelParts>();
}
