//! Holds the things that a map or a spawner no longer places, with all their state, until they are wanted again.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Stashed, prelude::*};
use tickrealm_core::prelude::*;

use super::{Placing, Unplaced};
use crate::{position::Shape, prelude::*, spawner::Filled};

/// A tile, and the edge of it that is faced.
pub(crate) type Place = (Tile, Option<Edge>);

#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Kept(BTreeMap<EntityId, Thing>);

#[derive(Serialize, Deserialize)]
struct Thing {
    blueprint: Id<Blueprint>,
    /// The blueprint's id when it was taken out. A rename does not reach this.
    called: String,
    place: Place,
    /// The spawner that made it, if no map did.
    spawner: Option<EntityId>,
    state: Stashed,
}

impl Kept {
    pub(super) fn counts(&self) -> BTreeMap<Id<Blueprint>, usize> {
        let mut counts = BTreeMap::new();
        self.0.values().for_each(|it| *counts.entry(it.blueprint).or_default() += 1);
        counts
    }

    /// Whether `id` was taken out on `tick` or later.
    pub(super) fn is_since(&self, id: EntityId, tick: u64) -> bool {
        self.0.get(&id).is_some_and(|it| it.state.since() >= tick)
    }

    /// Gives things the blueprints that theirs have been renamed to, and returns those from maps.
    pub(super) fn follow_renames(
        &mut self,
        content: &Content,
    ) -> Vec<(Id<Blueprint>, Place, EntityId)> {
        let mut renamed = Vec::new();
        for (&id, thing) in &mut self.0 {
            thing.blueprint = content.renamed(thing.blueprint).unwrap_or(thing.blueprint);
            if thing.called != content.id_text(thing.blueprint) {
                content.id_text(thing.blueprint).clone_into(&mut thing.called);
                renamed.extend(thing.spawner.is_none().then_some((
                    thing.blueprint,
                    thing.place,
                    id,
                )));
            }
        }
        renamed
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
            world.entity_mut(entity).remove::<Filled>();
        }
        let homes: BTreeSet<_> = homes.into_iter().collect();
        homes.iter().for_each(|&home| world.trigger(Unplaced::handled(blueprint, home)));
        world.flush();
        let called = world.resource::<Content>().id_text(blueprint).to_owned();
        let mut stuck = Vec::new();
        for &(place, entity) in things {
            let id = EntityId::of(world, entity);
            match Stashed::take(world, entity) {
                Ok(state) => {
                    let thing = Thing { blueprint, called: called.clone(), place, spawner, state };
                    world.resource_mut::<Self>().0.insert(id, thing);
                }
                Err(why) => {
                    error!("a thing that is no longer placed stays in the world: {why}");
                    stuck.push(entity);
                }
            }
        }
        let mut placed = world.query_filtered::<(Entity, &Home, &FromBlueprint), Without<Player>>();
        let rest = placed.iter(world).filter(|(entity, home, from)| {
            from.0 == blueprint && homes.contains(&home.0) && !stuck.contains(entity)
        });
        for entity in rest.map(|it| it.0).collect::<Vec<_>>() {
            world.commands().entity(entity).retire();
        }
        world.flush();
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
            let mut placing = Placing { blueprint, home: tile, is_taken: false };
            world.trigger_ref(&mut placing);
            match facing {
                _ if placing.is_taken => return,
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
