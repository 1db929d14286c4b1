//! The arithmetic of combat. A `prayer` argument is a level multiplier in percent, so 100 means no boost.

use tickrealm_core::Dice;

use crate::{DamageKind, HitDelays, PrayerResistance, Stance, StanceBonuses};

/// Levels are capped at this, which keeps the arithmetic from overflowing.
const HIGHEST_LEVEL: u32 = 1_000_000;

/// The base levels that make up a combat level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the level of its name")]
pub struct BaseLevels {
    pub attack: u32,
    pub strength: u32,
    pub defence: u32,
    pub hitpoints: u32,
    pub ranged: u32,
    pub magic: u32,
    pub prayer: u32,
}

/// A fighter's overall strength as one number.
pub fn combat_level(levels: BaseLevels) -> u32 {
    let BaseLevels { attack, strength, defence, hitpoints, ranged, magic, prayer } = levels;
    let [attack, strength, defence, hitpoints, ranged, magic, prayer] =
        [attack, strength, defence, hitpoints, ranged, magic, prayer]
            .map(|it| it.min(HIGHEST_LEVEL));
    let offence = (attack + strength).max(3 * ranged.max(magic) / 2);
    (10 * (defence + hitpoints + prayer / 2) + 13 * offence) / 40
}

fn with_prayer(level: u32, prayer: u32) -> u32 {
    level.min(HIGHEST_LEVEL).saturating_mul(prayer) / 100
}

/// A player's level for accuracy, from their attack, ranged or magic level as `kind` calls for.
pub fn effective_attack(
    level: u32,
    prayer: u32,
    stance: Stance,
    kind: DamageKind,
    bonuses: StanceBonuses,
) -> u32 {
    let bonus = match (kind, stance) {
        (_, Stance::Accurate) => bonuses.accurate_levels,
        (DamageKind::Magic, _) => bonuses.spell_levels,
        (_, Stance::Controlled) => bonuses.controlled_levels,
        _ => 0,
    };
    with_prayer(level, prayer) + bonus + 8
}

/// A player's level for damage, from their strength or ranged level.
pub fn effective_strength(
    level: u32,
    prayer: u32,
    stance: Stance,
    kind: DamageKind,
    bonuses: StanceBonuses,
) -> u32 {
    let bonus = match (kind, stance) {
        (DamageKind::Ranged, Stance::Accurate) => bonuses.accurate_levels,
        (_, Stance::Aggressive) => bonuses.aggressive_levels,
        (_, Stance::Controlled) => bonuses.controlled_levels,
        _ => 0,
    };
    // The weakest prayer would otherwise round to nothing at low levels.
    let least = if prayer == 105 { level.min(HIGHEST_LEVEL) + 1 } else { 0 };
    with_prayer(level, prayer).max(least) + bonus + 8
}

fn defence_bonus(stance: Stance, bonuses: StanceBonuses) -> u32 {
    match stance {
        Stance::Defensive => bonuses.defensive_levels,
        Stance::Longrange => bonuses.longrange_levels,
        Stance::Controlled => bonuses.controlled_levels,
        _ => 0,
    }
}

/// A player's level for defence against anything but magic.
pub fn effective_defence(level: u32, prayer: u32, stance: Stance, bonuses: StanceBonuses) -> u32 {
    with_prayer(level, prayer) + defence_bonus(stance, bonuses) + 8
}

/// A player's level for defence against magic. Each pair is a level and its prayer.
pub fn effective_magic_defence(
    magic: (u32, u32),
    defence: (u32, u32),
    stance: Stance,
    bonuses: StanceBonuses,
) -> u32 {
    7 * with_prayer(magic.0, magic.1) / 10
        + 3 * with_prayer(defence.0, defence.1) / 10
        + defence_bonus(stance, bonuses)
        + 8
}

/// A mob's level for any purpose.
pub fn effective_mob_level(level: u32) -> u32 {
    level.min(HIGHEST_LEVEL) + 9
}

/// An attack roll or a defence roll. A bonus under -64 makes it negative.
pub fn roll(effective_level: u32, bonus: i32) -> i64 {
    i64::from(effective_level) * (i64::from(bonus) + 64)
}

/// The most damage of a blow or a shot.
pub fn max_hit(effective_level: u32, strength_bonus: i32) -> u32 {
    ((roll(effective_level, strength_bonus) + 320) / 640).max(0) as u32
}

/// The most damage of a spell, given a bonus in thousandths.
pub fn spell_max_hit(base: u32, damage_bonus: i32) -> u32 {
    (i64::from(base) + i64::from(base) * i64::from(damage_bonus) / 1_000).max(0) as u32
}

/// An exact chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Odds {
    /// The outcomes that succeed.
    pub wins: u64,
    /// All outcomes.
    pub out_of: u64,
}

impl Odds {
    /// Rolls the chance, and returns whether it succeeded.
    pub fn roll(self, dice: &mut Dice) -> bool {
        u128::from(dice.roll(0..=u32::MAX)) * u128::from(self.out_of) < u128::from(self.wins) << 32
    }
}

/// The chance that an attack lands: that a number up to the attack roll beats one up to the defence roll.
pub fn hit_chance(attack: i64, defence: i64) -> Odds {
    let softened = |roll: i64| if roll < 0 { (roll + 2).min(0) } else { roll };
    let contest = |attack: i64, defence: i64| match attack > defence {
        true => (2 * attack - defence, 2 * (attack + 1)),
        false => (attack, 2 * (defence + 1)),
    };
    let (wins, out_of) = match (softened(attack), softened(defence)) {
        (attack @ 0.., defence @ 0..) => contest(attack, defence),
        (_, 0..) => (0, 1),
        (attack @ 0.., defence) => {
            let outcomes = (1 - defence).saturating_mul(attack + 1);
            (outcomes - 1, outcomes)
        }
        (attack, defence) => contest(-defence, -attack),
    };
    Odds { wins: wins as u64, out_of: out_of as u64 }
}

/// The ticks for which an attack is in flight over `distance` tiles.
pub fn hit_delay(kind: DamageKind, thrown: bool, distance: u32, delays: HitDelays) -> u32 {
    let flight = match kind {
        DamageKind::Ranged if thrown => delays.thrown,
        DamageKind::Ranged => delays.shot,
        DamageKind::Magic => delays.spell,
        _ => return 0,
    };
    flight.ticks + (flight.extra_tiles + distance) / flight.tiles_per_tick.max(1)
}

/// How much drain it takes to use up one prayer point.
pub fn prayer_resistance(prayer_bonus: i32, resistance: PrayerResistance) -> u32 {
    let added = prayer_bonus.saturating_mul(resistance.per_bonus.into());
    added.saturating_add(resistance.base.into()).max(1) as u32
}

/// The ticks for which `points` last under `drain`, give or take one. `None` if nothing drains them.
pub fn prayer_ticks(
    points: u32,
    prayer_bonus: i32,
    drain: u32,
    resistance: PrayerResistance,
) -> Option<u32> {
    let per_point = prayer_resistance(prayer_bonus, resistance);
    (drain > 0).then(|| points.saturating_mul(per_point).div_ceil(drain))
}
