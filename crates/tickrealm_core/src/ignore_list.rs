use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// A player's ignore list. Check it before one player's action shows anything to another, such as a trade request.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component, Serialize, Deserialize)]
pub struct IgnoreList(BTreeSet<String>);

impl IgnoreList {
    /// Ignores these names, in any letter case.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(fold_name).collect())
    }

    /// Whether `listener` ignores `speaker`.
    pub fn holds(listener: EntityRef, speaker: EntityRef) -> bool {
        let both = listener.get::<Self>().zip(speaker.get::<Name>());
        both.is_some_and(|(ignoring, name)| ignoring.0.contains(&fold_name(name)))
    }
}
