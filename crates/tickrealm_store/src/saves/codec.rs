//! Converts between a world's binary state and the database's text rows.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_content::wire::SavedNames;
use tickrealm_core::{
    prelude::*,
    wire::{DeclaredState, EntityNames, SerdeContext, Storage},
};
use uuid::Uuid;

use super::recorder::Snapshot;
use crate::{Result, StoreError, lease::Commit, rows::StateRow};

/// The key of the rows that give an index to each guest. A guest is an entity whose UUID comes from outside this
/// world, such as a character.
const GUEST: &str = "core.guest";

/// Each entity's state, as keys and bytes. The default id holds the world's resources.
pub(super) type Decoded = BTreeMap<EntityId, Vec<(&'static str, Vec<u8>)>>;

pub(super) struct Codec {
    pub(super) world: Uuid,
    pub(super) entities: EntityNames,
    pub(super) content: Arc<SavedNames>,
    parts: DeclaredState,
    guests_saved: usize,
}

impl Codec {
    /// Reads the guest indexes, and removes their rows from `rows`.
    pub(super) fn new(world: &World, id: Uuid, rows: &mut Vec<StateRow>) -> Result<Self> {
        let numbered = rows
            .extract_if(.., |row| row.key == GUEST)
            .map(|row| Some((row.data.parse::<usize>().ok()?, EntityUuid(row.entity))));
        let guests = numbered
            .collect::<Option<BTreeMap<_, _>>>()
            .filter(|it| it.keys().copied().eq(0..it.len()));
        let guests = guests.ok_or_else(|| {
            StoreError::Damaged(format!("the rows `{GUEST}` do not count up from 0"))
        })?;
        if let Some(key) = world.resource::<DeclaredState>().keys().find(|it| it.contains('\n')) {
            return Err(StoreError::Invalid(format!("the state key {key:?} has a line break")));
        }
        Ok(Self {
            world: id,
            guests_saved: guests.len(),
            entities: EntityNames::new(id, guests.into_values()),
            content: Arc::new(SavedNames::new(world)),
            parts: world.resource::<DeclaredState>().clone(),
        })
    }

    fn spelling(&self, tick_shift: i64) -> SerdeContext {
        SerdeContext {
            content: Some(self.content.clone()),
            entities: Some(self.entities.clone()),
            tick_shift,
        }
    }

    pub(super) fn is_declared(&self, key: &str) -> bool {
        self.parts.contains_key(key)
    }

    /// Rows whose key no plugin declares are counted in `unknown`, and otherwise left alone.
    pub(super) fn decode(
        &self,
        rows: &[StateRow],
        tick_shift: impl Fn(Uuid) -> i64,
        unknown: &mut BTreeMap<String, usize>,
    ) -> Result<Decoded> {
        let mut decoded = Decoded::new();
        for row in rows {
            let parts = decoded.entry(self.entities.id(EntityUuid(row.entity))).or_default();
            let part = self.parts.get_key_value(&*row.key).filter(|(_, part)| {
                matches!(part.storage, Storage::Resource { .. }) == row.entity.is_nil()
            });
            let Some((&key, part)) = part else {
                *unknown.entry(row.key.clone()).or_default() += 1;
                continue;
            };
            if row.version > part.version() {
                let (key, found, known) = (key.to_owned(), row.version, part.version());
                return Err(StoreError::NewerState { key, found, known });
            }
            let spelling = self.spelling(tick_shift(row.entity));
            let bytes = self.content.read(&spelling, part, row.version, &row.data);
            parts.push((
                key,
                bytes.map_err(|why| {
                    StoreError::Damaged(format!(
                        "`{key}` of {} cannot be read: {}",
                        row.entity,
                        printable(&why)
                    ))
                })?,
            ));
        }
        decoded.values_mut().for_each(|parts| parts.sort());
        Ok(decoded)
    }

    pub(super) fn encode(&mut self, snapshot: &Snapshot) -> Result<Commit> {
        let uuid = |id: EntityId| self.entities.uuid(id).0;
        let keeper = |id: EntityId| if id == default() { self.world } else { uuid(id) };
        let mut commit = Commit {
            tick: snapshot.tick,
            despawned: snapshot.despawned.iter().map(|&(by, id)| (keeper(by), uuid(id))).collect(),
            arrived: snapshot.arrived.iter().map(|&id| uuid(id)).collect(),
            departed: snapshot.departed.iter().map(|&(id, tick)| (uuid(id), tick)).collect(),
            ..default()
        };
        // Sorting keeps the journal small, since it names an entity once for each consecutive group of its changes.
        let mut changes: Vec<_> = snapshot.changes.iter().collect();
        changes.sort_by_cached_key(|it| it.entity);
        commit.written.reserve(changes.len());
        let parts: HashMap<_, _> = self.parts.iter().map(|(&key, part)| (key, part)).collect();
        self.spelling(0).scope(|| {
            for change in changes {
                let (keeper, entity, key) =
                    (keeper(change.keeper), uuid(change.entity), change.key);
                match snapshot.bytes_of(change) {
                    None => commit.removed.push((keeper, entity, key)),
                    Some(bytes) => {
                        let part = parts[key];
                        let data = part.to_text(bytes).map_err(|why| {
                            StoreError::Invalid(format!("`{key}` cannot be saved: {why}"))
                        })?;
                        commit.written.push(StateRow {
                            keeper,
                            entity,
                            key: key.to_owned(),
                            version: part.version(),
                            data,
                        });
                    }
                }
            }
            Ok::<_, StoreError>(())
        })?;
        for guest in self.entities.guests_after(self.guests_saved) {
            commit.written.push(StateRow {
                keeper: self.world,
                entity: guest.0,
                key: GUEST.to_owned(),
                version: 1,
                data: self.guests_saved.to_string(),
            });
            self.guests_saved += 1;
        }
        Ok(commit)
    }
}

/// Spawns an entity with the decoded components. For the default id, inserts the decoded resources instead.
pub(super) fn insert_decoded(
    world: &mut World,
    id: EntityId,
    parts: &[(&'static str, Vec<u8>)],
) -> Option<Entity> {
    let entity = (id != default()).then(|| world.spawn((id, InTransit)).id());
    for (key, bytes) in parts {
        let inserted = match (world.resource::<DeclaredState>()[key].storage, entity) {
            (Storage::Component { insert, .. }, Some(entity)) => {
                insert(&mut world.entity_mut(entity), bytes)
            }
            (Storage::Resource { insert, .. }, None) => insert(world, bytes),
            _ => Ok(()),
        };
        // Panic, since continuing would later save the entity without this component.
        inserted.unwrap_or_else(|error| {
            panic!("`{key}` does not decode from its own encoding: {error}")
        });
    }
    world.flush();
    entity.inspect(|&entity| _ = world.entity_mut(entity).remove::<InTransit>())
}
