//! Finds what is under the pointer.

use std::sync::Arc;

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume, RayCast3d},
    prelude::*,
};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Viewpoint, input_spec, prelude::*};

/// The system that fills [`PointerTarget`]. A HUD sets [`HudFocus`] before it.
pub const FIND_POINTED: &str = "input.point";

const MAX_DISTANCE: f32 = 100.0;
/// Added around each box, so that thin things are easy to hit.
const MARGIN: f32 = 0.1;

/// An entity's hit boxes for the pointer, in its local space.
#[derive(Component, Clone, Debug)]
pub struct Clickable {
    bounds: Aabb3d,
    boxes: Arc<[Aabb3d]>,
}

impl Clickable {
    /// Uses `boxes` as hit boxes. A box that is not finite, or whose `min` exceeds its `max`, is skipped.
    pub fn new(boxes: impl IntoIterator<Item = Aabb3d>) -> Self {
        let is_valid = |it: &Aabb3d| (it.max - it.min).is_finite() && it.min.cmple(it.max).all();
        let boxes: Arc<[_]> =
            boxes.into_iter().filter(is_valid).map(|it| it.grow(Vec3A::splat(MARGIN))).collect();
        let bounds = boxes.iter().copied().reduce(|all, next| all.merge(&next));
        Self { bounds: bounds.unwrap_or(Aabb3d::new(Vec3::ZERO, Vec3::ZERO)), boxes }
    }

    /// How far it rises above the entity's origin.
    pub fn height(&self) -> f32 {
        self.bounds.max.y
    }

    fn distance_along(&self, ray: Ray3d, transform: &GlobalTransform) -> Option<f32> {
        let to_local = transform.affine().inverse();
        let direction = Dir3::new(to_local.transform_vector3(*ray.direction)).ok()?;
        let cast = RayCast3d::new(to_local.transform_point3(ray.origin), direction, MAX_DISTANCE);
        cast.aabb_intersection_at(&self.bounds)?;
        self.boxes.iter().filter_map(|it| cast.aabb_intersection_at(it)).min_by(f32::total_cmp)
    }
}

/// What the pointer is over in the world, or the target of the keys or the gamepad. It is empty while the
/// HUD is in use.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct PointerTarget {
    /// The position of the pointer or the target in the window.
    pub at: Option<Vec2>,
    /// The entities on the player's floor, nearest first. The player's own character is left out.
    pub entities: Vec<Entity>,
    /// The ground tile under the pointer.
    pub tile: Option<Tile>,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PointerTarget>().declare_system(
        input_spec(FIND_POINTED, "Finds what is under the pointer.").after(READ_DEVICES),
        find_pointed,
    );
}

fn find_pointed(
    mut pointed: ResMut<PointerTarget>,
    controls: Res<Controls>,
    camera: Single<(&Camera, &GlobalTransform), With<OrbitCamera>>,
    viewpoint: Viewpoint,
    targets: Query<
        (Entity, &Clickable, &GlobalTransform, &ViewVisibility, Option<&Position>),
        Without<LocalPlayer>,
    >,
    map: Res<WorldMap>,
    hud: Res<HudFocus>,
) {
    *pointed = default();
    let (camera, camera_transform) = *camera;
    let at = controls.pointer.filter(|_| !hud.pointer);
    let (Some(ray), Some(Tile { floor, .. })) =
        (at.and_then(|at| camera.viewport_to_world(camera_transform, at).ok()), viewpoint.tile())
    else {
        return;
    };
    let mut hits: Vec<_> = targets
        .iter()
        .filter(|(.., visibility, at)| visibility.get() && at.is_none_or(|it| it.floor == floor))
        .filter_map(|(entity, shape, transform, ..)| {
            Some((shape.distance_along(ray, transform)?, entity))
        })
        .collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    *pointed = PointerTarget {
        at,
        entities: hits.into_iter().map(|(_, entity)| entity).collect(),
        tile: raycast_ground(ray, &map, floor),
    };
}

/// Finds the tile that `ray` hits by ray marching, in steps that shorten near the ground.
fn raycast_ground(ray: Ray3d, map: &WorldMap, floor: i16) -> Option<Tile> {
    let mut travelled = 0.0;
    while travelled < MAX_DISTANCE {
        let point = ray.get_point(travelled);
        let clearance = point.y - map.ground_point(point.x, -point.z, floor).y;
        let tile = WorldMap::tile_under(point, floor);
        if clearance < 0.01 && map.surface(tile).is_some() {
            return Some(tile);
        }
        travelled += (clearance.abs() / 2.0).max(0.05);
    }
    None
}
