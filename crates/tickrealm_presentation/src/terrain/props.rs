//! Models that are baked into a chunk, and so cost no entities.

use std::f32::consts::TAU;

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_art::prelude::*;

use super::chunk_data::{ChunkData, SIDE, square};
use crate::{
    facets::{Triangles, facets},
    material::{SurfaceEffect, linear},
    random::{dice_for_tile, fraction},
};

/// The most triangles of ground cover in one chunk, however detailed its models are.
const MAX_COVER: usize = 40_000;

pub(super) fn add_walls(data: &ChunkData, triangles: &mut Triangles) {
    for &(from, to, wall) in &data.walls {
        let model = data.content.get::<WallLook>(wall).and_then(|it| it.model);
        // Sheared to the slope, so that posts stay upright and neighbours meet.
        let (start, along) = (data.corner(from), data.corner(to) - data.corner(from));
        let across = along.cross(Vec3::Y);
        for part in model.iter().flat_map(|&model| Look::of(model).parts(&data.content)) {
            triangles.add_part(&part, |at| {
                start + along * (at.x + 0.5) + Vec3::Y * at.y + across * at.z
            });
        }
    }
}

pub(super) fn scatter_cover(data: &ChunkData, triangles: &mut Triangles) {
    let (mut models, mut count) = (HashMap::<_, Vec<_>>::new(), 0);
    for at in square(0, SIDE) {
        let Some(look) = data.look(at).filter(|it| !it.cover.is_empty()) else { continue };
        // Skip tiles next to water, where the ground slopes away and cover would float.
        if square(-1, 3).any(|step| data.water(at + step).is_some()) {
            continue;
        }
        let (slope, mut dice) = (data.slope(at), dice_for_tile(data.tile(at)));
        let mut roll = || fraction(&mut dice);
        for &(model, each) in &look.cover {
            let shape = models.entry(model).or_insert_with(|| {
                let parts = Look::of(model).parts(&data.content).into_iter();
                parts
                    .flat_map(|part| facets(&part).map(move |it| (it, SurfaceEffect::of(&part))))
                    .collect()
            });
            for _ in 0..(each + roll()) as usize {
                count += shape.len();
                if count > MAX_COVER {
                    return;
                }
                let place = Transform {
                    translation: slope(vec3(roll() - 0.5, 0.0, roll() - 0.5) * 0.85),
                    rotation: Quat::from_rotation_y(roll() * TAU),
                    scale: Vec3::splat(0.7 + 0.6 * roll()),
                };
                let shade = 0.85 + 0.3 * roll();
                for (facet, effect) in &*shape {
                    // Tilt normals upward to match the ground's lighting, or a meadow would look like visual noise.
                    let normal = (place.rotation * facet.normal() + Vec3::Y * 2.0).normalize();
                    let color = effect.encode_in(linear(facet.color) * shade);
                    triangles.add_facing(normal, facet.corners.map(|it| (place * it, color)));
                }
            }
        }
    }
}
