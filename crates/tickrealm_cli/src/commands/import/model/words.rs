//! Splits the names of clips and bones into words.

/// The words of a name such as `Rig|SwordAttack_01` or `RHand`, in lowercase.
pub(super) fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = [' '].into_iter().chain(name.chars()).chain([' ']).collect();
    let mut text = String::new();
    for window in letters.windows(3) {
        let (last, letter, next) = (window[0], window[1], window[2]);
        let starts_word = letter.is_uppercase() && (last.is_lowercase() || next.is_lowercase());
        if starts_word || !letter.is_alphabetic() {
            text.push(' ');
        }
        text.extend(letter.to_lowercase().filter(|it| it.is_alphabetic()));
    }
    text.split_whitespace().flat_map(split).map(Into::into).collect()
}

/// Splits common words that are joined with no change of case, as in `righthand` or `WALKCYCLE`.
fn split(word: &str) -> Vec<&str> {
    let after_side = ["right", "left", "r", "l"].into_iter().find_map(|side| {
        let rest = word.strip_prefix(side).or(word.strip_suffix(side))?;
        ["hand", "palm", "fist", "wrist", "arm", "forearm", "leg", "upleg", "thigh"]
            .contains(&rest)
            .then_some([side, rest])
    });
    let before_suffix = ["cycle", "loop", "anim", "action"]
        .into_iter()
        .find_map(|suffix| Some([word.strip_suffix(suffix).filter(|it| it.len() > 2)?, suffix]));
    after_side.or(before_suffix).map_or(vec![word], Vec::from)
}

/// The index of the first word of the space-separated `list` that is among `words`.
pub(super) fn rank(words: &[String], list: &str) -> Option<usize> {
    list.split(' ').position(|it| words.iter().any(|word| word == it))
}
