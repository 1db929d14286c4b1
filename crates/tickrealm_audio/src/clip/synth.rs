//! Synthesises a sound by mixing its strokes and notes at their times.

use bevy::utils::default;
use kira::{
    Frame, Mix, Panning,
    effect::{EffectBuilder, reverb::ReverbBuilder},
    info::MockInfoBuilder,
    sound::static_sound::StaticSoundData,
};
use tickrealm_art::sound::{Layer, Part, Sound};
use tickrealm_content::prelude::*;
use tickrealm_core::Dice;

use super::{RATE, random_signed, samples_in, share_thread, stroke::stroke};
use crate::bank::Playback;

const ECHO_SECONDS: f32 = 2.5;
const ECHO_BLOCK: usize = 4_096;
/// How much a note's volume varies at random, to sound hand-played.
const VOLUME_VARIATION: f32 = 0.12;

/// The same definition always gives the same samples, with a peak of 1.
pub(crate) async fn synthesise(
    sound: &Sound,
    content: &Content,
    playback: Playback,
) -> StaticSoundData {
    let (mut frames, dice) = (vec![Frame::ZERO], &mut Dice::new(0));
    add_layers(&mut frames, &sound.layers, (1.0, 0.0), dice).await;
    for part in &sound.parts {
        add_part(&mut frames, part, sound, content, dice).await;
    }

    let tune = (!sound.parts.is_empty()).then(|| sound.beats() * sound.beat_seconds());
    let loop_frames = tune.or(sound.loop_seconds).map_or(frames.len(), samples_in).max(1);
    if sound.echo > 0.0 {
        add_echo(&mut frames, sound.echo).await;
    }
    if playback == Playback::Loop {
        wrap(&mut frames, loop_frames);
    }
    let peak =
        frames.iter().fold(f32::EPSILON, |peak, it| peak.max(it.left.abs().max(it.right.abs())));
    let frames = frames.into_iter().map(|it| it / peak).collect();
    StaticSoundData { sample_rate: RATE, frames, settings: default(), slice: None }
}

/// The `count` frames from the time `start`, which are added if need be.
fn span(frames: &mut Vec<Frame>, start: f32, count: usize) -> &mut [Frame] {
    let start = samples_in(start);
    frames.resize(frames.len().max(start + count), Frame::ZERO);
    &mut frames[start..start + count]
}

async fn add_layers(frames: &mut Vec<Frame>, layers: &[Layer], note: (f32, f32), dice: &mut Dice) {
    for layer in layers {
        for count in 0..layer.times {
            let [late, soft, side] = [(); 3].map(|()| layer.scatter * random_signed(dice));
            let start = layer.start + (f32::from(count) + late.abs()) * layer.every;
            let volume = Frame::from_mono(layer.volume * (1.0 - 0.8 * soft.abs()));
            let volume = volume.panned(Panning(0.8 * side));
            let samples = stroke(layer, note, 1.0 + layer.vary * random_signed(dice), dice);
            for (frame, sample) in span(frames, start, samples.len()).iter_mut().zip(samples) {
                *frame += volume * sample;
            }
            share_thread().await;
        }
    }
}

async fn add_part(
    frames: &mut Vec<Frame>,
    part: &Part,
    tune: &Sound,
    content: &Content,
    dice: &mut Dice,
) {
    let Some(instrument) = content.get::<Sound>(part.instrument) else { return };
    let is_held = instrument.layers.iter().any(|it| it.held);
    let mut notes: Vec<_> = part.played_for(tune.beats()).collect();
    notes.sort_by(|a, b| a.semitones.cmp(&b.semitones).then(a.beats.total_cmp(&b.beats)));

    // Notes that sound alike are made once.
    for alike in
        notes.chunk_by(|a, b| a.semitones == b.semitones && (!is_held || a.beats == b.beats))
    {
        let pitch = (f32::from(alike[0].semitones) / 12.0).exp2();
        let mut made = Vec::new();
        add_layers(
            &mut made,
            &instrument.layers,
            (pitch, alike[0].beats * tune.beat_seconds()),
            dice,
        )
        .await;
        made.iter_mut().for_each(|it| *it = it.panned(Panning(part.pan)));
        for note in alike {
            let volume = part.volume * (1.0 + VOLUME_VARIATION * random_signed(dice));
            let place = span(frames, note.start * tune.beat_seconds(), made.len());
            place.iter_mut().zip(&made).for_each(|(frame, &it)| *frame += it * volume);
            share_thread().await;
        }
    }
}

async fn add_echo(frames: &mut Vec<Frame>, echo: f32) {
    let (mut reverb, _) = ReverbBuilder::new().feedback(0.86).damping(0.4).mix(Mix(echo)).build();
    frames.resize(frames.len() + samples_in(ECHO_SECONDS), Frame::ZERO);
    reverb.init(RATE, ECHO_BLOCK);
    for block in frames.chunks_mut(ECHO_BLOCK) {
        reverb.process(block, 1.0 / f64::from(RATE), &MockInfoBuilder::new().build());
        share_thread().await;
    }
}

/// What runs past the end is heard at the start, so a loop has no seam.
fn wrap(frames: &mut Vec<Frame>, loop_frames: usize) {
    frames.resize(frames.len().max(loop_frames), Frame::ZERO);
    for (at, frame) in frames.split_off(loop_frames).into_iter().enumerate() {
        frames[at % loop_frames] += frame;
    }
}
