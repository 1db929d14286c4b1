use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::ConnectionId;

/// While this resource exists, the server appends everything that it receives from its links to it.
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
pub struct IncomingTap {
    /// The frames received, in the order in which they were read.
    pub frames: Vec<(ConnectionId, Vec<u8>)>,
    /// The connections that were found to have ended, or to be faulty.
    pub ended: Vec<ConnectionId>,
}
