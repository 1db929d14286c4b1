use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_social::{Board, LeaderboardScreen, LeaderboardsView, prelude::*};

use super::social_page;
use crate::{
    prelude::*,
    widgets::{self, caption, heading},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        social_page("ui.leaderboards", "Lists the leaderboards.", translatable("Ranks"), -1),
        show_list,
    )
    .declare_panel(Panel::screen("ui.leaderboard", "Shows a leaderboard."), show_board);
}

fn show_list(ui: &mut Ui, hud: &mut Hud, _: &LeaderboardsView) {
    let open = hud.player.get::<LeaderboardScreen>().map(|it| it.board);
    for board in Board::all(hud.world) {
        if widgets::row(ui, board.name(hud.content), "", open == Some(board), true).clicked() {
            hud.act(ShowLeaderboard(board));
        }
    }
}

fn show_board(ui: &mut Ui, hud: &mut Hud, screen: &LeaderboardScreen) {
    let own_name = hud.player.get::<Name>().map_or("", Name::as_str);
    let score = |it: i64| {
        if let Board::Skill(_) = screen.board {
            phrase!("{score} XP", score = it)
        } else {
            Phrase::new("{0}").with("0", it)
        }
    };
    ui.set_width(ui.screen_width(320.0));
    ui.label(heading(ui, screen.board.name(hud.content)));
    widgets::scroll_area(ui, "rows", 250.0, |ui| {
        for (name, points) in &screen.rows {
            // Equal scores share a place.
            let place = screen.rows.iter().position(|it| it.1 == *points).unwrap_or(0) + 1;
            let color = if name == own_name { ui.palette().accent } else { ui.palette().text };
            let (name, points) = (format!("{}.  {name}", ui.number(place)), ui.tr(score(*points)));
            egui::Sides::new().show(
                ui,
                |ui| ui.colored_label(color, name),
                |ui| ui.colored_label(color, points),
            );
        }
    });
    let own = match (screen.own_place, screen.own_score) {
        (Some(place), Some(points)) => {
            phrase!("You are in place {place}, with {score}.", place = place, score = score(points))
        }
        (None, Some(points)) => phrase!("You have {score}.", score = score(points)),
        _ => phrase!("You are not on this leaderboard yet."),
    };
    ui.label(caption(ui, own));
}
