//! Statuses, pools and casts: the player's own among the bars, and those of others over their heads.

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32, Popup, Rect, Sense, Ui, vec2};
use tickrealm_art::Rgb;
use tickrealm_core::prelude::*;
use tickrealm_mechanics::{ActiveStatus, Casting, ShownPools, VisibleStatuses, prelude::*};

use crate::{
    prelude::*,
    widgets::{
        caption, for_each_on_screen, gauge_with_icon, outlined_text, paint_badge, paint_bar,
        seconds_until, short_time,
    },
};

const SIDE: f32 = 35.0;
const OVERHEAD_SIDE: f32 = 18.0;
const MAX_OVERHEAD: usize = 6;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::status("ui.pools", "Shows pools, such as energy.").order(-25),
        show_pools,
    )
    .declare_panel(
        Panel::status("ui.statuses", "Shows statuses, and the time that they have left.").order(-4),
        show_statuses,
    )
    .declare_panel(
        Panel::overlay("ui.overhead_statuses", "Shows others' statuses, and casts.").order(-19),
        show_overhead,
    );
}

fn show_pools(ui: &mut Ui, hud: &mut Hud, pools: &ShownPools) {
    for level in pools.iter() {
        let Some(pool) = hud.content.get::<Pool>(level.pool) else { continue };
        let fill = pool.color.map_or(ui.palette().blue, |Rgb([red, green, blue])| {
            Color32::from_rgb(red, green, blue)
        });
        let value = format!("{} / {}", ui.number(level.current), ui.number(level.max));
        let icon = (pool.icon.look(hud.content), false);
        gauge_with_icon(
            ui,
            hud,
            icon,
            &pool.name,
            value,
            level.current as f32 / level.max.max(1) as f32,
            fill,
        );
    }
}

fn show_statuses(ui: &mut Ui, hud: &mut Hud, statuses: &Statuses) {
    let shown = statuses.iter().filter_map(|it| Some((it, hud.content.get::<Status>(it.status)?)));
    let shown: Vec<_> = shown.filter(|it| !it.1.hidden).collect();
    if !shown.is_empty() {
        ui.horizontal_wrapped(|ui| {
            shown.into_iter().for_each(|(active, status)| show_status(ui, hud, active, status))
        });
    }
}

fn show_status(ui: &mut Ui, hud: &Hud, active: &ActiveStatus, status: &Status) {
    let (rect, response) = ui.allocate_exact_size(vec2(SIDE, SIDE + 13.0), Sense::click());
    let (painter, badge) = (ui.painter(), rect.with_max_y(rect.top() + SIDE));
    paint_badge(painter, hud, status.icon, &status.name, badge);
    if active.stacks > 1 {
        let corner = badge.right_bottom() - vec2(2.0, 0.0);
        outlined_text(
            painter,
            corner,
            Align2::RIGHT_BOTTOM,
            ui.number(active.stacks),
            11.0,
            ui.palette().on_black().accent,
        );
    }
    if let Some(until) = active.until {
        let left = ui.tr(short_time(seconds_until(hud, until)));
        outlined_text(
            painter,
            rect.center_bottom(),
            Align2::CENTER_BOTTOM,
            left,
            11.0,
            Color32::WHITE,
        );
    }
    let describe = |ui: &mut Ui| {
        ui.set_max_width(220.0);
        ui.colored_label(ui.palette().accent, ui.tr(&status.name));
        if !status.description.is_empty() {
            ui.label(caption(ui, &status.description));
        }
    };
    match ui.is_touch_layout() {
        true => _ = Popup::from_toggle_button_response(&response).show(describe),
        false => _ = response.on_hover_ui(describe),
    }
}

fn show_overhead(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let (painter, palette) = (ui.painter(), ui.palette().on_black());
    for_each_on_screen(ui, hud.world, |entity, visible: &VisibleStatuses, head, _| {
        let statuses = visible.iter().filter_map(|&it| hud.content.get::<Status>(it));
        let shown = statuses.filter(|it| !it.hidden && entity.id() != hud.player.id());
        for (number, status) in (0_u8..).zip(shown.take(MAX_OVERHEAD)) {
            let centre = head + vec2(34.0 + f32::from(number) * (OVERHEAD_SIDE + 1.0), 4.0);
            paint_badge(
                painter,
                hud,
                status.icon,
                &status.name,
                Rect::from_center_size(centre, vec2(OVERHEAD_SIDE, OVERHEAD_SIDE)),
            );
        }
    });
    for_each_on_screen(ui, hud.world, |_, casting: &Casting, head, _| {
        let Some(ability) = hud.content.get::<Ability>(casting.ability) else { return };
        let left = (casting.until as f64 - hud.world.resource::<SmoothTick>().0) as f32;
        let bar = Rect::from_center_size(head + vec2(0.0, 9.0), vec2(42.0, 5.0));
        painter.rect_filled(bar.expand(1.0), 3, Color32::BLACK);
        paint_bar(
            painter,
            bar,
            1.0 - left / casting.ticks.max(1) as f32,
            palette.accent,
            Color32::DARK_GRAY,
        );
        outlined_text(
            painter,
            bar.center_bottom(),
            Align2::CENTER_TOP,
            ui.tr(&ability.name),
            12.0,
            palette.text,
        );
    });
}
