//! Marks that float in the world: over those with a quest, and over the tracked goal.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Ui};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::Guidance;
use crate::{
    prelude::*,
    widgets::{for_each_on_screen, icon_named, paint_icon},
};

const SIDE: f32 = 34.0;
/// It clears a name plate.
const LIFT: f32 = 30.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::overlay("ui.quest_marks", "Marks those with a quest, and the tracked goal.")
            .order(-18),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Guidance { marks, goal, .. } = hud.world.resource();
    let goal = goal.and_then(|it| it.entity);
    if marks.is_empty() && goal.is_none() {
        return;
    }
    let bob = 3.0 * (3.0 * ui.input(|it| it.time)).sin() as f32;
    for_each_on_screen(ui, hud.world, |entity, &FromBlueprint(blueprint), head, _| {
        let mark = marks.iter().find(|it| it.0 == blueprint).map(|it| it.1);
        let mark = mark.or((goal == Some(entity.id())).then_some("icon_goal"));
        if let Some(icon) = mark.and_then(|it| icon_named(hud, it)) {
            let lift = bob + if entity.contains::<Actor>() { LIFT } else { 6.0 };
            let place = Align2::CENTER_BOTTOM
                .anchor_size(head - egui::vec2(0.0, lift), egui::Vec2::splat(SIDE));
            paint_icon(ui.painter(), hud, icon, place, Color32::WHITE);
        }
    });
}
