//! Draws roofs, and hides those that would hide the player.

use bevy::{
    math::bounding::{Aabb3d, RayCast3d},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};
use tickrealm_input::{FreeCamera, Viewpoint, prelude::*};
use tickrealm_tiles::{MapChanges, MapCursor, prelude::*};

use crate::{
    ShownFloors, client_spec,
    facets::Triangles,
    floors::{CHEST, CHOOSE_FLOORS},
    material::ShapeMaterials,
    models::Rigs,
};

/// In tiles.
const DRAW_DISTANCE: u32 = 56;
/// The band of wall between the walls and the eaves, which lets a building look taller than it is inside.
const WALL_BAND: f32 = 0.55;
const OVERHANG: f32 = 0.4;

/// On a client, a [`Roof`] that is near enough to draw.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct ShownRoof {
    area: Area,
    bounds: Aabb3d,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Render, "presentation.roofs", "Builds the roofs near the player."),
        stream,
    )
    .declare_system(
        client_spec(
            Phase::Render,
            "presentation.lift_roofs",
            "Hides roofs that would hide the player.",
        )
        .after(CHOOSE_FLOORS)
        .skip_when_empty::<With<ShownRoof>>(),
        hide_occluding,
    );
}

fn stream(
    mut commands: Commands,
    mut built: Local<HashMap<Id<Roof>, Entity>>,
    (mut built_for, mut cursor): (Local<Option<Tile>>, Local<MapCursor>),
    mut rigs: Rigs,
    (viewpoint, stacks): (Viewpoint, Res<FloorStacks>),
    (map, content, materials): (Res<WorldMap>, Res<Content>, Res<ShapeMaterials>),
) {
    let Some(here) = viewpoint.tile() else { return };
    let (before, changes) = (built_for.replace(here), map.changes(&mut cursor));
    if before.and_then(Plot::at) != Plot::at(here) || matches!(changes, MapChanges::All) {
        built.drain().for_each(|(_, old)| commands.entity(old).despawn());
    } else if before == Some(here) && changes.is_empty() {
        return;
    }
    for (id, roof) in content.iter::<Roof>() {
        let area = Area::new(Plot::translate(roof.from, here, &content), roof.area().size);
        let is_near = stacks.around(here.floor).contains(&area.corner.floor)
            && area.distance(here.on_floor(area.corner.floor).into()) <= DRAW_DISTANCE;
        if !is_near || changes.touch(area) {
            built.remove(&id).into_iter().for_each(|old| commands.entity(old).despawn());
        }
        if is_near && !built.contains_key(&id) {
            let size = vec2(area.size.width.into(), area.size.length.into());
            let (width, length) = (size.min_element(), size.max_element());
            let rise = WALL_BAND + roof.pitch * width / 2.0;
            let base = map.centre(area) + Vec3::Y * roof.height;
            let turn = if size.x > size.y {
                Quat::from_rotation_y(-90_f32.to_radians())
            } else {
                default()
            };
            let bounds =
                Aabb3d::new(base + Vec3::Y * rise * 0.35, vec3(size.x, rise * 0.7, size.y) / 2.0);

            let mut triangles = Triangles::default();
            parts(roof, width, length).iter().for_each(|part| triangles.add_part(part, |it| it));
            let mesh =
                Mesh3d(triangles.into_mesh().map(|it| rigs.meshes.add(it)).unwrap_or_default());
            let place = Transform::from_translation(base).with_rotation(turn);
            let entity = commands
                .spawn((ShownRoof { area, bounds }, mesh, materials.solid.clone(), place))
                .id();
            if let Some(crown) = roof.crown {
                let place = Transform::from_xyz(0.0, rise, length / 2.0 - 1.2);
                rigs.spawn(&mut commands, Look::of(crown), (place, ChildOf(entity)));
            }
            built.insert(id, entity);
        }
    }
}

/// With the ridge along `z`, and the top of the walls at `y` = 0.
fn parts(roof: &Roof, width: f32, length: f32) -> Vec<ModelPart> {
    use PartShape::*;
    let (rise, slant) = (roof.pitch * width / 2.0, roof.pitch.atan());
    let mut parts = Vec::new();
    let mut add = |shape, size, at, color, pattern, tilt: f32| {
        let mut part = ModelPart::new(shape, size, at, color);
        (part.pattern, part.turn[2]) = (pattern, tilt.to_degrees());
        parts.push(part);
    };
    let block = |grow: f32, height| vec3(width + grow, height, length + grow);
    add(Box, block(0.2, WALL_BAND), Vec3::Y * WALL_BAND / 2.0, roof.gable, roof.pattern, 0.0);
    add(Wedge, block(0.2, rise), Vec3::Y * (WALL_BAND + rise / 2.0), roof.gable, roof.pattern, 0.0);
    add(Box, block(0.28, 0.1), Vec3::Y * 0.03, roof.trim, None, 0.0);
    add(Box, block(0.28, 0.1).with_x(width - 0.1), Vec3::Y * WALL_BAND, roof.trim, None, 0.0);
    let (run, long) = (width / 2.0 + OVERHANG, length + 2.0 * OVERHANG);
    let (ridge, slope) = (WALL_BAND + rise + 0.1, run / slant.cos());
    add(Box, vec3(0.24, 0.18, long + 0.16), Vec3::Y * (ridge + 0.04), roof.trim, None, 0.0);
    add(
        Box,
        block(0.26, rise).with_x(0.12),
        Vec3::Y * (WALL_BAND + rise / 2.0),
        roof.trim,
        None,
        0.0,
    );
    for side in [-1.0, 1.0] {
        let (middle, tilt) =
            (vec3(side * run / 2.0, ridge - roof.pitch * run / 2.0, 0.0), -side * slant);
        add(Box, vec3(slope, 0.12, long), middle, roof.color, Some(Pattern::Shingles), tilt);
        for end in [-long / 2.0, long / 2.0] {
            add(Box, vec3(slope + 0.06, 0.22, 0.1), middle.with_z(end), roof.trim, None, tilt);
        }
        let post = block(0.26, WALL_BAND + rise / 2.0).with_x(0.1);
        add(Box, post, vec3(side * width / 4.0, post.y / 2.0, 0.0), roof.trim, None, 0.0);
    }
    parts
}

fn hide_occluding(
    mut roofs: Query<(&ShownRoof, &mut Visibility)>,
    player: Single<&Transform, With<LocalPlayer>>,
    camera: Single<&Transform, With<OrbitCamera>>,
    (floors, free): (Res<ShownFloors>, Option<Res<FreeCamera>>),
) {
    let chest = player.translation + CHEST;
    let Ok((way, length)) = Dir3::new_and_length(camera.translation - chest) else { return };
    let sight = RayCast3d::new(chest, way, length);
    for (roof, mut visibility) in &mut roofs {
        let floor = roof.area.corner.floor;
        let is_in_the_way = match &free {
            Some(free) => floor >= free.floor && !free.shows_overhead,
            None => {
                roof.area.contains(WorldMap::tile_under(chest, floor))
                    || sight.aabb_intersection_at(&roof.bounds).is_some()
            }
        };
        visibility.set_if_neq(if is_in_the_way || !floors.contains(&floor) {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        });
    }
}
