//! The net effect of a sequence of changes.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::entry::{Edit, Entry};
use crate::{
    Result,
    rows::{self, StateRow},
    sql::Connection,
};

/// Net changes, sorted by keeper and entity to match the database's index.
#[derive(Default)]
pub(crate) struct Overlay(BTreeMap<(Uuid, Uuid), EntityChanges>);

#[derive(Default)]
struct EntityChanges {
    /// Whether all the entity's older rows are gone.
    is_despawned: bool,
    /// The version and data of each key, or `None` if it is removed.
    keys: BTreeMap<String, Option<(u32, String)>>,
}

impl Overlay {
    /// Adds changes that are older than all those added so far. Where they overlap, the newer change wins.
    pub(super) fn add_older(&mut self, older: &[Entry]) {
        for run in older.chunk_by(|a, b| a.target == b.target).rev() {
            let EntityChanges { is_despawned, keys } = self.0.entry(run[0].target).or_default();
            for entry in run.iter().rev() {
                match entry.edit {
                    _ if *is_despawned => break,
                    Edit::Despawn => *is_despawned = true,
                    Edit::Remove { key } | Edit::Write { key, .. } if keys.contains_key(key) => {}
                    Edit::Remove { key } => _ = keys.insert(key.to_owned(), None),
                    Edit::Write { key, version, data } => {
                        _ = keys.insert(key.to_owned(), Some((version, data.to_owned())))
                    }
                }
            }
        }
    }

    pub(crate) fn retain_keepers(&mut self, is_kept: impl Fn(Uuid) -> bool) {
        self.0.retain(|&(keeper, _), _| is_kept(keeper));
    }

    /// Brings all the `rows` of `keeper` up to date.
    pub(crate) fn apply_to_rows(&self, keeper: Uuid, rows: &mut Vec<StateRow>) {
        let is_outdated = |row: &StateRow| {
            let outcome = self.0.get(&(keeper, row.entity));
            outcome.is_some_and(|it| it.is_despawned || it.keys.contains_key(&row.key))
        };
        rows.retain(|row| !is_outdated(row));
        for (&(_, entity), outcome) in self.0.range((keeper, Uuid::nil())..=(keeper, Uuid::max())) {
            rows.extend(outcome.keys.iter().filter_map(|(key, value)| {
                let (version, data) = value.clone()?;
                Some(StateRow { keeper, entity, key: key.clone(), version, data })
            }));
        }
    }

    pub(crate) fn apply(self, sql: &mut dyn Connection, realm: &str) -> Result {
        let (mut despawned, mut removed, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for ((keeper, entity), EntityChanges { is_despawned, keys }) in self.0 {
            despawned.extend(is_despawned.then_some((keeper, entity)));
            for (key, value) in keys {
                match value {
                    Some((version, data)) => {
                        written.push(StateRow { keeper, entity, key, version, data })
                    }
                    None if is_despawned => {}
                    None => removed.push((keeper, entity, key)),
                }
            }
        }
        rows::delete(sql, realm, &removed, &despawned)?;
        rows::write(sql, realm, &written)
    }
}
