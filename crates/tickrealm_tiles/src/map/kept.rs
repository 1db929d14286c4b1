//! Holds the things that a map or a spawner no longer places, with all their state, until they are wanted again.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Stashed, prelude::*};
use tickrealm_core::prelude::*;

use super::Unplaced;
use crate::{position::Shape, prelude::*, spawner::Filled};

/// A tile, and the edge of it that is faced.
pub(crate) type Place = (Tile, Option<Edge>);

#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Kept(BTreeMap<EntityId, Thing>);

#[derive(Serialize, Deserialize)]
struct Thing {
    blueprint: Id<Blueprint>,
    place: Place,
    /// The spawner that made it, if no map did.
    spawner: Option<EntityId>,
    state: Stashed,
}

/// Spares an entity from the [`Unplaced`] that is about it.
#[derive(Component)]
pub(super) struct ToBeKept;

impl Kept {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn contains(&self, id: EntityId) -> bool {
        self.0.contains_key(&id)
    }

    /// Those of `blueprint` that came from `spawner`, or else from a map, each with its last place. The latest
    /// to have gone come first.
    pub(crate) fn of(
        &self,
        blueprint: Id<Blueprint>,
        spawner: Option<EntityId>,
    ) -> impl Iterator<Item = (Place, EntityId)> {
        let things =
            self.0.iter().filter(|(_, it)| (it.blueprint, it.spawner) == (blueprint, spawner));
        let mut things: Vec<_> = things.collect();
        things.sort_by_key(|(_, it)| Reverse(it.state.since()));
        things.into_iter().map(|(&id, it)| (it.place, id))
    }

    /// Unplaces `blueprint` at each of `homes`, and keeps those of its entities that are listed in `things`.
    pub(crate) fn unplace(
        world: &mut World,
        (blueprint, spawner): (Id<Blueprint>, Option<EntityId>),
        homes: impl IntoIterator<Item = Tile>,
        things: &[(Place, Entity)],
    ) {
        for &(_, entity) in things {
            // A spawner's own things are kept with it.
            world.entity_mut(entity).insert(ToBeKept).remove::<Filled>();
        }
        homes.into_iter().for_each(|home| world.trigger(Unplaced { blueprint, home }));
        world.flush();
        for &(place, entity) in things {
            let id = EntityId::of(world, entity);
            match Stashed::take(world, entity) {
                Ok(state) => {
                    _ = world
                        .resource_mut::<Self>()
                        .0
                        .insert(id, Thing { blueprint, place, spawner, state })
                }
                Err(why) => error!("a thing that is no longer placed stays in the world: {why}"),
            }
        }
    }

    /// Puts the thing `kept` at `place`, or else a new one.
    pub(crate) fn place(
        world: &mut World,
        blueprint: Id<Blueprint>,
        place: Place,
        kept: Option<EntityId>,
    ) {
        let (tile, facing) = place;
        let at = (Position::new(tile), Home(tile));
        let Some((entity, before)) = kept.and_then(|id| Self::put_back(world, id)) else {
            match facing {
                Some(edge) => world.spawn_blueprint(blueprint, (at, Facing(edge))),
                None => world.spawn_blueprint(blueprint, at),
            };
            return;
        };
        if before != place {
            let content = world.resource::<Content>().clone();
            let mut entity = world.entity_mut(entity);
            entity.insert(at).trigger(Interrupted::new);
            if before.1 != facing {
                entity.insert(facing.map(Facing).unwrap_or_default());
                content.get::<Shape>(blueprint).inspect(|it| it.spawn(&mut entity, &content));
            }
        }
    }

    fn put_back(world: &mut World, id: EntityId) -> Option<(Entity, Place)> {
        let thing = world.resource_mut::<Self>().0.remove(&id)?;
        match thing.state.put_back(world) {
            Ok(entity) => Some((entity, thing.place)),
            Err(why) => {
                warn!("a thing is placed anew, and the old one is still kept: {why}");
                world.resource_mut::<Self>().0.insert(id, thing);
                None
            }
        }
    }
}
