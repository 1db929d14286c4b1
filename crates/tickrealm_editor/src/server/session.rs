//! The draft with its history, and what keeps the running world in step with it.

use std::sync::Arc;

use bevy::prelude::*;
use tickrealm_content::{ContentError, ContentFolder, ContentGroup, prelude::*, reload};
use tickrealm_tiles::{MapCell, MapChanges, MapCursor, Terrains, prelude::*};

use super::{
    disk::{Disk, Job},
    draft::{Draft, DraftFile, FileId},
    history::{Author, Effect, History, Step},
    index::Index,
    land::Land,
};
use crate::{Splice, live::DraftSettings};

/// Those who arrive are sent every edited cell. With more than this, it is quicker to load the draft for everyone.
const MAX_LIVE_CELLS: usize = 200_000;

pub(super) type Outcome<T = ()> = Result<T, String>;

pub(super) struct Session {
    pub(super) folder: ContentFolder,
    pub(super) disk: Disk,
    pub(super) groups: Vec<ContentGroup>,
    pub(super) draft: Draft,
    pub(super) history: History,
    /// Who makes the next steps.
    pub(super) author: Author,
    /// Counts every change of the draft or of its state.
    pub(super) revision: u64,
    /// Counts the changes that are more than strokes.
    pub(super) structure: u64,
    /// Why the draft does not load. The world runs the last one that did.
    pub(super) errors: Vec<ContentError>,
    /// The cells that were edited since the world's content was loaded, in order.
    pub(super) live: Vec<MapCell>,
    /// Counts the times that players' maps have lost those cells.
    pub(super) rebuilds: u64,
    pub(super) needs_reload: bool,
    pub(super) disk_error: Option<String>,
    /// The builder who waits for a save.
    pub(super) saver: Option<(Entity, String)>,
    index: Option<Arc<Index>>,
    land: Option<Arc<Land>>,
    /// The places that the world has yet to follow, and the moves among them.
    pending: (Vec<(Tile, Option<Edge>)>, Vec<(Tile, Tile)>),
    map_cursor: MapCursor,
}

impl Session {
    pub(super) fn new(
        folder: ContentFolder,
        disk: Disk,
        groups: Vec<ContentGroup>,
        draft: Draft,
    ) -> Self {
        Self {
            folder,
            disk,
            groups,
            draft,
            history: default(),
            author: default(),
            revision: 1,
            structure: 1,
            errors: default(),
            live: default(),
            rebuilds: 0,
            needs_reload: false,
            disk_error: None,
            saver: None,
            index: None,
            land: None,
            pending: default(),
            map_cursor: default(),
        }
    }

    pub(super) fn index(&mut self) -> Arc<Index> {
        self.index.get_or_insert_with(|| Arc::new(Index::of(&self.draft, &self.groups))).clone()
    }

    /// The index, for a change that must know all that is defined.
    pub(super) fn whole_index(&mut self) -> Outcome<Arc<Index>> {
        let index = self.index();
        match index.broken {
            Some(file) => Err(format!(
                "{} has a syntax error. Mend that in a text editor first.",
                self.draft.files[file].path
            )),
            None => Ok(index),
        }
    }

    pub(super) fn land(&mut self, content: &Content) -> Arc<Land> {
        let index = self.index();
        self.land.get_or_insert_with(|| Arc::new(Land::of(&index, &self.draft, content))).clone()
    }

    pub(super) fn forget_index(&mut self) {
        (self.index, self.land) = (None, None);
        (self.structure, self.revision) = (self.structure + 1, self.revision + 1);
    }

    /// Makes a step, which the present [`author`](Self::author) can undo.
    pub(super) fn commit(&mut self, effect: Effect, splices: Vec<(FileId, Splice)>) {
        if splices.iter().any(|it| it.1.old != it.1.new) {
            let step = Step { author: self.author.clone(), splices, effect };
            self.apply(&step);
            self.history.push(step);
        }
    }

    /// The same, for splices that were all made from the present text.
    pub(super) fn commit_together(&mut self, effect: Effect, mut splices: Vec<(FileId, Splice)>) {
        splices.sort_by_key(|(file, it)| (*file, it.at));
        splices.reverse();
        self.commit(effect, splices);
    }

    /// Applies steps from the history.
    pub(super) fn replay(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.apply(step));
        self.draft.files.iter_mut().filter(|it| it.is_unsaved).for_each(DraftFile::compare);
    }

    fn apply(&mut self, step: &Step) {
        step.splices.iter().for_each(|(file, splice)| self.draft.apply(*file, splice));
        self.revision += 1;
        match &step.effect {
            Effect::Cells { places, moves } => {
                self.pending.0.extend(places);
                self.pending.1.extend(moves);
            }
            Effect::Room { reloads } => self.needs_reload |= reloads,
            Effect::Reload => self.needs_reload = true,
        }
        // The usual stroke moves no text, and so leaves the index right.
        let is_in_place = |Splice { old, new, .. }: &Splice| {
            old == new
                || (old.len() == new.len()
                    && (old.clone() + new).bytes().all(|it| it.is_ascii() && it != b'\\'))
        };
        if !matches!(step.effect, Effect::Cells { .. })
            || !step.splices.iter().all(|it| is_in_place(&it.1))
        {
            self.forget_index();
        }
    }

    pub(super) fn source(&self, edition: u64) -> ContentSource {
        self.folder
            .source_with(self.draft.contents())
            .with_file("the editor", format!("(settings: (draft: (edition: {edition})))"))
    }

    /// Shows the edited cells in the world.
    pub(super) fn update_map(&mut self, world: &mut World) {
        let (mut places, moves) = std::mem::take(&mut self.pending);
        if places.is_empty() {
            return;
        }
        places.sort_unstable();
        places.dedup();
        let content = world.resource::<Content>().clone();
        let (land, terrains) = (self.land(&content), Terrains::of(&content));
        let cells: Vec<_> =
            places.into_iter().map(|place| land.cell(place, &self.draft, &terrains)).collect();
        WorldMap::edit(world, &cells, &moves);
        self.live.extend(cells);
        self.needs_reload |= self.live.len() > MAX_LIVE_CELLS && self.errors.is_empty();
    }

    /// Loads the draft into the world, if it has changed in more than cells.
    pub(super) fn update_content(&mut self, world: &mut World) {
        self.update_map(world);
        if std::mem::take(&mut self.needs_reload) {
            self.draft.files.iter_mut().filter(|it| it.is_unsaved).for_each(DraftFile::compare);
            let running = world.resource::<ContentSource>().clone();
            world.insert_resource(self.source(world.resource::<DraftSettings>().edition + 1));
            self.errors = reload(world).err().unwrap_or_default();
            match self.errors.is_empty() {
                true => self.live.clear(),
                false => world.insert_resource(running),
            }
            self.forget_index();
        }
        // A load that fails late, or one that a plugin asks for, builds the map from content that lacks the strokes.
        if matches!(world.resource::<WorldMap>().changes(&mut self.map_cursor), MapChanges::All) {
            self.rebuilds += 1;
            WorldMap::edit(world, &self.live, &[]);
        }
    }

    pub(super) fn write_journal(&mut self) {
        if self.draft.journal.is_empty() {
        } else if self.disk_error.is_some() {
            self.compact_journal();
        } else {
            self.disk.start(Job::Append(std::mem::take(&mut self.draft.journal)));
        }
    }

    pub(super) fn compact_journal(&mut self) {
        let journal = self.draft.compact_journal();
        self.disk.start(Job::ReplaceJournal(journal));
    }
}
