//! The lists of findings, and of unsaved files with their conflicts.

use bevy::prelude::*;
use tickrealm_ui::{
    egui::{self, Button, RichText, ScrollArea, Ui},
    prelude::*,
};

use super::{SidePanel, Workspace};
use crate::{Change, Conflict};

impl Workspace {
    pub(super) fn show_problems(&mut self, ui: &mut Ui, world: &World) {
        if self.link.findings.is_empty() {
            ui.label("Check finds no problems.");
        } else if !self.link.status.loads {
            ui.colored_label(
                ui.palette().bad,
                "The game cannot load, or be saved, until these are mended.",
            );
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for finding in &self.link.findings {
                ui.weak(&finding.place);
                if ui.add(Button::new(&finding.message).wrap()).clicked() {
                    match (finding.tile, &finding.definition) {
                        (Some(tile), _) => {
                            self.camera.go_to(tile, world.resource());
                            self.tools.choose(super::tools::Tool::Move);
                            self.tools.picked = Some(tile);
                        }
                        (None, Some((key, at))) => {
                            self.browser.open(key.clone(), Some(*at));
                            self.side = Some(SidePanel::Definitions);
                        }
                        (None, None) => {}
                    }
                }
            }
        });
    }

    pub(super) fn show_files(&mut self, ui: &mut Ui) {
        let (status, mut change) = (&self.link.status, None);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for Conflict { path, in_draft, in_file } in &status.conflicts {
                ui.colored_label(
                    ui.palette().bad,
                    format!("{path} was changed on disk, in lines that the draft changes too."),
                );
                for (keeps_draft, lines, button) in [
                    (true, in_draft, "Keep the draft's lines"),
                    (false, in_file, "Keep the file's lines"),
                ] {
                    if ui.button(button).clicked() {
                        change = Some(Change::Resolve { path: path.clone(), keeps_draft });
                    }
                    let lines = RichText::new(if lines.is_empty() {
                        "(no lines)"
                    } else {
                        lines.trim_end()
                    })
                    .monospace()
                    .size(11.0);
                    ScrollArea::both()
                        .id_salt((path, keeps_draft))
                        .max_height(140.0)
                        .show(ui, |ui| ui.add(egui::Label::new(lines).extend()));
                }
                ui.separator();
            }
            ui.label(if status.unsaved.is_empty() {
                "Everything is saved."
            } else {
                "These files have changes that are not saved:"
            });
            status.unsaved.iter().for_each(|path| _ = ui.monospace(path));
            if !status.unsaved.is_empty()
                && ui
                    .button("Discard all builders' changes")
                    .on_hover_text("Undo brings them back.")
                    .clicked()
            {
                change = Some(Change::Discard);
            }
        });
        change.into_iter().for_each(|it| self.link.edit_once(it));
    }
}
