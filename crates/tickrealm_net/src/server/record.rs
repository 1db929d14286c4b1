//! The encoded form of one replicated entity.

use bevy::prelude::*;
use smallvec::SmallVec;
use tickrealm_core::prelude::*;

use super::zones::{Layer, MemberIndex, Slot};
use crate::encoded::EncodedComponents;

/// How many of an entity's tiers a client is sent. 0 means that it does not see the entity at all.
///
/// The tiers are the data for everyone in view, the extra data for chosen viewers, and the extra data for the owner.
pub(super) type Clearance = u8;
pub(super) const PUBLIC: Clearance = 1;
pub(super) const FULL: Clearance = 3;

/// The index of the tier that holds the data for `audience`.
pub(super) fn tier_index(audience: Audience) -> usize {
    match audience {
        Audience::Everyone => 0,
        Audience::Chosen => 1,
        _ => 2,
    }
}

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

/// A value for each tier. Most entities have only public data, so the rest takes no room until it is written.
#[derive(Default)]
pub(super) struct Tiers<T> {
    public: T,
    private: Option<Box<[T; FULL as usize - 1]>>,
}

impl<T: Default> Tiers<T> {
    #[inline]
    pub(super) fn get(&self, tier: usize) -> Option<&T> {
        if tier == 0 { Some(&self.public) } else { Some(&self.private.as_ref()?[tier - 1]) }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, tier: usize) -> &mut T {
        if tier == 0 {
            &mut self.public
        } else {
            &mut self.private.get_or_insert_default()[tier - 1]
        }
    }
}

/// It fills two cache lines.
#[repr(align(64))]
pub(super) struct EntityRecord {
    /// `None` once it is removed.
    pub(super) entity: Option<Entity>,
    pub(super) index: MemberIndex,
    pub(super) access: Option<Box<Access>>,
    /// Whether it was added since the last send. No client has it then, so its changes need no recording.
    pub(super) is_new: bool,
    pub(super) state: Tiers<EncodedComponents<72>>,
}

/// What has happened to an entity since the last send.
#[derive(Default)]
pub(super) struct Delta {
    pub(super) slot: Slot,
    /// A `Select` with `Set` and `Unset` records, if it has changes, and then `Message` records.
    pub(super) records: Tiers<SmallVec<[u8; 40]>>,
}
