//! Spawns what the map places. When the map of a saved or reloaded world is edited, entities move to their new places
//! and keep their state.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    tell_operators,
    wire::{DeclaredState, Storage},
};

use super::{
    BUILD_MAP,
    moves::{Assignment, Layout, LayoutHistory, MapEdit},
    stash::{Place, PlacementStash},
};
use crate::prelude::*;
use crate::systems::POPULATE;

/// If a blueprint has more places than this, as a forest's trees do, only its entities with state of their own are
/// tracked through map edits.
const MAX_FULLY_TRACKED: usize = 500;
/// Key prefixes of state that is not worth preserving: a new entity gets it from its blueprint, or it soon expires.
const DISPOSABLE_STATE: [&str; 9] = [
    "art.",
    "combat.",
    "content.",
    "core.",
    "net.",
    "physics.",
    "skills.next_hop",
    "skills.wear",
    "tiles.",
];
/// An entity that is removed from a map is reused if its blueprint is placed elsewhere within this many ticks. This
/// makes cut and paste work.
pub(super) const PASTE_TICKS: u64 = 1_000;

#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Placed(pub(super) BTreeSet<(Tile, Option<Edge>, Id<Blueprint>)>);

/// The map no longer places this blueprint here. Every entity of the blueprint with this [`Home`] leaves the world.
#[derive(Event, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct PlacementRemoved {
    /// The blueprint that was placed.
    pub blueprint: Id<Blueprint>,
    /// Where.
    pub home: Tile,
    /// Whether the code that triggered the event removes the entities itself, in one batch.
    is_handled: bool,
}

impl PlacementRemoved {
    /// For a plugin that takes something off the map.
    pub fn new(blueprint: Id<Blueprint>, home: Tile) -> Self {
        Self { blueprint, home, is_handled: false }
    }

    pub(super) fn handled(blueprint: Id<Blueprint>, home: Tile) -> Self {
        Self { blueprint, home, is_handled: true }
    }
}

/// A map or a spawner is about to spawn a new entity.
#[derive(Event, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Placing {
    /// What.
    pub blueprint: Id<Blueprint>,
    /// Where.
    pub home: Tile,
    /// An observer sets this if it will fill the place itself, as for a mob that is waiting to respawn.
    pub is_taken: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Placed>()
        .declare_state_resource::<Placed>("tiles.placed")
        .init_resource::<PlacementStash>()
        .declare_state_resource::<PlacementStash>("tiles.kept")
        .init_resource::<LayoutHistory>()
        .declare_state_resource::<LayoutHistory>("tiles.layouts")
        .add_observer(retire_unplaced)
        .declare_system(
            SystemSpec::once(POPULATE, "Spawns what the map places.")
                .in_stage(LaunchStage::Map)
                .and_on_reload()
                .only_on(Role::Server)
                .after(BUILD_MAP),
            populate,
        );
}

fn by_blueprint(placed: &Placed) -> BTreeMap<Id<Blueprint>, BTreeSet<Place>> {
    let mut places = BTreeMap::<_, BTreeSet<_>>::new();
    for &(tile, facing, blueprint) in &placed.0 {
        places.entry(blueprint).or_default().insert((tile, facing));
    }
    places
}

fn populate(world: &mut World) {
    let placements = world.resource::<WorldMap>().placements.iter();
    let wanted =
        Placed(placements.map(|(&(tile, _), it)| (tile, it.facing, it.blueprint)).collect());
    let (before, after) = (by_blueprint(world.resource()), by_blueprint(&wanted));
    let content = world.resource::<Content>().clone();
    let edits = world.resource_mut::<LayoutHistory>().update_bounds(&content);
    restore_renamed(world, &before);
    let (stashed_before, none) = (world.resource::<PlacementStash>().counts(), BTreeSet::new());

    let (mut homes, mut due) = (Homes::new(world), BTreeMap::new());
    for &blueprint in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let [old, new] = [&before, &after].map(|it| it.get(&blueprint).unwrap_or(&none));
        if old != new {
            let layout = homes.layout(world, blueprint, old);
            let places = rearrange(world, blueprint, (old, new), layout, &edits);
            due.extend(
                places.into_iter().map(|((tile, facing), id)| ((tile, facing, blueprint), id)),
            );
        }
    }
    for ((tile, facing, blueprint), id) in due {
        PlacementStash::place(world, blueprint, (tile, facing), id);
    }
    world.insert_resource(wanted);

    let mut stashed = world.resource::<PlacementStash>().counts();
    if world.contains_resource::<Reloaded>() {
        stashed.retain(|blueprint, count| Some(&*count) > stashed_before.get(blueprint));
    }
    if !stashed.is_empty() {
        let stashed: Vec<_> = stashed
            .iter()
            .map(|(&id, count)| format!("{count} of `{}`", content.id_text(id)))
            .collect();
        let text = printable(&format!(
            "No longer placed: {}. Their state is kept for when they are back.",
            stashed.join(", ")
        ));
        warn!("{text}");
        tell_operators(world, text);
    }
}

