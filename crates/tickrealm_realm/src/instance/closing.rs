//! Closes instances, and gives back what players own in them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{Goods, prelude::*};
use tickrealm_tiles::{PlotCleared, PlotExit, prelude::*};

use super::InstanceInfo;
use crate::{hold_for, prelude::*};

pub(super) const CLOSE: &str = "instances.close";
/// A parcel must stay within the limit on its size.
const PILES_PER_PARCEL: usize = 32;

/// An instance is about to be emptied, and its players are out. A plugin takes what is its own out of it.
#[derive(Event, Clone, Copy, Debug, Reflect)]
pub struct InstanceClosing(pub InstanceId);

/// What a player has left on the ground.
#[derive(Serialize, Deserialize)]
struct LeftBehind;

impl Stored for LeftBehind {
    const KIND: &str = "instances.left_behind";
}

impl Parcel for LeftBehind {
    fn unpack(&self, items: &mut Transaction, recipient: Entity, goods: Vec<Goods>) -> Verdict {
        hold_for(items, recipient, goods)
    }
}

pub(super) fn plugin(app: &mut App) {
    let leftovers = SystemSpec::once(
        "instances.close_leftovers",
        "Closes the instances that were open when the world stopped.",
    );
    app.declare_parcel::<LeftBehind>()
        // The world may never start again, as when it is reset or deleted.
        .add_observer(|_: On<Remove, WorldClosing>, mut commands: Commands| {
            commands.queue(close_all)
        })
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                CLOSE,
                "Closes the instances that have been empty for long enough.",
            )
            .priority(95),
            close_due,
        )
        .declare_system(
            leftovers.only_on(Role::Server).in_stage(LaunchStage::Map).priority(5),
            |world: &mut World| {
                close_all(world);
                // Their floors may stand for other templates by now.
                world.resource_mut::<Instances>().spare.clear();
            },
        );
}

fn close_all(world: &mut World) {
    close(world, world.resource::<Instances>().open.keys().copied().collect());
}

fn close_due(world: &mut World) {
    let (now, mut due, mut emptied) = (*world.resource::<CurrentTick>(), Vec::new(), Vec::new());
    let (index, content) = (world.resource::<EntityIndex>(), world.resource::<Content>());
    for (id, instance) in world.resource::<Instances>().iter() {
        let is_empty = instance.visitors().all(|it| index.get(it).is_none());
        let linger =
            || content.get::<InstanceInfo>(instance.template).map_or(0, |it| it.linger_ticks);
        match instance.closes_on {
            _ if instance.is_closing => due.push(id),
            Some(tick) if tick <= now.0 => due.push(id),
            None if is_empty => emptied.push((id, now.after(linger()))),
            _ => {}
        }
    }
    for (id, tick) in emptied {
        world.resource_mut::<Instances>().open.entry(id).and_modify(|it| it.closes_on = Some(tick));
    }
    close(world, due);
}

fn close(world: &mut World, ids: Vec<InstanceId>) {
    let mut plots = Vec::new();
    for &id in &ids {
        let instance = world.resource::<Instances>().open[&id].clone();
        world.resource_mut::<Instances>().close(id);
        for visitor in instance.visitors {
            world
                .resource::<EntityIndex>()
                .get(visitor)
                .into_iter()
                .for_each(|player| Instances::leave(world, player));
        }
        world.trigger(InstanceClosing(id));
        world.flush();
        plots.push(instance.plot);
    }
    if plots.is_empty() {
        return;
    }
    plots.sort_unstable();
    empty_plots(world, &plots);
    let mut all = world.resource_mut::<Instances>();
    ids.iter().for_each(|id| _ = all.open.remove(id));
    plots.iter().for_each(|plot| _ = all.by_cell.remove(&plot.cell()));
    all.spare.extend(&plots);
    plots.into_iter().for_each(|plot| world.trigger(PlotCleared(plot)));
}

fn empty_plots(world: &mut World, plots: &[Plot]) {
    let is_inside =
        |at: &Position| Plot::at(at.tile()).is_some_and(|it| plots.binary_search(&it).is_ok());
    let mut placed = world.query::<(&EntityId, Entity, &Position)>();
    let inside: BTreeMap<_, _> =
        placed.iter(world).filter(|it| is_inside(it.2)).map(|it| (*it.0, it.1)).collect();
    let mut piles = BTreeMap::<_, Vec<_>>::new();
    for entity in inside.into_values() {
        let Ok(thing) = world.get_entity(entity) else { continue };
        let owner = thing.get::<Owner>().map(|it| it.0);
        let keeper = owner
            .filter(|_| thing.contains::<Belonging>())
            .and_then(|it| world.resource::<EntityIndex>().get(it));
        if let Some(player) = keeper.or(thing.contains::<Player>().then_some(entity)) {
            PlotExit::note(&mut world.entity_mut(player));
            PlotExit::bring_out(world, entity, player);
        } else if let Some(owner) = owner.filter(|_| thing.contains::<Pile>()) {
            piles.entry(owner).or_default().push(entity);
        } else {
            world.entity_mut(entity).retire();
        }
    }
    for (owner, piles) in piles {
        send_piles(world, world.resource::<EntityIndex>().names().uuid(owner), &piles);
    }
    world.flush();
}

fn send_piles(world: &mut World, owner: EntityUuid, piles: &[Entity]) {
    for piles in piles.chunks(PILES_PER_PARCEL) {
        let take = |items: &mut Transaction| {
            piles.iter().map(|&it| items.take_slot(Pile::of(it), 0, u32::MAX)).collect()
        };
        if Realm::post(world, owner, LeftBehind, take).is_err() && piles.len() > 1 {
            piles.chunks(1).for_each(|pile| send_piles(world, owner, pile));
        }
    }
}
