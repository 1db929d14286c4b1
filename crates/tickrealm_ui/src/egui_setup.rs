//! Gives the HUD an egui context to draw on, in an app that may have egui and cameras of its own.

use bevy::prelude::*;
use bevy_egui::{EguiGlobalSettings, EguiPlugin, PrimaryEguiContext};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{client_spec, icons::Icons, map::MapTextures};

/// Present if the app left egui to choose a camera, in which case the HUD chooses. Egui would take the first
/// camera, which the game's camera may draw over.
#[derive(Resource)]
pub(crate) struct AutoAttachToCamera;

pub(crate) const ATTACH: &str = "ui.attach";

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(Phase::Input, ATTACH, "Puts the HUD on the game's camera.");
    app.declare_system(spec.priority(-99), attach).add_observer(
        // Textures belong to one context, so a new context needs the caches cleared.
        |_: On<Add, PrimaryEguiContext>,
         mut icons: ResMut<Icons>,
         mut map_textures: ResMut<MapTextures>| {
            (*icons, *map_textures) = default();
        },
    );
}

/// Adds egui if the app has not. Call it after all plugins have been added.
pub(crate) fn install_egui(app: &mut App) {
    if !app.is_plugin_added::<EguiPlugin>() {
        // Bevy does not finish a plugin that is added this late.
        EguiPlugin::default().finish(app.add_plugins(EguiPlugin::default()));
    }
    let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
    if std::mem::take(&mut settings.auto_create_primary_context) {
        app.insert_resource(AutoAttachToCamera);
    }
}

fn attach(
    _: If<Res<AutoAttachToCamera>>,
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
