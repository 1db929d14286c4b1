//! What a model may have besides shapes.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use super::part::{check_place, transform_of};
use crate::{Limb, Particles, Rgb};

/// All that a [`Look`](crate::Look) has besides shapes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelExtras {
    /// The file that is drawn in place of its shapes, and at what scale.
    pub gltf: Option<(GltfMapping, f32)>,
    /// Where equipment goes.
    pub sockets: Vec<Socket>,
    /// The light that it gives.
    pub lights: Vec<ModelLight>,
    /// Its continuous particle emitters, such as for smoke.
    pub emits: Vec<Emitter>,
    /// The particles that burst from it when it is hit, gathered from or worked at.
    pub struck: Option<Id<Particles>>,
    /// Above 0, each copy gets a random rotation, and is larger or smaller by up to this fraction.
    pub vary: f32,
}

/// How a glTF file is used as a model.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GltfMapping {
    /// A `.glb` or `.gltf` file.
    pub file: Id<Media>,
    /// More such files to take animation clips from, at most 64. Their clips move the bones of `file` that have the
    /// same names.
    #[serde(default)]
    pub clip_files: Vec<Id<Media>>,
    /// Degrees about `x`, `y` and `z` that make it stand up and face `+z`. Without this, it is not turned.
    #[serde(default)]
    pub turn: [f32; 3],
    /// The clip for each motion and gesture, as in `{"idle": "Idle"}`, at most 64. A clip is looked for in `file` and
    /// then in `clip_files`, unless it names its file, as `Walking.glb#mixamo.com` does. A clip with no name is
    /// `Animation0`, `Animation1` and so on, by its place in its file.
    #[serde(default)]
    pub clips: BTreeMap<String, String>,
    /// The names of nodes that are not drawn.
    #[serde(default)]
    pub hide: Vec<String>,
    /// The names of nodes that go on walking while a gesture plays, with all the nodes below them.
    #[serde(default)]
    pub legs: Vec<String>,
}

impl GltfMapping {
    /// The limit on `clip_files`.
    pub const MAX_CLIP_FILES: usize = 64;

    /// Resolves `relative` against the file at `path`, giving a path in the game's folder.
    pub fn resolve(path: &str, relative: &str) -> String {
        let mut names: Vec<_> = path.split('/').collect();
        names.pop();
        for name in relative.split('/').filter(|&name| name != ".") {
            if name != ".." || names.pop_if(|last| *last != "..").is_none() {
                names.push(name);
            }
        }
        names.join("/")
    }

    /// The turn that makes it stand up and face `+z`.
    pub fn rotation(&self) -> Quat {
        transform_of([0.0; 3], self.turn).rotation
    }

    pub(super) fn check(&self, check: &mut Check) {
        check_place([0.0; 3], self.turn, check);
        check.within("clips", self.clips.len(), 0..=64);
        check.within("clip_files", self.clip_files.len(), 0..=Self::MAX_CLIP_FILES);
        let is_other_media = |file: Id<Media>, content: &Content| {
            let path = content.id_text(file).to_lowercase();
            content.get::<Media>(file).is_some()
                && !path.ends_with(".glb")
                && !path.ends_with(".gltf")
        };
        if is_other_media(self.file, check.content()) {
            check.fail("file", "`file` must be a .glb or .gltf file");
        }
        if self.clip_files.iter().any(|&it| is_other_media(it, check.content())) {
            check.fail("clip_files", "each of `clip_files` must be a .glb or .gltf file");
        }
    }
}

/// The place on a model where the item in one equipment slot is drawn.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Socket {
    /// The slot, such as `Weapon` or `Head`.
    pub slot: EquipmentSlot,
    /// The limb that the item swings with. It is the right one if the `x` of `at` is below 0.
    pub limb: Option<Limb>,
    /// The node of a glTF model that the item follows. `at` is then measured from that node, in tiles.
    pub node: Option<String>,
    /// Where the origin of the item's model goes, each number from -100 to 100. Without this, it is `(0, 0, 0)`.
    #[serde(default)]
    at: [f32; 3],
    /// Turns the item by degrees about `x`, then `y`, then `z`, each from -360 to 360.
    #[serde(default)]
    turn: [f32; 3],
    /// What the item's size is multiplied by.
    #[serde(default = "one")]
    scale: f32,
}

fn one() -> f32 {
    1.0
}

impl Socket {
    /// The transform of an item's model in this socket.
    pub fn transform(&self) -> Transform {
        transform_of(self.at, self.turn).with_scale(Vec3::splat(self.scale))
    }

    pub(super) fn scaled(&self, scale: f32) -> Self {
        let scale = if self.node.is_some() { 1.0 } else { scale };
        Self { at: self.at.map(|it| it * scale), scale: self.scale * scale, ..self.clone() }
    }

    pub(super) fn check(&self, check: &mut Check) {
        check_place(self.at, self.turn, check);
        check.within("scale", self.scale, 0.0001..=100.0);
    }
}

/// A light, which shows at night and underground.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelLight {
    /// Its position in the model.
    pub at: [f32; 3],
    /// Its colour.
    pub color: Rgb,
    /// At 1, it is as bright as day 2 tiles away.
    pub strength: f32,
    /// The tiles beyond which it lights nothing.
    pub range: f32,
    /// The fraction by which its brightness flickers, as a flame's does.
    pub flicker: f32,
}

impl Default for ModelLight {
    fn default() -> Self {
        let color = Rgb([0xff, 0xb0, 0x60]);
        Self { at: [0.0, 1.5, 0.0], color, strength: 1.0, range: 8.0, flicker: 0.0 }
    }
}

impl ModelLight {
    pub(super) fn scaled(self, scale: f32) -> Self {
        Self { at: self.at.map(|it| it * scale), ..self }
    }

    pub(super) fn check(&self, check: &mut Check) {
        check_place(self.at, [0.0; 3], check);
        check.within("strength", self.strength, 0.0..=100.0);
        check.within("range", self.range, 0.1..=32.0);
        check.within("flicker", self.flicker, 0.0..=1.0);
    }
}

/// A steady source of particles.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Emitter {
    /// The kind of particles.
    pub particles: Id<Particles>,
    /// Its position in the model. Without this, it is `(0, 0, 0)`.
    #[serde(default)]
    pub at: [f32; 3],
    /// How many particles it emits each second.
    pub per_second: f32,
}

impl Emitter {
    /// One that gives off `per_second` of `particles`, from the point `at` of a model.
    pub fn new(particles: Id<Particles>, at: [f32; 3], per_second: f32) -> Self {
        Self { particles, at, per_second }
    }

    pub(super) fn scaled(self, scale: f32) -> Self {
        Self { at: self.at.map(|it| it * scale), ..self }
    }

    pub(super) fn check(&self, check: &mut Check) {
        check_place(self.at, [0.0; 3], check);
        check.within("per_second", self.per_second, 0.0..=200.0);
    }
}
