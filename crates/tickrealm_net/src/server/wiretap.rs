use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::ConnectionId;

/// While a server has this, all that comes to it from its links is added to it.
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
pub struct Wiretap {
    /// In the order in which they were read.
    pub frames: Vec<(ConnectionId, Vec<u8>)>,
    /// The connections that were found to have ended, or to be faulty.
    pub ended: Vec<ConnectionId>,
}
