//! A plugin as a stranger would write it. It depends on `tickrealm` alone, uses nothing hidden, and does one thing
//! through each seam. `tests/suite/window/outside_plugin.rs` plays it.

pub mod flight;
pub mod horn;
pub mod lines;
pub mod pouch;
pub mod punch;
pub mod tool;

use bevy::prelude::*;

/// Adds all of it, on both sides.
pub fn plugin(app: &mut App) {
    app.add_plugins((flight::plugin, horn::plugin, lines::plugin, pouch::plugin, punch::plugin));
}
