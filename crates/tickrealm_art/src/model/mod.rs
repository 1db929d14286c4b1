//! A model stands on its origin and faces `+z`. One unit is a tile.

mod extras;
mod part;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

pub use self::{
    extras::{Emitter, GltfMapping, ModelExtras, ModelLight, Socket},
    part::{Limb, ModelPart, PartShape, Pattern},
};
use crate::{Particles, Rgb};

const MAX_BASES: usize = 8;
const MAX_PARTS: usize = 256;
const MAX_FITTINGS: usize = 16;

#[derive(Deserialize)]
#[serde(default)]
struct ModelFields {
    /// Another model, whose parts and other fields it also has. Bases go at most 8 deep.
    base: Option<Id<Model>>,
    /// What its size is multiplied by.
    scale: f32,
    /// The colour of parts that have none. It overrides a base's tint, and an item's `tint` overrides it.
    tint: Option<Rgb>,
    /// The shapes that it is built from, at most 256.
    parts: Vec<ModelPart>,
    /// A glTF file to draw in place of the parts.
    gltf: Option<GltfMapping>,
    /// Where equipment is drawn on it. It has at most 16.
    sockets: Vec<Socket>,
    /// Lights that shine at night and underground, at most 16.
    lights: Vec<ModelLight>,
    /// Steady sources of particles, at most 16, as in `[(particles: "smoke", at: (0, 1, 0), per_second: 2)]`.
    emits: Vec<Emitter>,
    /// The particles that fly when it is hit, gathered from or worked at.
    struck: Option<Id<Particles>>,
    /// Above 0, each piece of scenery is turned its own way, and is larger or smaller by up to this fraction. From 0 to
    /// 0.5.
    vary: Option<f32>,
}

impl Default for ModelFields {
    fn default() -> Self {
        Self {
            base: None,
            scale: 1.0,
            tint: None,
            parts: Vec::new(),
            gltf: None,
            sockets: Vec::new(),
            lights: Vec::new(),
            emits: Vec::new(),
            struck: None,
            vary: None,
        }
    }
}

impl Section for ModelFields {
    type Of = Model;

    fn check(&self, check: &mut Check) {
        check.within("scale", self.scale, 0.0001..=100.0);
        check.within("vary", self.vary.unwrap_or_default(), 0.0..=0.5);
        check.within("parts", self.parts.len(), 0..=MAX_PARTS);
        check.within("sockets", self.sockets.len(), 0..=MAX_FITTINGS);
        check.within("lights", self.lights.len(), 0..=MAX_FITTINGS);
        check.within("emits", self.emits.len(), 0..=MAX_FITTINGS);
        if self.base_chain(check.content()).nth(MAX_BASES + 1).is_some() {
            check.fail("base", format!("`base` goes round in a circle, or over {MAX_BASES} deep"));
        }
        self.parts.iter().for_each(|it| it.check(check));
        self.gltf.iter().for_each(|it| it.check(check));
        self.sockets.iter().for_each(|it| it.check(check));
        self.lights.iter().for_each(|it| it.check(check));
        self.emits.iter().for_each(|it| it.check(check));
    }
}

impl ModelFields {
    /// This, its base, and so on.
    fn base_chain<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |model| content.get(model.base?))
    }
}

/// A model in a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Look {
    /// With `None`, a plain placeholder shape is drawn.
    pub model: Option<Id<Model>>,
    /// Replaces the model's own tint.
    pub tint: Option<Rgb>,
}

impl Look {
    /// `model` in its own colours.
    pub fn of(model: Id<Model>) -> Self {
        Self { model: Some(model), tint: None }
    }

    /// The model and its bases, each with the scale that applies to it.
    fn layers(self, content: &Content) -> impl Iterator<Item = (&ModelFields, f32)> {
        let model = self.model.and_then(|model| content.get::<ModelFields>(model));
        let base_chain =
            model.into_iter().flat_map(|it| it.base_chain(content)).take(MAX_BASES + 1);
        base_chain.scan(1.0, |scale, model| {
            *scale *= model.scale;
            Some((model, *scale))
        })
    }

    /// Whether it or a base has shapes of its own.
    pub fn has_parts(self, content: &Content) -> bool {
        self.layers(content).any(|it| !it.0.parts.is_empty())
    }

    /// Its shapes, with bases, mirrors, scales and tints applied. If it has none, this gives a placeholder shape.
    pub fn parts(self, content: &Content) -> Vec<ModelPart> {
        let (mut parts, mut tint) = (Vec::new(), self.tint);
        for (model, scale) in self.layers(content) {
            tint = tint.or(model.tint);
            for mut part in model.parts.iter().map(|part| part.scaled(scale)) {
                part.color = part.color.or(tint);
                parts.extend(part.with_reflection());
            }
        }
        if parts.is_empty() {
            let (size, color) = (vec3(0.4, 0.3, 0.4), tint.unwrap_or_default());
            parts.push(ModelPart::new(PartShape::Ball, size, Vec3::Y * 0.15, color));
        }
        parts
    }

    /// What it has besides shapes, with bases and scales applied.
    pub fn fittings(self, content: &Content) -> ModelExtras {
        let mut all = ModelExtras::default();
        let mut vary = None;
        for (model, scale) in self.layers(content) {
            all.gltf = all.gltf.or_else(|| Some((model.gltf.clone()?, scale)));
            all.struck = all.struck.or(model.struck);
            vary = vary.or(model.vary);
            all.lights.extend(model.lights.iter().map(|it| it.scaled(scale)));
            all.emits.extend(model.emits.iter().map(|it| it.scaled(scale)));
            for socket in &model.sockets {
                if all.sockets.iter().all(|it| it.slot != socket.slot) {
                    all.sockets.push(socket.scaled(scale));
                }
            }
        }
        ModelExtras { vary: vary.unwrap_or_default(), ..all }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_media(&["glb", "gltf", "bin", "png", "jpg", "jpeg"])
        .declare_content::<Model>("models")
        .declare_fields::<ModelFields>();
}
