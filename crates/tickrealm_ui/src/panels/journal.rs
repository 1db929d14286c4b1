use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use tickrealm_core::prelude::*;
use tickrealm_story::prelude::*;

use crate::{guidance::show_goals, prelude::*, widgets::caption};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.journal", "Shows the quests.", "Quests")
            .icon("icon_quests")
            .order(-40)
            .only_with::<Happenings>(),
        show_journal,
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
        let tick = if status == QuestStatus::Completed { " ✔" } else { "" };
        let header =
            egui::CollapsingHeader::new(RichText::new(ui.tr(&quest.name) + tick).color(color));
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
