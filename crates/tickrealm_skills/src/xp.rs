use std::{fmt, sync::LazyLock};

use bevy::reflect::Reflect;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tickrealm_content::{FormulaValue, FromFormula};

/// An amount of experience, exact to a tenth. Content writes it as a number, such as `37.5`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect)]
pub struct Xp {
    tenths: u32,
}

/// The whole experience at which each level starts, from level 1.
static THRESHOLDS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let points = (1..Xp::HIGHEST_LEVEL).scan(0, |sum, level| {
        *sum += level + (300.0 * (f64::from(level) / 7.0).exp2()) as u32;
        Some(*sum / 4)
    });
    std::iter::once(0).chain(points).collect()
});

impl Xp {
    /// The last level that the curve has.
    pub const HIGHEST_LEVEL: u32 = 126;
    /// The most that can be counted.
    pub const MAX: Self = Self::tenths(u32::MAX);

    /// This many whole points.
    pub const fn whole(points: u32) -> Self {
        Self::tenths(points.saturating_mul(10))
    }

    /// This many tenths of a point.
    pub const fn tenths(tenths: u32) -> Self {
        Self { tenths }
    }

    /// As a count of tenths.
    pub const fn in_tenths(self) -> u32 {
        self.tenths
    }

    /// Where `level` starts.
    pub fn for_level(level: u32) -> Self {
        Self::whole(THRESHOLDS[level.clamp(1, Self::HIGHEST_LEVEL) as usize - 1])
    }

    /// The level that it earns, up to `highest`.
    pub fn level(self, highest: u32) -> u32 {
        (THRESHOLDS.partition_point(|&start| Self::whole(start) <= self) as u32).min(highest)
    }
}

impl From<Xp> for FormulaValue {
    fn from(xp: Xp) -> Self {
        (f64::from(xp.tenths) / 10.0).into()
    }
}

impl FromFormula for Xp {
    fn from_formula(value: FormulaValue) -> Self {
        Self::tenths((value.number() * 10.0).round() as u32)
    }
}

/// Whole points, as players are shown.
impl fmt::Display for Xp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (self.tenths / 10).fmt(out)
    }
}

impl Serialize for Xp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_f64(f64::from(self.tenths) / 10.0),
            false => serializer.serialize_u32(self.tenths),
        }
    }
}

impl<'de> Deserialize<'de> for Xp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u32::deserialize(deserializer).map(Self::tenths);
        }
        let tenths = f64::deserialize(deserializer)? * 10.0;
        let is_exact = (tenths - tenths.round()).abs() < 0.001;
        if !is_exact || !(0.0..=u32::MAX.into()).contains(&tenths) {
            let message =
                format!("experience must be from 0 to {}, with at most one decimal", Self::MAX);
            return Err(D::Error::custom(message));
        }
        Ok(Self::tenths(tenths.round() as u32))
    }
}
