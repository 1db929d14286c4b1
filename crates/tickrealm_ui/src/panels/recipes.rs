use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;

use crate::{
    names,
    prelude::*,
    widgets::{self, Quantity, SLOT_SIZE, caption, heading, sized_button},
};

const MAX_ROWS: usize = 6;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::screen("ui.recipes", "Asks what to make, and how many."), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, menu: &RecipeMenu) {
    ui.set_width(ui.screen_width(440.0));
    ui.label(heading(ui, "What will you make?"));
    let height =
        menu.recipes.len().min(MAX_ROWS) as f32 * (SLOT_SIZE.y + ui.spacing().item_spacing.y);
    widgets::scroll_area(ui, "recipes", height, |ui| {
        for &id in &menu.recipes {
            if let Some(recipe) = hud.content.get::<Recipe>(id)
                && let Some(count) = ui.horizontal(|ui| show_recipe(ui, hud, recipe)).inner
            {
                hud.act(Make(id, count));
            }
        }
    });
    ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
}

/// Shows one recipe. Returns how many to make if the player clicked it.
fn show_recipe(ui: &mut Ui, hud: &mut Hud, recipe: &Recipe) -> Option<u32> {
    let palette = ui.palette();
    let batches = hud.player.get::<Inventory>().map_or(0, |bag| recipe.batches_in(bag));
    let is_able = hud.level(recipe.skill).current >= recipe.level;
    widgets::slot(ui, hud, recipe.outputs.first().map(|&output| output.into()), Sense::hover());
    let remark = match is_able {
        true => phrase!("Enough for {count}", count = batches),
        false => names::requirement(recipe.skill, recipe.level, hud.content),
    };
    let name = egui::RichText::new(ui.tr(recipe.name(hud.content)))
        .color(if is_able && batches > 0 { palette.accent } else { palette.dim_text });
    let size = egui::vec2(ui.available_width() - 60.0, SLOT_SIZE.y);
    let chosen = ui
        .add_sized(size, egui::Button::new(name).right_text(caption(ui, remark)).wrap())
        .on_hover_ui(|ui| {
            let tools = recipe.tools.iter().map(|&item| Amount { item, count: 1 });
            widgets::list_amounts(ui, hud, recipe.inputs.iter().copied().chain(tools));
        });
    let all = sized_button(ui, [46.0, SLOT_SIZE.y], ui.tr("All"), false);
    let count = chosen.clicked().then(|| hud.world.resource::<Quantity>().0);
    count.or(all.clicked().then_some(Quantity::ALL))
}
