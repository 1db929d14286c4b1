use std::{
    collections::{BTreeMap, btree_map::Entry},
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use kira::track::SpatialTrackHandle;
use opus::{Channels, Decoder};
use rtrb::Producer;
use tickrealm_core::prelude::*;
use tickrealm_online::{Speech, prelude::*};

use super::{PACKET_SAMPLES, RATE, jitter::JitterBuffer};
use crate::{
    Mixer,
    listener::Places,
    mixer::{Bus, over},
    prelude::*,
};

/// A voice that has been still for this long is let go.
const MEMORY: Duration = Duration::from_secs(3);
/// For this long after a packet, its speaker counts as speaking.
const PAUSE: Duration = Duration::from_millis(400);
const GLIDE: Duration = Duration::from_millis(50);
/// The fade ends this many tiles past a voice's range, so that its edge is faint and not silent.
const SPARE_RANGE: f32 = 3.0;

/// The players whom this client hears.
#[derive(Resource, Default)]
pub struct Voices(BTreeMap<EntityId, Voice>);

struct Voice {
    track: SpatialTrackHandle,
    stream: SyncCell<(Decoder, Producer<f32>)>,
    still_for: Duration,
}

impl Voices {
    /// Those who are speaking now.
    pub fn speakers(&self) -> impl Iterator<Item = EntityId> {
        self.0.iter().filter(|(_, voice)| voice.still_for < PAUSE).map(|(&id, _)| id)
    }
}

impl Voice {
    fn new(mixer: &mut Mixer, at: Vec3, range: f32) -> Option<Self> {
        let mut track = mixer.place(Bus::Voice, at, range)?;
        let stream = (Decoder::new(RATE, Channels::Mono).ok()?, track.play(JitterBuffer).ok()?);
        Some(Self { track, stream: SyncCell::new(stream), still_for: Duration::ZERO })
    }

    /// A packet that is no Opus, or that holds more than a packet may, is dropped.
    fn add(&mut self, packet: &[u8]) {
        let ((decoder, buffer), mut samples) = (self.stream.get(), [0.0; PACKET_SAMPLES]);
        if let Ok(count) = decoder.decode_float(packet, &mut samples, false) {
            self.still_for = Duration::ZERO;
            for sample in samples[..count].iter().filter(|it| !it.is_nan()) {
                _ = buffer.push(sample.clamp(-1.0, 1.0));
            }
        }
    }
}

pub(super) fn hear(
    (mut mixer, mut voices): (If<ResMut<Mixer>>, ResMut<Voices>),
    (mut speech, places): (MessageReader<Speech>, Places),
    (preferences, settings, time): (Res<SoundPreferences>, Res<VoiceSettings>, Res<Time<Real>>),
) {
    let place_of = |id| places.of(places.index.get(id).filter(|_| preferences.voice_chat)?);
    voices.0.retain(|&id, voice| {
        voice.still_for += time.delta();
        let place = place_of(id).filter(|_| voice.still_for < MEMORY);
        place.map(|it| voice.track.set_position(it.to_array(), over(GLIDE))).is_some()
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
            voice.add(packet);
        }
    }
}
