//! Push-to-talk: the microphone's samples go out as Opus, and others' come back through a jitter buffer.

#[cfg(target_family = "wasm")]
mod browser;
mod hearing;
mod jitter;
mod microphone;
#[cfg(not(target_family = "wasm"))]
mod native;
mod speaking;

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::Speak;

pub(crate) use self::backend::has_voice;
#[cfg(target_family = "wasm")]
use self::browser as backend;
#[cfg(not(target_family = "wasm"))]
use self::native as backend;
pub use self::{hearing::Voices, microphone::Microphone};
use crate::{audio_spec, one_shot::PLAY};

/// The sample rate of speech, in hertz.
const RATE: u32 = 48_000;
const BITS_PER_SECOND: i32 = 24_000;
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
