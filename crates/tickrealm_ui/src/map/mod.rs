//! The minimap and the world map, which are two views of the same sheets.

mod minimap;
mod sheet;
mod view;
mod world_map;

use bevy::prelude::*;

pub(crate) use self::{
    minimap::{MINIMAP, MINIMAP_SIDE},
    sheet::Sheets,
    world_map::OpenMap,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((sheet::plugin, minimap::plugin, world_map::plugin));
}
