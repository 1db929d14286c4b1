//! Where the mix goes.

use bevy::prelude::*;
use kira::backend::{
    Backend, Renderer,
    cpal::{self, CpalBackend},
};
use tickrealm_core::prelude::*;

use crate::{Mixer, prelude::*};

/// Where sound goes. It is read at launch.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub enum SoundOutput {
    /// The system's default devices, for playing and for recording.
    #[default]
    Device,
    /// To [`Mixer::render`], for tests and recordings. No device is opened, and playback waits for sounds that are made
    /// in the background, so none is late.
    Samples,
    /// Nowhere, as when there is no device.
    Silence,
}

pub(crate) enum OutputBackend {
    Device(CpalBackend),
    Samples(Option<Box<Renderer>>),
}

impl Backend for OutputBackend {
    type Settings = SoundOutput;
    type Error = cpal::Error;

    fn setup(output: SoundOutput, buffer_size: usize) -> Result<(Self, u32), Self::Error> {
        if output == SoundOutput::Samples {
            return Ok((Self::Samples(None), Mixer::SAMPLE_RATE));
        }
        CpalBackend::setup(default(), buffer_size).map(|(it, rate)| (Self::Device(it), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Self::Error> {
        match self {
            Self::Device(device) => device.start(renderer)?,
            Self::Samples(kept) => *kept = Some(Box::new(renderer)),
        }
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let (name, description) = ("audio.open", "Opens the sound device.");
    app.init_resource::<SoundOutput>();
    #[cfg(not(target_family = "wasm"))]
    app.declare_system(
        SystemSpec::once(name, description).in_stage(LaunchStage::Setup).only_on(Role::Client),
        open,
    );
    // A browser plays nothing before the first click, and all the sounds until then would come at once.
    #[cfg(target_family = "wasm")]
    app.declare_system(
        crate::audio_spec(name, description, -20),
        |mut commands: Commands, mut is_open: Local<bool>| {
            if crate::page::is_sound_allowed() && !std::mem::replace(&mut *is_open, true) {
                commands.run_system_cached(open);
            }
        },
    );
}

fn open(mut commands: Commands, output: Res<SoundOutput>, preferences: Res<SoundPreferences>) {
    if *output != SoundOutput::Silence {
        match Mixer::open(*output, &preferences) {
            Ok(mixer) => commands.insert_resource(mixer),
            Err(error) => warn!("There will be no sound: {error}"),
        }
    }
}
