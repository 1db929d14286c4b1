//! The HUD, made with egui.
//!
//! It is a set of [`Panel`]s. Each is a plain function of a `Ui`, the [`Hud`] and one component of the player's
//! character, and shows while the character has that component. A game declares its own panels in the same way
//! as the built-in ones:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_ui::{egui, prelude::*};
//!
//! #[derive(Component)]
//! struct Thirst(u32);
//!
//! fn show_thirst(ui: &mut egui::Ui, _: &mut Hud, thirst: &Thirst) {
//!     ui.label(ui.tr(phrase!("Thirst {level}", level = thirst.0)));
//! }
//!
//! App::new().declare_panel(Panel::status("my_game.thirst", "Shows thirst."), show_thirst);
//! ```
//!
//! The parts that the built-in panels are made of are in [`widgets`].

mod banners;
mod branding;
mod click_mark;
mod context;
mod cursor;
mod debug;
mod egui_setup;
mod fonts;
mod guidance;
mod hud;
mod icons;
mod input_method;
mod interface;
mod language;
mod layout;
mod loading;
mod login;
mod map;
mod menu;
mod name_plates;
mod names;
mod overhead;
mod panel;
mod panels;
mod platform;
mod raster;
mod scaled_world;
mod settings;
mod splash;
mod style;
pub mod systems;
mod tabs;
mod touch_layout;
mod virtual_keyboard;
pub mod widgets;

use bevy::{input::InputPlugin, prelude::*, render::RenderPlugin};
use bevy_egui::EguiPostUpdateSet;
pub use bevy_egui::{self, egui};
use tickrealm_core::{Needs, prelude::*};
use tickrealm_input::ControlsPlugin;
use tickrealm_online::OnlinePlugin;

pub use crate::{
    context::Palette, language::SystemLanguages, login::LoginForm, platform::PlatformUi, prelude::*,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        HudPlugin,
        context::HudContext,
        hud::Hud,
        interface::{HudLayout, InterfacePreferences, NamePlates},
        panel::{DeclarePanel, Panel},
    };
}

/// Adds the HUD, and egui unless the app adds that itself. It needs the `ControlsPlugin`.
#[derive(Debug, Default)]
pub struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            egui_setup::plugin,
            (layout::plugin, language::plugin, platform::plugin, scaled_world::plugin),
            cursor::plugin,
            virtual_keyboard::plugin,
            settings::plugin,
            icons::plugin,
            loading::plugin,
            menu::plugin,
            (overhead::plugin, banners::plugin, click_mark::plugin, guidance::plugin),
            name_plates::plugin,
            interface::plugin,
            map::plugin,
            debug::plugin,
            panels::plugin,
        ))
        .declare_engine_work(
            client_spec(Phase::Render, "egui.pass", "Lays out the HUD, calling each panel.")
                .priority(10),
            EguiPostUpdateSet::EndPass,
        );
    }

    fn finish(&self, app: &mut App) {
        let needs = Needs::of(self, app).plugin::<ControlsPlugin>().plugin::<OnlinePlugin>();
        let needs = needs.plugin::<AssetPlugin>().plugin::<RenderPlugin>().plugin::<ImagePlugin>();
        if needs.plugin::<InputPlugin>().plugin::<WindowPlugin>().are_met() {
            egui_setup::install_egui(app);
        }
    }
}

fn client_spec(phase: Phase, name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::frame(phase, name, description).only_on(Role::Client)
}
