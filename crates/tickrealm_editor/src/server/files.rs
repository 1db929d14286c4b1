//! Saves the draft, and merges into it what others have written to the files.

use std::sync::Arc;

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    tell_operators,
    wire::{History, HistoryEntry},
};

use super::{
    disk::{Contents, Job, Report},
    draft::{DraftFile, FileId, is_ron},
    history::Effect,
    merge::{Clash, difference, merge},
    session::{Outcome, Session},
    text_format::TextFormat,
};
use crate::{Conflict, EditorUpdate};

/// How much of each side of a conflict is shown.
const EXCERPT_BYTES: usize = 4_000;

fn merge_with(file: &DraftFile, disk: &[u8]) -> Result<String, Clash> {
    merge(&file.base_text, &file.text, &TextFormat::decode(disk).1)
}

impl Session {
    pub(super) fn save(&mut self, builder: Entity, world: &mut World) -> Outcome<Option<String>> {
        self.update_content(world);
        self.draft.files.iter_mut().for_each(DraftFile::compare);
        self.revision += 1;
        if let Some(file) = self.draft.files.iter().find(|it| it.conflict.is_some()) {
            return Err(format!(
                "Nothing was saved: {} has a conflict to settle first.",
                file.path
            ));
        } else if self.draft.unsaved().next().is_none() {
            return Ok(Some("Everything is saved.".to_owned()));
        } else if let Some(error) = self.errors.first() {
            return Err(format!(
                "Nothing was saved: the game would not load. See Problems: {}.",
                error.message
            ));
        } else if self.saver.is_some() {
            return Err("A save is under way. Try again in a moment.".to_owned());
        }
        self.saver =
            Some((builder, world.get::<Name>(builder).map(Name::to_string).unwrap_or_default()));
        self.write_journal();
        self.disk.start(Job::Save(self.draft.changes(), self.source(0)));
        Ok(None)
    }

    pub(super) fn read_reports(&mut self, world: &mut World) {
        while let Some(report) = self.disk.next_report() {
            self.revision += 1;
            match report {
                Report::Journal(error) => self.disk_error = error,
                Report::Changed(contents, fixed) => {
                    if self.take_from_disk(contents) {
                        self.draft.set_fixed(fixed);
                        self.forget_index();
                        self.compact_journal();
                        self.needs_reload = true;
                        self.update_content(world);
                        tell_operators(
                            world,
                            self.errors.first().map_or(
                                "The content is reloaded.".to_owned(),
                                |it| {
                                    printable(&format!(
                                        "The old content runs on. {}:{}: {}",
                                        it.file, it.line, it.message
                                    ))
                                },
                            ),
                        );
                    }
                }
                Report::Saved(outcome) => {
                    for change in outcome.iter().flatten() {
                        let file = self.draft.file_at(&change.path);
                        self.draft.files[file].set_base(change.after.clone());
                    }
                    self.compact_journal();
                    let Some((saver, author)) = self.saver.take() else { continue };
                    let update = match outcome {
                        Ok(changes) => {
                            let paths =
                                changes.iter().map(|it| &*it.path).collect::<Vec<_>>().join(", ");
                            info!(files = paths, "the editor has saved");
                            let (line, reason, done) =
                                (format!("edit {paths}"), String::new(), format!("Saved {paths}."));
                            History::record(
                                world,
                                HistoryEntry::Command {
                                    author,
                                    line,
                                    reason,
                                    outcome: Ok(done.clone()),
                                },
                            );
                            EditorUpdate::Done(done)
                        }
                        Err(why) => EditorUpdate::Refused(format!("Nothing was saved: {why}.")),
                    };
                    world.resource_mut::<Outbox>().to_player(saver, update);
                }
            }
        }
    }

    /// Returns whether any of it was news.
    pub(super) fn take_from_disk(&mut self, contents: Contents) -> bool {
        let mut has_news = false;
        for (path, bytes) in contents {
            if !is_ron(&path) {
                has_news = true;
                _ = if bytes.is_empty() {
                    self.draft.others.remove(&path)
                } else {
                    self.draft.others.insert(path, bytes)
                };
                continue;
            }
            let id = self.draft.file_at(&path);
            let file = &mut self.draft.files[id];
            file.conflict = None;
            if file.base != bytes {
                has_news = true;
                match merge_with(file, &bytes) {
                    Ok(merged) => {
                        self.author = ("A text editor".to_owned(), 0);
                        self.rebase(id, bytes, &merged);
                    }
                    Err(_) => file.conflict = Some(bytes),
                }
            }
        }
        has_news
    }

    fn rebase(&mut self, file: FileId, base: Arc<[u8]>, text: &str) {
        self.set_text(file, text);
        self.draft.files[file].set_base(base);
    }

    fn set_text(&mut self, file: FileId, text: &str) {
        let splices = difference(&self.draft.files[file].text, text);
        self.commit(Effect::Reload, splices.into_iter().map(|it| (file, it)).collect());
    }

    /// Whichever side is kept, undo gives the other.
    pub(super) fn resolve(&mut self, path: &str, keeps_draft: bool) -> Outcome {
        let found =
            self.draft.find(path).and_then(|it| Some((it, self.draft.files[it].conflict.clone()?)));
        let (file, disk) = found.ok_or("That conflict is settled already.")?;
        let [ours, theirs] = merge_with(&self.draft.files[file], &disk)
            .map_or_else(|it| it.texts, |it| [it.clone(), it]);
        let builder = std::mem::replace(&mut self.author, ("A text editor".to_owned(), 0));
        self.rebase(file, disk, if keeps_draft { &theirs } else { &ours });
        self.author = builder;
        self.set_text(file, if keeps_draft { &ours } else { &theirs });
        self.draft.files[file].compare();
        self.compact_journal();
        self.forget_index();
        Ok(())
    }

    pub(super) fn discard(&mut self) {
        for file in 0..self.draft.files.len() {
            let DraftFile { is_unsaved, base, conflict, .. } = &self.draft.files[file];
            if *is_unsaved || conflict.is_some() {
                let disk = conflict.as_ref().unwrap_or(base).clone();
                self.rebase(file, disk.clone(), &TextFormat::decode(&disk).1);
            }
        }
        self.compact_journal();
    }

    pub(super) fn conflicts(&self) -> Vec<Conflict> {
        let conflict = |file: &DraftFile| {
            let lines = merge_with(file, file.conflict.as_ref()?).err().unwrap_or_default().lines;
            let [in_draft, in_file] =
                lines.map(|it| it[..it.floor_char_boundary(EXCERPT_BYTES)].to_owned());
            Some(Conflict { path: file.path.clone(), in_draft, in_file })
        };
        self.draft.files.iter().filter_map(conflict).collect()
    }
}
