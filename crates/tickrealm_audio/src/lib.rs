//! Plays a client's replica: effects, footsteps, music and ambience, and the voices of nearby players.
//!
//! What is heard is [content](tickrealm_art::sound). The [`Mixer`] has a bus each for music, effects, the
//! interface and voice, under a master. A plugin plays a sound by writing a message:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_art::prelude::*;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//!
//! fn greet(
//!     arrivals: Query<&EntityId, Added<RemotePlayer>>,
//!     content: Res<Content>,
//!     mut sounds: MessageWriter<PlaySound>,
//! ) {
//!     if let Some(sound) = content.id("chime") {
//!         sounds.write_batch(arrivals.iter().map(|&it| PlaySound::new(sound, Some(it))));
//!     }
//! }
//!
//! App::new().declare_system(SystemSpec::frame(Phase::Logic, "my_game.greet", "Chimes."), greet);
//! ```
//!
//! With [`SoundOutput::Samples`] no device is opened, and [`Mixer::render`] returns what would be heard.

mod bank;
mod clip;
mod listener;
mod mixer;
mod occasions;
mod one_shot;
mod output;
#[cfg(target_family = "wasm")]
mod page;
mod panels;
mod preferences;
mod soundscape;
mod sources;
mod voice;

use bevy::prelude::*;
use tickrealm_art::ArtPlugin;
use tickrealm_core::{Needs, prelude::*};
use tickrealm_online::OnlinePlugin;
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    mixer::Mixer,
    occasions::InterfaceClick,
    prelude::*,
    voice::{Microphone, Voices},
};

/// What most games need.
pub mod prelude {
    pub use crate::{SoundPlugin, output::SoundOutput, preferences::SoundPreferences};
}

/// Adds sound and voice chat to a client. With no sound device the game runs on in silence.
#[derive(Debug, Default)]
pub struct SoundPlugin;

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            output::plugin,
            preferences::plugin,
            bank::plugin,
            listener::plugin,
            one_shot::plugin,
            occasions::plugin,
            soundscape::plugin,
            sources::plugin,
            voice::plugin,
            panels::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ArtPlugin>().plugin::<OnlinePlugin>().plugin::<TilesPlugin>();
    }
}

fn audio_spec(name: &'static str, description: &'static str, priority: i32) -> SystemSpec {
    SystemSpec::frame(Phase::Audio, name, description).only_on(Role::Client).priority(priority)
}
