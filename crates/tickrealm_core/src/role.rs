use bevy::prelude::*;

/// Which side of the link this `App` is. It is read once, at [launch](crate::launch).
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Runs the tick and owns the game's state.
    #[default]
    Server,
    /// Holds a replica of what one player sees, and sends actions.
    Client,
}
