//! The settings window, whose pages are panels.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::systems::CLOSE_SETTINGS;
use crate::{
    client_spec,
    layout::{BLOCK_WORLD_INPUT, SCREEN_OFFSET},
    map::WorldMapWindow,
    panel::{DeclaredPanel, Place},
    prelude::*,
    widgets::{self, anchored_window, close_button, heading},
};

const WIDTH: f32 = 480.0;
const TABS_PER_ROW: usize = 6;
/// The height that a page leaves free for the settings window's own buttons and the message log.
const RESERVED_HEIGHT: f32 = 310.0;
const MIN_PAGE_HEIGHT: f32 = 40.0;
const MAX_PAGE_HEIGHT: f32 = 460.0;

/// The page that is open.
#[derive(Resource)]
pub(crate) struct SettingsPage(usize);

pub(crate) fn is_open(world: &World) -> bool {
    world.contains_resource::<SettingsPage>()
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::status("ui.settings", "Opens the map or the settings.").order(100),
        show_buttons,
    )
    .declare_system(
        client_spec(Phase::Input, CLOSE_SETTINGS, "Closes the settings.")
            .after(READ_DEVICES)
            .before(BLOCK_WORLD_INPUT),
        |mut commands: Commands,
         mut controls: ResMut<Controls>,
         page: Option<Res<SettingsPage>>| {
            if page.is_some() && controls.take(Control::Cancel) {
                commands.remove_resource::<SettingsPage>();
            }
        },
    );
}

fn show_buttons(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let open = [hud.world.contains_resource::<WorldMapWindow>(), is_open(hud.world)];
    let open = open.iter().position(|&it| it).unwrap_or(open.len());
    match widgets::tabs(ui, [phrase!("Map"), phrase!("Settings")], 2, open) {
        Some(0) => hud.queue(WorldMapWindow::toggle),
        Some(_) => hud.queue(|world| {
            world.remove_resource::<WorldMapWindow>();
            if world.remove_resource::<SettingsPage>().is_none() {
                world.insert_resource(SettingsPage(0));
            }
        }),
        None => {}
    }
}

pub(crate) fn show(context: &Context, world: &mut World, shown: &[&DeclaredPanel]) {
    let Some(&SettingsPage(mut open)) = world.get_resource() else { return };
    let (titles, pages): (Vec<_>, Vec<&&DeclaredPanel>) = (shown.iter())
        .filter_map(|it| {
            if let Place::Settings(title) = it.panel.place { Some((title, it)) } else { None }
        })
        .unzip();
    anchored_window(context, "settings", Align2::CENTER_CENTER, SCREEN_OFFSET, |ui| {
        ui.set_width(WIDTH);
        ui.label(heading(ui, "Settings"));
        ui.add_space(2.0);
        open = widgets::tabs(ui, &titles, TABS_PER_ROW, open).unwrap_or(open);
        ui.separator();
        if let Some(page) = pages.get(open) {
            let height = (context.content_rect().height() - RESERVED_HEIGHT)
                .clamp(MIN_PAGE_HEIGHT, MAX_PAGE_HEIGHT);
            let scroll = egui::ScrollArea::vertical().id_salt(open).auto_shrink(false);
            scroll
                .min_scrolled_height(height)
                .max_height(height)
                .show(ui, |ui| page.draw.run(world, ui));
        }
        world.insert_resource(SettingsPage(open));
        if close_button(ui).clicked() {
            world.remove_resource::<SettingsPage>();
        }
    });
}
