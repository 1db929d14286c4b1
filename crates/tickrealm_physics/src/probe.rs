//! Ray and shape queries.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::prelude::*;
use tickrealm_core::prelude::*;

use crate::colliders::{ColliderOwner, floor_groups};

/// Spatial queries on one floor, as of the latest step. The map has colliders only near an entity that has
/// [`NeedsGround`](crate::NeedsGround).
#[derive(SystemParam)]
pub struct Probe<'w, 's> {
    rapier: ReadRapierContext<'w, 's>,
    owners: Query<'w, 's, (Option<&'static ColliderOwner>, Has<EntityId>, Has<RigidBody>)>,
}

/// What a ray or a shape met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbeHit {
    /// The scenery, body or character that was hit. It is `None` for ground and walls.
    pub entity: Option<Entity>,
    /// The distance along the ray.
    pub distance: f32,
    /// The surface normal at the hit.
    pub normal: Vec3,
}

impl Probe<'_, '_> {
    /// The first thing along `ray`, up to `reach` away.
    pub fn ray(&self, ray: Ray3d, reach: f32, floor: i16) -> Option<ProbeHit> {
        let rapier = self.rapier.single().ok()?;
        let (collider, hit) = rapier.cast_ray_and_get_normal(
            ray.origin,
            *ray.direction,
            reach,
            true,
            solids(floor),
        )?;
        Some(ProbeHit {
            entity: self.owner(collider),
            distance: hit.time_of_impact,
            normal: hit.normal,
        })
    }

    /// The first thing that `shape` touches as its middle moves along `ray`.
    pub fn sweep(&self, shape: &Collider, ray: Ray3d, reach: f32, floor: i16) -> Option<ProbeHit> {
        let (rapier, options) =
            (self.rapier.single().ok()?, ShapeCastOptions::with_max_time_of_impact(reach));
        let (collider, hit) = rapier.cast_shape(
            ray.origin,
            Quat::IDENTITY,
            *ray.direction,
            shape.into(),
            options,
            solids(floor),
        )?;
        let normal = hit.details.map_or(-*ray.direction, |it| it.normal1);
        Some(ProbeHit { entity: self.owner(collider), distance: hit.time_of_impact, normal })
    }

    /// The scenery, bodies and free characters that `shape` overlaps, with its middle at `centre`.
    pub fn overlapping(&self, shape: &Collider, centre: Vec3, floor: i16) -> Vec<Entity> {
        let mut found = Vec::new();
        if let Ok(rapier) = self.rapier.single() {
            let filter = QueryFilter::new().groups(floor_groups(floor));
            rapier.intersect_shape(centre, Quat::IDENTITY, shape.into(), filter, |collider| {
                found.extend(self.owner(collider));
                true
            });
        }
        found
    }

    fn owner(&self, collider: Entity) -> Option<Entity> {
        match self.owners.get(collider).ok()? {
            (Some(&ColliderOwner(scenery)), ..) => Some(scenery),
            (None, has_id, is_body) => (has_id || is_body).then_some(collider),
        }
    }
}

fn solids(floor: i16) -> QueryFilter<'static> {
    QueryFilter::new().groups(floor_groups(floor)).exclude_sensors()
}
