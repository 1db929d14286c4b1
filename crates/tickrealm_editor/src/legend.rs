//! What the characters of maps and pieces mean.

use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Wall, prelude::*};

/// The character that leaves what lies underneath.
pub(crate) const CLEAR: char = ' ';

/// What one character in a piece's rows stands for. An entry of `tiles` has no `wall`, and an entry of `edges` has no
/// `ground` or `facing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Meaning {
    /// The ground of the tile.
    pub(crate) ground: Option<Id<Ground>>,
    /// The wall on the edge.
    pub(crate) wall: Option<Id<Wall>>,
    /// A blueprint to place on the tile or the edge.
    pub(crate) spawn: Option<Id<Blueprint>>,
    /// The side of the tile that the placed blueprint faces.
    pub(crate) facing: Option<Edge>,
}
