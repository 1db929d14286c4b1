//! The triangles of land, water and bridges.

use std::cell::OnceCell;

use bevy::prelude::*;
use tickrealm_art::prelude::*;

use super::{
    Layers,
    chunk_data::{ChunkData, GroundVertex, SIDE, WATER_LEVEL_FRACTION, square},
};
use crate::{
    facets::Triangles,
    material::{SurfaceEffect, linear},
    random::dice_for_tile,
};

/// The vertices around a tile, in half tiles: anticlockwise from above, starting at the south-west.
const RIM: [(i32, i32); 8] = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)];
const VERTICES_PER_SIDE: i32 = 2 * SIDE + 1;
const DECK: f32 = 0.14;
const JOISTS: f32 = 0.16;

pub(super) fn add_ground(data: &ChunkData, is_fine: bool, layers: &mut Layers) {
    // Most tiles need only their corners.
    let vertices = vec![OnceCell::new(); (VERTICES_PER_SIDE * VERTICES_PER_SIDE) as usize];
    for at in square(0, SIDE) {
        let Some(look) = data.look(at) else { continue };
        let vertex = |step: (i32, i32)| {
            let halves = 2 * at + IVec2::from(step);
            *vertices[(halves.y * VERTICES_PER_SIDE + halves.x) as usize]
                .get_or_init(|| data.vertex(halves))
        };
        let rim = |number: usize| vertex(RIM[number % RIM.len()]);
        let around = square(-1, 3).map(|step| at + step);
        let water = around
            .clone()
            .filter_map(|it| data.water(it))
            .max_by(|a, b| a.depth.total_cmp(&b.depth));
        let is_sunk = water.is_some() && (0..8).any(|it| rim(it).sunk > 0.0);
        let is_border =
            || !look.sharp && around.clone().any(|it| data.ground(it) != data.ground(at));

        let mut dice = dice_for_tile(data.tile(at));
        let triangles: Vec<[GroundVertex; 3]> = if is_sunk || (is_fine && is_border()) {
            (0..8).map(|side| [vertex((1, 1)), rim(side), rim(side + 1)]).collect()
        } else {
            let first = 2 * dice.roll(0..=1) as usize;
            [[0, 2, 4], [4, 6, 0]].map(|half| half.map(|it| rim(first + it))).into()
        };
        let is_paved = look.sharp && !is_sunk;
        let own = linear(water.filter(|_| is_sunk).map_or(look.color, |it| it.color));
        let pattern = look.pattern.filter(|_| !is_sunk).or((!is_paved).then_some(Pattern::Mottled));
        let effect = pattern.map_or(SurfaceEffect::Plain, SurfaceEffect::Patterned);
        let is_decked = is_sunk && look.depth == 0.0 && (look.sharp || look.spans.is_some());
        // Ground that is level with a deck would z-fight with it.
        let is_seen =
            |triangle: &[GroundVertex; 3]| !is_decked || triangle.iter().any(|it| it.sunk > 0.0);
        for triangle in triangles.into_iter().filter(is_seen) {
            let shade = if is_paved { 1.0 } else { 1.0 + dice.offset(4) as f32 / 100.0 };
            layers.ground.add(triangle.map(|vertex| {
                let color = if is_paved { own } else { vertex.blend.unwrap_or(own * 0.5) };
                (vertex.point - Vec3::Y * vertex.sunk, effect.encode_in(color * shade))
            }));
            if let Some(drop) = water.map(|it| it.depth * WATER_LEVEL_FRACTION)
                && triangle.iter().any(|it| it.sunk > drop)
            {
                let wet = |it: GroundVertex| {
                    (it.point - Vec3::Y * drop, SurfaceEffect::Water(it.sunk - drop).encode_in(own))
                };
                layers.water.add_facing(Vec3::Y, triangle.map(wet));
            }
        }
        if is_decked {
            add_deck(data, at, look, &mut layers.walls);
        } else if data.level > 0.0 && !is_sunk {
            add_joists(data, at, look, &mut layers.walls);
        }
    }
}

/// Gives an upper floor a thickness, an underside and a shadow.
fn add_joists(data: &ChunkData, at: IVec2, look: &GroundLook, triangles: &mut Triangles) {
    let (size, dark) = (vec3(1.0, JOISTS, 1.0), Rgb(look.color.0.map(|it| it / 5 * 3)));
    // A top that is level with the ground would z-fight with it.
    let middle = Vec3::NEG_Y * (JOISTS / 2.0 + 0.02);
    triangles.add_part(&ModelPart::new(PartShape::Box, size, middle, dark), data.slope(at));
}

/// Adds a deck: built ground stays level where the land slopes into water, with posts under its edge.
fn add_deck(data: &ChunkData, at: IVec2, look: &GroundLook, triangles: &mut Triangles) {
    let (place, dark) = (data.slope(at), Rgb(look.color.0.map(|it| it / 5 * 3)));
    let mut deck =
        ModelPart::new(PartShape::Box, vec3(1.0, DECK, 1.0), Vec3::Y * -DECK / 2.0, look.color);
    deck.pattern = look.pattern;
    triangles.add_part(&deck, &place);
    for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
        let Some(water) = data.look(at + step).filter(|it| it.depth > 0.0) else { continue };
        let (edge, length) = (vec3(step.x as f32, 0.0, -step.y as f32) / 2.0, 2.2 * water.depth);
        let beam = vec3(1.0, 0.2, 1.0) - edge.abs() * 1.72;
        for (shape, size, top) in
            [(PartShape::Box, beam, 0.02), (PartShape::Cylinder, vec3(0.22, length, 0.22), 0.0)]
        {
            let middle = edge + Vec3::Y * (top - size.y / 2.0);
            triangles.add_part(&ModelPart::new(shape, size, middle, dark), &place);
        }
    }
}
