use serde::Deserialize;
use tickrealm_content::prelude::*;

/// One oscillator of a synthesised sound. It is triggered once or several times, and each time is called a stroke.
/// Times are in seconds.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// The shape of its wave.
    pub wave: Wave,
    /// Its pitch in hertz. An instrument is written for the note A4, which is 440.
    pub hz: f32,
    /// Keeps only some frequencies, as in `Band(800)`.
    pub filter: Option<Filter>,
    /// What its pitch and its filter have been multiplied by at the end of a stroke.
    pub glide: f32,
    /// Its peak volume, relative to the other layers.
    pub volume: f32,
    /// When its first stroke starts, from 0 to 300.
    pub start: f32,
    /// How long a stroke takes to reach full volume, from 0.001 to 60.
    pub attack: f32,
    /// How long a stroke stays at full volume, from 0 to 60.
    pub hold: f32,
    /// Whether, in an instrument, it is also sustained for the length of the note.
    pub held: bool,
    /// How long a stroke takes to fade out, from 0.001 to 60.
    pub decay: f32,
    /// How many times a second its pitch wavers, up to 1,000, and by what fraction, up to 1.
    pub vibrato: (f32, f32),
    /// How many times a second its volume dips, up to 1,000, and by what fraction, up to 1.
    pub tremolo: (f32, f32),
    /// How many strokes there are.
    pub times: u16,
    /// The time from each stroke to the next, from 0 to 60.
    pub every: f32,
    /// How much each stroke's time, volume and pan vary at random.
    pub scatter: f32,
    /// The fraction by which each stroke's pitch varies at random.
    pub vary: f32,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            wave: Wave::Sine,
            hz: 440.0,
            filter: None,
            glide: 1.0,
            volume: 1.0,
            start: 0.0,
            attack: 0.003,
            hold: 0.0,
            held: false,
            decay: 0.2,
            vibrato: (0.0, 0.0),
            tremolo: (0.0, 0.0),
            times: 1,
            every: 0.1,
            scatter: 0.0,
            vary: 0.0,
        }
    }
}

/// The shape of a layer's wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Wave {
    /// A pure tone.
    Sine,
    /// Soft, like a flute.
    Triangle,
    /// Bright, like a string or brass.
    Saw,
    /// Hollow, like a reed.
    Square,
    /// A hiss, with no pitch.
    Noise,
}

/// A filter on a layer, with its frequency in hertz, from 20 to 14,000.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// Low-pass: keeps what is below the frequency.
    Low(f32),
    /// Band-pass: keeps what is near the frequency.
    Band(f32),
    /// High-pass: keeps what is above the frequency.
    High(f32),
}

impl Filter {
    /// Its frequency.
    pub fn hz(self) -> f32 {
        let (Self::Low(hz) | Self::Band(hz) | Self::High(hz)) = self;
        hz
    }
}

impl Layer {
    /// The length of one stroke, in a note of `note_seconds`.
    pub fn stroke_seconds(&self, note_seconds: f32) -> f32 {
        let held = if self.held { note_seconds } else { 0.0 };
        (self.attack + self.hold).max(held) + self.decay
    }

    /// The latest that its last stroke ends.
    pub(super) fn end_seconds(&self, note_seconds: f32) -> f32 {
        let last = f32::from(self.times) - 1.0 + self.scatter;
        self.start + last * self.every + self.stroke_seconds(note_seconds)
    }

    pub(super) fn check(&self, check: &mut Check) {
        check.within("hz", self.hz, 10.0..=14_000.0);
        check.within("filter", self.filter.map_or(20.0, Filter::hz), 20.0..=14_000.0);
        check.within("glide", self.glide, 0.01..=100.0);
        check.within("start", self.start, 0.0..=super::MAX_SECONDS);
        check.within("times", self.times, 1..=1_000);
        for (field, seconds) in [("attack", self.attack), ("decay", self.decay)] {
            check.within(field, seconds, 0.001..=60.0);
        }
        for (field, seconds) in [("hold", self.hold), ("every", self.every)] {
            check.within(field, seconds, 0.0..=60.0);
        }
        for (field, (rate, depth)) in [("vibrato", self.vibrato), ("tremolo", self.tremolo)] {
            check.within(field, rate, 0.0..=1_000.0);
            check.within(field, depth, 0.0..=1.0);
        }
        check.within("volume", self.volume, 0.0..=1.0);
        check.within("scatter", self.scatter, 0.0..=1.0);
        check.within("vary", self.vary, 0.0..=0.9);
    }
}
