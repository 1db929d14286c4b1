//! Keeps what people type from being anything but text.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::prelude::*;

/// Control characters, and the invisible ones that reorder or break a line.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` without the space around it, if that is 1 to `longest` characters that can all be printed.
pub fn plain_text(text: &str, longest: usize) -> Verdict<&str> {
    let text = text.trim_matches(' ');
    if text.is_empty() || text.chars().nth(longest).is_some() {
        Err(Refusal::new(format!("That must be 1 to {longest} characters long.")))
    } else if text.contains(is_unprintable) {
        Err(Refusal::new("That holds a character that cannot be shown."))
    } else {
        Ok(text)
    }
}

/// `text` with each character that could steer a terminal replaced.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{FFFD}")
}

/// `text` with each letter and its accents as one character, where Unicode has one. Systems differ in which
/// form they save, and the two look the same.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// What two names have in common if they differ only in letter case, form or the mark between words.
pub fn fold_name(name: &str) -> String {
    let name = name.nfkc().collect::<String>().to_lowercase().to_uppercase().to_lowercase();
    name.replace([' ', '-'], "_")
}
