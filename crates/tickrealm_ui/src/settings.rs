//! The settings window, whose pages are panels.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{
    client_spec,
    layout::{SCREEN_OFFSET, SHIELD, framed, is_closed},
    panel::{DeclaredPanel, Place},
    prelude::*,
    theme::*,
};

const WIDTH: f32 = 470.0;
/// What the window leaves of the height, for its own buttons and a margin.
const SPARE_HEIGHT: f32 = 300.0;

/// The page that is open.
#[derive(Resource)]
pub(crate) struct SettingsPage(usize);

pub(crate) fn is_open(world: &World) -> bool {
    world.contains_resource::<SettingsPage>()
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(Panel::status("ui.settings", "Opens the settings.").order(100), offer)
        .declare_system(
            client_spec(Phase::Input, "ui.close_settings", "Closes the settings.")
                .after(READ_DEVICES)
                .before(SHIELD),
            |mut commands: Commands,
             mut controls: ResMut<Controls>,
             page: Option<Res<SettingsPage>>| {
                if page.is_some() && controls.take(Control::Cancel) {
                    commands.remove_resource::<SettingsPage>();
                }
            },
        );
}

fn offer(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let is_open = is_open(hud.world);
    if ui
        .add_sized([ui.available_width(), 20.0], egui::Button::new("Settings").selected(is_open))
        .clicked()
    {
        hud.queue(|world| {
            if world.remove_resource::<SettingsPage>().is_none() {
                world.insert_resource(SettingsPage(0));
            }
        });
    }
}

pub(crate) fn show(context: &Context, world: &mut World, shown: &[&DeclaredPanel]) {
    let Some(&SettingsPage(mut open)) = world.get_resource() else { return };
    let pages: Vec<_> = (shown.iter())
        .filter_map(|it| {
            if let Place::Settings(title) = it.panel.place { Some((title, it)) } else { None }
        })
        .collect();
    framed(context, "settings", Align2::CENTER_CENTER, SCREEN_OFFSET, |ui| {
        ui.set_width(WIDTH);
        ui.horizontal(|ui| {
            ui.label(heading("Settings"));
            for (at, &(title, _)) in pages.iter().enumerate() {
                ui.selectable_value(&mut open, at, title);
            }
        });
        ui.separator();
        if let Some((_, page)) = pages.get(open) {
            let height = context.content_rect().height() - SPARE_HEIGHT;
            let scroll = egui::ScrollArea::vertical().id_salt(open).auto_shrink(false);
            scroll
                .min_scrolled_height(height)
                .max_height(height)
                .show(ui, |ui| page.draw.run(world, ui));
        }
        world.insert_resource(SettingsPage(open));
        if is_closed(ui) {
            world.remove_resource::<SettingsPage>();
        }
    });
}
