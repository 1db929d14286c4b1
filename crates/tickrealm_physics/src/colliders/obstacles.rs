//! Gives dynamic bodies their colliders, and spawns a collider for each piece of scenery on built ground.

use std::collections::BTreeSet;

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};
use bevy_rapier3d::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{MapCursor, Warp, prelude::*};

use super::{
    GroundColliders,
    chunk::{WALL_THICKNESS, chunks_under, default_height, standing_boxes},
    floor_groups,
    index::SceneryIndex,
    shapes::{ColliderSection, ShapeCache},
};
use crate::body::DynamicBody;

/// Objects are a little smaller than their tiles, so that a walker does not catch on them in passing.
const INSET: f32 = 0.2;

/// Points to the collider of a piece of scenery. That is a separate entity, because rendering moves the scenery's own
/// transform.
#[derive(Component)]
#[component(on_discard = despawn_collider)]
pub(super) struct Obstacle(Option<Entity>);

#[derive(Component)]
pub(crate) struct ColliderOwner(pub(crate) Entity);

fn despawn_collider(mut world: DeferredWorld, context: HookContext) {
    if let Some(&Obstacle(Some(collider))) = world.get(context.entity) {
        world.commands().entity(collider).try_despawn();
    }
}

#[derive(QueryData)]
pub(super) struct SceneryPiece {
    entity: Entity,
    position: &'static Position,
    size: Option<&'static Footprint>,
    facing: Option<&'static Facing>,
    blocks: Option<&'static Blocks>,
    door: Option<&'static Door>,
    looks: (Option<&'static FromBlueprint>, Option<&'static Visual>),
    is_warp: Has<Warp>,
    has_obstacle: Has<Obstacle>,
}

impl SceneryPieceItem<'_, '_> {
    fn area(&self) -> Area {
        Area::new(self.position.tile(), self.size.copied().unwrap_or_default())
    }

    fn plain_shape(&self, turn: Quat) -> Option<Collider> {
        let (height, size) =
            (default_height(*self.blocks.filter(|_| !self.is_warp)?)?, self.area().size);
        Some(standing_boxes([match self.door {
            Some(_) => (Vec3::Z / 2.0, vec3(1.0, height, WALL_THICKNESS)),
            None => {
                let size =
                    vec3(f32::from(size.width) - INSET, height, f32::from(size.length) - INSET);
                (Vec3::ZERO, (turn * size).abs())
            }
        }]))
    }
}

type Reshaped = Or<(Changed<Position>, Changed<Door>, Changed<Blocks>, Changed<Visual>)>;

pub(super) fn update_colliders(
    mut commands: Commands,
    mut ground: ResMut<GroundColliders>,
    mut shapes: ResMut<ShapeCache>,
    mut index: ResMut<SceneryIndex>,
    bodies: Query<
        (Entity, &Location, (Option<&FromBlueprint>, Option<&Visual>)),
        (With<DynamicBody>, With<Transform>, Without<Collider>),
    >,
    scenery: Query<SceneryPiece, (With<Scenery>, Without<DynamicBody>)>,
    reshaped: Query<SceneryPiece, (With<Scenery>, Without<DynamicBody>, Reshaped)>,
    shaped: Query<Entity, Or<(With<Obstacle>, With<DynamicBody>)>>,
    (map, content, mut cursor): (Res<WorldMap>, Res<Content>, Local<MapCursor>),
) {
    shapes.poll(&content);
    let changes = map.changes(&mut cursor);
    if content.is_changed() {
        shaped.iter().for_each(|it| _ = commands.entity(it).remove::<(Obstacle, Collider)>());
    }
    for (body, place, looks) in &bodies {
        if let Some(collider) = shapes.get(looks, true, &content) {
            commands.entity(body).insert((collider, floor_groups(place.floor)));
        }
    }
    if ground.is_empty() && ground.changed.is_empty() {
        index.is_current = false;
        return;
    }

    if !std::mem::replace(&mut index.is_current, true) {
        scenery.iter().for_each(|piece| index.place(piece.entity, piece.area()));
    }
    let mut due = BTreeSet::new();
    for piece in &reshaped {
        index.place(piece.entity, piece.area());
        due.insert(piece.entity);
    }
    let affected = scenery.iter_many(ground.changed.iter().flat_map(|chunk| index.on(chunk)));
    let misplaced = affected.filter(|piece| {
        piece.has_obstacle != ground.touches(piece.area()) || changes.touch(piece.area())
    });
    due.extend(misplaced.map(|piece| piece.entity));

    let mut is_waiting = false;
    for piece in scenery.iter_many(due) {
        let mut entity = commands.entity(piece.entity);
        entity.remove::<Obstacle>();
        if !ground.touches(piece.area()) {
            continue;
        }
        let stance = map.stance(piece.area(), piece.facing.copied().unwrap_or_default());
        let shape = if piece.door.is_some_and(|door| door.open) {
            None
        } else if piece.looks.0.is_none_or(|it| content.get::<ColliderSection>(it.0).is_none()) {
            piece.plain_shape(stance.rotation)
        } else if let Some(shape) = shapes.get(piece.looks, false, &content) {
            Some(shape)
        } else {
            is_waiting = true;
            ground.changed.extend(chunks_under(piece.area()));
            continue;
        };
        let place = (stance, floor_groups(piece.position.floor), ColliderOwner(piece.entity));
        let collider = shape.map(|shape| entity.commands().spawn((shape, place)).id());
        entity.insert(Obstacle(collider));
    }
    if !is_waiting {
        ground.finish();
    }
}
