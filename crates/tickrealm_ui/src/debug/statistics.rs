use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_presentation::debug::{NETWORK, NetworkStats, RENDER_STATS, RenderStats};

use super::{note, stat_row, subheading};
use crate::prelude::*;

const WIDTH: f32 = 226.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tool("ui.render_stats", "Shows mesh and batch counts.", RENDER_STATS).order(-3),
        show_rendering,
    )
    .declare_panel(
        Panel::tool("ui.network", "Shows network traffic and latency.", NETWORK).order(-2),
        show_network,
    );
}

fn show_rendering(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let stats = hud.world.resource::<RenderStats>();
    let count = |ui: &mut Ui, name, count: usize| stat_row(ui, name, ui.number(count));
    ui.set_width(WIDTH);
    subheading(ui, "Meshes, as Bevy culls them");
    count(ui, "Visible", stats.visible);
    count(ui, "Culled", stats.culled);
    count(ui, "Hidden", stats.hidden);
    count(ui, "Visible triangles", stats.triangles);
    subheading(ui, "Batches, as Bevy sorts and instances them");
    let Some(batches) = stats.batches else {
        ui.label(note(ui, "Nothing is rendered."));
        return;
    };
    count(ui, "Opaque", batches.opaque);
    count(ui, "Transparent", batches.transparent);
    count(ui, "Shadow", batches.shadow);
}

fn bytes(count: f32) -> String {
    match count {
        ..1e3 => format!("{count:.0} B"),
        ..1e6 => format!("{:.1} kB", count / 1e3),
        _ => format!("{:.1} MB", count / 1e6),
    }
}

fn show_network(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let stats = hud.world.resource::<NetworkStats>();
    ui.set_width(WIDTH);
    subheading(ui, "In a second");
    stat_row(ui, "In", format!("{} in {:.1} frames", bytes(stats.bytes_in), stats.frames_in));
    stat_row(ui, "Out", format!("{} in {:.1} frames", bytes(stats.bytes_out), stats.frames_out));
    subheading(ui, "In all");
    stat_row(ui, "Received", bytes(stats.traffic.bytes_in as f32));
    stat_row(ui, "Sent", bytes(stats.traffic.bytes_out as f32));
    subheading(ui, "Server");
    let answer = stats.answer_time.map(|time| format!("{} ms", time.as_millis()));
    stat_row(ui, "Action to answer", answer.unwrap_or("none yet".to_owned()));
    stat_row(ui, "Tick", ui.number(stats.tick));
    stat_row(ui, "Entities in view", ui.number(stats.entities));
}
