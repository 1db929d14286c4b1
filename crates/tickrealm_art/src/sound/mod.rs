//! How a game sounds, as content. It plays nothing, so a server needs no sound library to check it.

mod layer;
mod rules;
mod tune;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

pub use self::{
    layer::{Filter, Layer, Wave},
    rules::{Daytime, SoundRule, SoundSource, SoundTrigger, Soundscape},
    tune::{Note, Notes, Part},
};

const MAX_SECONDS: f32 = 300.0;
const MAX_LAYERS: usize = 32;
const MAX_PARTS: usize = 16;
/// The limit on the summed length of all strokes. It bounds the time that a client takes to synthesise a sound.
const MAX_STROKE_SECONDS: f64 = 10_000.0;
/// The shortest attack and decay.
const MIN_STROKE_SECONDS: f32 = 0.002;

/// A recording, layers of waves, or a tune.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sound {
    /// The path of an Ogg Vorbis or WAV file, such as `"sounds/bell.ogg"`. A sound has exactly one of `file`, `layers`
    /// and `parts`.
    pub file: Option<Id<Media>>,
    /// Up to 32 waves that sound together.
    pub layers: Vec<Layer>,
    /// Up to 16 voices of a tune.
    pub parts: Vec<Part>,
    /// The tune's tempo, in beats a minute. Default 100.
    pub tempo: f32,
    /// When a loop of layers starts again, from 0.1 to 300. Sound that runs past the end is mixed into the next repeat.
    /// Without this, the loop is as long as the layers.
    pub loop_seconds: Option<f32>,
    /// The amount of reverb on layers or a tune.
    pub echo: f32,
    /// Layers and tunes are scaled to this peak, and a file is multiplied by it. Default 0.5.
    pub volume: f32,
    /// The fraction by which its pitch varies at random each time that it is played. Loops do not vary.
    pub vary: f32,
    /// The distance in tiles at which it fades to nothing. Default 16.
    pub range: f32,
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            file: None,
            layers: Vec::new(),
            parts: Vec::new(),
            tempo: 100.0,
            loop_seconds: None,
            echo: 0.0,
            volume: 0.5,
            vary: 0.0,
            range: 16.0,
        }
    }
}

impl Sound {
    /// The length of its tune, which is that of the longest part.
    pub fn beats(&self) -> f32 {
        self.parts.iter().map(Part::beats).fold(0.0, f32::max)
    }

    /// The length of one beat.
    pub fn beat_seconds(&self) -> f32 {
        60.0 / self.tempo
    }

    fn check_length(&self, check: &mut Check) {
        let ends = self.layers.iter().map(|it| it.end_seconds(0.0));
        if ends.fold(self.beats() * self.beat_seconds(), f32::max) > MAX_SECONDS {
            check.fail("tempo", format!("a sound may last at most {MAX_SECONDS} seconds"));
        } else if self.has_too_many_strokes(check.content()) {
            let limit = format!("{MAX_STROKE_SECONDS} seconds");
            check.fail("parts", format!("its strokes, laid end to end, come to over {limit}"));
        }
    }

    /// Stops counting at the limit, since a few lines of content can ask for billions of notes.
    fn has_too_many_strokes(&self, content: &Content) -> bool {
        let mut total = 0.0_f64;
        let mut passes_limit = |layers: &[Layer], held: f32| {
            let each = layers.iter().map(|it| f32::from(it.times) * it.stroke_seconds(held));
            total += f64::from(each.sum::<f32>().max(MIN_STROKE_SECONDS));
            total > MAX_STROKE_SECONDS
        };
        let beats = self.beats();
        passes_limit(&self.layers, 0.0)
            || self.parts.iter().any(|part| {
                content.get::<Self>(part.instrument).is_some_and(|instrument| {
                    part.played_for(beats).any(|note| {
                        passes_limit(&instrument.layers, note.beats * self.beat_seconds())
                    })
                })
            })
    }
}

impl ContentKind for Sound {
    const NAME: &str = "sound";
}

impl Section for Sound {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        let given = [self.file.is_some(), !self.layers.is_empty(), !self.parts.is_empty()];
        if given.into_iter().filter(|&it| it).count() != 1 {
            check.fail("file", "a sound needs exactly one of `file`, `layers` and `parts`");
        }
        if self.file.and_then(|it| check.content().media(it)).is_some_and(|it| !is_recording(it)) {
            check.fail("file", "this file is neither Ogg Vorbis nor WAV");
        }
        check.within("layers", self.layers.len(), 0..=MAX_LAYERS);
        check.within("parts", self.parts.len(), 0..=MAX_PARTS);
        check.within("tempo", self.tempo, 20.0..=400.0);
        check.within("loop_seconds", self.loop_seconds.unwrap_or(1.0), 0.1..=MAX_SECONDS);
        check.within("echo", self.echo, 0.0..=1.0);
        check.within("volume", self.volume, 0.0..=1.0);
        check.within("vary", self.vary, 0.0..=0.5);
        check.within("range", self.range, 3.0..=64.0);
        self.layers.iter().for_each(|layer| layer.check(check));
        self.parts.iter().for_each(|part| part.check(check));
        // Counting the notes of a tune whose tempo or beat is out of range could take for ever.
        if (20.0..=400.0).contains(&self.tempo) && self.parts.iter().all(Part::has_valid_beat) {
            self.check_length(check);
        }
    }
}

fn is_recording(file: &[u8]) -> bool {
    let head = &file[..file.len().min(64)];
    let has = |mark: &[u8]| head.windows(mark.len()).any(|it| it == mark);
    (head.starts_with(b"RIFF") && has(b"WAVE")) || (head.starts_with(b"OggS") && has(b"\x01vorbis"))
}

/// Plays a sound once. A client may write it, and a server may send it through the `Outbox`.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct PlaySound {
    /// The sound to play.
    pub sound: Id<Sound>,
    /// Where it comes from. With none it is a sound of the interface.
    pub at: Option<EntityId>,
}

impl PlaySound {
    /// `sound`, from the entity `at` or else from the interface.
    pub fn new(sound: Id<Sound>, at: Option<EntityId>) -> Self {
        Self { sound, at }
    }
}

/// Effect: plays a sound from the subject, to all who have the subject in view, as in `PlaySound("knock")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct PlaySoundEffect(Id<Sound>);

impl Effect for PlaySoundEffect {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let message = PlaySound::new(self.0, plan.subject().get().copied());
        let entity = plan.subject().id();
        plan.then(move |subject| subject.resource_mut::<Outbox>().to_viewers(entity, message));
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_media(&["ogg", "wav"])
        .declare_content::<Sound>("sounds")
        .declare_fields::<Sound>()
        .replicate_message::<PlaySound>("art.play_sound")
        .declare_effect::<PlaySoundEffect>("PlaySound")
        .add_plugins(rules::plugin);
}
