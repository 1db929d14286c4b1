use std::{
    collections::{BTreeMap, btree_map::Entry},
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use kira::track::SpatialTrackHandle;

use rtrb::Producer;
use tickrealm_core::prelude::*;
use tickrealm_online::{Speech, prelude::*};

use super::{backend::Decoder, jitter::JitterBuffer};
use crate::{
    Mixer,
    listener::Positions,
    mixer::{Bus, linear_tween},
    prelude::*,
};

/// A voice that has been silent for this long is dropped.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
/// For this long after a packet, its speaker counts as speaking.
const SPEAKING_TIMEOUT: Duration = Duration::from_millis(400);
const SMOOTHING: Duration = Duration::from_millis(50);
/// The fade ends this many tiles past a voice's range, so that its edge is faint and not silent.
const SPARE_RANGE: f32 = 3.0;

/// The players whom this client hears.
#[derive(Resource, Default)]
pub struct Voices(BTreeMap<EntityId, Voice>);

struct Voice {
    track: SpatialTrackHandle,
    stream: SyncCell<(Decoder, Producer<f32>)>,
    silent_for: Duration,
}

impl Voices {
    /// Those who are speaking now.
    pub fn speakers(&self) -> impl Iterator<Item = EntityId> {
        self.0.iter().filter(|(_, voice)| voice.silent_for < SPEAKING_TIMEOUT).map(|(&id, _)| id)
    }
}

impl Voice {
    fn new(mixer: &mut Mixer, at: Vec3, range: f32) -> Option<Self> {
        let mut track = mixer.spatial_track(Bus::Voice, at, range)?;
        let stream = (Decoder::new()?, track.play(JitterBuffer).ok()?);
        Some(Self { track, stream: SyncCell::new(stream), silent_for: Duration::ZERO })
    }

    fn play_decoded(&mut self) {
        let (decoder, buffer) = self.stream.get();
        for sample in decoder.take_samples().into_iter().filter(|it| !it.is_nan()) {
            self.silent_for = Duration::ZERO;
            _ = buffer.push(sample.clamp(-1.0, 1.0));
        }
    }
}

pub(super) fn hear(
    (mut mixer, mut voices): (If<ResMut<Mixer>>, ResMut<Voices>),
    (mut speech, positions): (MessageReader<Speech>, Positions),
    (preferences, settings, time): (Res<SoundPreferences>, Res<VoiceSettings>, Res<Time<Real>>),
) {
    let place_of = |id| positions.of(positions.index.get(id).filter(|_| preferences.voice_chat)?);
    voices.0.retain(|&id, voice| {
        voice.silent_for += time.delta();
        voice.play_decoded();
        let place = place_of(id).filter(|_| voice.silent_for < IDLE_TIMEOUT);
        place.map(|it| voice.track.set_position(it.to_array(), linear_tween(SMOOTHING))).is_some()
    });
    for Speech { speaker, packet, .. } in speech.read() {
        let range = f32::from(settings.range) + SPARE_RANGE;
        let voice = match voices.0.entry(*speaker) {
            Entry::Occupied(known) => Some(known.into_mut()),
            Entry::Vacant(new) => place_of(*speaker)
                .and_then(|at| Voice::new(&mut mixer, at, range))
                .map(|it| new.insert(it)),
        };
        if let Some(voice) = voice {
            voice.stream.get().0.push(packet);
        }
    }
    voices.0.values_mut().for_each(Voice::play_decoded);
}
