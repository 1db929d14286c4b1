use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_presentation::debug::{NETWORK, NetworkStats, RENDER_STATS, RenderStats};

use super::{figure, subheading};
use crate::{prelude::*, theme::*, widgets::grouped};

const WIDTH: f32 = 226.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tool("ui.render_stats", "Shows what is drawn.", RENDER_STATS).order(-3),
        show_rendering,
    )
    .declare_panel(
        Panel::tool("ui.network", "Shows how the link is doing.", NETWORK).order(-2),
        show_network,
    );
}

fn show_rendering(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let stats = hud.world.resource::<RenderStats>();
    let count = |ui: &mut Ui, name, count: usize| figure(ui, name, grouped(count as u64));
    ui.set_width(WIDTH);
    subheading(ui, "Meshes, as Bevy culls them");
    count(ui, "Visible", stats.visible);
    count(ui, "Culled", stats.culled);
    count(ui, "Hidden", stats.hidden);
    count(ui, "Visible triangles", stats.triangles);
    subheading(ui, "Batches, as Bevy sorts and instances them");
    let Some(batches) = stats.batches else {
        ui.label(note("Nothing is rendered."));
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
    figure(ui, "In", format!("{} in {:.1} frames", bytes(stats.bytes_in), stats.frames_in));
    figure(ui, "Out", format!("{} in {:.1} frames", bytes(stats.bytes_out), stats.frames_out));
    subheading(ui, "In all");
    figure(ui, "Received", bytes(stats.traffic.bytes_in as f32));
    figure(ui, "Sent", bytes(stats.traffic.bytes_out as f32));
    subheading(ui, "Server");
    let answer = stats.answer_time.map(|time| format!("{} ms", time.as_millis()));
    figure(ui, "Action to answer", answer.unwrap_or("none yet".to_owned()));
    figure(ui, "Tick", grouped(stats.tick));
    figure(ui, "Entities in view", grouped(stats.entities as u64));
}
