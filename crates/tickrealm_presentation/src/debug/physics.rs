//! Outlines the colliders near the player.

use bevy::{math::Affine3A, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_physics::{
    floor_groups,
    prelude::*,
    rapier::{
        parry::shape::{Shape, TypedShape},
        prelude::{Collider, CollisionGroups, Sensor},
    },
};
use tickrealm_tiles::prelude::*;

use super::{DebugGizmos, tool_spec};
use crate::client_spec;

/// The tool that draws the shapes of colliders.
pub const PHYSICS: &str = "debug.physics";

/// In tiles from the player.
const MAX_DISTANCE: f32 = 12.0;
const ARC_STEPS: u32 = 12;
const GROUND: Color = Color::srgba(0.55, 0.7, 1.0, 0.3);
const FIXED: Color = Color::srgb(0.2, 0.85, 1.0);
const MOVING: Color = Color::srgb(1.0, 0.6, 0.1);
const SENSOR: Color = Color::srgb(0.9, 0.4, 1.0);

/// Makes physics build the map's colliders around a player who walks by tiles, and so would otherwise have none.
#[derive(Component)]
#[require(NeedsGround)]
struct ColliderAnchor;

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        tool_spec(PHYSICS, "Draws the shapes of colliders.").after(super::TILES),
        draw,
    )
    .declare_system(
        client_spec(
            Phase::PostRender,
            "presentation.drop_debug_ground",
            "Frees the colliders that were built only for the debug view.",
        )
        .skip_when_empty::<With<ColliderAnchor>>(),
        despawn_anchor,
    );
}

fn despawn_anchor(
    mut commands: Commands,
    anchor: Single<Entity, With<ColliderAnchor>>,
    registry: Res<SystemRegistry>,
) {
    if registry.get(PHYSICS).is_some_and(|tool| !tool.is_enabled()) {
        commands.entity(*anchor).despawn();
    }
}

fn draw(
    mut commands: Commands,
    mut gizmos: Gizmos<DebugGizmos>,
    mut anchors: Query<&mut Location, With<ColliderAnchor>>,
    player: Single<(&Position, &GlobalTransform), With<LocalPlayer>>,
    colliders: Query<(
        &Collider,
        &GlobalTransform,
        Option<&CollisionGroups>,
        Has<EntityId>,
        Has<Sensor>,
    )>,
) {
    let (at, middle) = (player.0.tile(), player.1.translation());
    let here = Location { x: at.x, z: at.z, floor: at.floor };
    match anchors.single_mut() {
        Ok(mut place) => *place = here,
        Err(_) => _ = commands.spawn((ColliderAnchor, here)),
    }

    let this_floor = floor_groups(at.floor).filters;
    for (collider, place, groups, is_body, is_sensor) in &colliders {
        if groups.is_some_and(|groups| !groups.memberships.intersects(this_floor)) {
            continue;
        }
        let color = match collider.raw.as_typed_shape() {
            _ if is_sensor => SENSOR,
            _ if is_body => MOVING,
            TypedShape::TriMesh(_) | TypedShape::HeightField(_) => GROUND,
            _ => FIXED,
        };
        // A collider's shape is already scaled.
        let place = Affine3A::from_rotation_translation(place.rotation(), place.translation());
        outline(&*collider.raw, place, &mut |from, to| {
            if from.midpoint(to).xz().distance(middle.xz()) <= MAX_DISTANCE {
                gizmos.line(from, to, color);
            }
        });
    }
}

fn outline(shape: &dyn Shape, place: Affine3A, line: &mut dyn FnMut(Vec3, Vec3)) {
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            for (pose, part) in compound.shapes() {
                let within = Affine3A::from_rotation_translation(pose.rotation, pose.translation);
                outline(&**part, place * within, line);
            }
            return;
        }
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(ARC_STEPS),
        TypedShape::Capsule(capsule) => capsule.to_outline(ARC_STEPS),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(ARC_STEPS),
        TypedShape::Cone(cone) => cone.to_outline(ARC_STEPS),
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), edges_of(mesh.indices())),
        TypedShape::ConvexPolyhedron(hull) => {
            let (points, triangles) = hull.to_trimesh();
            (points, edges_of(&triangles))
        }
        TypedShape::HeightField(field) => {
            let (points, triangles) = field.to_trimesh();
            (points, edges_of(&triangles))
        }
        _ => shape.compute_local_aabb().to_outline(),
    };
    for edge in edges {
        let [from, to] = edge.map(|index| place.transform_point3(points[index as usize]));
        line(from, to);
    }
}

fn edges_of(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> = sides.map(|(a, b)| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}
