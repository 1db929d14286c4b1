//! Gives the HUD an egui context to draw on, in an app that may have egui and cameras of its own.

use bevy::prelude::*;
use bevy_egui::{EguiGlobalSettings, EguiPlugin, PrimaryEguiContext};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{client_spec, icons::Icons, map::Sheets};

/// The app has left it to egui to choose a camera. Egui would take the first, which ours may cover.
#[derive(Resource)]
struct ChoosesCamera;

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(Phase::Input, "ui.attach", "Puts the HUD on the game's camera.");
    app.declare_system(spec.priority(-99), attach).add_observer(
        // Textures belong to one context.
        |_: On<Add, PrimaryEguiContext>, mut icons: ResMut<Icons>, mut sheets: ResMut<Sheets>| {
            (*icons, *sheets) = default();
        },
    );
}

/// Call it once all plugins are known.
pub(crate) fn install_egui(app: &mut App) {
    if !app.is_plugin_added::<EguiPlugin>() {
        // Bevy does not finish a plugin that is added this late.
        EguiPlugin::default().finish(app.add_plugins(EguiPlugin::default()));
    }
    let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
    if std::mem::take(&mut settings.auto_create_primary_context) {
        app.insert_resource(ChoosesCamera);
    }
}

fn attach(
    _: If<Res<ChoosesCamera>>,
    mut commands: Commands,
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, Has<OrbitCamera>)>,
) {
    let best = || cameras.iter().max_by_key(|&(_, camera, is_games)| (is_games, camera.order));
    if contexts.is_empty()
        && let Some((camera, ..)) = best()
    {
        commands.entity(camera).insert(PrimaryEguiContext);
    }
}
