use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use tickrealm_content::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;

use crate::{
    prelude::*,
    theme::*,
    widgets::{self, Quantity, SLOT},
};

const MAX_ROWS: usize = 6;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::screen("ui.recipes", "Asks what to make, and how many."), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, menu: &RecipeMenu) {
    ui.set_width(440.0);
    ui.label(heading("What will you make?"));
    let height = menu.recipes.len().min(MAX_ROWS) as f32 * (SLOT.y + ui.spacing().item_spacing.y);
    widgets::scroll_area(ui, "recipes", height, |ui| {
        for &id in &menu.recipes {
            if let Some(recipe) = hud.content.get::<Recipe>(id)
                && let Some(count) = ui.horizontal(|ui| show_recipe(ui, hud, recipe)).inner
            {
                hud.act(Make(id, count));
            }
        }
    });
    ui.horizontal(|ui| Quantity::picker(ui, hud));
}

/// Shows one recipe. Returns how many to make if the player clicked it.
fn show_recipe(ui: &mut Ui, hud: &mut Hud, recipe: &Recipe) -> Option<u32> {
    let batches = hud.player.get::<Inventory>().map_or(0, |bag| recipe.batches_in(bag));
    let is_able = hud.level(recipe.skill).current >= recipe.level;
    widgets::slot(ui, hud, recipe.outputs.first().map(|&output| output.into()), Sense::hover());
    let remark = match is_able {
        true => format!("Enough for {batches}"),
        false => format!(
            "Needs level {} {}",
            recipe.level,
            SkillInfo::name_of(recipe.skill, hud.content)
        ),
    };
    let name = egui::RichText::new(recipe.name(hud.content)).color(if is_able && batches > 0 {
        ACCENT
    } else {
        DIM_TEXT
    });
    let size = egui::vec2(ui.available_width() - 60.0, SLOT.y);
    let chosen = ui
        .add(egui::Button::new(name).right_text(caption(remark)).min_size(size))
        .on_hover_ui(|ui| {
            let tools = recipe.tools.iter().map(|&item| Amount { item, count: 1 });
            widgets::list_amounts(ui, hud, recipe.inputs.iter().copied().chain(tools));
        });
    let all = ui.add_sized([46.0, SLOT.y], egui::Button::new("All"));
    let count = chosen.clicked().then(|| hud.world.resource::<Quantity>().0);
    count.or(all.clicked().then_some(Quantity::ALL))
}
