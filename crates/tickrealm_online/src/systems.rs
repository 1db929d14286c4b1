//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Takes away the characters of clients that have gone.
pub const LOG_OUT: &str = "online.logouts";

/// Gives new clients their characters.
pub const LOG_IN: &str = "online.logins";

/// Passes chat on.
pub const CHAT: &str = "online.chat";
