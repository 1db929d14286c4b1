use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_presentation::debug::{INSPECTOR, Inspection};

use super::note;
use crate::systems::USE_ON;
use crate::{
    client_spec,
    prelude::*,
    widgets::{row, scroll_area},
};

const LIST_WIDTH: f32 = 200.0;
const VALUES_WIDTH: f32 = 330.0;
const HEIGHT: f32 = 290.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tool("ui.inspector", "Shows entities and their components.", INSPECTOR).order(-1),
        show,
    )
    .declare_system(
        client_spec(
            Phase::Input,
            "ui.offer_inspection",
            "Offers to inspect what is under the pointer.",
        )
        .after(USE_ON)
        .before(TAKE_CHOICE),
        offer_inspection,
    );
}

fn offer_inspection(
    mut choices: ResMut<Choices>,
    pointed: Res<PointerTarget>,
    names: Query<(Entity, &Name)>,
    registry: Res<SystemRegistry>,
) {
    if !pointed.entities.is_empty() && registry.get(INSPECTOR).is_some_and(|it| it.is_enabled()) {
        choices.extend(names.iter_many(&pointed.entities).map(|(entity, name)| {
            Choice::new("Inspect", Phrase::verbatim(name.as_str()), move |world| {
                choose(world, entity)
            })
        }));
    }
}

fn choose(world: &mut World, entity: Entity) {
    world.resource_mut::<Inspection>().chosen = Some(entity);
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let inspection = hud.world.resource::<Inspection>();
    let (mut search, mut lists_all) = (inspection.search.clone(), inspection.lists_all);
    ui.horizontal(|ui| {
        let field = egui::TextEdit::singleline(&mut search).hint_text("A name or a component");
        ui.add(field.char_limit(80).desired_width(LIST_WIDTH));
        ui.checkbox(&mut lists_all, "The client's own too");
        ui.label(note(ui, format!("{} of {}", inspection.entities.len(), inspection.found)));
    });
    hud.queue(move |world| {
        let mut inspection = world.resource_mut::<Inspection>();
        (inspection.search, inspection.lists_all) = (search, lists_all);
    });
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| show_entities(ui, hud, inspection));
        ui.vertical(|ui| {
            ui.set_width(VALUES_WIDTH);
            scroll_area(ui, "components", HEIGHT, |ui| show_components(ui, inspection));
        });
    });
}

fn show_entities(ui: &mut Ui, hud: &mut Hud, inspection: &Inspection) {
    ui.set_width(LIST_WIDTH);
    ui.spacing_mut().item_spacing.y = 1.0;
    let area = egui::ScrollArea::vertical().id_salt("entities").auto_shrink(false);
    area.min_scrolled_height(HEIGHT).max_height(HEIGHT).show_rows(
        ui,
        24.0,
        inspection.entities.len(),
        |ui, rows| {
            for listed in inspection.entities.iter().take(rows.end).skip(rows.start) {
                let entity = listed.entity;
                let name = if listed.name.is_empty() { &entity.to_string() } else { &listed.name };
                let place = listed.tile.map(|it| format!("{}, {}", it.x, it.z)).unwrap_or_default();
                let [name, place] = [name, &place].map(Phrase::verbatim);
                if row(ui, name, place, inspection.chosen == Some(entity), true).clicked() {
                    hud.queue(move |world| choose(world, entity));
                }
            }
        },
    );
}

fn show_components(ui: &mut Ui, inspection: &Inspection) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for component in &inspection.components {
        let name = RichText::new(&component.name).size(13.0).color(ui.palette().accent);
        let key = note(ui, component.key.unwrap_or_default());
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| _ = ui.label(name),
            |ui| _ = ui.label(key),
        );
        if let Some(value) = &component.value {
            ui.label(RichText::new(value).monospace().size(11.0));
        }
    }
}
