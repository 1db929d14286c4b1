//! Random numbers for visual variety. No game rule depends on them.

use tickrealm_core::Dice;
use tickrealm_tiles::prelude::*;

/// A number from 0 to 1.
pub(crate) fn fraction(dice: &mut Dice) -> f32 {
    dice.roll(0..=1 << 16) as f32 / (1 << 16) as f32
}

/// A random generator that gives the same numbers for `tile` on every client.
pub(crate) fn dice_for_tile(tile: Tile) -> Dice {
    Dice::new((u64::from(tile.x.cast_unsigned()) << 32) | u64::from(tile.z.cast_unsigned()))
}
