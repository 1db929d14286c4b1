use std::ops::Range;

/// Whether `character` can be part of a name.
pub(crate) fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Where `inner` lies in `outer`, if it is a slice of it.
pub(crate) fn range_in(outer: &str, inner: &str) -> Option<Range<usize>> {
    let start = inner.as_ptr().addr().checked_sub(outer.as_ptr().addr())?;
    let end = start + inner.len();
    (end <= outer.len()).then_some(start..end)
}

/// The slice of `outer` from the start of `first` to the end of `last`, which are slices of it.
pub(crate) fn slice_spanning<'a>(outer: &'a str, first: &str, last: &str) -> &'a str {
    match (range_in(outer, first), range_in(outer, last)) {
        (Some(first), Some(last)) => &outer[first.start..last.end],
        _ => outer,
    }
}

/// The word or character of `text` at a line and a column, both from 1.
pub(crate) fn word_at(text: &str, (line, column): (usize, usize)) -> &str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or(&text[text.len()..]);
    let start = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |it| it.0);
    let rest = &line[start..];
    let end = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
    &rest[..end.max(rest.ceil_char_boundary(1))]
}

/// The first occurrence of `word` in `text` as a whole word.
pub(crate) fn find_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.match_indices(word)
        .find(|(at, _)| {
            !text[..*at].ends_with(is_word_char)
                && !text[at + word.len()..].starts_with(is_word_char)
        })
        .map(|(_, found)| found)
}
