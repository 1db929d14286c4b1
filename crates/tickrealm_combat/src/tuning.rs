//! The groups of numbers inside [`CombatSettings`](crate::CombatSettings).

use bevy::reflect::Reflect;
use serde::Deserialize;
use tickrealm_content::prelude::*;

/// What each stance adds.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StanceBonuses {
    /// Levels of accuracy, and of ranged damage, for `Accurate`. Default 3.
    pub accurate_levels: u32,
    /// Levels of strength for `Aggressive`. Default 3.
    pub aggressive_levels: u32,
    /// Levels of defence for `Defensive`. Default 3.
    pub defensive_levels: u32,
    /// Levels of attack, strength and defence for `Controlled`. Default 1.
    pub controlled_levels: u32,
    /// Levels of defence for `Longrange`. Default 3.
    pub longrange_levels: u32,
    /// Levels of accuracy for casting. Default 1.
    pub spell_levels: u32,
    /// How many ticks sooner `Rapid` attacks. Default 1.
    pub rapid_ticks: u32,
    /// How many tiles further `Longrange` reaches. Default 2.
    pub longrange_tiles: u8,
}

impl Default for StanceBonuses {
    fn default() -> Self {
        Self {
            accurate_levels: 3,
            aggressive_levels: 3,
            defensive_levels: 3,
            controlled_levels: 1,
            longrange_levels: 3,
            spell_levels: 1,
            rapid_ticks: 1,
            longrange_tiles: 2,
        }
    }
}

impl StanceBonuses {
    pub(crate) fn check(&self, check: &mut Check) {
        check.within("accurate_levels", self.accurate_levels, 0..=100);
        check.within("aggressive_levels", self.aggressive_levels, 0..=100);
        check.within("defensive_levels", self.defensive_levels, 0..=100);
        check.within("controlled_levels", self.controlled_levels, 0..=100);
        check.within("longrange_levels", self.longrange_levels, 0..=100);
        check.within("spell_levels", self.spell_levels, 0..=100);
        check.within("rapid_ticks", self.rapid_ticks, 0..=100);
        check.within("longrange_tiles", self.longrange_tiles, 0..=32);
    }
}

/// How stances that train several skills split `xp_per_damage`, in twelfths. Other stances give it all to one skill.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct XpShares {
    /// To each of attack, strength and defence for `Controlled`. Default 4.
    pub controlled: u32,
    /// To ranged for `Longrange`. Default 6.
    pub longrange_ranged: u32,
    /// To defence for `Longrange`. Default 6.
    pub longrange_defence: u32,
    /// To magic for casting. Default 6.
    pub spell_magic: u32,
    /// To magic for casting defensively. Default 4.
    pub defensive_spell_magic: u32,
    /// To defence for casting defensively. Default 3.
    pub defensive_spell_defence: u32,
}

impl Default for XpShares {
    fn default() -> Self {
        Self {
            controlled: 4,
            longrange_ranged: 6,
            longrange_defence: 6,
            spell_magic: 6,
            defensive_spell_magic: 4,
            defensive_spell_defence: 3,
        }
    }
}

impl XpShares {
    pub(crate) fn check(&self, check: &mut Check) {
        check.within("controlled", self.controlled, 0..=12);
        check.within("longrange_ranged", self.longrange_ranged, 0..=12);
        check.within("longrange_defence", self.longrange_defence, 0..=12);
        check.within("spell_magic", self.spell_magic, 0..=12);
        check.within("defensive_spell_magic", self.defensive_spell_magic, 0..=12);
        check.within("defensive_spell_defence", self.defensive_spell_defence, 0..=12);
    }
}

/// How much of a prayer's `drain` it takes to use up one prayer point.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PrayerResistance {
    /// With no prayer bonus. Default 60.
    pub base: u16,
    /// What each point of prayer bonus adds. Default 2.
    pub per_bonus: u16,
}

impl Default for PrayerResistance {
    fn default() -> Self {
        Self { base: 60, per_bonus: 2 }
    }
}

impl PrayerResistance {
    pub(crate) fn check(&self, check: &mut Check) {
        check.within("base", self.base, 1..=10_000);
        check.within("per_bonus", self.per_bonus, 0..=1_000);
    }
}

/// How long each kind of projectile flies.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HitDelays {
    /// For ammunition. The default is `(ticks: 1, extra_tiles: 3, tiles_per_tick: 6)`.
    pub shot: ProjectileDelay,
    /// For a thrown weapon. The default is `(ticks: 1, extra_tiles: 0, tiles_per_tick: 6)`.
    pub thrown: ProjectileDelay,
    /// For magic. The default is `(ticks: 1, extra_tiles: 1, tiles_per_tick: 3)`.
    pub spell: ProjectileDelay,
}

impl Default for HitDelays {
    fn default() -> Self {
        Self {
            shot: ProjectileDelay { ticks: 1, extra_tiles: 3, tiles_per_tick: 6 },
            thrown: ProjectileDelay { ticks: 1, extra_tiles: 0, tiles_per_tick: 6 },
            spell: ProjectileDelay { ticks: 1, extra_tiles: 1, tiles_per_tick: 3 },
        }
    }
}

impl HitDelays {
    pub(crate) fn check(&self, check: &mut Check) {
        for flight in [self.shot, self.thrown, self.spell] {
            check.within("ticks", flight.ticks, 0..=100);
            check.within("extra_tiles", flight.extra_tiles, 0..=100);
            check.within("tiles_per_tick", flight.tiles_per_tick, 1..=100);
        }
    }
}

/// A projectile flies for `ticks + (extra_tiles + distance) / tiles_per_tick` ticks, rounded down.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectileDelay {
    /// The ticks that every flight takes, from 0 to 100.
    pub ticks: u32,
    /// Tiles that are added to the distance, from 0 to 100.
    pub extra_tiles: u32,
    /// Its speed, from 1 to 100.
    pub tiles_per_tick: u32,
}
