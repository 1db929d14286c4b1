//! The encoded form of one replicated entity.

use bevy::prelude::*;
use smallvec::SmallVec;
use tickrealm_core::prelude::*;

use super::zones::{Layer, Seat};
use crate::{
    encoded::EncodedComponents,
    protocol::{self, Number},
};

/// How many of an entity's shares a client is sent: 0 if it does not see the entity at all.
pub(super) type Clearance = u8;
pub(super) const PUBLIC: Clearance = 1;
pub(super) const FULL: Clearance = 3;

/// What decides who sees an entity.
#[derive(PartialEq)]
pub(super) struct Placement {
    pub(super) layer: Layer,
    pub(super) location: Location,
    pub(super) is_player: bool,
    /// `None` for a public entity whose secrets are its own, as most are.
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

/// In this order, all that most sends touch lies together.
#[repr(C)]
pub(super) struct Record {
    pub(super) access: Option<Box<Access>>,
    pub(super) seat: Seat,
    pub(super) has_news: bool,
    /// What everyone in view is sent, what the chosen are sent besides, and what only the owner is.
    pub(super) shares: [Share; FULL as usize],
}

/// The place among a record's shares of the one that `audience` is sent.
pub(super) fn level_of(audience: Audience) -> usize {
    match audience {
        Audience::Everyone => 0,
        Audience::Chosen => 1,
        _ => 2,
    }
}

#[derive(Default)]
pub(super) struct Share {
    pub(super) state: EncodedComponents<72>,
    /// `Set` and `Unset` records since the last send.
    pub(super) changes: SmallVec<[u8; 24]>,
    /// `Message` records since the last send.
    pub(super) messages: Vec<u8>,
}

impl Share {
    /// Whether this differs from what clients were last told. `None` removes the component.
    pub(super) fn update(&mut self, number: Number, bytes: Option<&[u8]>) -> bool {
        let is_news = self.state.set(number, bytes);
        if is_news {
            let mut room = [0; 16];
            self.changes.extend_from_slice(protocol::change_header(number, bytes, &mut room));
            self.changes.extend_from_slice(bytes.unwrap_or_default());
        }
        is_news
    }
}
