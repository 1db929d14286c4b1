//! What floats over the world: health bars, hit splats and experience.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Rect, Stroke, Ui};
use tickrealm_art::Icon;
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_skills::prelude::*;

use crate::{
    client_spec,
    prelude::*,
    widgets::{for_each_on_screen, outlined_text, paint_bar, paint_icon},
};

const SPLAT_SECONDS: f32 = 1.2;
const BAR_SECONDS: f32 = 6.0;
const XP_DROP_SECONDS: f32 = 2.0;

/// Recent messages, each with its age in seconds.
#[derive(Resource, Default)]
struct RecentMessages {
    hits: Vec<(HitLanded, f32)>,
    /// XP gains from the same tick are grouped, and float up together.
    gains: Vec<(Vec<XpGained>, f32)>,
}

pub(crate) fn plugin(app: &mut App) {
    // A game may leave out the plugins that send these.
    app.add_message::<HitLanded>().add_message::<XpGained>();
    app.init_resource::<RecentMessages>()
        .declare_system(
            client_spec(
                Phase::Logic,
                "ui.remember",
                "Keeps recent hits and XP gains while they are displayed.",
            ),
            keep_recent_messages,
        )
        .declare_panel(
            Panel::overlay("ui.overhead", "Shows health bars and hit splats.").order(-20),
            show_overhead,
        )
        .declare_panel(
            Panel::overlay("ui.xp_drops", "Shows experience as it is gained.").order(-10),
            show_gains,
        );
}

fn age<T>(kept: &mut Vec<(T, f32)>, new: impl IntoIterator<Item = T>, seconds: f32, lifetime: f32) {
    kept.retain_mut(|(_, age)| {
        *age += seconds;
        *age < lifetime
    });
    kept.extend(new.into_iter().map(|it| (it, 0.0)));
}

fn keep_recent_messages(
    mut recent: ResMut<RecentMessages>,
    mut hits: MessageReader<HitLanded>,
    mut gains: MessageReader<XpGained>,
    time: Res<Time>,
) {
    let gains: Vec<_> = gains.read().copied().collect();
    age(&mut recent.hits, hits.read().copied(), time.delta_secs(), BAR_SECONDS);
    age(
        &mut recent.gains,
        (!gains.is_empty()).then_some(gains),
        time.delta_secs(),
        XP_DROP_SECONDS,
    );
}

fn show_overhead(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let (recent, painter) = (hud.world.resource::<RecentMessages>(), ui.painter());
    let palette = ui.palette().on_black();
    for_each_on_screen(ui, hud.world, |entity, health: &Health, head, middle| {
        let hits = || recent.hits.iter().filter(|(hit, _)| entity.get() == Some(&hit.victim));
        if health.current < health.max || hits().next().is_some() {
            let bar = Rect::from_center_size(head, egui::vec2(42.0, 6.0));
            painter.rect_filled(bar.expand(1.0), 3, Color32::BLACK);
            paint_bar(
                painter,
                bar,
                health.current as f32 / health.max.max(1) as f32,
                palette.good,
                palette.red.lerp_to_gamma(Color32::BLACK, 0.5),
            );
        }

        let spots = [(0.0, 0.0), (-20.0, 12.0), (20.0, 12.0), (0.0, -22.0)];
        for ((hit, _), (x, y)) in hits().filter(|(_, age)| *age < SPLAT_SECONDS).zip(spots) {
            let at = middle + egui::vec2(x, y);
            match hit.damage {
                0 => _ = painter.circle(at, 10.0, palette.blue, Stroke::new(1.0, Color32::BLACK)),
                _ => paint_splat(painter, at, palette.red),
            }
            let damage = ui.number(hit.damage);
            outlined_text(painter, at, Align2::CENTER_CENTER, damage, 14.0, Color32::WHITE);
        }
    });
}

/// A star, so that a hit differs from a miss in more than its colour.
fn paint_splat(painter: &egui::Painter, at: egui::Pos2, color: Color32) {
    for (radius, color) in [(16.0, Color32::BLACK), (14.0, color)] {
        for start in [0.0, FRAC_PI_4] {
            let corner = |number: u8| {
                at + egui::Vec2::angled(start + FRAC_PI_2 * f32::from(number)) * radius
            };
            painter.add(egui::Shape::convex_polygon(
                (0..4).map(corner).collect(),
                color,
                Stroke::NONE,
            ));
        }
    }
}

fn show_gains(ui: &mut Ui, hud: &mut Hud, _: &Experience) {
    let (recent, window) = (hud.world.resource::<RecentMessages>(), ui.max_rect());
    let palette = ui.palette().on_black();
    for (gains, age) in &recent.gains {
        let done = age / XP_DROP_SECONDS;
        let mut at = window.center()
            + egui::vec2((window.width() / 2.0 - 150.0).clamp(0.0, 70.0), -70.0 - 90.0 * done);
        for gain in gains {
            let points = f64::from(gain.xp.in_tenths()) / 10.0;
            let skill = phrase!(SkillInfo::name_of(gain.skill, hud.content));
            let text = ui.tr(phrase!("+{points} {skill}", points = points, skill = skill));
            let opacity = 1.0 - done.powi(4);
            if let Some(icon) = Icon::look_of(gain.skill, hud.content) {
                let place = Align2::RIGHT_TOP
                    .anchor_size(at - egui::vec2(2.0, 0.0), egui::Vec2::splat(22.0));
                paint_icon(ui.painter(), hud, icon, place, Color32::WHITE.gamma_multiply(opacity));
            }
            let color = palette.strong_text().gamma_multiply(opacity);
            at = outlined_text(ui.painter(), at, Align2::LEFT_TOP, text, 15.0, color).left_bottom();
        }
    }
}
