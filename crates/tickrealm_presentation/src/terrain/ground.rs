//! The triangles of land, water and bridges.

use std::cell::OnceCell;

use bevy::prelude::*;
use tickrealm_art::prelude::*;

use super::{
    Layers,
    survey::{Node, SIDE, Survey, WATER_SHARE, square},
};
use crate::{
    chance::dice_of,
    facets::Triangles,
    paint::{Finish, linear},
};

/// The nodes round a tile, anticlockwise from above, from the south-west.
const RIM: [(i32, i32); 8] = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)];
const NODES: i32 = 2 * SIDE + 1;
const DECK: f32 = 0.14;

pub(super) fn lay(survey: &Survey, is_fine: bool, layers: &mut Layers) {
    // Most tiles need only their corners.
    let nodes = vec![OnceCell::new(); (NODES * NODES) as usize];
    for at in square(0, SIDE) {
        let Some(look) = survey.look(at) else { continue };
        let node = |step: (i32, i32)| {
            let halves = 2 * at + IVec2::from(step);
            *nodes[(halves.y * NODES + halves.x) as usize].get_or_init(|| survey.node(halves))
        };
        let rim = |number: usize| node(RIM[number % RIM.len()]);
        let around = square(-1, 3).map(|step| at + step);
        let water = around
            .clone()
            .filter_map(|it| survey.water(it))
            .max_by(|a, b| a.depth.total_cmp(&b.depth));
        let is_sunk = water.is_some() && (0..8).any(|it| rim(it).sunk > 0.0);
        let is_border =
            || !look.sharp && around.clone().any(|it| survey.ground(it) != survey.ground(at));

        let mut dice = dice_of(survey.tile(at));
        let triangles: Vec<[Node; 3]> = if is_sunk || (is_fine && is_border()) {
            (0..8).map(|side| [node((1, 1)), rim(side), rim(side + 1)]).collect()
        } else {
            let first = 2 * dice.roll(0..=1) as usize;
            [[0, 2, 4], [4, 6, 0]].map(|half| half.map(|it| rim(first + it))).into()
        };
        let is_paved = look.sharp && !is_sunk;
        let own = linear(water.filter(|_| is_sunk).map_or(look.color, |it| it.color));
        let pattern = look.pattern.filter(|_| !is_sunk).or((!is_paved).then_some(Pattern::Mottled));
        let finish = pattern.map_or(Finish::Plain, Finish::Patterned);
        let is_decked = is_sunk && look.depth == 0.0 && (look.sharp || look.spans.is_some());
        // What is level with a deck would flicker through it.
        let is_seen = |triangle: &[Node; 3]| !is_decked || triangle.iter().any(|it| it.sunk > 0.0);
        for triangle in triangles.into_iter().filter(is_seen) {
            let shade = if is_paved { 1.0 } else { 1.0 + dice.offset(4) as f32 / 100.0 };
            layers.ground.add(triangle.map(|node| {
                let color = if is_paved { own } else { node.blend.unwrap_or(own * 0.5) };
                (node.point - Vec3::Y * node.sunk, finish.over(color * shade))
            }));
            if let Some(drop) = water.map(|it| it.depth * WATER_SHARE)
                && triangle.iter().any(|it| it.sunk > drop)
            {
                let wet =
                    |it: Node| (it.point - Vec3::Y * drop, Finish::Water(it.sunk - drop).over(own));
                layers.water.add_facing(Vec3::Y, triangle.map(wet));
            }
        }
        if is_decked {
            add_deck(survey, at, look, &mut layers.walls);
        }
    }
}

/// What is built stays level where the land slopes into water, and stands on piles at its edge.
fn add_deck(survey: &Survey, at: IVec2, look: &GroundLook, triangles: &mut Triangles) {
    let (place, dark) = (survey.slope(at), Rgb(look.color.0.map(|it| it / 5 * 3)));
    let mut deck =
        ModelPart::new(PartShape::Box, vec3(1.0, DECK, 1.0), Vec3::Y * -DECK / 2.0, look.color);
    deck.pattern = look.pattern;
    triangles.add_part(&deck, &place);
    for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
        let Some(water) = survey.look(at + step).filter(|it| it.depth > 0.0) else { continue };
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
