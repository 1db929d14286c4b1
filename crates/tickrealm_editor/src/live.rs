//! Sends players the tiles that have been edited since their content was loaded.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{BUILD_MAP, MapCell, prelude::*};

/// The editor writes this setting for itself. Leave it out of your files.
#[derive(Resource, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DraftSettings {
    /// Counts the loads of the draft. A patch that was under way during a load must not apply after it.
    pub(crate) edition: u64,
}

impl Settings for DraftSettings {}

#[derive(Message, Serialize, Deserialize)]
pub(crate) struct MapPatch {
    pub(crate) edition: u64,
    pub(crate) cells: Vec<MapCell>,
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "editor.patch_map",
        "Applies the tiles that builders have edited.",
    );
    app.declare_settings::<DraftSettings>("draft")
        .replicate_message::<MapPatch>("editor.map_patch")
        .declare_system(spec.only_on(Role::Client).after(BUILD_MAP), apply_patches);
}

fn apply_patches(
    mut commands: Commands,
    mut patches: MessageReader<MapPatch>,
    draft: Res<DraftSettings>,
) {
    let current = patches.read().filter(|it| it.edition == draft.edition);
    let cells: Vec<_> = current.flat_map(|it| it.cells.iter().copied()).collect();
    if !cells.is_empty() {
        commands.queue(move |world: &mut World| WorldMap::edit(world, &cells, &[]));
    }
}
