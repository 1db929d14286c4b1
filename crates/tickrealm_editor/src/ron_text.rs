//! Small changes to RON text, in the layout of what is around them.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tickrealm_content::{RonPart, ron_parts};
use tickrealm_tiles::{NO_HEIGHT, TileRect, prelude::*};

pub(crate) const INDENT: &str = "    ";
/// The characters that each height takes in a map's `heights`, with the space before it.
pub(crate) const HEIGHT_WIDTH: usize = 6;

/// One replacement in a text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice {
    /// In bytes.
    pub at: usize,
    /// What is there before.
    pub old: String,
    /// What is there after.
    pub new: String,
}

impl Splice {
    /// Puts `new` in place of `range` in `text`.
    pub fn replace(text: &str, range: Range<usize>, new: impl Into<String>) -> Self {
        Self { at: range.start, old: text[range].to_owned(), new: new.into() }
    }

    /// Makes the change, unless `text` has something else there. Returns whether it did.
    pub fn apply(&self, text: &mut String) -> bool {
        let range = self.at..self.at.saturating_add(self.old.len());
        let fits = text.get(range.clone()) == Some(&self.old);
        if fits {
            text.replace_range(range, &self.new);
        }
        fits
    }
}

/// The hash by which a [patch](crate::Change::Patch) names the text that it changes.
pub fn text_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// One column of a map's `heights`. It has two decimals, or as many as fit.
pub fn height_column(height: Option<f32>) -> String {
    let written = height.and_then(|height| {
        // Adding 0 takes the sign from a height that rounds to it.
        let rounded = (height * 100.0).round() / 100.0 + 0.0;
        (0..=2)
            .rev()
            .map(|decimals| format!("{rounded:.decimals$}"))
            .find(|it| it.len() < HEIGHT_WIDTH)
    });
    format!("{:>HEIGHT_WIDTH$}", written.as_deref().unwrap_or(NO_HEIGHT))
}

pub(crate) fn quote(text: &str) -> String {
    // RON's own writer would put a backslash before each apostrophe.
    let escaped = text.split('\'').map(|part| {
        ron::to_string(part).map_or_else(|_| String::new(), |it| it[1..it.len() - 1].to_owned())
    });
    format!("\"{}\"", escaped.collect::<Vec<_>>().join("'"))
}

pub(crate) fn tile_text(Tile { x, z, floor }: Tile) -> String {
    if floor == 0 { format!("({x}, {z})") } else { format!("({x}, {z}, {floor})") }
}

/// The fields that give a region, a roof or an instance its place.
pub(crate) fn corners_text(rect: TileRect) -> String {
    format!(
        "from: {}, to: {}",
        tile_text(rect.south_west()),
        tile_text(rect.north_east().on_floor(0))
    )
}

/// `parts` on lines of their own between two `brackets`, for a value on a line that has `indent`.
pub(crate) fn block(
    brackets: &str,
    indent: &str,
    parts: impl IntoIterator<Item = String>,
) -> String {
    let lines: String = parts.into_iter().map(|it| format!("\n{indent}{INDENT}{it},")).collect();
    let (open, close) = brackets.split_at(1);
    if lines.is_empty() { brackets.to_owned() } else { format!("{open}{lines}\n{indent}{close}") }
}

/// A struct, tuple, map or list in a text.
pub(crate) struct Container<'a> {
    pub(crate) text: &'a str,
    range: Range<usize>,
    pub(crate) parts: Vec<RonPart>,
}

impl<'a> Container<'a> {
    pub(crate) fn at(text: &'a str, range: Range<usize>) -> Option<Self> {
        Some(Self { text, parts: ron_parts(text, range.clone())?, range })
    }

