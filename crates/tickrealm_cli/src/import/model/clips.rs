//! Guesses from their names which clips show which motions.

use std::collections::BTreeMap;

use tickrealm_art::GltfFile;

use super::{
    file::ModelFile,
    words::{rank, words},
};

/// Each motion with the words that suggest it, the surest first. The first three are the gaits.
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
/// How a creature that does not walk gets about, and how it stays where it is.
const TRAVEL: &str = "fly flying flight flap flapping swim swimming glide gliding slither \
    slithering crawl crawling hop hopping bounce";
const HOVER: &str = "hover hovering float floating";
const HURRY: &str = "fast quick dash";
/// These mark a special case of a motion.
const VARIANTS: &str = "pose back backward backwards strafe left right jump sit lie crouch swim \
    aim aiming reload hit react start stop end to up down land landing take takeoff turn";
/// A file with no more than this may be named after its clip. Exporters often add an empty one.
const FEW: usize = 2;

pub(super) struct Clip {
    /// As a mapping gives it.
    pub(super) name: String,
    words: Vec<String>,
}

impl Clip {
    fn has(&self, list: &str) -> bool {
        rank(&self.words, list).is_some()
    }

    /// How many of its words suggest something other than `motion`.
    fn doubts(&self, motion: &str) -> usize {
        let others = MOTIONS.iter().filter(|it| it.0 != motion).map(|it| it.1);
        others.chain([VARIANTS]).filter(|it| self.has(it)).count()
    }

    fn says_what_it_is(&self) -> bool {
        MOTIONS.iter().map(|it| it.1).chain([TRAVEL, HOVER]).any(|it| self.has(it))
    }
}

/// The clips of a figure's own file, which is the first, and of its clip files.
pub(super) fn list(files: &[&ModelFile]) -> Vec<Clip> {
    let mut counts = BTreeMap::<&str, usize>::new();
    files.iter().flat_map(|it| &it.clips).for_each(|it| *counts.entry(&it.0).or_default() += 1);
    let mut all = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let clips = file.clips.iter().map(|it| Clip { name: it.0.clone(), words: words(&it.0) });
        let mut clips: Vec<_> = clips.collect();
        // Mixamo calls every clip `mixamo.com`, and tells them apart by their files' names.
        let goes_by_file =
            files.len() > 1 && clips.len() <= FEW && !clips.iter().any(Clip::says_what_it_is);
        for clip in &mut clips {
            if goes_by_file {
                clip.words.extend(words(file.stem()));
            }
            if index > 0 && (goes_by_file || counts[&*clip.name] > 1) {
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
            Some(((it.doubts(motion), rank(&it.words, list)?, it.words.len()), &*it.name))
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

/// A flier or a swimmer moves by that clip, and stays in the air or the water by it too.
fn guess_travel<'a>(clips: &'a [Clip], chosen: &mut BTreeMap<&'static str, &'a str>) {
    let is_gait = |clip: &&Clip| {
        (clip.has(TRAVEL) || clip.has(HOVER)) && !MOTIONS[3..].iter().any(|it| clip.has(it.1))
    };
    let best = |is_worse: fn(&Clip) -> bool| {
        let gaits = clips.iter().filter(is_gait);
        gaits.min_by_key(|it| (is_worse(it), it.doubts(""), it.has(HURRY), it.words.len()))
    };
    let Some(walk) = best(|it| !it.has(TRAVEL) || it.has(MOTIONS[0].1)) else { return };
    chosen.insert("walk", &walk.name);
    chosen
        .extend(best(|it| !it.has(HURRY)).filter(|it| it.has(HURRY)).map(|it| ("run", &*it.name)));
    let hover = best(|it| !it.has(HOVER)).filter(|it| it.has(HOVER));
    chosen.entry("idle").or_insert(&hover.unwrap_or(walk).name);
}
