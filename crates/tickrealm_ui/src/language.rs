//! Chooses the player's language.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_content::{Languages, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_net::{AvailableLanguages, PreferredLanguages};
use tickrealm_online::{LoginPage, prelude::*};

use crate::{client_spec, prelude::*};

/// The languages of the player's system, first choice first. They count unless the player has
/// [chosen one](InterfacePreferences::language) that the game has.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct SystemLanguages(pub Vec<String>);

impl Default for SystemLanguages {
    fn default() -> Self {
        Self(sys_locale::get_locales().collect())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(Phase::Input, "ui.choose_language", "Asks for the player's language.");
    app.init_resource::<SystemLanguages>()
        .init_resource::<LoginPage>()
        .declare_system(spec, choose_language);
}

fn choose_language(
    mut commands: Commands,
    mut preferred: ResMut<PreferredLanguages>,
    (settings, system): (Res<InterfacePreferences>, Res<SystemLanguages>),
    (content, source, server): (Res<Content>, Res<ContentSource>, Option<Res<Server>>),
) {
    if !settings.is_changed() && !system.is_changed() {
        return;
    }
    let wanted = settings.language.iter().chain(&system.0).cloned().collect();
    // Until a server has answered, the client's own catalogues explain what is going on.
    if preferred.set_if_neq(PreferredLanguages(wanted)) && server.is_some() && !content.is_loaded()
    {
        let own = Languages::read(&source);
        commands.insert_resource(own.best(&preferred.0).catalog.clone());
        commands.insert_resource(AvailableLanguages(own.names()));
    }
}

/// Whether the game has any language to choose.
pub(crate) fn has_choice(world: &World) -> bool {
    world.resource::<AvailableLanguages>().0.len() > 1
}

/// A button for each of the game's languages, and one for the system's.
pub(crate) fn language_picker(ui: &mut Ui, world: &World, chosen: &mut Option<String>) {
    ui.horizontal_wrapped(|ui| {
        ui.selectable_value(chosen, None, ui.tr("Automatic"));
        for language in &world.resource::<AvailableLanguages>().0 {
            ui.selectable_value(chosen, Some(language.tag.clone()), &language.name);
        }
    });
}
