//! Finds the components that have changed, for replication and for saves.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId, system::SystemState},
    prelude::*,
};
use serde::Serialize;

use crate::{EntityId, state::encode_into};

/// Reports each entity whose component changed since the last call: its bytes, or `None` if removed.
pub type ChangeFeed =
    Box<dyn FnMut(&World, &mut dyn FnMut(Entity, EntityId, Option<&[u8]>)) + Send + Sync>;

/// Like a query with the filter `Or<(Changed<C>, Added<EntityId>)>`, but far quicker where few have changed.
pub struct ChangeScan<C: Component> {
    all: SystemState<Query<'static, 'static, (Entity, Ref<'static, EntityId>, Ref<'static, C>)>>,
    rows: Vec<u32>,
}

impl<C: Component> ChangeScan<C> {
    /// One whose first scan finds every entity that has a `C`.
    pub fn new(world: &mut World) -> Self {
        Self { all: SystemState::new(world), rows: Vec::new() }
    }

    /// Visits what has changed since the last call.
    pub fn for_each(&mut self, world: &World, mut visit: impl FnMut(Entity, EntityId, &C)) {
        let Ok(all) = self.all.get(world) else { return };
        let Ok(tables) = all.contiguous_iter() else {
            let changed = all.iter().filter(|(_, id, value)| id.is_added() || value.is_changed());
            return changed.for_each(|(entity, id, value)| visit(entity, *id, &value));
        };
        for (entities, ids, values) in tables {
            let columns = [ids.added_ticks_slice(), values.changed_ticks_slice()];
            find_recent(columns, ids.last_run_tick(), ids.this_run_tick(), &mut self.rows);
            for row in self.rows.iter().map(|&it| it as usize) {
                visit(entities[row], ids[row], &values[row]);
            }
        }
    }
}

/// Lists the rows in which either column has a tick after `since`. No loop branches on a single row.
fn find_recent([one, other]: [&[Tick]; 2], since: Tick, now: Tick, rows: &mut Vec<u32>) {
    const CHUNK: usize = 64;
    let age = |tick: &Tick| now.get().wrapping_sub(tick.get());
    let is_recent = |(one, other)| (age(one) < age(&since)) | (age(other) < age(&since));
    rows.clear();
    for (first, (one, other)) in
        (0..).step_by(CHUNK).zip(one.chunks(CHUNK).zip(other.chunks(CHUNK)))
    {
        if one.iter().zip(other).fold(false, |any, it| any | is_recent(it)) {
            let (mut found, mut count) = ([0; CHUNK], 0);
            for (row, ticks) in (first..).zip(one.iter().zip(other)) {
                found[count] = row;
                count += usize::from(is_recent(ticks));
            }
            rows.extend_from_slice(&found[..count]);
        }
    }
}

pub(crate) fn watch<C: Component + Serialize>(world: &mut World) -> ChangeFeed {
    watch_with(world, encode_into::<C>)
}

pub(crate) fn watch_with<C: Component>(
    world: &mut World,
    encode: impl Fn(&C, &mut Vec<u8>) + Send + Sync + 'static,
) -> ChangeFeed {
    let component = world.register_component::<C>();
    let mut report_removals = watch_removals(world, component);
    let (mut changes, mut bytes) = (ChangeScan::<C>::new(world), Vec::new());
    Box::new(move |world, report| {
        // Removals go first, so a component that was put back ends up present.
        report_removals(world, report);
        changes.for_each(world, |entity, id, component| {
            bytes.clear();
            encode(component, &mut bytes);
            report(entity, id, Some(&bytes));
        });
    })
}

/// An observer collects removals, because `RemovedComponents` would expire between sends.
fn watch_removals(world: &mut World, component: ComponentId) -> ChangeFeed {
    let removals = Arc::new(Mutex::new(Vec::new()));
    let noted = removals.clone();
    let observer = Observer::new(move |removed: On<Remove>, ids: Query<&EntityId>| {
        let mut noted = noted.lock().unwrap_or_else(PoisonError::into_inner);
        noted.extend(ids.get(removed.entity).map(|&id| (removed.entity, id)));
    });
    world.spawn(observer.with_component(component));
    Box::new(move |_, report| {
        for (entity, id) in removals.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            report(entity, id, None);
        }
    })
}
