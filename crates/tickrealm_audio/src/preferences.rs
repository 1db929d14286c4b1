use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{Mixer, audio_spec};

/// The player's sound settings, saved in the preferences under `sound`. Volumes are from 0 to 100.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default)]
#[non_exhaustive]
pub struct SoundPreferences {
    /// The volume of everything. Default 90.
    #[serde(deserialize_with = "volume")]
    pub master: u8,
    /// The volume of music. Default 55.
    #[serde(deserialize_with = "volume")]
    pub music: u8,
    /// The volume of world sounds and ambience. Default 100.
    #[serde(deserialize_with = "volume")]
    pub effects: u8,
    /// The volume of clicks and other interface sounds. Default 100.
    #[serde(deserialize_with = "volume")]
    pub interface: u8,
    /// The volume of other players' voices. Default 100.
    #[serde(deserialize_with = "volume")]
    pub voice: u8,
    /// Whether they take part in voice chat. Default false.
    pub voice_chat: bool,
}

impl Default for SoundPreferences {
    fn default() -> Self {
        Self { master: 90, music: 55, effects: 100, interface: 100, voice: 100, voice_chat: false }
    }
}

fn volume<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    match i64::deserialize(deserializer)? {
        volume @ 0..=100 => Ok(volume as u8),
        volume => Err(D::Error::custom(format!("a volume must be from 0 to 100, not {volume}"))),
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_preferences::<SoundPreferences>("sound").declare_system(
        audio_spec("audio.settings", "Sets the mixer's buses to the player's volumes.", -20),
        apply,
    );
}

fn apply(mut mixer: If<ResMut<Mixer>>, preferences: Res<SoundPreferences>) {
    if preferences.is_changed() {
        mixer.set_volumes(&preferences);
    }
}
