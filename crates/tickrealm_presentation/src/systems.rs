//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Bevy's animation graphs.
pub const PLAY_ANIMATIONS: &str = "bevy.animation";

/// Bevy's bounds and culling. What makes or moves a mesh comes before it.
pub const CULL: &str = "bevy.culling";

/// Places new entities, and queues the steps of those that have moved.
pub const PLACE_ENTITIES: &str = "presentation.place";

/// Moves the camera with the player.
pub const FOLLOW_CAMERA: &str = "presentation.follow";

/// Sets the light and the sky.
pub const DRAW_SKY: &str = "presentation.sky";

/// Builds the land near the player.
pub const BUILD_TERRAIN: &str = "presentation.terrain";
