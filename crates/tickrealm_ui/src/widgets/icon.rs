//! Pictures of models.

use bevy_egui::egui::{Align2, Color32, Painter, Rect, StrokeKind};
use tickrealm_art::{Icon, prelude::*};
use tickrealm_core::prelude::*;

use super::outlined_text;
use crate::{Hud, HudContext, icons::Icons, style::WHOLE_TEXTURE};

/// The model with this id, such as the standard `icon_map`, if the game has it.
pub fn icon_named(hud: &Hud, model: &str) -> Option<Look> {
    hud.content.id(model).map(Look::of)
}

/// Paints a picture of the model `look` in `rect`, or nothing while the model loads. A white `tint` leaves its
/// colours as they are.
pub fn paint_icon(painter: &Painter, hud: &Hud, look: Look, rect: Rect, tint: Color32) {
    let icons = hud.world.resource::<Icons>();
    let Some(texture) = icons.get(look, rect.width(), hud.world, painter.ctx()) else { return };
    painter.image(texture, rect, WHOLE_TEXTURE, tint);
}

/// Paints `icon` in a square. It translates `name`, whose first letters stand in for a picture.
pub fn paint_badge(painter: &Painter, hud: &Hud, icon: Icon, name: &str, rect: Rect) {
    let palette = painter.palette();
    let fill = icon
        .color
        .map_or(palette.raised, |Rgb([red, green, blue])| Color32::from_rgb(red, green, blue));
    painter.rect(rect, 4, fill, (1.0, palette.outline), StrokeKind::Inside);
    match icon.look(hud.content) {
        Some(look) => paint_icon(painter, hud, look, rect.shrink(2.0), Color32::WHITE),
        None => {
            let letters: String = painter.tr(name).chars().take(2).collect();
            outlined_text(
                painter,
                rect.center(),
                Align2::CENTER_CENTER,
                letters,
                rect.height() * 0.42,
                Color32::WHITE,
            );
        }
    }
}

/// The seconds until the tick `until`.
pub fn seconds_until(hud: &Hud, until: u64) -> f32 {
    let ticks = (until as f64 - hud.world.resource::<SmoothTick>().0).max(0.0);
    ticks as f32 * hud.world.resource::<Clocks>().tick().as_secs_f32()
}

/// A time in a few characters, such as "45s" or "3m".
pub fn short_time(seconds: f32) -> Phrase {
    match seconds.ceil() as u32 {
        seconds @ 0..100 => phrase!("{seconds}s", seconds = seconds),
        seconds @ 100..6_000 => phrase!("{minutes}m", minutes = seconds.div_ceil(60)),
        seconds => phrase!("{hours}h", hours = seconds.div_ceil(3_600)),
    }
}
