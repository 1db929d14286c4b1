use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, Sense, Ui, pos2, vec2};
use tickrealm_core::prelude::*;
use tickrealm_presentation::debug::{PROFILER, Profile};

use super::{note, subheading};
use crate::{
    prelude::*,
    widgets::{outlined_text, paint_bar, scroll_area},
};

const WIDTH: f32 = 340.0;
const ROW: f32 = 16.0;
const SIXTY_HERTZ: Duration = Duration::from_nanos(16_666_667);
const PHASES: [Phase; 8] = {
    use Phase::*;
    [Input, Network, Logic, Physics, Animation, Audio, Render, PostRender]
};

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tool("ui.profiler", "Shows where a frame's time goes.", PROFILER).order(-4),
        show,
    );
}

fn millis(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64() * 1e3)
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let profile = hud.world.resource::<Profile>();
    ui.set_width(WIDTH);
    show_graph(ui, profile);

    ui.spacing_mut().item_spacing.y = 1.0;
    let all: Duration = profile.systems.iter().map(|it| it.mean).sum();
    let fraction = |time: Duration| time.as_secs_f32() / all.as_secs_f32().max(f32::EPSILON);
    subheading(ui, "Phases: ms in a frame");
    ui.columns_const(|columns: &mut [Ui; 2]| {
        for (ui, phases) in columns.iter_mut().zip(PHASES.chunks(4)) {
            for &phase in phases {
                let time = profile.of_phase(phase);
                row(ui, &format!("{phase:?}"), fraction(time), &[millis(time)]);
            }
        }
    });
    subheading(ui, "Systems: mean and worst ms in a frame");
    scroll_area(ui, "systems", 9.0 * (ROW + 1.0), |ui| {
        for cost in &profile.systems {
            row(ui, &cost.name, fraction(cost.mean), &[millis(cost.mean), millis(cost.peak)]);
        }
    });
    let engine = hud.world.resource::<SystemRegistry>().iter().filter(|it| it.is_engine_work());
    subheading(ui, "The engine's work, which is not timed");
    ui.label(note(ui, engine.map(|it| it.name()).collect::<Vec<_>>().join(", ")));
}

/// Draws a bar for each frame. Its lower part is the time spent in the registry's systems.
fn show_graph(ui: &mut Ui, profile: &Profile) {
    let palette = ui.palette();
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 64.0), Sense::hover());
    let painter = ui.painter_at(rect);
    let frame_times = profile.frames.iter().map(|it| it.whole);
    let worst = frame_times.clone().max().unwrap_or_default();
    let level = |time: Duration| {
        rect.bottom() - rect.height() * time.div_duration_f32(worst.max(2 * SIXTY_HERTZ))
    };
    let step = rect.width() / Profile::FRAMES as f32;
    painter.rect_filled(rect, 3, palette.sunken);
    for (age, frame) in profile.frames.iter().rev().enumerate() {
        let right = rect.right() - age as f32 * step;
        for (time, color) in [(frame.whole, palette.blue), (frame.systems, palette.accent)] {
            let bar = egui::Rect::from_min_max(
                pos2(right - step, level(time)),
                pos2(right, rect.bottom()),
            );
            painter.rect_filled(bar, 0, color);
        }
    }
    painter.hline(rect.x_range(), level(SIXTY_HERTZ), (1.0, palette.good));
    let mean = frame_times.sum::<Duration>() / profile.frames.len().max(1) as u32;
    let text = format!("Frame: {} ms, at worst {}", millis(mean), millis(worst));
    outlined_text(
        &painter,
        rect.left_top() + vec2(4.0, 2.0),
        Align2::LEFT_TOP,
        text,
        12.0,
        palette.on_black().strong_text(),
    );
    ui.horizontal(|ui| {
        for (name, color) in [
            ("Systems", palette.accent),
            ("Engine and waiting", palette.blue),
            ("60 a second", palette.good),
        ] {
            let (swatch, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
            ui.painter().rect_filled(swatch, 1, color);
            ui.label(note(ui, name));
        }
    });
}

fn row(ui: &mut Ui, name: &str, fraction: f32, figures: &[String]) {
    let palette = ui.palette();
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    if !ui.is_rect_visible(rect) {
        return;
    }
    let (painter, font) = (ui.painter(), FontId::proportional(12.0));
    paint_bar(painter, rect, fraction, palette.border, palette.sunken);
    painter.text(
        rect.left_center() + vec2(4.0, 0.0),
        Align2::LEFT_CENTER,
        name,
        font.clone(),
        palette.text,
    );
    for (column, figure) in figures.iter().rev().enumerate() {
        let at = rect.right_center() - vec2(4.0 + 52.0 * column as f32, 0.0);
        painter.text(at, Align2::RIGHT_CENTER, figure, font.clone(), palette.strong_text());
    }
}
