//! Records every input to a host's worlds, so that they can be replayed to the same state.
//!
//! A file is a line that names the release, and then blocks. A block is a length, its inverse, a checksum, the number
//! of a run, and events.

mod file;
mod recorder;
mod replay;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickrealm_net::wire::IncomingTap;
use tickrealm_store::wire::SaveRecording;

pub use self::replay::{Replay, ReplayError, Replayed};
pub(super) use self::{file::Recording, recorder::Recorder};
use tickrealm_online::{Account, wire::BusMessage};

/// Something that happened to a world. Events are recorded in order.
#[derive(Serialize, Deserialize)]
enum Event {
    /// It was launched, which starts a run.
    Opened {
        world: String,
        game: String,
        content: u64,
        save: SaveRecording,
    },
    Admitted {
        account: Account,
        is_local: bool,
    },
    Heard(BusMessage),
    Paused(Option<String>),
    Frame {
        time: Duration,
        /// What the wall clock showed, in seconds since 1970.
        clock: u64,
        links: IncomingTap,
        save: SaveRecording,
    },
    /// Its state had this hash.
    Hashed(u64),
    /// The run is recorded no further.
    Closed,
}
