use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, de};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::Sound;

const MAX_NOTES: usize = 4_000;
const LENGTHS: RangeInclusive<f32> = 0.125..=64.0;
const BEATS: RangeInclusive<f32> = 0.125..=16.0;
const LONGEST_INSTRUMENT_SECONDS: f32 = 10.0;

/// One voice of a tune. It starts again until the longest part has ended.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Part {
    /// A sound of `layers` that lasts at most 10 seconds, written for the note A4, which is 440 Hz. Only its layers
    /// count.
    pub instrument: Id<Sound>,
    /// From 1 to 4,000 notes, such as `"C4 F#3:0.5 C4+E4+G4:2 r"`. A number after a colon is a length, `+` makes a
    /// chord, and `r` is a rest.
    pub notes: Notes,
    /// The beats in a note of length 1, from 0.125 to 16.
    #[serde(default = "one")]
    pub beat: f32,
    /// Its volume, relative to the other parts.
    #[serde(default = "one")]
    pub volume: f32,
    /// Where it is heard: -1 is on the left, and 1 on the right.
    #[serde(default)]
    pub pan: f32,
}

fn one() -> f32 {
    1.0
}

/// One pitch at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Note {
    /// The beat on which it starts.
    pub start: f32,
    /// Its length.
    pub beats: f32,
    /// Its pitch, in semitones above A4.
    pub semitones: i8,
}

/// Notes as content writes them: `"C4 E4:2 | r:0.5 F#3+A3+D4"`.
#[derive(Clone, Debug)]
pub struct Notes {
    notes: Vec<Note>,
    length: f32,
}

impl<'de> Deserialize<'de> for Notes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl Notes {
    fn parse(text: &str) -> Result<Self, String> {
        let (mut notes, mut start) = (Vec::new(), 0.0);
        for word in text.split_whitespace().filter(|&it| it != "|") {
            let fault = |rule: &str| format!("`{}` {rule}", word.escape_debug());
            let (chord, length) = word.split_once(':').unwrap_or((word, "1"));
            let beats = length.parse().ok().filter(|it| LENGTHS.contains(it));
            let beats = beats.ok_or_else(|| fault("must have a length from 0.125 to 64"))?;
            for name in chord.split('+').filter(|&it| it != "r") {
                let semitones = pitch(name)
                    .ok_or_else(|| fault("is no note; write `C4`, `F#3`, `Bb5`, or `r` to rest"))?;
                notes.push(Note { start, beats, semitones });
            }
            start += beats;
        }
        if !(1..=MAX_NOTES).contains(&notes.len()) {
            return Err(format!("a part must have 1 to {MAX_NOTES} notes"));
        }
        Ok(Self { notes, length: start })
    }
}

fn pitch(name: &str) -> Option<i8> {
    let (letter, shift, octave) = match *name.as_bytes() {
        [letter, octave] => (letter, 0, octave),
        [letter, b'#', octave] => (letter, 1, octave),
        [letter, b'b', octave] => (letter, -1, octave),
        _ => return None,
    };
    let from_a = [0, 2, -9, -7, -5, -4, -2].get(usize::from(letter.checked_sub(b'A')?))?;
    let octave = char::from(octave).to_digit(9)? as i8;
    Some(from_a + shift + 12 * (octave - 4))
}

impl Part {
    pub(super) fn beats(&self) -> f32 {
        self.notes.length * self.beat
    }

    pub(super) fn has_valid_beat(&self) -> bool {
        BEATS.contains(&self.beat)
    }

    /// Its notes in a tune of `beats`.
    pub fn played_for(&self, beats: f32) -> impl Iterator<Item = Note> {
        let round = move |round: u32| {
            self.notes.notes.iter().map(move |note| Note {
                start: round as f32 * self.beats() + note.start * self.beat,
                beats: note.beats * self.beat,
                ..*note
            })
        };
        (0..).flat_map(round).take_while(move |note| note.start < beats - 0.01)
    }

    pub(super) fn check(&self, check: &mut Check) {
        check.within("beat", self.beat, BEATS);
        check.within("volume", self.volume, 0.0..=1.0);
        check.within("pan", self.pan, -1.0..=1.0);
        let is_invalid = |sound: &Sound| {
            sound.layers.is_empty()
                || sound.layers.iter().any(|it| it.end_seconds(0.0) > LONGEST_INSTRUMENT_SECONDS)
        };
        if check.content().get(self.instrument).is_some_and(is_invalid) {
            let name = format!("{:?}", check.content().id_text(self.instrument));
            let most = LONGEST_INSTRUMENT_SECONDS;
            check.fail(&name, format!("an instrument needs `layers`, of at most {most} seconds"));
        }
    }
}
