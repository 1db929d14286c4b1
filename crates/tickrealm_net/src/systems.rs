//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Takes frames off the link.
pub const RECEIVE: &str = "net.receive";

pub use tickrealm_core::systems::SYNC;

/// On a client, adds notices to the message log.
pub const LOG_NOTICES: &str = "net.log_notices";

/// On a client, moves streamed entities smoothly.
pub const INTERPOLATE_POSES: &str = "net.interpolate";

/// Sends frames.
pub const SEND: &str = "net.send";