/// If a blueprint's rename is declared late, the old entities have been stashed and new ones stand in their places.
/// This swaps them back.
fn restore_renamed(world: &mut World, placed: &BTreeMap<Id<Blueprint>, BTreeSet<Place>>) {
    let content = world.resource::<Content>().clone();
    let renamed = world.resource_mut::<PlacementStash>().apply_renames(&content);
    if renamed.is_empty() {
        return;
    }
    let homes = Homes::new(world);
    for (blueprint, place, id) in renamed {
        let standing = homes.0.get(&(blueprint, place.0)).and_then(BTreeSet::last);
        let stand_in =
            standing.filter(|&&it| it > id).and_then(|&it| world.resource::<EntityIndex>().get(it));
        if let Some(stand_in) = stand_in
            && placed.get(&blueprint).is_some_and(|it| it.contains(&place))
        {
            PlacementStash::unplace(world, (blueprint, None), [], &[(place, stand_in)]);
            PlacementStash::place(world, blueprint, place, Some(id));
        }
    }
}

/// Stashes the entities that must move or go. Returns each place that must be filled, with the stashed entity to put
/// there, if any.
fn rearrange(
    world: &mut World,
    blueprint: Id<Blueprint>,
    (old, new): (&BTreeSet<Place>, &BTreeSet<Place>),
    before: Layout,
    edits: &[MapEdit],
) -> Vec<(Place, Option<EntityId>)> {
    let (stashed, mut after) = (world.resource::<PlacementStash>(), Assignment::new(new.clone()));
    let present: BTreeSet<_> = before.values().collect();
    let earlier = world.resource::<LayoutHistory>().recall(blueprint, new).into_iter().flatten();
    after.assign(
        earlier
            .filter(|(_, id)| present.contains(id) || stashed.contains(**id))
            .map(|(&place, &id)| (place, id)),
    );
    for edit in edits {
        let moves = edit.moves(old, new).into_iter();
        after.assign(moves.filter_map(|(from, to)| Some((to, *before.get(&from)?))));
    }
    after.assign(before.clone());
    let mut away: Vec<_> = stashed.entries_for(blueprint, None).collect();
    after.assign(away.iter().copied());
    after.move_rest(&before, |place| !old.contains(place));
    let lately = world.resource::<CurrentTick>().0.saturating_sub(PASTE_TICKS);
    away.retain(|it| stashed.stashed_since(it.1, lately));
    after.move_rest(&away.into_iter().rev().collect(), |place| !old.contains(place));
    let after = after.layout;

    // `PlacementRemoved` cannot tell apart two entities on different edges of one tile, so both go and one is restored.
    let is_changed =
        |place: &&Place| !new.contains(*place) || before.get(*place) != after.get(*place);
    let homes: BTreeSet<_> = old.iter().filter(is_changed).map(|it| it.0).collect();
    let index = world.resource::<EntityIndex>();
    let leaving = before.iter().filter(|(place, _)| homes.contains(&place.0));
    let leaving: Vec<_> =
        leaving.filter_map(|(&place, &id)| Some((place, index.get(id)?))).collect();
    PlacementStash::unplace(world, (blueprint, None), homes.iter().copied(), &leaving);
    world.resource_mut::<LayoutHistory>().record(blueprint, old, before);

    let empty = new.iter().filter(|place| !old.contains(*place) || homes.contains(&place.0));
    empty.map(|place| (*place, after.get(place).copied())).collect()
}

/// The entities that have each home, by blueprint, oldest first.
struct Homes(BTreeMap<(Id<Blueprint>, Tile), BTreeSet<EntityId>>);

impl Homes {
    fn new(world: &mut World) -> Self {
        let mut things = world
            .query_filtered::<(&EntityId, &FromBlueprint, &Home), (Without<Player>, Without<Summoned>)>();
        let mut homes = BTreeMap::<_, BTreeSet<_>>::new();
        for (&id, from, home) in things.iter(world) {
            homes.entry((from.0, home.0)).or_default().insert(id);
        }
        Self(homes)
    }

    /// The entities at `places` that are worth tracking. A place whose mob is currently dead has none.
    fn layout(
        &mut self,
        world: &World,
        blueprint: Id<Blueprint>,
        places: &BTreeSet<Place>,
    ) -> Layout {
        let entity = |id| world.resource::<EntityIndex>().get(id).map(|it| world.entity(it));
        let find = |&(tile, facing): &Place| {
            let ids = self.0.get_mut(&(blueprint, tile))?;
            let faces = |id: &&EntityId| {
                entity(**id).and_then(|it| it.get()).map(|it: &Facing| it.0) == facing
            };
            let id = *ids.iter().find(faces).or(ids.first())?;
            ids.remove(&id);
            (places.len() <= MAX_FULLY_TRACKED || has_own_state(world, entity(id)?))
                .then_some(((tile, facing), id))
        };
        places.iter().filter_map(find).collect()
    }
}

pub(super) fn has_own_state(world: &World, entity: EntityRef) -> bool {
    let given = world.resource::<Content>().of_entity::<KeyValues>(entity);
    let mut others = world
        .resource::<DeclaredState>()
        .iter()
        .filter(|(key, _)| !DISPOSABLE_STATE.iter().any(|it| key.starts_with(it)));
    entity.get::<KeyValues>().is_some_and(|held| Some(held) != given)
        || others.any(|(_, part)| matches!(part.storage, Storage::Component { get, .. } if get(entity).is_some()))
}

fn retire_unplaced(
    unplaced: On<PlacementRemoved>,
    mut commands: Commands,
    entities: Query<(Entity, &Home, &FromBlueprint), Without<Player>>,
) {
    if unplaced.is_handled {
        return;
    }
    for (entity, ..) in entities
        .iter()
        .filter(|(_, home, from)| home.0 == unplaced.home && from.0 == unplaced.blueprint)
    {
        commands.entity(entity).retire();
    }
}
