//! Models that are baked into a chunk, and so cost no entities.

use std::f32::consts::TAU;

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_art::prelude::*;

use super::survey::{SIDE, Survey, square};
use crate::{
    chance::{dice_of, fraction},
    facets::{Triangles, facets},
    paint::{Finish, linear},
};

/// However detailed the models of cover are, a chunk has no more of their triangles than this.
const MOST_COVER: usize = 40_000;

pub(super) fn raise_walls(survey: &Survey, triangles: &mut Triangles) {
    for &(from, to, wall) in &survey.walls {
        let model = survey.content.get::<WallLook>(wall).and_then(|it| it.model);
        // Sheared to the slope, so that posts stay upright and neighbours meet.
        let (start, along) = (survey.corner(from), survey.corner(to) - survey.corner(from));
        let across = along.cross(Vec3::Y);
        for part in model.iter().flat_map(|&model| Look::of(model).parts(&survey.content)) {
            triangles.add_part(&part, |at| {
                start + along * (at.x + 0.5) + Vec3::Y * at.y + across * at.z
            });
        }
    }
}

pub(super) fn strew_cover(survey: &Survey, triangles: &mut Triangles) {
    let (mut models, mut count) = (HashMap::<_, Vec<_>>::new(), 0);
    for at in square(0, SIDE) {
        let Some(look) = survey.look(at).filter(|it| !it.cover.is_empty()) else { continue };
        // A bank slopes away under what would stand on it.
        if square(-1, 3).any(|step| survey.water(at + step).is_some()) {
            continue;
        }
        let (slope, mut dice) = (survey.slope(at), dice_of(survey.tile(at)));
        let mut roll = || fraction(&mut dice);
        for &(model, each) in &look.cover {
            let shape = models.entry(model).or_insert_with(|| {
                let parts = Look::of(model).parts(&survey.content).into_iter();
                parts
                    .flat_map(|part| facets(&part).map(move |it| (it, Finish::of(&part))))
                    .collect()
            });
            for _ in 0..(each + roll()) as usize {
                count += shape.len();
                if count > MOST_COVER {
                    return;
                }
                let place = Transform {
                    translation: slope(vec3(roll() - 0.5, 0.0, roll() - 0.5) * 0.85),
                    rotation: Quat::from_rotation_y(roll() * TAU),
                    scale: Vec3::splat(0.7 + 0.6 * roll()),
                };
                let shade = 0.85 + 0.3 * roll();
                for (facet, finish) in &*shape {
                    // Lit much as the ground is, or a meadow would look like static.
                    let normal = (place.rotation * facet.normal() + Vec3::Y * 2.0).normalize();
                    let color = finish.over(linear(facet.color) * shade);
                    triangles.add_facing(normal, facet.corners.map(|it| (place * it, color)));
                }
            }
        }
    }
}
