//! Fighting: melee, ranged and magic attacks, prayers, food, mobs, and death.
//!
//! An attack is the verb [`ATTACK`]. It is rolled when it is launched, and waits in the victim's queue
//! until it lands. The arithmetic is in [`formulas`], which are plain functions:
//!
//! ```
//! use tickrealm_combat::{formulas, prelude::*};
//!
//! let stances = CombatSettings::default().stances;
//! let strength = formulas::effective_strength(99, 100, Stance::Aggressive, DamageKind::Slash, stances);
//! assert_eq!(formulas::max_hit(strength, 82), 25);
//! ```

mod attack;
mod consume;
mod deal;
mod death;
mod effects;
mod fighter;
pub mod formulas;
mod gear;
mod headstone;
mod hits;
mod mobs;
mod prayer;
mod regeneration;
mod settings;
mod stats;
pub mod systems;
mod tuning;
mod zones;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_skills::SkillsPlugin;

pub use crate::{
    deal::{HARM, Hit, principal},
    death::DroppingLoot,
    gear::{DamageKindBonuses, FightingStyle},
    hits::RETALIATE,
    prelude::*,
    tuning::{HitDelays, PrayerResistance, ProjectileDelay, StanceBonuses, XpShares},
    zones::Allies,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        CombatPlugin,
        attack::{ATTACK, Projectile},
        death::{Died, Dying, Skulled},
        fighter::{CombatAction, CombatLevel, CombatOptions},
        gear::{Bonuses, DamageKind, Spell, Stance, WeaponType},
        headstone::HeadstoneItems,
        hits::{CombatState, DamageDealt, HitLanded},
        prayer::{ActivePrayers, Prayer, SetPrayer},
        regeneration::Regeneration,
        settings::{CombatSettings, CombatSkills},
        zones::CombatZone,
    };
}

/// Adds combat.
#[derive(Debug, Default)]
pub struct CombatPlugin;

impl Plugin for CombatPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            settings::plugin,
            gear::plugin,
            zones::plugin,
            fighter::plugin,
            attack::plugin,
            hits::plugin,
            regeneration::plugin,
            prayer::plugin,
            consume::plugin,
            effects::plugin,
            stats::plugin,
            mobs::plugin,
            death::plugin,
            headstone::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<SkillsPlugin>();
    }
}
