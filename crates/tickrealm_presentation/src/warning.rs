//! Draws the warnings on the ground: red tiles, with a square that grows until the blow lands.

use bevy::{asset::RenderAssetUsages, light::NotShadowCaster, mesh::PrimitiveTopology, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_mechanics::GroundWarning;
use tickrealm_tiles::prelude::*;

use crate::client_spec;

const FILL: Color = Color::srgba(0.95, 0.15, 0.1, 0.45);
const LINE: Color = Color::srgb(1.0, 0.85, 0.3);
const LIFT: Vec3 = vec3(0.0, 0.07, 0.0);
/// The gap around each tile.
const INSET: f32 = 0.04;

/// The mesh of a warning. It is no child, since its points are in world space.
#[derive(Component)]
#[relationship(relationship_target = Drawn)]
struct Draws(Entity);

#[derive(Component)]
#[relationship_target(relationship = Draws, linked_spawn)]
struct Drawn(Vec<Entity>);

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(
        |gone: On<Remove, GroundWarning>, drawn: Query<&Drawn>, mut commands: Commands| {
            drawn
                .get(gone.entity)
                .iter()
                .flat_map(|it| it.iter())
                .for_each(|it| commands.entity(it).try_despawn());
        },
    )
    .declare_system(
        client_spec(Phase::Render, "presentation.warnings", "Draws warnings on the ground."),
        draw,
    );
}

fn draw(
    mut commands: Commands,
    mut gizmos: Gizmos,
    mut material: Local<Option<Handle<StandardMaterial>>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    warnings: Query<(Entity, &GroundWarning, &Position, Has<Drawn>)>,
    (map, now): (Res<WorldMap>, Res<SmoothTick>),
) {
    for (entity, warning, at, is_drawn) in &warnings {
        let point = |east: f32, north: f32| {
            map.ground_point(at.x as f32 + east, at.z as f32 + north, at.floor) + LIFT
        };
        if !is_drawn {
            let material = material.get_or_insert_with(|| {
                materials.add(StandardMaterial { unlit: true, ..FILL.into() })
            });
            let mesh = meshes.add(tiles_mesh(warning.radius, point));
            commands.spawn((
                Draws(entity),
                Mesh3d(mesh),
                MeshMaterial3d(material.clone()),
                NotShadowCaster,
            ));
        }
        let done = 1.0 - (warning.until as f64 - now.0) as f32 / warning.ticks.max(1) as f32;
        let reach = (f32::from(warning.radius) + 0.5) * done.clamp(0.0, 1.0);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        gizmos.linestrip(
            corners.map(|(east, north)| point(0.5 + east * reach, 0.5 + north * reach) + LIFT),
            LINE,
        );
    }
}

fn tiles_mesh(radius: u8, point: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let (low, high) = (INSET, 1.0 - INSET);
    let corners = [(low, low), (high, low), (high, high), (low, low), (high, high), (low, high)];
    let tiles = Area::around(Tile::new(0, 0), radius.min(32)).tiles();
    let points: Vec<_> = tiles
        .flat_map(|tile| {
            corners.map(|(east, north)| point(tile.x as f32 + east, tile.z as f32 + north))
        })
        .collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
        .with_computed_flat_normals()
}
