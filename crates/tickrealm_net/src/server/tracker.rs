//! Keeps a [`Mirror`] up to date with its world.

use bevy::{
    ecs::{query::QueryData, system::SystemState},
    prelude::*,
};
use tickrealm_core::{
    prelude::*,
    wire::{ChangeFeed, ChangeScan},
};

use super::{
    mirror::Mirror,
    record::{Access, Placement, tier_index},
    zones::Layer,
};
use crate::protocol::Protocol;

/// Their records fit in the processor's first cache.
const MOVES_AT_ONCE: usize = 128;

#[derive(QueryData)]
struct Placed {
    id: &'static EntityId,
    location: Option<&'static Location>,
    owner: Option<&'static Owner>,
    chosen: Option<&'static ChosenViewers>,
    is_private: Has<Private>,
    is_player: Has<Player>,
    is_scenery: Has<Scenery>,
}

impl PlacedItem<'_, '_> {
    fn placement(&self) -> Placement {
        let has_access_rules = self.is_private || self.owner.is_some() || self.chosen.is_some();
        let access = || Access {
            owner: self.owner.map_or(*self.id, |owner| owner.0),
            chosen: self.chosen.cloned().unwrap_or_default(),
            is_private: self.is_private,
        };
        Placement {
            layer: match self.location {
                None => Layer::Everywhere,
                Some(_) if self.is_scenery => Layer::Scenery,
                Some(_) => Layer::Actors,
            },
            location: self.location.copied().unwrap_or_default(),
            is_player: self.is_player,
            access: has_access_rules.then(|| Box::new(access())),
        }
    }
}

type AffectsPlacement = (EntityId, Location, Owner, ChosenViewers, Private, Player, Scenery);

/// Entities that gained or lost a component on which their placement depends, in that order. So one that is gone comes
/// before another that reuses its index.
#[derive(Resource)]
struct StalePlacements(Vec<Entity>);

pub(super) struct ChangeTracker {
    feeds: Vec<(usize, ChangeFeed)>,
    moves: ChangeScan<Location>,
    owners: ChangeScan<Owner>,
    viewers: ChangeScan<ChosenViewers>,
    places: SystemState<Query<'static, 'static, Placed>>,
}

fn note_stale<E: EntityEvent>(change: On<E, AffectsPlacement>, mut stale: ResMut<StalePlacements>) {
    if stale.0.last() != Some(&change.event_target()) {
        stale.0.push(change.event_target());
    }
}

impl ChangeTracker {
    pub(super) fn new(world: &mut World) -> Self {
        let present = world.query_filtered::<Entity, With<EntityId>>().iter(world).collect();
        world.insert_resource(StalePlacements(present));
        world.add_observer(note_stale::<Add>);
        world.add_observer(note_stale::<Remove>);
        let components = world.resource::<Protocol>().components.clone();
        let feeds = components.iter().map(|it| (tier_index(it.audience), (it.watch)(world)));
        Self {
            feeds: feeds.collect(),
            moves: ChangeScan::new(world),
            owners: ChangeScan::new(world),
            viewers: ChangeScan::new(world),
            places: SystemState::new(world),
        }
    }

    /// Encodes whatever changed in `world` since the last call.
    pub(super) fn update_mirror(&mut self, world: &mut World, mirror: &mut Mirror) {
        let mut stale = std::mem::take(&mut world.resource_mut::<StalePlacements>().0);
        self.owners.for_each(world, |entity, _, _| stale.push(entity));
        self.viewers.for_each(world, |entity, _, _| stale.push(entity));
        if let Ok(places) = self.places.get(world) {
            for entity in stale {
                match places.get(entity) {
                    Ok(placed) => mirror.place(entity, *placed.id, placed.placement()),
                    Err(_) => mirror.remove(entity),
                }
            }
        }
        let mut moves = Vec::new();
        self.moves.for_each(world, |entity, _, &location| moves.push((entity, location)));
        moves.chunks(MOVES_AT_ONCE).for_each(|it| mirror.relocate(it));
        for (number, (tier, feed)) in (0..).zip(&mut self.feeds) {
            feed(world, &mut |entity, _, bytes| mirror.update(entity, *tier, number, bytes));
        }
    }
}
