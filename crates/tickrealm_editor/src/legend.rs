//! What the characters of maps and pieces mean.

use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Wall, prelude::*};

/// The character that leaves what lies underneath.
pub(crate) const CLEAR: char = ' ';

/// One entry of a legend. That of a tile has no wall, and that of an edge has neither ground nor facing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Meaning {
    pub(crate) ground: Option<Id<Ground>>,
    pub(crate) wall: Option<Id<Wall>>,
    pub(crate) spawn: Option<Id<Blueprint>>,
    pub(crate) facing: Option<Edge>,
}
