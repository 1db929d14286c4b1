//! The panel on the left: the tools' buttons, and the settings and palette of the one in hand.

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{self, Color32, DragValue, ScrollArea, Slider, TextEdit, Ui},
    prelude::*,
    widgets::paint_icon,
};

use super::{
    link::Link,
    picker::matches,
    tools::{HeightMode, MAX_RADIUS, TOOLS, Tool, Tools},
};
use crate::{Change, DefinitionKey};

const BUTTONS_PER_ROW: usize = 3;
const ROW_HEIGHT: f32 = 34.0;

/// One line of a palette.
struct Swatch<'a, T> {
    value: T,
    key: (&'static str, &'a str),
    /// What else a search finds it by.
    name: &'a str,
    look: Option<Look>,
    color: Option<Rgb>,
}

impl Tools {
    /// Returns a definition to open, if one is asked for.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        hud: &Hud,
        link: &mut Link,
    ) -> Option<DefinitionKey> {
        let width =
            (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / BUTTONS_PER_ROW as f32;
        for row in TOOLS.chunks(BUTTONS_PER_ROW) {
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding.x = 2.0;
                for &(tool, key, hint) in row {
                    let button =
                        egui::Button::new(egui::RichText::new(format!("{tool:?}")).size(13.0))
                            .selected(self.current == tool);
                    if ui
                        .add_sized([width, 22.0], button)
                        .on_hover_text(format!("{}: {hint}", key.name()))
                        .clicked()
                    {
                        self.choose(tool);
                    }
                }
            });
        }
        ui.separator();
        ui.spacing_mut().slider_width = 84.0;
        if matches!(self.current, Tool::Brush | Tool::Height | Tool::Eraser) {
            ui.add(Slider::new(self.brush_radius(), 0..=MAX_RADIUS).text("Size"));
        }
        self.show_settings(ui, link);
        self.show_palette(ui, hud, link)
    }

    fn show_settings(&mut self, ui: &mut Ui, link: &mut Link) {
        match self.current {
            Tool::Height => {
                ui.add(Slider::new(&mut self.strength, 0.02..=1.0).text("Rise"));
                for mode in
                    [HeightMode::Raise, HeightMode::Lower, HeightMode::Smooth, HeightMode::Flatten]
                {
                    ui.radio_value(&mut self.height_mode, mode, format!("{mode:?}"));
                }
            }
            Tool::Roof => {
                for (Rgb(color), name) in self.roof_colors.iter_mut().zip(["Slopes", "Gable"]) {
                    ui.horizontal(|ui| (ui.color_edit_button_srgb(color), ui.label(name)));
                }
            }
            Tool::Place => {
                let mut is_spawner = self.spawner.is_some();
                ui.checkbox(&mut is_spawner, "As a spawner");
                self.spawner = is_spawner.then(|| self.spawner.unwrap_or((3, 4)));
                if let Some((count, radius)) = &mut self.spawner {
                    ui.horizontal(|ui| {
                        (
                            ui.add(DragValue::new(count).range(1..=255)),
                            ui.label("within"),
                            ui.add(DragValue::new(radius).range(0..=32)),
                            ui.label("tiles"),
                        )
                    });
                }
            }
            Tool::Select | Tool::Paste => self.show_selection(ui, link),
            Tool::Map => {
                ui.radio_value(&mut self.map, None, "New map");
                ui.add(TextEdit::singleline(&mut self.new_id).hint_text("Its id"));
                ScrollArea::vertical().show(ui, |ui| {
                    link.outline.maps.iter().for_each(|(id, _)| {
                        _ = ui.radio_value(&mut self.map, Some(id.clone()), format!("Grow {id}"))
                    });
                });
            }
            _ => {}
        }
    }

    fn show_selection(&mut self, ui: &mut Ui, link: &mut Link) {
        ui.horizontal_wrapped(|ui| {
            ui.button("Copy").clicked().then(|| self.copy(link));
            ui.button("Cut").clicked().then(|| self.cut(link));
            ui.button("Paste").clicked().then(|| self.choose(Tool::Paste));
            ui.button("Clear").clicked().then(|| self.delete(link));
        });
        if let Some(rect) = self.selection {
            ui.add(TextEdit::singleline(&mut self.new_id).hint_text("An id for the piece"));
            if ui.button("Save as a piece").clicked() {
                let id = self.piece.insert(std::mem::take(&mut self.new_id));
                link.edit_once(Change::SavePiece(id.clone(), rect));
            }
        }
    }

    fn show_picked(&mut self, ui: &mut Ui, hud: &Hud, link: &mut Link) -> Option<DefinitionKey> {
        let (map, content) = (hud.world.resource::<WorldMap>(), hud.content);
        let thing = map.placed(self.picked?)?;
        ui.label(content.id_text(thing));
        ui.button("Turn").clicked().then(|| self.turn(Edge::West, link, map));
        ui.button("Delete").clicked().then(|| self.delete(link));
        ui.button("Open its definition")
            .clicked()
            .then_some(DefinitionKey::new(content.group_of(thing)?, content.id_text(thing)))
    }

    fn show_palette(&mut self, ui: &mut Ui, hud: &Hud, link: &mut Link) -> Option<DefinitionKey> {
        let content = hud.content;
        let blueprints = |doors: bool| {
            let all = content
                .iter::<Blueprint>()
                .map(|it| it.0)
                .filter(|id| link.outline.doors.contains(id) == doors);
            let swatch = |id| {
                let group = content.group_of(id).filter(|&it| it != "players")?;
                let name = content.get::<Blueprint>(id).map_or("", |it| &it.name);
                Some(Swatch {
                    value: id,
                    key: (group, content.id_text(id)),
                    name,
                    look: Look::of_blueprint(id, content),
                    color: None,
                })
            };
            all.filter_map(swatch).collect()
        };
        match self.current {
            Tool::Brush | Tool::Rectangle | Tool::Fill => {
                let swatch = |(id, it): (_, &GroundLook)| Swatch {
                    value: id,
                    key: ("grounds", content.id_text(id)),
                    name: "",
                    look: None,
                    color: Some(it.color),
                };
                palette(
                    ui,
                    hud,
                    &mut self.search,
                    &mut self.ground,
                    content.iter().map(swatch).collect(),
                )
            }
            Tool::Wall => {
                let swatch = |(id, it): (_, &WallLook)| Swatch {
                    value: id,
                    key: ("walls", content.id_text(id)),
                    name: "",
                    look: it.model.map(Look::of),
                    color: None,
                };
                palette(
                    ui,
                    hud,
                    &mut self.search,
                    &mut self.wall,
                    content.iter().map(swatch).collect(),
                )
            }
            Tool::Door => palette(ui, hud, &mut self.search, &mut self.door, blueprints(true)),
            Tool::Place => palette(ui, hud, &mut self.search, &mut self.thing, blueprints(false)),
            Tool::Pieces => {
                let pieces = link.outline.pieces.iter().map(|(id, _)| Swatch {
                    value: id.clone(),
                    key: ("pieces", id),
                    name: "",
                    look: None,
                    color: None,
                });
                palette(ui, hud, &mut self.search, &mut self.piece, pieces.collect())
            }
            Tool::Move => self.show_picked(ui, hud, link),
            _ => None,
        }
    }
}

