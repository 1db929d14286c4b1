//! The names of this crate's systems, for `after`, `before` and `requires`.

/// Puts the actors in their order, at the start of a tick.
pub const ORDER_TURNS: &str = "core.order_turns";

/// Hands players' actions to their handlers.
pub const APPLY_ACTIONS: &str = "core.apply_actions";

/// Bevy's propagation of transforms.
pub const PROPAGATE_TRANSFORMS: &str = "bevy.transforms";

/// Applies the frames that have come over the link. It is declared by `NetPlugin`.
pub const SYNC: &str = "net.sync";
