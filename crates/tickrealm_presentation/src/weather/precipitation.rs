//! Rain, snow and the like. Drops fall in clusters, so that a downpour takes only a few hundred entities.

use std::f32::consts::TAU;

use bevy::{light::NotShadowCaster, prelude::*};
use tickrealm_art::{Precipitation, Weather, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_input::Viewpoint;
use tickrealm_tiles::prelude::*;

use super::{FADE, ShownWeather};
use crate::{
    client_spec, facets::Triangles, graphics::GraphicsDetail, material::ShapeMaterials,
    random::fraction,
};

/// Drops fall within this many tiles of the player, and from this height.
const REACH: f32 = 10.0;
const HEIGHT: f32 = 7.0;
const DROPS_IN_A_CLUSTER: usize = 8;
/// The width and the height of the space that a cluster's drops are scattered in.
const CLUSTER: Vec2 = vec2(1.2, 3.0);

/// A cluster of falling drops. It starts again elsewhere when it reaches the ground.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct FallingDrops {
    velocity: Vec3,
    ground: f32,
}

pub(super) fn plugin(app: &mut App) {
    let spec =
        client_spec(Phase::Render, "presentation.precipitation", "Moves rain, snow and the like.");
    app.declare_system(spec.after(FADE), fall);
}

fn cluster_mesh(falls: &Precipitation, dice: &mut Dice) -> Option<Mesh> {
    let (mut triangles, (width, height)) = (Triangles::default(), falls.size);
    for _ in 0..DROPS_IN_A_CLUSTER {
        let at = (Vec3::from_array([(); 3].map(|()| fraction(dice))) - vec3(0.5, 0.0, 0.5))
            * CLUSTER.xyx();
        let color = dice.pick(&falls.colors).copied().unwrap_or_default();
        triangles.add_part(
            &ModelPart::new(PartShape::Box, vec3(width, height, width), at, color),
            |it| it,
        );
    }
    triangles.into_mesh()
}

fn fall(
    mut commands: Commands,
    mut built: Local<Option<(Id<Weather>, Handle<Mesh>, Dice)>>,
    mut clusters: Query<(Entity, &mut FallingDrops, &mut Transform, &mut Visibility)>,
    (mut meshes, materials, detail): (
        ResMut<Assets<Mesh>>,
        Res<ShapeMaterials>,
        Res<GraphicsDetail>,
    ),
    (shown, map, content, time): (Res<ShownWeather>, Res<WorldMap>, Res<Content>, Res<Time>),
    viewpoint: Viewpoint,
) {
    let due = shown
        .kind
        .and_then(|id| Some((id, content.get::<Weather>(id)?.falls.as_ref()?, viewpoint.tile()?)));
    if built.take_if(|it| Some(it.0) != due.map(|it| it.0) || content.is_changed()).is_some() {
        return clusters.iter().for_each(|it| commands.entity(it.0).despawn());
    }
    let Some((id, falls, here)) = due else { return };
    let (_, mesh, dice) = built.get_or_insert_with(|| {
        let mut dice = Dice::new(0);
        (id, cluster_mesh(falls, &mut dice).map(|it| meshes.add(it)).unwrap_or_default(), dice)
    });

    let drops = falls.density * shown.strength * TAU / 2.0 * REACH * REACH;
    let wanted = (drops as usize / DROPS_IN_A_CLUSTER).min(detail.particles);
    // A new cluster starts at any height, or all would fall as one sheet.
    let mut start = |is_new: bool| {
        let mut in_circle = || Vec2::from_angle(TAU * fraction(dice)) * fraction(dice).sqrt();
        let (at, drift) =
            (vec2(here.x as f32, here.z as f32) + in_circle() * REACH, in_circle() * falls.drift);
        let ground = map.ground_point(at.x, at.y, here.floor);
        let is_sheltered = Roof::shelters(WorldMap::tile_under(ground, here.floor), &map, &content);
        let height = HEIGHT * if is_new { fraction(dice) } else { 0.7 + 0.3 * fraction(dice) };
        (
            FallingDrops { velocity: vec3(drift.x, -falls.speed, drift.y), ground: ground.y },
            Transform::from_translation(ground + Vec3::Y * height)
                .with_rotation(Quat::from_rotation_y(TAU * fraction(dice))),
            if is_sheltered { Visibility::Hidden } else { Visibility::Inherited },
        )
    };
    for _ in clusters.count()..wanted {
        commands.spawn((
            start(true),
            Mesh3d(mesh.clone()),
            materials.solid.clone(),
            NotShadowCaster,
        ));
    }
    for (number, (entity, mut cluster, mut place, mut visibility)) in
        clusters.iter_mut().enumerate()
    {
        place.translation += cluster.velocity * time.delta_secs();
        if number >= wanted {
            commands.entity(entity).despawn();
        } else if place.translation.y + CLUSTER.y < cluster.ground {
            (*cluster, *place, *visibility) = start(false);
        }
    }
}
