//! From a sound's definition to its samples.

mod file;
mod score;
mod stroke;

pub(crate) use self::{file::decode, score::synthesise};

/// Of synthesised sounds, in samples a second.
const RATE: u32 = 32_000;

fn samples_in(seconds: f32) -> usize {
    (f64::from(seconds) * f64::from(RATE)).round() as usize
}

/// A number from -1 to 1.
pub(crate) fn stray(dice: &mut tickrealm_core::Dice) -> f32 {
    dice.offset(u16::MAX) as f32 / f32::from(u16::MAX)
}
