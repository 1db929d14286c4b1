//! The names of this crate's systems, for `after`, `before` and `requires`.

/// The handler of the action that uses a carried item.
pub const USE_ITEM: &str = "items.use";
