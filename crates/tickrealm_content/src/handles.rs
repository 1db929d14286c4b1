//! Assigns a numeric handle to each id. A running world only ever adds handles, so those in its state stay
//! valid after a reload.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::platform::collections::HashMap;

use crate::{
    names::Renames,
    tables::{Row, Table},
};

/// The ids of each kind, in the order of their handles.
pub(crate) type HandleLists = BTreeMap<String, Vec<String>>;

/// One rename: the kind, the old id and the new id.
pub(crate) type Rename = (String, String, String);

/// Shared because both content loads and the thread that reads the save add handles.
#[derive(Clone, Default)]
pub(crate) struct SharedHandles(Arc<Mutex<Handles>>);

impl SharedHandles {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Handles> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Handles {
    id_lists: HashMap<String, IdList>,
    /// Maps an id that is not defined to the id that replaces it.
    pub(crate) renames: Renames,
    /// Every rename that the world has seen. One is dropped when both its ids are defined at the same time.
    pub(crate) links: BTreeSet<Rename>,
    /// Kinds and ids that the save uses and no file defines.
    pub(crate) missing: BTreeSet<(&'static str, String)>,
}

#[derive(Clone, Default)]
struct IdList {
    ids: Vec<String>,
    handles: HashMap<String, u32>,
}

impl Handles {
    /// Rebuilds on a client the handles that the server assigned.
    pub(crate) fn from_lists(lists: HandleLists) -> Self {
        let list =
            |ids: Vec<String>| IdList { handles: ids.iter().cloned().zip(0..).collect(), ids };
        let id_lists = lists.into_iter().map(|(kind, ids)| (kind, list(ids))).collect();
        Self { id_lists, ..Self::default() }
    }

    pub(crate) fn get(&self, kind: &str, id: &str) -> Option<u32> {
        self.id_lists.get(kind)?.handles.get(id).copied()
    }

    pub(crate) fn id(&self, kind: &str, index: u32) -> Option<&String> {
        self.id_lists.get(kind)?.ids.get(index as usize)
    }

    pub(crate) fn get_or_add(&mut self, kind: &str, id: &str) -> u32 {
        let IdList { ids, handles } = self.id_lists.entry_ref(kind).or_default();
        *handles.entry_ref(id).or_insert_with(|| {
            ids.push(id.to_owned());
            ids.len() as u32 - 1
        })
    }

    /// Applies the renames in `written`, and earlier renames in whichever direction leads to a defined id. So a rename
    /// can be undone, or removed from the setting. A new id that has no handle yet takes over the old id's.
    pub(crate) fn rename(&mut self, written: Renames, is_defined: impl Fn(&str, &str) -> bool) {
        self.links
            .extend(written.iter().map(|(kind, old, new)| (kind.into(), old.into(), new.into())));
        self.links.retain(|(kind, old, new)| !(is_defined(kind, old) && is_defined(kind, new)));
        let mut renames = written;
        self.follow_links(&mut renames, &is_defined);
        // If neither id is defined now, they must still share a handle, in case the definition comes back.
        for (kind, old, new) in &self.links {
            if [old, new].iter().all(|it| !is_defined(kind, it) && renames.get(kind, it).is_none())
            {
                self.follow_links(&mut renames, |it, id| (it, id) == (kind, new));
            }
        }
        for (kind, old, new) in renames.iter() {
            if let Some(IdList { ids, handles }) = self.id_lists.get_mut(kind)
                && !handles.contains_key(new)
                && let Some(index) = handles.remove(old)
            {
                handles.insert(new.to_owned(), index);
                new.clone_into(&mut ids[index as usize]);
            }
        }
        self.renames = renames;
    }

    /// Maps each id to the id that satisfies `is_end`, if a chain of renames in either direction leads to one.
    fn follow_links(&self, renames: &mut Renames, is_end: impl Fn(&str, &str) -> bool) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (kind, old, new) in &self.links {
                for (from, to) in [(old, new), (new, old)] {
                    let end = if is_end(kind, to) { Some(&**to) } else { renames.get(kind, to) };
                    if let Some(end) = end.filter(|it| it != from).map(str::to_owned)
                        && !is_end(kind, from)
                        && renames.get(kind, from).is_none()
                    {
                        renames.insert(kind, from, end);
                        has_grown = true;
                    }
                }
            }
        }
    }

    /// `definitions` are sorted by id.
    pub(crate) fn table<'a>(
        &mut self,
        kind: &'static str,
        definitions: impl Iterator<Item = (&'a str, Row)>,
    ) -> Table {
        let numbered: Vec<_> =
            definitions.map(|(id, row)| (self.get_or_add(kind, id), row)).collect();
        let ids = self.id_lists.get(kind).map_or_else(Vec::new, |list| list.ids.clone());
        let mut rows = vec![None; ids.len()];
        for &(index, row) in &numbered {
            rows[index as usize] = Some(row);
            self.missing.remove(&(kind, ids[index as usize].clone()));
        }
        Table { ids, rows, defined: numbered.into_iter().map(|(index, _)| index).collect() }
    }
}
