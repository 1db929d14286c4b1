//! The settings window, whose pages are panels.

use bevy::prelude::*;
use bevy_egui::egui::{Context, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::systems::CLOSE_SETTINGS;
use crate::{
    client_spec,
    layout::{BLOCK_WORLD_INPUT, central_window},
    map::WorldMapWindow,
    panel::{DeclaredPanel, Place},
    panels::BINDINGS,
    prelude::*,
    touch_layout::TouchAreas,
    widgets::{self, TabButton, heading},
};

const WIDTH: f32 = 480.0;
const MIN_TAB_WIDTH: f32 = 78.0;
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
    let buttons = [(phrase!("Map"), "icon_map"), (phrase!("Settings"), "icon_settings")]
        .map(|(title, icon)| TabButton { title, icon: Some(icon), is_pointed_at: false });
    match widgets::icon_tabs(ui, hud.world, &buttons, 2, open) {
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
    // A phone seldom has keys, so their page comes last there.
    let mut shown = shown.to_vec();
    shown.sort_by_key(|it| context.is_touch_layout() && it.panel.name == BINDINGS);
    let (titles, pages): (Vec<_>, Vec<&&DeclaredPanel>) = (shown.iter())
        .filter_map(|it| {
            if let Place::Settings(title) = it.panel.place { Some((title, it)) } else { None }
        })
        .unzip();
    let is_closed = central_window(context, "settings", |ui| {
        ui.set_width(ui.screen_width(WIDTH));
        ui.label(heading(ui, "Settings"));
        ui.add_space(2.0);
        let per_row = (ui.available_width() / MIN_TAB_WIDTH) as usize;
        open = widgets::tabs(ui, &titles, per_row, open).unwrap_or(open);
        ui.separator();
        world.insert_resource(SettingsPage(open));
        let Some(page) = pages.get(open) else { return };
        match TouchAreas::get(context) {
            // The whole window scrolls. It keeps its height, so that the tabs stay under the finger.
            Some(areas) => {
                let top = ui.min_rect().top();
                page.draw.run(world, ui);
                ui.expand_to_include_y(
                    top + areas.window.height() - 2.0 * widgets::window_padding(context) - 1.0,
                );
            }
            None => {
                let height = (context.content_rect().height() - RESERVED_HEIGHT)
                    .clamp(MIN_PAGE_HEIGHT, MAX_PAGE_HEIGHT);
                widgets::scroll_area(ui, page.panel.name, height, |ui| {
                    _ = page.draw.run(world, ui)
                });
            }
        }
    });
    if is_closed {
        world.remove_resource::<SettingsPage>();
    }
}
