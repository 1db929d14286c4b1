use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_online::prelude::*;

use crate::{prelude::*, widgets::caption};

pub(super) fn plugin(app: &mut App) {
    let panel = Panel::settings("ui.account", "Logs out.", "Account");
    app.declare_panel(panel.order(-1).only_with::<Server>(), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, name: &Name) {
    ui.label(ui.tr(phrase!("You are logged in as {name}.", name = name.as_str())));
    if ui.button(ui.tr("Log out")).clicked() {
        hud.queue(|world| {
            world.remove_resource::<crate::settings::SettingsPage>();
            world.insert_resource(super::log::Log::default());
            Login::log_out(world);
        });
    }
    ui.label(caption(ui, "In a fight, your character stays in the world for a while."));
}
