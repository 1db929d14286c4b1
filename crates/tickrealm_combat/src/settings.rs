use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{HitDelays, PrayerResistance, StanceBonuses, XpShares, gear::REACH_LIMIT};

/// Settings for combat and death. Times are in ticks.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CombatSettings {
    /// Which of the game's skills plays each part in combat. By default none does.
    pub skills: CombatSkills,
    /// Whether a player's attack that lands does at least 1 damage. Default false.
    pub lift_zero_hits: bool,
    /// Experience for a point of damage, in hundredths, shared among the stance's skills. Default 400.
    pub xp_per_damage: u32,
    /// Hitpoints experience for a point of damage, in hundredths. Default 133.
    pub hitpoints_xp_per_damage: u32,
    /// How stances share out `xp_per_damage`.
    pub xp_shares: XpShares,
    /// What stances add.
    pub stances: StanceBonuses,
    /// No attack reaches further than this, whatever its weapon, spell or mob says. From 1 to 32 tiles. Default 10.
    pub longest_reach: u8,
    /// How long projectiles fly.
    pub hit_delays: HitDelays,
    /// How much drain it takes to use up a prayer point.
    pub prayer_resistance: PrayerResistance,
    /// How long after an attack nobody else may attack the victim, outside `multi_combat` regions. Default 8.
    pub claim_ticks: u32,
    /// How long after an attack both sides count as in combat. Default 16.
    ///
    /// They have the component [`InCombat`] for that long.
    pub in_combat_ticks: u32,
    /// The time to regain a point of health, unless a blueprint has its own `regeneration`. Default 100.
    pub regeneration_ticks: u32,
    /// How long after damage there is no regeneration. Default 0.
    pub regeneration_delay: u32,
    /// The time between bites, and how much a bite delays a pending attack. Default 3.
    pub eating_ticks: u32,
    /// One shot in this many breaks. The rest fall at the target, or stay in the quiver if the ground is full.
    /// Default 5.
    pub ammunition_breaks_one_in: u32,
    /// The percentage of an attacking player's most damage that gets through a protection prayer. Default 60.
    pub protected_percent: u32,
    /// How long a player must stay in one area before aggressive mobs ignore them. Default 1,000.
    pub tolerance_ticks: u32,
    /// The radius of the area for `tolerance_ticks`, in tiles. Default 10.
    pub tolerance_radius: u8,
    /// Aggressive mobs ignore players of over this many times their own combat level. Default 2.
    pub aggression_level_factor: u32,
    /// The time from a mob's death until its loot drops. Default 3.
    pub mob_dying_ticks: u32,
    /// The time from a player's death until they respawn. Default 6.
    pub player_dying_ticks: u32,
    /// How many tiles from their home a player may respawn. At first, home is their blueprint's `start`. Default 2.
    pub respawn_radius: u8,
    /// How many single items a player keeps on death. Default 3.
    pub kept_items: u32,
    /// How long a player who starts a fight with another has a skull, and so forfeits `kept_items`. Default 2,000.
    pub skull_ticks: u32,
    /// How long a headstone stands. Default 1,500.
    pub headstone_ticks: u32,
    /// How long the items of an expired headstone stay on the ground. Default 6,000.
    pub spilled_ticks: u32,
}

impl Default for CombatSettings {
    fn default() -> Self {
        Self {
            skills: default(),
            lift_zero_hits: false,
            xp_per_damage: 400,
            hitpoints_xp_per_damage: 133,
            xp_shares: default(),
            stances: default(),
            longest_reach: 10,
            hit_delays: default(),
            prayer_resistance: default(),
            claim_ticks: 8,
            in_combat_ticks: 16,
            regeneration_ticks: 100,
            regeneration_delay: 0,
            eating_ticks: 3,
            ammunition_breaks_one_in: 5,
            protected_percent: 60,
            tolerance_ticks: 1_000,
            tolerance_radius: 10,
            aggression_level_factor: 2,
            mob_dying_ticks: 3,
            player_dying_ticks: 6,
            respawn_radius: 2,
            kept_items: 3,
            skull_ticks: 2_000,
            headstone_ticks: 1_500,
            spilled_ticks: 6_000,
        }
    }
}

impl Settings for CombatSettings {
    fn check(&self, check: &mut Check) {
        check.at_least("regeneration_ticks", self.regeneration_ticks, 1);
        check.at_least("ammunition_breaks_one_in", self.ammunition_breaks_one_in, 1);
        check.within("protected_percent", self.protected_percent, 0..=100);
        check.within("kept_items", self.kept_items, 0..=1_000);
        check.within("longest_reach", self.longest_reach, 1..=REACH_LIMIT);
        check.within("tolerance_radius", self.tolerance_radius, 0..=128);
        check.within("aggression_level_factor", self.aggression_level_factor, 1..=1_000);
        check.within("respawn_radius", self.respawn_radius, 0..=32);
        self.xp_shares.check(check);
        self.stances.check(check);
        self.hit_delays.check(check);
        self.prayer_resistance.check(check);
    }
}

/// The skills that combat uses. One that is left out stays at level 1 and is not trained.
#[derive(Clone, Copy, Debug, Default, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CombatSkills {
    /// Accuracy in melee.
    pub attack: Option<Id<Skill>>,
    /// Damage in melee.
    pub strength: Option<Id<Skill>>,
    /// Avoiding hits.
    pub defence: Option<Id<Skill>>,
    /// A player's health. Without it, a player has 1 health.
    pub hitpoints: Option<Id<Skill>>,
    /// Accuracy and damage of shots.
    pub ranged: Option<Id<Skill>>,
    /// Accuracy of spells, and defence against them. Without it, there are no spells.
    pub magic: Option<Id<Skill>>,
    /// Its current level is the player's prayer points. Without it, there are no prayers.
    pub prayer: Option<Id<Skill>>,
}

/// The level of `fighter` in one of the [`CombatSkills`].
pub(crate) fn level_in(fighter: EntityRef, skill: Option<Id<Skill>>) -> Level {
    fighter.get::<Levels>().zip(skill).map_or(Level::new(1), |(levels, skill)| levels.get(skill))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<CombatSettings>("combat");
}
