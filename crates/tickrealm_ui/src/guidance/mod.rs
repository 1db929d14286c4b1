//! Shows a player what to do next: hints, the tracker, and marks over heads and goals.

mod destinations;
mod hints;
mod marks;
mod tracker;

use bevy::prelude::*;

pub(crate) use self::{
    destinations::{Destination, Guidance},
    hints::Hints,
    tracker::show_goals,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((destinations::plugin, hints::plugin, marks::plugin, tracker::plugin));
}
