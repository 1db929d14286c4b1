//! What the server remembers about each builder, and what it sends them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{clip::Clip, session::Session};
use crate::{
    DefinitionKey, DraftStatus, EditorUpdate, Finding, GameOutline, OpenDefinition, piece::Piece,
};

/// A longer definition, such as a large map, gets no form.
const MAX_FORM_BYTES: usize = 48 << 10;

/// One builder. It goes when their client does.
#[derive(Component, Default)]
pub(super) struct Seat {
    /// Where they are looking, while they have the editor open.
    pub(super) view: Option<Tile>,
    /// Their own number for their last gesture, and the history's.
    pub(super) gesture: Option<(u32, u64)>,
    pub(super) copied: Option<Clip>,
    pub(super) open: Option<DefinitionKey>,
    pub(super) serial: u32,
    sent: Sent,
}

#[derive(Default)]
struct Sent {
    revision: u64,
    structure: u64,
    status: Option<DraftStatus>,
    outline: Option<GameOutline>,
    findings: Option<Vec<Finding>>,
    definition: Option<OpenDefinition>,
}

impl Seat {
    /// What has changed since the last call. `name` is this builder's, and `others` says where all are looking.
    pub(super) fn updates(
        &mut self,
        name: &str,
        others: &[(String, Tile)],
        session: &mut Session,
        findings: &[Finding],
        content: &Content,
    ) -> Vec<EditorUpdate> {
        fn if_new<T: Clone + PartialEq>(
            sent: &mut Option<T>,
            now: T,
            wrap: fn(T) -> EditorUpdate,
        ) -> Option<EditorUpdate> {
            (sent.as_ref() != Some(&now)).then(|| wrap(sent.insert(now).clone()))
        }
        let Self { sent, .. } = self;
        let has_new_structure =
            std::mem::replace(&mut sent.structure, session.structure) != session.structure;
        let is_unchanged =
            std::mem::replace(&mut sent.revision, session.revision) == session.revision;
        let conflicts = sent
            .status
            .as_ref()
            .filter(|_| is_unchanged)
            .map_or_else(|| session.conflicts(), |it| it.conflicts.clone());
        let status = DraftStatus {
            unsaved: session.draft.unsaved().map(|it| it.path.clone()).collect(),
            conflicts,
            loads: session.errors.is_empty(),
            disk_error: session.disk_error.clone(),
            can_undo: session.history.can_undo(name),
            can_redo: session.history.can_redo(name),
            copied: self.copied.as_ref().map(|it| it.size),
            others: others.iter().filter(|it| it.0 != name).cloned().collect(),
        };
        let mut updates = vec![
            if_new(&mut sent.status, status, EditorUpdate::Status),
            if_new(&mut sent.findings, findings.to_vec(), EditorUpdate::Findings),
            has_new_structure
                .then(|| if_new(&mut sent.outline, session.outline(content), EditorUpdate::Outline))
                .flatten(),
        ];
        let is_current = |key| {
            is_unchanged
                && sent
                    .definition
                    .as_ref()
                    .is_some_and(|it| (&it.key, it.serial) == (key, self.serial))
        };
        if let Some(key) = self.open.as_ref().filter(|&it| !is_current(it)) {
            let known = sent.definition.as_ref().filter(|it| it.key == *key && !has_new_structure);
            let definition = session.open_definition(key, self.serial, known);
            updates.push(if_new(&mut sent.definition, definition, EditorUpdate::Definition));
        }
        updates.into_iter().flatten().collect()
    }
}

impl Session {
    /// The uses are taken from `known`, if that is still right.
    fn open_definition(
        &mut self,
        key: &DefinitionKey,
        serial: u32,
        known: Option<&OpenDefinition>,
    ) -> OpenDefinition {
        let index = self.index();
        let found = index.find(key);
        let text = found.clone().map(|it| it.value.text(&self.draft)).and_then(|text| {
            match text.len() > MAX_FORM_BYTES {
                true => Err(format!(
                    "It is longer than the {} KiB that a form can show.",
                    MAX_FORM_BYTES >> 10
                )),
                false => Ok(text.to_owned()),
            }
        });
        let file = found.iter().map(|it| self.draft.files[it.value.file].path.clone()).collect();
        let uses = known.map_or_else(
            || found.map(|it| self.uses(it)).unwrap_or_default(),
            |it| it.uses.clone(),
        );
        OpenDefinition { key: key.clone(), text, file, serial, uses }
    }

    fn outline(&mut self, content: &Content) -> GameOutline {
        #[derive(Deserialize)]
        struct Spawner {
            radius: u8,
        }
        let (index, land) = (self.index(), self.land(content));
        let ungrouped =
            content.all_ids().filter(|(kind, _)| self.groups.iter().all(|it| it.kind != *kind));
        let mut ids: BTreeMap<_, Vec<_>> = ungrouped
            .map(|(kind, ids)| (kind.to_owned(), ids.into_iter().map(str::to_owned).collect()))
            .collect();
        index
            .all()
            .for_each(|it| ids.entry(it.key.group.clone()).or_default().push(it.key.id.clone()));
        let blueprints =
            || index.of_kind(Blueprint::NAME).filter_map(|it| Some((content.id(&it.key.id)?, it)));
        GameOutline {
            ids,
            maps: land.sheets.iter().filter_map(|it| Some((it.id.clone(), it.rect()?))).collect(),
            pieces: content
                .iter::<Piece>()
                .map(|(id, it)| (content.id_text(id).to_owned(), it.size()))
                .collect(),
            doors: blueprints().filter(|it| it.1.field("door").is_some()).map(|it| it.0).collect(),
            spawners: blueprints()
                .filter_map(|(id, it)| {
                    Some((id, it.read::<Spawner>("spawner", &self.draft)?.radius))
                })
                .collect(),
        }
    }
}
