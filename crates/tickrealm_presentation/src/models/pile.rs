//! Items on the ground.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use super::{ModelInstance, ModelTriangles, Rigs, new_root};
use crate::client_spec;

const SCALE: f32 = 0.75;

/// Marks a ground item whose model is still loading, so its size is not yet known.
#[derive(Component)]
struct Unmeasured;

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Animation,
            "presentation.lay_out_piles",
            "Builds the models of ground items.",
        )
        .priority(-30),
        lay_out,
    );
}

fn lay_out(
    mut commands: Commands,
    mut rigs: Rigs,
    piles: Query<(Entity, &Pile, Option<&ModelInstance>), Or<(Changed<Pile>, With<Unmeasured>)>>,
    outlines: Res<ModelTriangles>,
) {
    for (entity, pile, old) in &piles {
        let Some(stack) = pile.stack() else { continue };
        let rig = rigs.get(ItemLook::of(stack.item, &rigs.content));
        let Some(facets) = outlines.get(rig.look, &rigs.content) else {
            commands.entity(entity).insert(Unmeasured);
            continue;
        };
        let bounds =
            Aabb3d::from_point_cloud(Isometry3d::IDENTITY, facets.iter().flat_map(|it| it.corners));
        let half = Vec3::from(bounds.half_size());
        let (tilt, rise) = if half.y > 1.5 * half.z { (-FRAC_PI_2, half.z) } else { (0.0, half.y) };
        // Each kind of item gets its own angle, so that all the items in a heap can be seen.
        let spin = Quat::from_rotation_y(stack.item.index() as f32 * 2.4);
        let rotation = spin * Quat::from_rotation_x(tilt);
        let middle = spin * Vec3::X * 0.15 + Vec3::Y * (rise * SCALE + 0.02);
        let translation = middle - rotation * Vec3::from(bounds.center()) * SCALE;

        let root = new_root(
            &mut commands,
            entity,
            old,
            Transform { translation, rotation, scale: Vec3::splat(SCALE) },
        );
        rigs.show(&mut commands, rig.clone(), root, None);
        let shape = Clickable::new([Aabb3d::new(Vec3::Y * 0.1, vec3(0.3, 0.1, 0.3))]);
        commands
            .entity(entity)
            .remove::<Unmeasured>()
            .insert((ModelInstance::new(rig, root), shape));
    }
}
