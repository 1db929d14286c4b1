use bevy::{platform::cell::SyncCell, prelude::*};

use super::backend::Recording;

/// The player's side of voice chat. The device is open only while they hold the button to talk.
#[derive(Resource, Default)]
pub struct Microphone {
    pub(super) is_held: bool,
    pub(super) is_talking: bool,
    /// Mono, at 48 kHz, and not yet sent.
    pub(super) samples: Vec<f32>,
    recording: Option<SyncCell<Recording>>,
}

impl Microphone {
    /// Counts as holding the button to talk, for the next frame.
    pub fn hold(&mut self) {
        self.is_held = true;
    }

    /// Adds mono samples at 48 kHz, as if they had been recorded. They are dropped unless the player is
    /// talking in the next frame.
    pub fn feed(&mut self, samples: &[f32]) {
        self.samples.extend_from_slice(samples);
    }

    /// Whether the player is being recorded.
    pub fn is_talking(&self) -> bool {
        self.is_talking
    }

    /// Takes what the device has recorded, and opens it first if need be.
    pub(super) fn record(&mut self) -> Result<(), String> {
        let recording = self.recording.get_or_insert_with(|| SyncCell::new(Recording::start()));
        recording.get().take(&mut self.samples)
    }

    pub(super) fn close(&mut self) {
        self.recording = None;
        self.samples.clear();
    }
}
