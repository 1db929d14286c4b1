//! The minimap and the world map, which are two views of the same cached textures.

mod chunk;
mod minimap;
mod view;
mod world_map;

use bevy::prelude::*;

pub(crate) use self::{
    chunk::MapTextures,
    minimap::{MINIMAP, MINIMAP_SIDE},
    world_map::WorldMapWindow,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((chunk::plugin, minimap::plugin, world_map::plugin));
}
