//! Records who gave what to whom.

use bevy::{ecs::world::DeferredWorld, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{History, HistoryEntry, ItemMove, ItemPlace},
};
use tickrealm_tiles::prelude::*;

use crate::{
    Flows, Holder, Transfer,
    ledger::{self, DeclaredContainers},
    prelude::*,
};

const UNEXPLAINED: Cause = Cause::new("moved");

/// Where a transaction takes items from, or puts them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum End {
    Holder(Holder),
    /// A new pile, with its owner.
    Ground(Tile, Option<EntityId>),
    /// Outside every world.
    Cargo,
    /// They are created or destroyed.
    Nowhere(Cause),
}

pub(crate) fn keeps_moves(history: Option<&History>) -> bool {
    history.is_some_and(|it| it.keeps_moves)
}

/// Call it while the entities at both ends exist.
pub(crate) fn record(world: &mut World, transfer: Transfer<End>, why: Option<Cause>) {
    if let Some(moved) = describe(world, transfer, why) {
        History::record(world, HistoryEntry::Move(moved));
    }
}

/// Records the loss of what `holder` has, as it is removed outside any transaction.
pub(crate) fn record_despawn(mut world: DeferredWorld, holder: Holder) {
    let entity = world.entity(holder.entity);
    let is_lost = keeps_moves(world.get_resource()) && !entity.contains::<InTransit>();
    let Some(container) = (holder.read)(entity.into()).filter(|_| is_lost) else { return };
    let moves = container.iter().filter_map(|(slot, stack)| {
        let (from, to) = (End::Holder(holder), End::Nowhere(Cause::DESPAWNED));
        let (item, data, count) = (stack.item, container.data(slot).cloned(), stack.count.into());
        describe(&world, Transfer { from, to, item, data, count }, None)
    });
    let now = world.resource::<WallClock>().seconds();
    let entries: Vec<_> = moves.map(|it| (now, HistoryEntry::Move(it))).collect();
    world.resource_mut::<History>().entries.extend(entries);
}

/// A move that concerns no player is left out.
fn describe(world: &World, transfer: Transfer<End>, why: Option<Cause>) -> Option<ItemMove> {
    let Transfer { from, to, item, data, count } = transfer;
    let why = match (&from, &to) {
        (End::Nowhere(cause), _) | (_, End::Nowhere(cause)) => cause.clone(),
        _ => why.unwrap_or(UNEXPLAINED),
    };
    let mut places = [&from, &to].map(|it| place_of(world, it));
    let account = places.iter().flatten().find_map(|it| it.account)?;
    // Cargo is its sender's as it leaves, and its recipient's as it arrives.
    for (end, place) in [&from, &to].into_iter().zip(&mut places) {
        place.iter_mut().filter(|_| *end == End::Cargo).for_each(|it| it.account = Some(account));
    }
    let tile = tile_of(world, &from).or_else(|| tile_of(world, &to));
    let ([from, to], content) = (places, world.resource::<Content>());
    Some(ItemMove {
        item: content.saved_id_text(item),
        count,
        data: data.map(|it| it.to_ron(content)),
        from,
        to,
        why: why.0,
        tile: tile.map(|it| [it.x, it.z, it.floor.into()]),
    })
}

fn place_of(world: &World, end: &End) -> Option<ItemPlace> {
    let account_of = |id: Option<EntityId>| world.resource::<EntityIndex>().names().guest(id?);
    let (account, name, is_on_character) = match *end {
        End::Holder(holder) => {
            let entity = world.get_entity(holder.entity).ok()?;
            let is_player = entity.contains::<Player>();
            let owner =
                if is_player { entity.get().copied() } else { entity.get().map(|it: &Owner| it.0) };
            (account_of(owner), world.resource::<DeclaredContainers>().name_of(holder), is_player)
        }
        End::Ground(_, owner) => (account_of(owner), Pile::PLACE.unwrap_or_default(), false),
        End::Cargo => (None, Cargo::PLACE, false),
        End::Nowhere(_) => return None,
    };
    Some(ItemPlace { account, name: name.into(), is_on_character })
}

fn tile_of(world: &World, end: &End) -> Option<Tile> {
    match *end {
        End::Holder(holder) => world.get(holder.entity).map(|it: &Position| it.tile()),
        End::Ground(tile, _) => Some(tile),
        End::Cargo | End::Nowhere(_) => None,
    }
}

/// Lets `replace` put other containers on `entity`, as from a save. What that creates and destroys is counted in the
/// ledger under `cause`, and recorded.
pub fn replace_containers(
    world: &mut World,
    entity: Entity,
    cause: Cause,
    replace: impl FnOnce(&mut EntityWorldMut),
) {
    let (mut flows, mut net) = (Flows::default(), Flows::default());
    let mut count = |world: &World, sign| {
        for (holder, container) in world.resource::<DeclaredContainers>().on(world.entity(entity)) {
            for (slot, stack) in container.iter() {
                flows.add(&End::Holder(holder), (stack, container.data(slot)), sign);
                net.add(&(), (stack, container.data(slot)), sign);
            }
        }
    };
    count(world, -1);
    replace(world.entity_mut(entity).insert(InTransit));
    world.flush();
    world.entity_mut(entity).remove::<InTransit>();
    count(world, 1);
    for flow in net.iter() {
        ledger::count_outside(world, cause.clone(), flow.item, flow.gain);
        flows.add_gain(&End::Nowhere(cause.clone()), flow.item, flow.data.as_ref(), -flow.gain);
    }
    if keeps_moves(world.get_resource()) {
        flows.into_transfers().into_iter().for_each(|it| record(world, it, Some(cause.clone())));
    }
}
