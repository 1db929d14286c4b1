//! The buses, and the tracks that are placed in space on them.

use std::{error::Error, time::Duration};

use bevy::{platform::cell::SyncCell, prelude::*};
use kira::{
    AudioManager, AudioManagerSettings, Decibels, Easing, Tween,
    effect::compressor::CompressorBuilder,
    listener::ListenerHandle,
    track::{MainTrackBuilder, SpatialTrackBuilder, SpatialTrackHandle, TrackBuilder, TrackHandle},
};

use crate::{output::OutputBackend, prelude::*};

/// Nearer than this, in tiles, a sound is at its loudest.
const NEAR: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bus {
    Music,
    Effects,
    Interface,
    Voice,
}

/// Mixes all that a client plays. It is there only if its [`SoundOutput`] could be opened.
#[derive(Resource)]
pub struct Mixer {
    manager: SyncCell<AudioManager<OutputBackend>>,
    buses: [TrackHandle; 4],
    listener: ListenerHandle,
}

impl Mixer {
    /// The samples in a second of [`render`](Self::render).
    pub const SAMPLE_RATE: u32 = 48_000;

    pub(crate) fn open(
        output: SoundOutput,
        volumes: &SoundPreferences,
    ) -> Result<Self, Box<dyn Error>> {
        // The sounds of a big fight can add up to more than full scale, and would clip.
        let limiter = CompressorBuilder::new()
            .threshold(-6.0)
            .ratio(20.0)
            .attack_duration(Duration::from_micros(200));
        let master = MainTrackBuilder::new().volume(loudness(volumes.master));
        let mut manager = AudioManager::<OutputBackend>::new(AudioManagerSettings {
            main_track_builder: master.with_effect(limiter),
            backend_settings: output,
            ..default()
        })?;
        let [music, effects, interface, voice] =
            bus_volumes(volumes).map(|it| manager.add_sub_track(TrackBuilder::new().volume(it)));
        let listener = manager.add_listener([0.0; 3], Quat::IDENTITY.to_array())?;
        let buses = [music?, effects?, interface?, voice?];
        Ok(Self { manager: SyncCell::new(manager), buses, listener })
    }

    /// The left and right samples of the next `time`. It is empty unless the output is
    /// [`SoundOutput::Samples`].
    pub fn render(&mut self, time: Duration) -> Vec<[f32; 2]> {
        let OutputBackend::Samples(Some(renderer)) = self.manager.get().backend_mut() else {
            return Vec::new();
        };
        let count = (time.as_secs_f64() * f64::from(Self::SAMPLE_RATE)).round() as usize;
        let mut samples = vec![[0.0; 2]; count];
        renderer.on_start_processing();
        renderer.process(samples.as_flattened_mut(), 2);
        samples
    }

    pub(crate) fn set_volumes(&mut self, volumes: &SoundPreferences) {
        self.manager.get().main_track().set_volume(loudness(volumes.master), default());
        for (bus, volume) in self.buses.iter_mut().zip(bus_volumes(volumes)) {
            bus.set_volume(volume, default());
        }
    }

    pub(crate) fn move_listener(&mut self, place: Vec3, yaw: f32, time: Duration) {
        self.listener.set_position(place.to_array(), linear_tween(time));
        self.listener.set_orientation(Quat::from_rotation_y(yaw).to_array(), linear_tween(time));
    }

    pub(crate) fn bus(&mut self, bus: Bus) -> &mut TrackHandle {
        &mut self.buses[bus as usize]
    }

    /// A spatial track for one sound, which fades to nothing at `range`. `None` if the bus is full.
    pub(crate) fn spatial_track(
        &mut self,
        bus: Bus,
        at: Vec3,
        range: f32,
    ) -> Option<SpatialTrackHandle> {
        // Speech must be understood through most of its range.
        let falloff = Easing::OutPowi(if bus == Bus::Voice { 3 } else { 2 });
        let track = SpatialTrackBuilder::new()
            .distances((NEAR, range.max(NEAR + 1.0)))
            .attenuation_function(falloff)
            .sub_track_capacity(1)
            .sound_capacity(1);
        self.buses[bus as usize]
            .add_spatial_sub_track(self.listener.id(), at.to_array(), track)
            .ok()
    }
}

fn bus_volumes(it: &SoundPreferences) -> [Decibels; 4] {
    [it.music, it.effects, it.interface, it.voice].map(loudness)
}

/// Squared, so that equal steps of a slider sound about equal.
fn loudness(volume: u8) -> Decibels {
    decibels((f32::from(volume.min(100)) / 100.0).powi(2))
}

pub(crate) fn decibels(amplitude: f32) -> Decibels {
    Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0))
}

pub(crate) fn linear_tween(duration: Duration) -> Tween {
    Tween { duration, ..default() }
}

/// Fades are in decibels. These curves keep the total level about constant during a cross-fade.
pub(crate) fn fade_in(duration: Duration) -> Tween {
    Tween { easing: Easing::OutPowi(4), ..linear_tween(duration) }
}

pub(crate) fn fade_out(duration: Duration) -> Tween {
    Tween { easing: Easing::InPowi(4), ..linear_tween(duration) }
}
