//! Push-to-talk: the microphone's samples go out as Opus, and others' come back through a jitter buffer.

mod hearing;
mod jitter;
mod microphone;
mod speaking;

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::Speak;

pub use self::{hearing::Voices, microphone::Microphone};
use crate::{audio_spec, one_shot::PLAY};

/// The sample rate of speech, in hertz.
const RATE: u32 = 48_000;
const PACKET_SAMPLES: usize = RATE as usize * Speak::LENGTH.as_millis() as usize / 1_000;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Microphone>()
        .init_resource::<Voices>()
        .declare_system(
            audio_spec(
                "audio.voice",
                "Plays the speech of nearby players from where they are.",
                20,
            )
            .after(PLAY),
            hearing::hear,
        )
        .declare_system(
            audio_spec("audio.join_voice", "Joins or leaves voice chat as the player has set.", 20),
            speaking::join,
        )
        .declare_system(
            audio_spec("audio.talk", "Records and sends speech while its button is held.", 20),
            speaking::talk,
        );
}
