//! The keys, and the list of them.

use bevy::prelude::*;
use tickrealm_tiles::prelude::*;
use tickrealm_ui::egui::{self, Key, Modifiers, ScrollArea, Ui};

use super::{
    SidePanel, Workspace,
    tools::{MAX_RADIUS, TOOLS, Tool},
};
use crate::EditorRequest;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;

type Action = fn(&mut Workspace, &WorldMap);

/// These work while a field is being typed in.
const ALWAYS: [(Modifiers, Key, &str, Action); 3] = [
    (NONE, Key::F2, "Play from here, or edit again", |it, _| it.play()),
    (CTRL, Key::S, "Save", |it, _| it.link.request_last(EditorRequest::Save)),
    (NONE, Key::F1, "This list", |it, _| it.toggle(SidePanel::Help)),
];

/// One with Shift comes before the same without, since egui lets Shift pass.
const KEYS: [(Modifiers, Key, &str, Action); 18] = [
    (CTRL.plus(Modifiers::SHIFT), Key::Z, "Redo", |it, _| {
        it.link.request_last(EditorRequest::Redo)
    }),
    (CTRL, Key::Y, "Redo", |it, _| it.link.request_last(EditorRequest::Redo)),
    (CTRL, Key::Z, "Undo", |it, _| it.link.request_last(EditorRequest::Undo)),
    (CTRL, Key::C, "Copy the selection", |it, _| it.tools.copy(&mut it.link)),
    (CTRL, Key::X, "Cut it", |it, _| it.tools.cut(&mut it.link)),
    (CTRL, Key::V, "Paste", |it, _| it.tools.choose(Tool::Paste)),
    (NONE, Key::Delete, "Delete the picked thing, or clear the selection", |it, _| {
        it.tools.delete(&mut it.link)
    }),
    (NONE, Key::X, "The same", |it, _| it.tools.delete(&mut it.link)),
    (Modifiers::SHIFT, Key::Z, "Turn left", |it, map| it.tools.turn(Edge::East, &mut it.link, map)),
    (NONE, Key::Z, "Turn right", |it, map| it.tools.turn(Edge::West, &mut it.link, map)),
    (NONE, Key::G, "Move a thing", |it, _| it.tools.choose(Tool::Move)),
    (NONE, Key::OpenBracket, "A smaller brush", |it, _| {
        *it.tools.brush_radius() = it.tools.brush_radius().saturating_sub(1)
    }),
    (NONE, Key::CloseBracket, "A larger brush", |it, _| {
        *it.tools.brush_radius() = MAX_RADIUS.min(*it.tools.brush_radius() + 1)
    }),
    (NONE, Key::PageUp, "The floor above", |it, map| it.camera.climb(1, map)),
    (NONE, Key::PageDown, "The floor below", |it, map| it.camera.climb(-1, map)),
    (CTRL, Key::G, "The grid", |it, _| it.overlays.grid ^= true),
    (NONE, Key::F3, "Definitions", |it, _| it.toggle(SidePanel::Definitions)),
    (NONE, Key::Escape, "Drop the drag and the selection", |it, _| {
        it.tools.choose(if it.tools.current == Tool::Paste {
            Tool::Select
        } else {
            it.tools.current
        });
        (it.tools.selection, it.tools.picked) = (None, None);
    }),
];

const CAMERA: [(&str, &str); 4] = [
    ("Middle or right drag", "Turn the camera"),
    ("The same with Shift", "Slide it"),
    ("Arrows, or Space and drag", "Slide it"),
    ("Wheel", "Zoom"),
];

impl Workspace {
    pub(super) fn read_shortcuts(&mut self, ui: &Ui, world: &World) {
        let is_typing = ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
        let presses = |modifiers, key| ui.input_mut(|it| it.count_and_consume_key(modifiers, key));
        for (modifiers, key, _, action) in
            ALWAYS.into_iter().chain(KEYS.into_iter().filter(|_| !is_typing))
        {
            (0..presses(modifiers, key)).for_each(|_| action(self, world.resource()));
        }
        for (tool, ..) in TOOLS.into_iter().filter(|it| !is_typing && presses(NONE, it.1) > 0) {
            self.tools.choose(tool);
        }
    }
}

pub(super) fn show_list(ui: &mut Ui) {
    let keys = ALWAYS.iter().chain(&KEYS).map(|&(modifiers, key, what, _)| {
        (ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, key)), what.to_owned())
    });
    let tools =
        TOOLS.iter().map(|(tool, key, hint)| (key.name().to_owned(), format!("{tool:?}. {hint}")));
    let lines: Vec<_> = CAMERA
        .iter()
        .map(|it| (it.0.to_owned(), it.1.to_owned()))
        .chain(keys)
        .chain(tools)
        .collect();
    ScrollArea::vertical().show(ui, |ui| {
        egui::Grid::new("shortcuts").num_columns(2).striped(true).show(ui, |ui| {
            for (key, what) in lines {
                ui.strong(key);
                ui.add(egui::Label::new(what).wrap());
                ui.end_row();
            }
        });
    });
}