/// A list with pictures and a search. Returns the definition of the chosen line, if that is asked for.
fn palette<T: Clone + PartialEq>(
    ui: &mut Ui,
    hud: &Hud,
    search: &mut String,
    chosen: &mut Option<T>,
    mut all: Vec<Swatch<T>>,
) -> Option<DefinitionKey> {
    let Some(current) = all.iter().find(|it| Some(&it.value) == chosen.as_ref()).or(all.first())
    else {
        ui.label("This game has none yet.");
        return None;
    };
    *chosen = Some(current.value.clone());
    let (group, id) = current.key;
    let opened = ui
        .add(egui::Button::new(format!("Open {id}")).truncate())
        .clicked()
        .then(|| DefinitionKey::new(group, id));
    ui.add(TextEdit::singleline(search).hint_text("Search"));
    all.retain(|it| [it.key.0, it.key.1, it.name].iter().any(|text| matches(text, search)));
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, all.len(), |ui, rows| {
        for Swatch { value, key: (_, id), look, color, .. } in &all[rows] {
            let (rect, response) = ui.allocate_exact_size(
                egui::vec2(ui.available_width(), ROW_HEIGHT),
                egui::Sense::click(),
            );
            let (painter, colors) = (ui.painter(), ui.palette());
            if Some(value) == chosen.as_ref() || response.hovered() {
                painter.rect_filled(
                    rect,
                    3,
                    if response.hovered() { colors.raised } else { colors.border },
                );
            }
            let picture =
                egui::Rect::from_min_size(rect.min, egui::Vec2::splat(ROW_HEIGHT)).shrink(1.0);
            color.inspect(|Rgb([red, green, blue])| {
                _ = painter.rect_filled(
                    picture.shrink(4.0),
                    3,
                    Color32::from_rgb(*red, *green, *blue),
                )
            });
            look.inspect(|&look| paint_icon(painter, hud, look, picture, Color32::WHITE));
            painter.text(
                picture.right_center() + egui::vec2(6.0, 0.0),
                egui::Align2::LEFT_CENTER,
                id,
                egui::FontId::proportional(14.0),
                colors.text,
            );
            if response.clicked() {
                *chosen = Some(value.clone());
            }
        }
    });
    opened
}
