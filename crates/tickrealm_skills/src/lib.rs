//! Experience and levels, and the two mechanisms from which content builds skills: gathering from
//! resource nodes, and recipes.
//!
//! A skill is content, not code. This is a whole one:
//!
//! ```ron
//! (
//!     skills: {"beekeeping": (name: "Beekeeping")},
//!     items: {"honey": (name: "Honey")},
//!     resources: {
//!         "hive": (name: "Hive", gather: (
//!             verb: "Harvest",
//!             skill: "beekeeping",
//!             yields: [(item: "honey", xp: 20, chance: (64, 200))],
//!         )),
//!     },
//! )
//! ```
//!
//! The curves are plain functions:
//!
//! ```
//! use tickrealm_skills::prelude::*;
//!
//! assert_eq!(Xp::for_level(10), Xp::whole(1_154));
//! assert_eq!(Xp::whole(1_153).level(99), 9);
//! assert_eq!(SkillChance(64, 200).out_of_256(1), 65);
//! ```

mod chance;
mod gathering;
mod levels;
mod merging;
mod placing;
mod recipes;
mod xp;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_items::ItemsPlugin;

pub use crate::{levels::EarningXp, prelude::*, recipes::Station};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        SkillsPlugin,
        chance::SkillChance,
        gathering::{Depleted, GATHER, Gathered},
        levels::{Boost, Experience, GrantXp, LevelUp, SkillSettings, XpGained, XpSource},
        recipes::{Made, Make, Recipe, RecipeMenu},
        xp::Xp,
    };
}

/// Adds experience, gathering and recipes.
#[derive(Debug, Default)]
pub struct SkillsPlugin;

impl Plugin for SkillsPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            levels::plugin,
            merging::plugin,
            chance::plugin,
            gathering::plugin,
            recipes::plugin,
            placing::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ItemsPlugin>();
    }
}
