//! The bars at the top and the bottom of the window.

use bevy::prelude::*;
use tickrealm_ui::{
    egui::{self, Button, PopupCloseBehavior, RichText, Ui},
    prelude::*,
};

use super::{SidePanel, Workspace};
use crate::{EditorRequest, ron_text::tile_text};

impl Workspace {
    pub(super) fn show_top_bar(&mut self, ui: &mut Ui, world: &World) {
        ui.horizontal_wrapped(|ui| {
            ui.button("Play (F2)").clicked().then(|| self.play());
            let status = &self.link.status;
            let requests = [
                ("Save", true, EditorRequest::Save),
                ("Undo", status.can_undo, EditorRequest::Undo),
                ("Redo", status.can_redo, EditorRequest::Redo),
            ];
            for (name, is_enabled, request) in requests {
                ui.add_enabled(is_enabled, Button::new(name))
                    .clicked()
                    .then(|| self.link.request_last(request));
            }
            ui.separator();
            ui.button("Down").clicked().then(|| self.camera.climb(-1, world.resource()));
            ui.label(format!("Floor {}", self.camera.free.floor));
            ui.button("Up").clicked().then(|| self.camera.climb(1, world.resource()));
            egui::Popup::menu(&ui.button("View"))
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| {
                    ui.checkbox(&mut self.camera.free.shows_overhead, "Roofs and upper floors");
                    self.overlays.show_switches(ui);
                });
            ui.separator();
            let (status, problems) = (&self.link.status, self.link.findings.len());
            let panels = [
                (SidePanel::Definitions, "Definitions".to_owned(), false),
                (SidePanel::Problems, format!("Problems ({problems})"), problems > 0),
                (
                    SidePanel::Files,
                    format!("Unsaved ({})", status.unsaved.len()),
                    !status.conflicts.is_empty() || status.disk_error.is_some(),
                ),
                (SidePanel::Help, "Help".to_owned(), false),
            ];
            for (panel, title, is_urgent) in panels {
                let title = if is_urgent && self.side != Some(panel) {
                    RichText::new(title).color(ui.palette().bad)
                } else {
                    title.into()
                };
                ui.add(Button::new(title).selected(self.side == Some(panel)))
                    .clicked()
                    .then(|| self.toggle(panel));
            }
        });
    }

    pub(super) fn toggle(&mut self, panel: SidePanel) {
        self.side = (self.side != Some(panel)).then_some(panel);
    }

    pub(super) fn play(&mut self) {
        self.link.request_last(EditorRequest::Play(self.camera.tile()));
        self.is_closing = true;
    }

    pub(super) fn show_status_bar(&mut self, ui: &mut Ui) {
        let colors = ui.palette();
        let (text, color) = match (&self.link.remark, &self.link.status.disk_error) {
            (Some(Err(why)), _) => (why.clone(), colors.bad),
            (_, Some(error)) => {
                (format!("Unsaved work is not being kept on disk: {error}"), colors.bad)
            }
            (Some(Ok(text)), _) => (text.clone(), colors.good),
            _ if self.link.findings.iter().any(|it| it.stops_loading) => (
                "Your changes are kept, but some cannot show until the draft loads. See Problems."
                    .to_owned(),
                colors.accent,
            ),
            _ => (self.tools.current.hint().to_owned(), colors.dim_text),
        };
        ui.horizontal(|ui| {
            ui.add_sized(
                [110.0, 18.0],
                egui::Label::new(self.tools.pointed.map(tile_text).unwrap_or_default()),
            );
            ui.add(egui::Label::new(RichText::new(text).color(color)).wrap());
        });
    }
}