    /// Adds a part, which becomes number `index`. `write` is given the indent of the line that it starts on.
    pub(crate) fn insert(&self, index: usize, write: impl Fn(&str) -> String) -> Splice {
        let text = self.text;
        let Some(before) = index.checked_sub(1).and_then(|it| self.parts.get(it)) else {
            return self.insert_first(write);
        };
        let (end, indent) = (before.value.end, indent_at(text, before.key.start));
        let has_comma = text[end..].starts_with(',');
        let rest =
            text[end + usize::from(has_comma)..self.range.end].split_once('\n').map(|it| it.0);
        let starts_later_line = text[self.range.start..before.key.start].contains('\n');
        let is_last = index >= self.parts.len();
        match rest
            .filter(|it| starts_later_line && (has_comma || is_last) && is_blank_or_comment(it))
        {
            Some(rest) if has_comma => {
                let line_end = end + 1 + rest.trim_end_matches('\r').len();
                Splice::replace(text, line_end..line_end, format!("\n{indent}{},", write(indent)))
            }
            Some(rest) if !text[end + rest.len()..self.range.end].contains(',') => Splice::replace(
                text,
                end..end + rest.len(),
                format!(",{rest}\n{indent}{}", write(indent)),
            ),
            _ => Splice::replace(text, end..end, format!(", {}", write(indent))),
        }
    }

    pub(crate) fn push(&self, write: impl Fn(&str) -> String) -> Splice {
        self.insert(self.parts.len(), write)
    }

    fn insert_first(&self, write: impl Fn(&str) -> String) -> Splice {
        const LONGEST_INLINE: usize = 40;
        let text = self.text;
        if let Some(first) = self.parts.first() {
            let (at, indent) = (first.key.start, indent_at(text, first.key.start));
            let gap = if starts_line(text, at) { format!("\n{indent}") } else { " ".to_owned() };
            return Splice::replace(text, at..at, format!("{},{gap}", write(indent)));
        }
        let close = self.range.end - 1;
        let outer = indent_at(text, close);
        let part = write(&format!("{outer}{INDENT}"));
        let holds_structs =
            !text[close..].starts_with(')') && (part.starts_with('(') || part.contains(": ("));
        let new = if starts_line(text, close) {
            format!("{INDENT}{part},\n{outer}")
        } else if holds_structs || part.len() > LONGEST_INLINE || part.contains('\n') {
            format!("\n{outer}{INDENT}{part},\n{outer}")
        } else {
            part
        };
        Splice::replace(text, close..close, new)
    }

    /// Takes out a part and its comma. Comments stay.
    pub(crate) fn remove(&self, index: usize) -> Vec<Splice> {
        let (text, RonPart { key, value }) = (self.text, &self.parts[index]);
        let limit = self.parts.get(index + 1).map_or(self.range.end, |it| it.key.start);
        let comma = find_comma(text, value.end..limit);
        let is_adjacent = comma.is_some_and(|it| text[value.end..it].trim().is_empty());
        let (mut start, mut end) =
            (key.start, comma.filter(|_| is_adjacent).map_or(value.end, |it| it + 1));
        let rest = text[end..].split_inclusive('\n').next().unwrap_or_default();
        let gap = index.checked_sub(1).map(|it| self.parts[it].value.end..start);
        if starts_line(text, start) && rest.trim().is_empty() {
            (start, end) = (start - indent_at(text, start).len(), end + rest.len());
        } else if let Some(gap) = gap.filter(|it| comma.is_none() && text[it.clone()].trim() == ",")
        {
            start = gap.start;
        } else if rest.trim().is_empty() {
            start = text[..start].trim_end_matches(' ').len();
        } else {
            end += rest.len() - rest.trim_start().len();
        }
        let far_comma =
            comma.filter(|it| *it >= end).map(|at| Splice::replace(text, at..at + 1, ""));
        far_comma.into_iter().chain([Splice::replace(text, start..end, "")]).collect()
    }
}

/// The comma in a gap between two parts, which otherwise has only space, comments and a closing bracket.
fn find_comma(text: &str, gap: Range<usize>) -> Option<usize> {
    let rest = ron::Deserializer::from_str(&text[gap.clone()]).ok()?.remainder();
    rest.starts_with(',').then_some(gap.end - rest.len())
}

fn is_blank_or_comment(rest_of_line: &str) -> bool {
    rest_of_line.trim().is_empty() || rest_of_line.trim_start().starts_with("//")
}

fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

fn starts_line(text: &str, at: usize) -> bool {
    line_before(text, at).trim().is_empty()
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = line_before(text, at);
    &line[..line.len() - line.trim_start().len()]
}
