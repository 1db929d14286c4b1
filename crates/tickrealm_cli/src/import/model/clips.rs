//! Guesses from their names which clips show which motions.

use std::collections::BTreeMap;

/// Each motion with the words that suggest it, the surest first.
const MOTIONS: [(&str, &str); 11] = [
    ("idle", "idle idling stand standing survey breathe breathing rest wait"),
    ("walk", "walk walking move"),
    ("run", "run running jog jogging sprint gallop"),
    ("attack", "attack attacking slash swing melee punch bite strike chop"),
    ("death", "death die dying dies dead defeat"),
    ("block", "block blocking parry"),
    ("shoot", "shoot shooting ranged"),
    ("cast", "cast casting spellcast spell"),
    ("gather", "gather gathering harvest mining"),
    ("make", "interact craft work"),
    ("cheer", "cheer victory celebrate"),
];
/// These mark a special case of a motion.
const VARIANTS: &str = "pose back backward backwards strafe left right jump sit lie crouch swim \
    aim aiming reload hit react start stop end to up";

/// The words of a name such as `Rig|SwordAttack_01`, in small letters.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut text, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        if !letter.is_alphabetic() || (letter.is_uppercase() && last.is_lowercase()) {
            text.push(' ');
        }
        text.extend(letter.to_lowercase().filter(|it| it.is_alphabetic()));
        last = letter;
    }
    text.split_whitespace().map(Into::into).collect()
}

/// The place in `list` of its first word that is among `words`.
pub(super) fn rank(words: &[String], list: &str) -> Option<usize> {
    list.split(' ').position(|it| words.iter().any(|word| word == it))
}

pub(super) fn guess<'a>(names: &[&'a str]) -> BTreeMap<&'static str, &'a str> {
    let clips: Vec<_> = names.iter().map(|&name| (name, words(name))).collect();
    let mut chosen = BTreeMap::new();
    for (motion, list) in MOTIONS {
        let scored = clips.iter().filter_map(|(name, words)| {
            let others = MOTIONS.iter().filter(|it| it.0 != motion).map(|it| it.1);
            let doubts = others.chain([VARIANTS]).filter(|it| rank(words, it).is_some()).count();
            Some(((doubts, rank(words, list)?, words.len()), *name))
        });
        chosen.extend(scored.min_by_key(|it| it.0).map(|it| (motion, it.1)));
    }
    // Some exporters give a lone clip a name that says nothing.
    if let (true, &[only]) = (chosen.is_empty(), names) {
        chosen.insert("idle", only);
    }
    chosen
}
