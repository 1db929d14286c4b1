//! Stashes entities that a map or a spawner no longer places, with all their state, until they are placed again.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{StashedEntity, prelude::*};
use tickrealm_core::prelude::*;

use super::{PlacementRemoved, Placing};
use crate::{position::Shape, prelude::*, spawner::SpawnedGroup};

/// A tile, and the edge of it that is faced.
pub(crate) type Place = (Tile, Option<Edge>);

#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct PlacementStash(BTreeMap<EntityId, StashEntry>);

#[derive(Serialize, Deserialize)]
struct StashEntry {
    blueprint: Id<Blueprint>,
    /// The blueprint's id when the entity was stashed. It is plain text, so a rename does not update it.
    called: String,
    place: Place,
    /// The spawner that made it, if no map did.
    spawner: Option<EntityId>,
    state: StashedEntity,
}

impl PlacementStash {
    pub(super) fn counts(&self) -> BTreeMap<Id<Blueprint>, usize> {
        let mut counts = BTreeMap::new();
        self.0.values().for_each(|it| *counts.entry(it.blueprint).or_default() += 1);
        counts
    }

    /// Whether `id` was stashed on `tick` or later.
    pub(super) fn stashed_since(&self, id: EntityId, tick: u64) -> bool {
        self.0.get(&id).is_some_and(|it| it.state.since() >= tick)
    }

    /// Updates entries whose blueprint has been renamed. Returns the renamed entries that came from maps.
    pub(super) fn apply_renames(
        &mut self,
        content: &Content,
    ) -> Vec<(Id<Blueprint>, Place, EntityId)> {
        let mut renamed = Vec::new();
        for (&id, entry) in &mut self.0 {
            entry.blueprint = content.renamed(entry.blueprint).unwrap_or(entry.blueprint);
            if entry.called != content.id_text(entry.blueprint) {
                content.id_text(entry.blueprint).clone_into(&mut entry.called);
                renamed.extend(entry.spawner.is_none().then_some((
                    entry.blueprint,
                    entry.place,
                    id,
                )));
            }
        }
        renamed
    }

    pub(super) fn contains(&self, id: EntityId) -> bool {
        self.0.contains_key(&id)
    }

    /// The stashed entities of `blueprint` that came from `spawner` (or from a map, if it is `None`), each with its
    /// last place. The most recently stashed come first.
    pub(crate) fn entries_for(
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

    /// Triggers [`PlacementRemoved`] for `blueprint` at each of `homes`. The entities in `things` are stashed, and any others
    /// of that blueprint with one of those homes are retired.
    pub(crate) fn unplace(
        world: &mut World,
        (blueprint, spawner): (Id<Blueprint>, Option<EntityId>),
        homes: impl IntoIterator<Item = Tile>,
        things: &[(Place, Entity)],
    ) {
        let homes: BTreeSet<_> = homes.into_iter().collect();
        let stuck = Self::stash(world, (blueprint, spawner), &homes, things);
        let mut placed = world.query_filtered::<(Entity, &Home, &FromBlueprint), Without<Player>>();
        let rest = placed.iter(world).filter(|(entity, home, from)| {
            from.0 == blueprint && homes.contains(&home.0) && !stuck.contains(entity)
        });
        for entity in rest.map(|it| it.0).collect::<Vec<_>>() {
            world.commands().entity(entity).retire();
        }
        world.flush();
    }

    /// The same, but retires nothing. Returns the entities that could not be stashed.
    pub(super) fn stash(
        world: &mut World,
        (blueprint, spawner): (Id<Blueprint>, Option<EntityId>),
        homes: &BTreeSet<Tile>,
        things: &[(Place, Entity)],
    ) -> Vec<Entity> {
        for &(_, entity) in things {
            // If the entity is a spawner, this stashes its group too.
            world.entity_mut(entity).remove::<SpawnedGroup>();
        }
        homes.iter().for_each(|&home| world.trigger(PlacementRemoved::handled(blueprint, home)));
        world.flush();
        let called = world.resource::<Content>().id_text(blueprint).to_owned();
        let mut stuck = Vec::new();
        for &(place, entity) in things {
            let id = EntityId::of(world, entity);
            match StashedEntity::take(world, entity) {
                Ok(state) => {
                    let entry =
                        StashEntry { blueprint, called: called.clone(), place, spawner, state };
                    world.resource_mut::<Self>().0.insert(id, entry);
                }
                Err(why) => {
                    error!(
                        "could not stash an entity that is no longer placed, so it stays: {why}"
                    );
                    stuck.push(entity);
                }
            }
        }
        stuck
    }

    /// Restores the stashed entity `stashed` at `place`. If there is none, or that fails, it spawns a new one.
    pub(crate) fn place(
        world: &mut World,
        blueprint: Id<Blueprint>,
        place: Place,
        stashed: Option<EntityId>,
    ) {
        let (tile, facing) = place;
        let at = (Position::new(tile), Home(tile));
        let Some((entity, before)) = stashed.and_then(|id| Self::put_back(world, id)) else {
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
        let entry = world.resource_mut::<Self>().0.remove(&id)?;
        match entry.state.put_back(world) {
            Ok(entity) => Some((entity, entry.place)),
            Err(why) => {
                warn!(
                    "could not restore an entity, so it stays stashed and a new one spawns: {why}"
                );
                world.resource_mut::<Self>().0.insert(id, entry);
                None
            }
        }
    }
}
