//! The tracker, which lists the goals of one quest and says which way to go.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui, vec2};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_story::prelude::*;
use tickrealm_tiles::prelude::*;

use super::Guidance;
use crate::{
    layout::{STATUS, STATUS_WIDTH},
    names,
    prelude::*,
    style::MARGIN,
    widgets::{caption, window_frame},
};

/// A goal that is nearer than this needs no directions.
const IN_PLAIN_SIGHT: u32 = 5;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::overlay("ui.tracker", "Shows the goals of the tracked quest.").order(-5),
        show,
    );
}

pub(crate) fn show_goals(ui: &mut Ui, journal: &Journal, id: Id<Quest>, content: &Content) {
    let palette = ui.palette();
    if let Some((stage, progress)) = journal.stage(id, content).zip(journal.progress(id)) {
        for (at, goal) in stage.goals.iter().enumerate() {
            let mut text = phrase!(&goal.text);
            if goal.count > 1 {
                text = phrase!(
                    "{goal} ({done}/{needed})",
                    goal = text,
                    done = progress.count(at),
                    needed = goal.count
                );
            }
            let (mark, color) = if progress.count(at) >= goal.count {
                ("✔", palette.good)
            } else {
                ("•", palette.strong_text())
            };
            ui.colored_label(color, format!("{mark} {}", ui.tr(text)));
        }
    } else if journal.status(id, content) == QuestStatus::Ready
        && let Some(hand_in) = content.get::<Quest>(id).and_then(|quest| quest.hand_in.as_ref())
    {
        ui.colored_label(palette.strong_text(), ui.tr(hand_in));
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, at: &Position) {
    let (guidance, content) = (hud.world.resource::<Guidance>(), hud.content);
    let Some((id, quest)) = guidance.quest.and_then(|id| Some((id, content.get::<Quest>(id)?)))
    else {
        return;
    };
    // In the layout for touch the bars have this corner, so it goes under them.
    let bars = ui.memory(|it| it.area_rect(STATUS)).filter(|_| ui.is_touch_layout());
    let (top, width) = bars.map_or((36.0, 230.0), |it| (it.height() + 1.5 * MARGIN, STATUS_WIDTH));
    let area = egui::Area::new("tracker".into()).anchor(Align2::LEFT_TOP, vec2(MARGIN, top));
    area.order(egui::Order::Background).interactable(false).show(ui.ctx(), |ui| {
        window_frame(ui, 0.94, |ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.colored_label(ui.palette().accent, ui.tr(&quest.name));
            match hud.player.get::<Journal>().filter(|it| it.progress(id).is_some()) {
                Some(journal) => show_goals(ui, journal, id, content),
                None => {
                    let giver = quest
                        .giver
                        .and_then(|it| content.get::<Blueprint>(it))
                        .map_or("", |it| &it.name);
                    ui.label(ui.tr(phrase!("See {giver} to begin.", giver = phrase!(giver))));
                }
            }
            let goal = guidance.goal.map(|it| it.tile).filter(|it| it.floor == at.floor);
            if let Some(goal) = goal.filter(|it| it.distance(at.tile()) >= IN_PLAIN_SIGHT) {
                ui.label(caption(ui, names::directions(at.tile(), goal)));
            }
        });
    });
}
