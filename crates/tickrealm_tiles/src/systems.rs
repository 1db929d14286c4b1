//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Spawns what the map places, after [`BUILD_MAP`](crate::BUILD_MAP).
pub const POPULATE: &str = "tiles.populate";

/// Calls the handlers of players' verbs, before they move.
pub const ACT_PLAYERS: &str = "tiles.act_players";

/// Moves mobs.
pub const MOVE_MOBS: &str = "tiles.move_mobs";

/// Moves players.
pub const MOVE_PLAYERS: &str = "tiles.move_players";

/// Teleports those who have stepped on a warp.
pub const WARP: &str = "tiles.warp";
