use serde::Deserialize;
use tickrealm_core::prelude::*;

use crate::{Check, Content, Section};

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

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

impl SkillInfo {
    /// The name of `skill` in the source language. In a message, wrap it in a phrase.
    pub fn name_of(skill: Id<Skill>, content: &Content) -> &str {
        content.get::<Self>(skill).map_or(translatable("Unknown skill"), |info| &info.name)
    }

    /// The refusal that tells a player that they need `level` in `skill`.
    pub fn refusal(skill: Id<Skill>, level: u32, content: &Content) -> Refusal {
        let skill = phrase!(Self::name_of(skill, content));
        phrase!("You need level {level} {skill}.", level = level, skill = skill).into()
    }
}
