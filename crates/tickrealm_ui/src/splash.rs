//! The theme's picture and logo, which the login screen and the loading screen share.

use bevy_egui::egui::{Color32, Context, Painter, Pos2, Rect, TextureId, Vec2, pos2};

use crate::{HudContext, branding::ThemeTextures, context::stored};

const MAX_LOGO_HEIGHT: f32 = 140.0;

/// Fills the window, also outside its safe area.
pub(crate) fn paint_whole_window(painter: &Painter, color: Color32) {
    unclipped(painter).rect_filled(painter.ctx().viewport_rect(), 0, color);
}

fn unclipped(painter: &Painter) -> Painter {
    let mut painter = painter.clone();
    painter.set_clip_rect(Rect::EVERYTHING);
    painter
}

/// Fills the window, and covers it with the login picture. Returns whether there is one.
pub(crate) fn paint_background(painter: &Painter) -> bool {
    let (painter, rect) = (unclipped(painter), painter.ctx().viewport_rect());
    painter.rect_filled(rect, 0, painter.palette().sunken);
    let Some(picture) = stored::<ThemeTextures>(painter.ctx()).and_then(|it| it.login_picture)
    else {
        return false;
    };
    // It keeps its shape, so two sides are cropped.
    let stretch = rect.size() / picture.size_vec2();
    let seen = Rect::from_center_size(pos2(0.5, 0.5), stretch / stretch.max_elem());
    painter.image(picture.id(), rect, seen, Color32::WHITE);
    true
}

pub(crate) struct Logo {
    texture: TextureId,
    pub(crate) size: Vec2,
}

impl Logo {
    /// The theme's logo, shrunk to fit `max_width`.
    pub(crate) fn get(context: &Context, max_width: f32) -> Option<Self> {
        let logo = stored::<ThemeTextures>(context)?.logo?;
        let scale = (Vec2::new(max_width, MAX_LOGO_HEIGHT) / logo.size_vec2()).min_elem().min(1.0);
        Some(Self { texture: logo.id(), size: logo.size_vec2() * scale })
    }

    pub(crate) fn paint(&self, painter: &Painter, centre: Pos2) {
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(
            self.texture,
            Rect::from_center_size(centre, self.size),
            whole,
            Color32::WHITE,
        );
    }
}
