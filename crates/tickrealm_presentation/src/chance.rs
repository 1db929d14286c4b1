//! Variety for show. No rule depends on it.

use tickrealm_core::Dice;
use tickrealm_tiles::prelude::*;

/// A number from 0 to 1.
pub(crate) fn fraction(dice: &mut Dice) -> f32 {
    dice.roll(0..=1 << 16) as f32 / (1 << 16) as f32
}

/// Dice that roll the same for `tile` on every client.
pub(crate) fn dice_of(tile: Tile) -> Dice {
    Dice::new((u64::from(tile.x.cast_unsigned()) << 32) | u64::from(tile.z.cast_unsigned()))
}
