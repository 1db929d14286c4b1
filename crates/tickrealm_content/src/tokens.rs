//! Splits RON or a script into tokens, without parsing it.

use xxhash_rust::xxh3::Xxh3;

use crate::span::is_word_char;

/// A hash that spaces, comments and trailing commas do not change.
pub(crate) fn token_hash(text: &str) -> u64 {
    let mut hash = Xxh3::new();
    for token in tokens(text).filter(|&it| it != ",") {
        hash.update(token.as_bytes());
        hash.update(&[0]);
    }
    hash.digest()
}

pub(crate) fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}

/// Yields names, quoted strings and single punctuation characters. Whitespace and comments are skipped.
pub(crate) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let all = std::iter::from_fn(move || {
        rest = rest.trim_start();
        let length = match rest.chars().next()? {
            '/' if rest.starts_with("//") => rest.find('\n'),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|at| at + 4),
            quote @ ('"' | '\'' | '`') => {
                let mut is_escaped = false;
                let end = rest[1..].find(|c| {
                    let closes = c == quote && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    closes
                });
                end.map(|at| at + 2)
            }
            first if is_word_char(first) => rest.find(|c| !is_word_char(c)),
            symbol => Some(symbol.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    });
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*"))
}
