use bevy::prelude::*;

/// Whether this `App` is the server or a client. It is read once, at [launch](crate::launch).
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub enum Role {
    /// Runs the tick and owns the game's state.
    #[default]
    Server,
    /// Holds a replica of what one player sees, and sends actions.
    Client,
}
