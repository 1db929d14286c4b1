//! Synthesises one stroke: a single triggering of one layer.

use std::f32::consts::{PI, TAU};

use tickrealm_art::sound::{Filter, Layer, Wave};
use tickrealm_core::Dice;

use super::{RATE, samples_in};

/// Pitch and filter are worked out once for this many samples.
const BLOCK: usize = 16;
/// The highest frequency, as a fraction of the sample rate. Anything higher would alias.
const MAX_FREQUENCY: f32 = 0.45;

/// The samples of a stroke, with a peak of 1. `note` multiplies its pitch, and `shift` its filter too.
pub(super) fn stroke(
    layer: &Layer,
    (note, note_seconds): (f32, f32),
    shift: f32,
    dice: &mut Dice,
) -> Vec<f32> {
    let seconds = layer.stroke_seconds(note_seconds);
    let mut samples = vec![0.0; samples_in(seconds)];
    let (mut phase, mut filter_state) = (0.0_f32, StateVariableFilter::default());
    let mut noise = dice.roll(1..=u32::MAX - 1);
    let (mut level, mut peak) = (0.0, f32::EPSILON);
    for (block, chunk) in samples.chunks_mut(BLOCK).enumerate() {
        let time = (block * BLOCK + chunk.len()) as f32 / RATE as f32;
        let shift = shift * layer.glide.powf(time / seconds) / RATE as f32;
        let waver = 1.0 + layer.vibrato.1 * (TAU * layer.vibrato.0 * time).sin();
        let step = layer.hz * note * shift * waver;
        let is_audible = step < MAX_FREQUENCY || layer.wave == Wave::Noise;
        let target = if is_audible { envelope(layer, time, seconds) } else { 0.0 };
        let (step, slope) = (step.min(MAX_FREQUENCY), (target - level) / chunk.len() as f32);
        if let Some(filter) = layer.filter {
            filter_state.tune((filter.hz() * shift).min(MAX_FREQUENCY));
        }
        for sample in chunk {
            let raw = match layer.wave {
                Wave::Noise => white_noise(&mut noise),
                Wave::Triangle => 1.0 - 4.0 * ((phase + 0.25).fract() - 0.5).abs(),
                Wave::Saw => saw(phase, step),
                Wave::Square => saw(phase, step) - saw((phase + 0.5).fract(), step),
                _ => (TAU * phase).sin(),
            };
            phase = (phase + step).fract();
            level += slope;
            *sample = level * layer.filter.map_or(raw, |filter| filter_state.pass(raw, filter));
            peak = peak.max(sample.abs());
        }
    }
    samples.iter_mut().for_each(|sample| *sample /= peak);
    samples
}

fn envelope(layer: &Layer, time: f32, seconds: f32) -> f32 {
    let swell = (PI / 2.0 * (time / layer.attack).min(1.0)).sin();
    let left = ((seconds - time) / layer.decay).clamp(0.0, 1.0);
    let dip = layer.tremolo.1 * (0.5 + 0.5 * (TAU * layer.tremolo.0 * time).cos());
    swell * left.powi(3) * (1.0 - dip)
}

fn white_noise(state: &mut u32) -> f32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state as i32 as f32 / i32::MAX as f32
}

/// A sawtooth whose edge is rounded over two samples, to reduce aliasing.
fn saw(phase: f32, step: f32) -> f32 {
    let rounding = if phase < step {
        (1.0 - phase / step).powi(2)
    } else if phase > 1.0 - step {
        -(1.0 - (1.0 - phase) / step).powi(2)
    } else {
        0.0
    };
    2.0 * phase - 1.0 + rounding
}

/// A state-variable filter, which stays stable while its frequency moves.
#[derive(Default)]
struct StateVariableFilter {
    gain: f32,
    band: f32,
    low: f32,
}

impl StateVariableFilter {
    fn tune(&mut self, fraction_of_rate: f32) {
        self.gain = (PI * fraction_of_rate).tan();
    }

    fn pass(&mut self, input: f32, filter: Filter) -> f32 {
        let damping = if matches!(filter, Filter::Band(_)) { 0.5 } else { 1.4 };
        let band = (self.band + self.gain * (input - self.low))
            / (1.0 + self.gain * (self.gain + damping));
        let low = self.low + self.gain * band;
        (self.band, self.low) = (2.0 * band - self.band, 2.0 * low - self.low);
        match filter {
            Filter::Low(_) => low,
            Filter::Band(_) => band,
            Filter::High(_) => input - damping * band - low,
            _ => input,
        }
    }
}
