use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui, vec2};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::{
    prelude::*,
    theme::{self, *},
};

const SIZE: egui::Vec2 = vec2(440.0, 104.0);

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::overlay("ui.log", "Shows the message log.").order(-5), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let area = egui::Area::new("log".into()).anchor(Align2::LEFT_BOTTOM, vec2(MARGIN, -MARGIN));
    area.show(ui.ctx(), |ui| {
        theme::frame().fill(WOOD.gamma_multiply(0.88)).show(ui, |ui| {
            ui.set_width(SIZE.x);
            ui.spacing_mut().item_spacing.y = 1.0;
            let scroll = egui::ScrollArea::vertical()
                .auto_shrink(false)
                .stick_to_bottom(true)
                .animated(false);
            scroll.min_scrolled_height(SIZE.y).max_height(SIZE.y).show(ui, |ui| {
                for line in hud.world.resource::<NoticeLog>().iter() {
                    ui.label(line);
                }
            });
        });
    });
}
