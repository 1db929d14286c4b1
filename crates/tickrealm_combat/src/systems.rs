//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Lands the hits that are due on mobs.
pub const HIT_MOBS: &str = "combat.hit_mobs";

/// Lands the hits that are due on players.
pub const HIT_PLAYERS: &str = "combat.hit_players";

/// Restores health over time.
pub const REGENERATE: &str = "combat.regenerate";

/// Takes fighters out of combat.
pub const LEAVE_COMBAT: &str = "combat.calm_down";
