use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, RichText, Ui, vec2};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_story::prelude::*;

use crate::{
    layout::{STATUS, STATUS_WIDTH},
    prelude::*,
    style::MARGIN,
    widgets::{caption, window_frame},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.journal", "Shows the quests.", "Quests")
            .order(-40)
            .only_with::<Happenings>(),
        show_journal,
    )
    .declare_panel(
        Panel::overlay("ui.tracker", "Shows the goals of the tracked quest.").order(-5),
        show_tracker,
    );
}

fn show_journal(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let palette = ui.palette();
    let blank = Journal::default();
    let journal = hud.player.get().unwrap_or(&blank);
    let mut quests: Vec<_> = hud.content.iter::<Quest>().collect();
    quests.sort_by_key(|(_, quest)| quest.order);
    ui.label(caption(ui, phrase!("Quest points: {points}", points = journal.points(hud.content))));
    for (id, quest) in quests {
        let status = journal.status(id, hud.content);
        let (color, is_open) = match status {
            QuestStatus::InProgress | QuestStatus::Ready => (palette.accent, true),
            QuestStatus::Completed => (palette.good, false),
            _ => (palette.text, false),
        };
        let header = egui::CollapsingHeader::new(RichText::new(ui.tr(&quest.name)).color(color));
        header.id_salt((id.index(), is_open)).default_open(is_open).show_unindented(ui, |ui| {
            ui.label(caption(ui, &quest.summary));
            let done = journal.progress(id).map_or(0, |progress| progress.stage);
            if let Some(stage) = journal.stage(id, hud.content) {
                ui.label(ui.tr(&stage.journal));
            }
            show_goals(ui, journal, id, hud.content);
            let mut is_tracked = journal.tracked() == Some(id);
            if is_open && ui.checkbox(&mut is_tracked, ui.tr("Show on screen")).changed() {
                hud.act(TrackQuest(is_tracked.then_some(id)));
            }
            for stage in quest.stages.iter().take(done).rev() {
                ui.label(caption(ui, &stage.journal).strikethrough());
            }
        });
    }
}

fn show_goals(ui: &mut Ui, journal: &Journal, id: Id<Quest>, content: &Content) {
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

fn show_tracker(ui: &mut Ui, hud: &mut Hud, journal: &Journal) {
    let Some((id, quest)) =
        journal.tracked().and_then(|id| Some((id, hud.content.get::<Quest>(id)?)))
    else {
        return;
    };
    // In the layout for touch the bars have this corner, so it goes under them.
    let bars = ui.memory(|it| it.area_rect(STATUS)).filter(|_| ui.is_touch_layout());
    let (top, width) = bars.map_or((36.0, 230.0), |it| (it.height() + 2.0 * MARGIN, STATUS_WIDTH));
    let area = egui::Area::new("tracker".into()).anchor(Align2::LEFT_TOP, vec2(MARGIN, top));
    area.order(egui::Order::Background).interactable(false).show(ui.ctx(), |ui| {
        window_frame(ui, 0.94, |ui| {
            ui.set_width(width);
            ui.colored_label(ui.palette().accent, ui.tr(&quest.name));
            show_goals(ui, journal, id, hud.content);
        });
    });
}
