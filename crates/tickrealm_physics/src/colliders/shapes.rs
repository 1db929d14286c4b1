//! The shapes that content gives to scenery and bodies.

use std::{
    f32::consts::TAU,
    panic::{AssertUnwindSafe, catch_unwind},
};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::prelude::*;
use serde::Deserialize;
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::BackgroundJob;

const MAX_PARTS: usize = 256;
const MAX_TRIANGLES: usize = 100_000;
const SIDES: u8 = 12;
/// The scales of a model and its bases multiply, and could leave Rapier an inertia of zero or infinity.
const MIN_SIZE: Vec3 = Vec3::splat(0.001);
const MAX_SIZE: Vec3 = Vec3::splat(1_000.0);

/// The entity's solid shape for physics. Without it, a `body` has the shape of its model, and scenery is a box a little
/// smaller than its tiles, as high as its `blocks` says.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum ColliderSection {
    /// The parts of the entity's own model. After scaling, the size of each part is limited to between 0.001 and 1,000
    /// tiles.
    Model,
    /// From 1 to 256 parts, written as those of a model are.
    Parts(Vec<ModelPart>),
    /// A mesh of triangles. On a `body` it is filled out to its convex hull.
    Mesh {
        /// The corners of the triangles, as `(x, y, z)` in the entity's own space. Each coordinate is from -100 to 100.
        points: Vec<[f32; 3]>,
        /// From 1 to 100,000 triangles. Each is three positions in `points`, counted from 0.
        triangles: Vec<[u32; 3]>,
    },
}

impl Section for ColliderSection {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        match self {
            Self::Model => {}
            Self::Parts(parts) => {
                check.within("Parts", parts.len(), 1..=MAX_PARTS);
                parts.iter().for_each(|part| part.check(check));
            }
            Self::Mesh { points, triangles } => {
                check.within("triangles", triangles.len(), 1..=MAX_TRIANGLES);
                if let Some(&far) =
                    points.as_flattened().iter().find(|it| !(-100.0..=100.0).contains(*it))
                {
                    check.within("points", far, -100.0..=100.0);
                }
                if let Some(index) =
                    triangles.as_flattened().iter().find(|&&it| it as usize >= points.len())
                {
                    check
                        .fail("triangles", format!("there is no point {index}; they count from 0"));
                }
            }
        }
    }
}

impl ColliderSection {
    /// A dynamic body's mesh is replaced by its convex hull, since only a shape with volume can have mass.
    fn into_collider(self, is_dynamic: bool) -> Option<Collider> {
        match self {
            Self::Model => None,
            Self::Parts(parts) => {
                let parts: Vec<_> = parts
                    .iter()
                    .flat_map(|it| it.with_reflection())
                    .filter_map(part_collider)
                    .collect();
                (!parts.is_empty()).then(|| Collider::compound(parts))
            }
            Self::Mesh { points, triangles } => {
                let points: Vec<_> = points.into_iter().map(Vec3::from).collect();
                if is_dynamic {
                    Collider::convex_hull(&points)
                } else {
                    Collider::trimesh(points, triangles).ok()
                }
            }
        }
    }
}

fn part_collider(part: ModelPart) -> Option<(Vec3, Quat, Collider)> {
    let Transform { translation, rotation, scale } = part.transform();
    let half = scale.clamp(MIN_SIZE, MAX_SIZE) / 2.0;
    let ring = |radius: f32, y: f32| {
        (0..SIDES).map(move |side| {
            let around = Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES)) * radius;
            vec3(around.x, y, around.y)
        })
    };
    let hull = |points: &mut dyn Iterator<Item = Vec3>| {
        Collider::convex_hull(&points.map(|point| point * half).collect::<Vec<_>>())
    };
    let gable = [vec2(-1.0, -1.0), vec2(1.0, -1.0), Vec2::Y];
    let shape = match part.shape {
        PartShape::Ball if half == Vec3::splat(half.x) => Collider::ball(half.x),
        PartShape::Ball => hull(
            &mut ring(1.0, 0.0)
                .chain(ring(0.7, 0.7))
                .chain(ring(0.7, -0.7))
                .chain([Vec3::Y, Vec3::NEG_Y]),
        )?,
        PartShape::Cylinder if half.x == half.z => Collider::cylinder(half.y, half.x),
        PartShape::Cylinder => hull(&mut ring(1.0, 1.0).chain(ring(1.0, -1.0)))?,
        PartShape::Cone => hull(&mut ring(1.0, -1.0).chain([Vec3::Y]))?,
        PartShape::Wedge => {
            hull(&mut gable.into_iter().flat_map(|it| [it.extend(-1.0), it.extend(1.0)]))?
        }
        _ => Collider::cuboid(half.x, half.y, half.z),
    };
    Some((translation.clamp(-MAX_SIZE, MAX_SIZE), rotation, shape))
}

/// Caches one collider for each look of each blueprint. All entities with that look share it.
#[derive(Resource, Default)]
pub(super) struct ShapeCache(HashMap<(Option<Id<Blueprint>>, Look, bool), BackgroundJob<Collider>>);

impl ShapeCache {
    pub(super) fn poll(&mut self, content: &Res<Content>) {
        if content.is_changed() {
            self.0.clear();
        }
        self.0.values_mut().for_each(|shape| _ = shape.poll());
    }

    /// `None` while it is being built.
    pub(super) fn get(
        &mut self,
        (blueprint, visual): (Option<&FromBlueprint>, Option<&Visual>),
        is_dynamic: bool,
        content: &Content,
    ) -> Option<Collider> {
        let (blueprint, look) =
            (blueprint.map(|it| it.0), visual.map(|it| Look::of(it.0)).unwrap_or_default());
        let shape = self.0.entry((blueprint, look, is_dynamic)).or_insert_with(|| {
            let solid = match blueprint.and_then(|it| content.get::<ColliderSection>(it)) {
                None | Some(ColliderSection::Model) => ColliderSection::Parts(look.parts(content)),
                Some(solid) => solid.clone(),
            };
            BackgroundJob::start(move || {
                // Parry asserts on the topology of a hull, which rounding can break.
                let made = catch_unwind(AssertUnwindSafe(|| solid.into_collider(is_dynamic)));
                made.ok().flatten().unwrap_or_else(|| {
                    warn!(?blueprint, "a collider has no volume, so a ball is used instead");
                    Collider::ball(0.25)
                })
            })
        });
        shape.result().cloned()
    }
}
