//! Validates and sanitizes text that people type.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::prelude::*;

/// Control characters, and the invisible ones that reorder or break a line.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Trims the spaces around `text`. Refuses unless the result is 1 to `longest` printable characters.
pub fn plain_text(text: &str, longest: usize) -> Verdict<&str> {
    let text = text.trim_matches(' ');
    if text.is_empty() || text.chars().nth(longest).is_some() {
        Err(phrase!("That must be 1 to {longest} characters long.", longest = longest).into())
    } else if text.contains(is_unprintable) {
        Err(Refusal::new("That holds a character that cannot be shown."))
    } else {
        Ok(text)
    }
}

/// Replaces the characters that could control a terminal or reorder a line with U+FFFD.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{FFFD}")
}

/// Normalizes `text` to Unicode NFC, in which a letter and its accents are one character where possible.
/// Operating systems differ in which form they save, and the forms look the same.
pub fn normalize_nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// Normalizes a name for comparison. Letter case, Unicode form and the separator (space, `-` or `_`) are ignored.
pub fn fold_name(name: &str) -> String {
    let name = match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name.nfkc().collect::<String>().to_lowercase().to_uppercase().to_lowercase(),
    };
    name.replace([' ', '-'], "_")
}

/// The one of `known` that `name` was most likely meant to be, if any is close.
pub fn closest_name<'k>(name: &str, known: &[&'k str]) -> Option<&'k str> {
    const MAX_NAME_BYTES: usize = 100;
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3);
    known
        .iter()
        .map(|&known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| known)
}
