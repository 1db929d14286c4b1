//! Guesses from their names which clips show which motions.

use std::collections::BTreeMap;

use tickrealm_art::GltfFile;

use super::{
    file::ModelFile,
    words::{rank, words},
};

/// Each motion with the words that suggest it, most reliable first. The first three motions are the gaits.
const MOTIONS: [(&str, &str); 11] = [
    ("idle", "idle idling stand standing survey breathe breathing rest wait"),
    ("walk", "walk walking move moving trot"),
    ("run", "run running jog jogging sprint sprinting gallop canter"),
    (
        "attack",
        "attack attacking slash swing melee punch bite strike chop stab slice punching kick \
         headbutt claw sting peck smash atk",
    ),
    ("death", "death die dying dies dead defeat"),
    ("block", "block blocking parry"),
    ("shoot", "shoot shooting ranged"),
    ("cast", "cast casting spellcast spell"),
    ("gather", "gather gathering harvest mining"),
    ("make", "interact craft work"),
    ("cheer", "cheer cheering victory celebrate"),
];
/// Words for how a creature that does not walk moves about. `HOVER_WORDS` are for how it stays in place.
const TRAVEL_WORDS: &str = "fly flying flight flap flapping swim swimming glide gliding slither \
    slithering crawl crawling hop hopping bounce";
const HOVER_WORDS: &str = "hover hovering float floating";
const FAST_WORDS: &str = "fast quick dash";
/// These mark a special case of a motion.
const VARIANT_WORDS: &str = "pose back backward backwards strafe left right jump sit lie crouch swim \
    aim aiming reload hit react start stop end to up down land landing take takeoff turn";
/// A file with at most this many clips may be named after its clip. Exporters often add an empty second one.
const MAX_CLIPS_NAMED_BY_FILE: usize = 2;

pub(super) struct Clip {
    /// The name as it is written in a model's `clips`.
    pub(super) name: String,
    words: Vec<String>,
}

impl Clip {
    fn has_word(&self, list: &str) -> bool {
        rank(&self.words, list).is_some()
    }

    /// How many of its words suggest something other than `motion`.
    fn conflict_count(&self, motion: &str) -> usize {
        let others = MOTIONS.iter().filter(|it| it.0 != motion).map(|it| it.1);
        others.chain([VARIANT_WORDS]).filter(|it| self.has_word(it)).count()
    }

    fn names_a_motion(&self) -> bool {
        MOTIONS.iter().map(|it| it.1).chain([TRAVEL_WORDS, HOVER_WORDS]).any(|it| self.has_word(it))
    }
}

/// The clips of all `files`. The first is the model's own file, and the rest are its clip files.
pub(super) fn list(files: &[&ModelFile]) -> Vec<Clip> {
    let mut counts = BTreeMap::<&str, usize>::new();
    files.iter().flat_map(|it| &it.clips).for_each(|it| *counts.entry(&it.0).or_default() += 1);
    let mut all = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let clips = file.clips.iter().map(|it| Clip { name: it.0.clone(), words: words(&it.0) });
        let mut clips: Vec<_> = clips.collect();
        // Mixamo calls every clip `mixamo.com`, and tells them apart by their files' names.
        let is_named_by_file = files.len() > 1
            && clips.len() <= MAX_CLIPS_NAMED_BY_FILE
            && !clips.iter().any(Clip::names_a_motion);
        for clip in &mut clips {
            if is_named_by_file {
                clip.words.extend(words(file.stem()));
            }
            if index > 0 && (is_named_by_file || counts[&*clip.name] > 1) {
                clip.name = GltfFile::qualified_clip(&file.path, &clip.name);
            }
        }
        all.extend(clips);
    }
    all
}

pub(super) fn guess(clips: &[Clip]) -> BTreeMap<&'static str, &str> {
    let mut chosen = BTreeMap::new();
    for (motion, list) in MOTIONS {
        let scored = clips.iter().filter_map(|it| {
            Some(((it.conflict_count(motion), rank(&it.words, list)?, it.words.len()), &*it.name))
        });
        chosen.extend(scored.min_by_key(|it| it.0).map(|it| (motion, it.1)));
    }
    if !chosen.contains_key("walk") && !chosen.contains_key("run") {
        guess_travel(clips, &mut chosen);
    }
    // Some exporters give a lone clip a name that says nothing.
    if let (true, [only]) = (chosen.is_empty(), clips) {
        chosen.insert("idle", &only.name);
    }
    chosen
}

/// For a creature that flies or swims, uses that clip for walking, and also for idling if it has no better one.
fn guess_travel<'a>(clips: &'a [Clip], chosen: &mut BTreeMap<&'static str, &'a str>) {
    let is_gait = |clip: &&Clip| {
        (clip.has_word(TRAVEL_WORDS) || clip.has_word(HOVER_WORDS))
            && !MOTIONS[3..].iter().any(|it| clip.has_word(it.1))
    };
    let best = |is_worse: fn(&Clip) -> bool| {
        let gaits = clips.iter().filter(is_gait);
        gaits.min_by_key(|it| {
            (is_worse(it), it.conflict_count(""), it.has_word(FAST_WORDS), it.words.len())
        })
    };
    let Some(walk) = best(|it| !it.has_word(TRAVEL_WORDS) || it.has_word(MOTIONS[0].1)) else {
        return;
    };
    chosen.insert("walk", &walk.name);
    chosen.extend(
        best(|it| !it.has_word(FAST_WORDS))
            .filter(|it| it.has_word(FAST_WORDS))
            .map(|it| ("run", &*it.name)),
    );
    let hover = best(|it| !it.has_word(HOVER_WORDS)).filter(|it| it.has_word(HOVER_WORDS));
    chosen.entry("idle").or_insert(&hover.unwrap_or(walk).name);
}
