//! Decodes and normalizes text files, whatever encoding and line endings an editor saved them with.

use tickrealm_core::normalize_nfc;

/// Characters that word processors and other keyboards put in place of plain ones.
const LOOKALIKES: [(&str, &str, &str); 9] = [
    (CURLY_QUOTES, "a curly quote", "`\"`"),
    ("‘’", "a curly quote", "`'`"),
    ("\u{A0}\u{202F}\u{3000}", "a special space", "a plain one"),
    ("\u{200B}\u{FEFF}", "an invisible character", "the line again"),
    ("–—−", "a dash", "`-`"),
    ("，", "a wide comma", "`,`"),
    ("：", "a wide colon", "`:`"),
    ("（", "a wide bracket", "`(`"),
    ("）", "a wide bracket", "`)`"),
];
const CURLY_QUOTES: &str = "“”„";

/// The text of a file. It must be UTF-8, or UTF-16 with a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let is_bad = |it| it == '\0' || (is_damaged && it == char::REPLACEMENT_CHARACTER);
    match text.find(is_bad).map(|at| text[..at].matches('\n').count() + 1) {
        Some(line) => {
            Err(format!("is not {} text at line {line}; save it as UTF-8", encoding.name()))
        }
        None => Ok(text.into_owned()),
    }
}

/// Decodes a file, and normalizes its line endings to `\n` and its accents to Unicode NFC.
pub(crate) fn clean_text(bytes: &[u8]) -> Result<String, String> {
    let text = decode_text(bytes)?;
    if text.starts_with("{\\rtf") {
        return Err("is rich text; save it as plain text".to_owned());
    }
    Ok(normalize_nfc(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned())
}

/// Help for a syntax error at the offset `at`, if a lookalike character such as a curly quote explains it.
pub(crate) fn lookalike_help(text: &str, at: usize) -> Option<String> {
    let (before, rest) = text.split_at(at);
    let culprit = LOOKALIKES.iter().find(|(all, ..)| rest.starts_with(|it| all.contains(it)));
    if let Some((_, name, plain)) = culprit {
        return Some(format!("this is {name}; type {plain}"));
    }
    // A curly quote does not close a string, so the parser fails only after the next straight quote.
    let line_start = before.rfind('\n').map_or(0, |it| it + 1);
    let earlier = text[..line_start].rfind('"');
    let start = [Some(at), earlier].into_iter().flatten().find_map(|within| {
        let start = text[..within].rfind('\n').map_or(0, |it| it + 1);
        text[start..].lines().next().is_some_and(ends_string_with_curly_quote).then_some(start)
    })?;
    let line = text[..start].matches('\n').count() + 1;
    Some(format!("line {line} ends a string with a curly quote; type `\"`"))
}

fn ends_string_with_curly_quote(line: &str) -> bool {
    let mut after_each = line.split(|it| CURLY_QUOTES.contains(it)).skip(1);
    line.matches('"').count() % 2 == 1
        && after_each.any(|rest| rest.starts_with([',', ':', ';', ')', ']', '}']))
}
