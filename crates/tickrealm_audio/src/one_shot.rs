//! Sounds that play once.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};
use kira::{
    sound::{PlaybackState, static_sound::StaticSoundHandle},
    track::SpatialTrackHandle,
};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};

use crate::{
    Mixer, audio_spec,
    bank::{Playback, SoundBank},
    clip::random_signed,
    listener::{Listener, Positions},
    mixer::Bus,
};

pub(crate) const PLAY: &str = "audio.play";

const MAX_SPATIAL: usize = 32;
const MAX_INTERFACE: usize = 8;
const MAX_WAITING: usize = 32;
/// A sound that takes longer than this to load is dropped, because its moment has passed.
const MAX_WAIT: Duration = Duration::from_secs(1);

#[derive(Resource)]
struct OneShots {
    spatial: Vec<(SpatialTrackHandle, StaticSoundHandle)>,
    /// Those that were not ready, and when they were asked for.
    waiting: Vec<(Id<Sound>, Option<Vec3>, Duration)>,
    dice: Dice,
}

/// Plays sounds once. A system that has it is skipped where there is no mixer.
#[derive(SystemParam)]
pub(crate) struct OneShotPlayer<'w> {
    mixer: If<ResMut<'w, Mixer>>,
    shots: ResMut<'w, OneShots>,
    bank: SoundBank<'w>,
    listener: Res<'w, Listener>,
    content: Res<'w, Content>,
    time: Res<'w, Time<Real>>,
}

impl OneShotPlayer<'_> {
    /// Plays a random one of `sounds` at a position or, with `None`, on the interface bus.
    pub(crate) fn play_one_of(&mut self, sounds: &[Id<Sound>], at: Option<Vec3>) {
        if let Some(&sound) = self.shots.dice.pick(sounds) {
            self.start(sound, at, self.time.elapsed());
        }
    }

    /// How many sounds are playing in the world.
    pub(crate) fn spatial_count(&self) -> usize {
        self.shots.spatial.len()
    }

    fn start(&mut self, id: Id<Sound>, at: Option<Vec3>, asked: Duration) -> Option<()> {
        let &Sound { range, vary, .. } = self.content.get::<Sound>(id)?;
        let has_room = match at {
            Some(at) => {
                self.listener.0?.0.distance(at) < range && self.spatial_count() < MAX_SPATIAL
            }
            None => self.mixer.bus(Bus::Interface).num_sounds() < MAX_INTERFACE,
        };
        if !has_room {
            return None;
        }
        let Some(data) = self.bank.get(id, Playback::Once) else {
            if self.shots.waiting.len() < MAX_WAITING {
                self.shots.waiting.push((id, at, asked));
            }
            return None;
        };
        let data = data.playback_rate(f64::from(1.0 + vary * random_signed(&mut self.shots.dice)));
        if let Some(at) = at {
            let mut track = self.mixer.spatial_track(Bus::Effects, at, range)?;
            let sound = track.play(data).ok()?;
            self.shots.spatial.push((track, sound));
        } else {
            self.mixer.bus(Bus::Interface).play(data).ok()?;
        }
        Some(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(OneShots { spatial: Vec::new(), waiting: Vec::new(), dice: Dice::new(0) })
        .declare_system(
            audio_spec(
                PLAY,
                "Plays the sounds that are asked for, in space or on the interface.",
                0,
            ),
            play,
        );
}

fn play(
    mut one_shots: OneShotPlayer,
    mut requests: MessageReader<PlaySound>,
    positions: Positions,
) {
    one_shots.shots.spatial.retain(|(_, sound)| sound.state() != PlaybackState::Stopped);
    for (sound, at, asked) in std::mem::take(&mut one_shots.shots.waiting) {
        if one_shots.time.elapsed() < asked + MAX_WAIT && !one_shots.content.is_changed() {
            one_shots.start(sound, at, asked);
        }
    }
    for &PlaySound { sound, at, .. } in requests.read() {
        let place = at.and_then(|id| positions.of(positions.index.get(id)?));
        if place.is_some() || at.is_none() {
            one_shots.play_one_of(&[sound], place);
        }
    }
}
