//! Which entities one client knows about.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    record::Clearance,
    zones::{Layer, Slot, ViewArea},
};

/// How far a player sees, in tiles.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ViewSettings {
    /// How far a player sees characters, mobs, items on the ground and all else but scenery. Default 15.
    pub actors: u16,
    /// How far a player sees scenery, give or take 4 tiles. Default 44.
    pub scenery: u16,
    /// In a crowd, the range of `actors` shrinks to take in only this many of the nearest other players. Default 250.
    pub players: u16,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { actors: 15, scenery: 44, players: 250 }
    }
}

impl Settings for ViewSettings {
    fn check(&self, check: &mut Check) {
        check.within("actors", self.actors, 1..=128);
        check.within("scenery", self.scenery, 4..=128);
    }
}

/// On a server, centres a player's view here and not on their character, as for a free camera. They see actors as far
/// away as scenery, and still get their character.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
pub struct RemoteView(pub Location);

pub(super) const LAYERS: [Layer; 3] = [Layer::Actors, Layer::Scenery, Layer::Everywhere];

pub(super) struct View {
    character: EntityId,
    pub(super) has_sent_control: bool,
    /// Its client has acted since the last send, and so waits for an answer.
    pub(super) awaits_reply: bool,
    pub(super) remote: Option<Location>,
    pub(super) has_new_centre: bool,
    pub(super) layers: [LayerView; LAYERS.len()],
}

#[derive(Default)]
pub(super) struct LayerView {
    /// The area that `known` was computed for.
    pub(super) area: Option<ViewArea>,
    pub(super) known: Vec<Seen>,
    /// Some visible entity did not fit in the last send, and has yet to be sent.
    pub(super) is_behind: bool,
    pub(super) is_crowded: bool,
}

/// An entity's slot, and in the low two bits a client's clearance for it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Seen(u32);

impl Seen {
    pub(super) fn new(slot: Slot, clearance: Clearance) -> Self {
        Self(slot << 2 | u32::from(clearance))
    }

    pub(super) fn slot(self) -> Slot {
        self.0 >> 2
    }

    pub(super) fn clearance(self) -> Clearance {
        (self.0 & 3) as Clearance
    }
}

impl View {
    pub(super) fn new(character: EntityId) -> Self {
        Self {
            character,
            has_sent_control: false,
            awaits_reply: false,
            remote: None,
            has_new_centre: false,
            layers: default(),
        }
    }

    pub(super) fn set_remote(&mut self, centre: Option<Location>) {
        self.has_new_centre |= std::mem::replace(&mut self.remote, centre) != centre;
    }

    pub(super) fn character(&self) -> EntityId {
        self.character
    }

    /// Whether the client must be sent something even if nothing has changed.
    pub(super) fn has_pending(&self) -> bool {
        !self.has_sent_control || self.has_new_centre || self.layers.iter().any(|it| it.is_behind)
    }
}
