//! The encoded form of one replicated entity.

use bevy::prelude::*;
use smallvec::SmallVec;
use tickrealm_core::prelude::*;

use super::zones::{Layer, MemberIndex};
use crate::{
    encoded::EncodedComponents,
    protocol::{self, TypeNumber},
};

/// How many of an entity's tiers a client is sent. 0 means that it does not see the entity at all.
pub(super) type Clearance = u8;
pub(super) const PUBLIC: Clearance = 1;
pub(super) const FULL: Clearance = 3;

/// What decides who sees an entity.
#[derive(PartialEq)]
pub(super) struct Placement {
    pub(super) layer: Layer,
    pub(super) location: Location,
    pub(super) is_player: bool,
    /// `None` for a public entity that is its own owner and has no chosen viewers, which is the usual case.
    pub(super) access: Option<Box<Access>>,
}

#[derive(PartialEq)]
pub(super) struct Access {
    pub(super) owner: EntityId,
    pub(super) chosen: ChosenViewers,
    pub(super) is_private: bool,
}

impl Access {
    pub(super) fn clearance(&self, viewer: EntityId) -> Clearance {
        if self.owner == viewer {
            FULL
        } else if self.chosen.contains(&viewer) {
            PUBLIC + 1
        } else {
            Clearance::from(!self.is_private)
        }
    }
}

/// The fields are in this order so that those which most sends read are adjacent in memory.
#[repr(C)]
pub(super) struct EntityRecord {
    pub(super) access: Option<Box<Access>>,
    pub(super) index: MemberIndex,
    pub(super) has_delta: bool,
    /// The data for everyone in view, the extra data for chosen viewers, and the extra data for the owner.
    pub(super) tiers: [Tier; FULL as usize],
}

/// The index of the tier that holds the data for `audience`.
pub(super) fn tier_index(audience: Audience) -> usize {
    match audience {
        Audience::Everyone => 0,
        Audience::Chosen => 1,
        _ => 2,
    }
}

#[derive(Default)]
pub(super) struct Tier {
    pub(super) state: EncodedComponents<72>,
    /// `Set` and `Unset` records since the last send.
    pub(super) changes: SmallVec<[u8; 24]>,
    /// `Message` records since the last send.
    pub(super) messages: Vec<u8>,
}

impl Tier {
    /// Stores a component, or removes it for `None`. Returns whether it differs from what clients were last sent.
    pub(super) fn update(&mut self, number: TypeNumber, bytes: Option<&[u8]>) -> bool {
        let is_changed = self.state.set(number, bytes);
        if is_changed {
            let mut buffer = [0; 16];
            self.changes.extend_from_slice(protocol::change_header(number, bytes, &mut buffer));
            self.changes.extend_from_slice(bytes.unwrap_or_default());
        }
        is_changed
    }
}
