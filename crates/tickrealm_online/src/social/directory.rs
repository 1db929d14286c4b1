//! Who is in which world, on every server of the realm.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

/// The worlds and players of every server. It can be some seconds out of date.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub struct WorldDirectory {
    /// The world of each player, by case-folded name, and when that was last announced.
    pub(super) players: BTreeMap<String, (String, Duration)>,
    pub(super) worlds: BTreeMap<String, Duration>,
}

impl WorldDirectory {
    /// The world that the player called `name` is in.
    pub fn world_of(&self, name: &str) -> Option<&str> {
        self.players.get(&fold_name(name)).map(|(world, _)| &**world)
    }

    /// Whether a world of this name is running.
    pub fn has_world(&self, name: &str) -> bool {
        self.worlds.contains_key(name)
    }

    /// The names of the worlds that are running.
    pub fn worlds(&self) -> impl Iterator<Item = &String> {
        self.worlds.keys()
    }
}
