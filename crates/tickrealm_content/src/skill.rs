use serde::Deserialize;
use tickrealm_core::prelude::*;

use crate::{Content, Section};

/// A [`Skill`]'s display name and sort order. It is in this crate because items and combat refer to skill
/// levels even in a game that has no way to train them.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SkillInfo {
    /// What players see it called.
    pub name: String,
    /// Lower comes first in lists.
    #[serde(default)]
    pub order: i32,
}

impl Section for SkillInfo {
    type Of = Skill;
}

impl SkillInfo {
    /// The name of `skill`, for a message.
    pub fn name_of(skill: Id<Skill>, content: &Content) -> &str {
        content.get::<Self>(skill).map_or("Unknown skill", |info| &info.name)
    }

    /// The refusal that tells a player that they need `level` in `skill`.
    pub fn refusal(skill: Id<Skill>, level: u32, content: &Content) -> Refusal {
        Refusal::new(format!("You need level {level} {}.", Self::name_of(skill, content)))
    }
}
