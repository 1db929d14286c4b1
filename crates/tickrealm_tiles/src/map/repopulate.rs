//! Spawns, moves and removes entities after an [edit](WorldMap::edit) of a few tiles.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    Place, Placement, PlacementStash,
    populate::{PASTE_TICKS, Placed, has_own_state},
};
use crate::{entities_near, prelude::*};

/// `changed` has each tile whose placement has changed, with the old and the new.
pub(super) fn repopulate(
    world: &mut World,
    changed: &[(Tile, Option<Placement>, Option<Placement>)],
    moves: &[(Tile, Tile)],
) {
    let mut by_blueprint = BTreeMap::<_, [BTreeSet<Place>; 2]>::new();
    for &(tile, old, new) in changed {
        for (side, placement) in [old, new].into_iter().enumerate() {
            if let Some(Placement { blueprint, facing }) = placement {
                by_blueprint.entry(blueprint).or_default()[side].insert((tile, facing));
            }
        }
    }

    let (moves, mut due) =
        (BTreeMap::from_iter(moves.iter().map(|&(from, to)| (to, from))), Vec::new());
    for (blueprint, [old, new]) in by_blueprint {
        let mut placed = world.resource_mut::<Placed>();
        old.iter().for_each(|&(tile, facing)| _ = placed.0.remove(&(tile, facing, blueprint)));
        placed.0.extend(new.iter().map(|&(tile, facing)| (tile, facing, blueprint)));
        // What moves to where nothing is placed yet, as when a paste is undone, is stashed as if it stood there.
        let is_unplaced = |to: Tile| new.range((to, None)..).next().is_none_or(|it| it.0 != to);
        let detours =
            moves.iter().filter(|it| is_unplaced(*it.0)).map(|(&to, &from)| (from, to)).collect();
        remove(world, blueprint, &old, !new.is_empty(), &detours);
        due.extend(assign(world, blueprint, &new, &moves).into_iter().map(|it| (blueprint, it)));
    }
    for (blueprint, (place, id)) in due {
        PlacementStash::place(world, blueprint, place, id);
    }
    world.flush();
}

/// Stashes the entities at `places`. Scenery that has no state of its own is retired, unless it `may_move`.
fn remove(
    world: &mut World,
    blueprint: Id<Blueprint>,
    places: &BTreeSet<Place>,
    may_move: bool,
    detours: &BTreeMap<Tile, Tile>,
) {
    let is_from = |entity: &EntityRef, (tile, _): Place| {
        entity.get() == Some(&Home(tile))
            && entity.get() == Some(&FromBlueprint(blueprint))
            && !entity.contains::<Summoned>()
            && !entity.contains::<Player>()
    };
    let (mut found, mut away) = (Vec::new(), BTreeMap::new());
    for &place in places {
        // Two doors may share a tile.
        let here = entities_near(world, place.0.into(), 0).filter(|it| is_from(it, place));
        match here.min_by_key(|it| {
            (it.get::<Facing>().map(|it| it.0) != place.1, it.get::<EntityId>().copied())
        }) {
            Some(entity) => found.push((place, entity.id())),
            None => _ = away.insert(place.0, place),
        }
    }
    if !away.is_empty() {
        let mut all = world.query::<(EntityRef, &Home)>();
        let strays =
            all.iter(world).filter_map(|(entity, home)| Some((*away.get(&home.0)?, entity)));
        found.extend(
            strays
                .filter(|(place, entity)| is_from(entity, *place))
                .map(|(place, entity)| (place, entity.id())),
        );
    }
    let (mut kept, rest): (Vec<_>, Vec<_>) = found.into_iter().partition(|&(_, entity)| {
        let entity = world.entity(entity);
        may_move || entity.contains::<Actor>() || has_own_state(world, entity)
    });
    for ((tile, _), entity) in &mut kept {
        if let Some(&to) = detours.get(tile) {
            *tile = to;
            world.entity_mut(*entity).insert((Position::new(to), Home(to)));
        }
    }
    PlacementStash::stash(world, (blueprint, None), &places.iter().map(|it| it.0).collect(), &kept);
    rest.into_iter().for_each(|(_, entity)| world.entity_mut(entity).retire());
    world.flush();
}

/// Each of `places`, with the stashed entity that goes there, if any. `moves` has the tile that each came from.
fn assign(
    world: &World,
    blueprint: Id<Blueprint>,
    places: &BTreeSet<Place>,
    moves: &BTreeMap<Tile, Tile>,
) -> Vec<(Place, Option<EntityId>)> {
    let stash = world.resource::<PlacementStash>();
    let mut stashed: Vec<_> = stash.entries_for(blueprint, None).collect();
    let lately = world.resource::<CurrentTick>().0.saturating_sub(PASTE_TICKS);
    let mut layout: Vec<_> = places.iter().map(|&place| (place, None)).collect();
    let rules: [&dyn Fn(Tile, &(Place, EntityId)) -> bool; 3] = [
        &|tile, entry| moves.get(&tile) == Some(&entry.0.0),
        &|tile, entry| tile == entry.0.0,
        &|_, entry| stash.stashed_since(entry.1, lately),
    ];
    for fits in rules {
        for (place, id) in layout.iter_mut().filter(|it| it.1.is_none()) {
            *id = stashed.iter().position(|it| fits(place.0, it)).map(|at| stashed.remove(at).1);
        }
    }
    layout
}
