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
    bank::{Bank, Use},
    clip::stray,
    listener::{Listener, Places},
    mixer::Bus,
};

pub(crate) const PLAY: &str = "audio.play";

const MOST_PLACED: usize = 32;
const MOST_OF_INTERFACE: usize = 8;
const MOST_WAITING: usize = 32;
/// A sound that takes longer to come has missed its moment.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Resource)]
struct OneShots {
    placed: Vec<(SpatialTrackHandle, StaticSoundHandle)>,
    /// Those that were not ready, and when they were asked for.
    waiting: Vec<(Id<Sound>, Option<Vec3>, Duration)>,
    dice: Dice,
}

/// Plays sounds once. A system that has it is skipped where there is no mixer.
#[derive(SystemParam)]
pub(crate) struct Stage<'w> {
    mixer: If<ResMut<'w, Mixer>>,
    shots: ResMut<'w, OneShots>,
    bank: Bank<'w>,
    listener: Res<'w, Listener>,
    content: Res<'w, Content>,
    time: Res<'w, Time<Real>>,
}

impl Stage<'_> {
    /// Plays one of `sounds` at a place, or with none on the interface's bus.
    pub(crate) fn play_one_of(&mut self, sounds: &[Id<Sound>], at: Option<Vec3>) {
        if let Some(&sound) = self.shots.dice.pick(sounds) {
            self.start(sound, at, self.time.elapsed());
        }
    }

    /// How many sounds are playing in the world.
    pub(crate) fn bustle(&self) -> usize {
        self.shots.placed.len()
    }

    fn start(&mut self, id: Id<Sound>, at: Option<Vec3>, asked: Duration) -> Option<()> {
        let &Sound { range, vary, .. } = self.content.get::<Sound>(id)?;
        let has_room = match at {
            Some(at) => self.listener.0?.0.distance(at) < range && self.bustle() < MOST_PLACED,
            None => self.mixer.bus(Bus::Interface).num_sounds() < MOST_OF_INTERFACE,
        };
        if !has_room {
            return None;
        }
        let Some(data) = self.bank.get(id, Use::Once) else {
            if self.shots.waiting.len() < MOST_WAITING {
                self.shots.waiting.push((id, at, asked));
            }
            return None;
        };
        let data = data.playback_rate(f64::from(1.0 + vary * stray(&mut self.shots.dice)));
        if let Some(at) = at {
            let mut track = self.mixer.place(Bus::Effects, at, range)?;
            let sound = track.play(data).ok()?;
            self.shots.placed.push((track, sound));
        } else {
            self.mixer.bus(Bus::Interface).play(data).ok()?;
        }
        Some(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(OneShots { placed: Vec::new(), waiting: Vec::new(), dice: Dice::new(0) })
        .declare_system(
            audio_spec(
                PLAY,
                "Plays the sounds that are asked for, in space or on the interface.",
                0,
            ),
            play,
        );
}

fn play(mut stage: Stage, mut requests: MessageReader<PlaySound>, places: Places) {
    stage.shots.placed.retain(|(_, sound)| sound.state() != PlaybackState::Stopped);
    for (sound, at, asked) in std::mem::take(&mut stage.shots.waiting) {
        if stage.time.elapsed() < asked + PATIENCE && !stage.content.is_changed() {
            stage.start(sound, at, asked);
        }
    }
    for &PlaySound { sound, at, .. } in requests.read() {
        let place = at.and_then(|id| places.of(places.index.get(id)?));
        if place.is_some() || at.is_none() {
            stage.play_one_of(&[sound], place);
        }
    }
}
