//! One string of a map's `rows` or `heights`, as it is written in a file.

use std::ops::Range;

use tickrealm_content::read_ron;
use tickrealm_core::normalize_nfc;

use crate::{
    legend::CLEAR,
    ron_text::HEIGHT_WIDTH,
    server::{draft::Draft, index::Span},
};

pub(super) struct Row {
    /// Without its quotes.
    pub(super) inside: Span,
    /// How many characters or heights it has.
    pub(super) length: usize,
    layout: Layout,
}

enum Layout {
    /// Each takes this many bytes, so any is found at once.
    Even(usize),
    /// Where each is, from the start of the row.
    Uneven(Vec<Range<usize>>),
}

impl Row {
    /// `None` unless it is an ordinary string that the loader reads as it stands.
    fn inside(string: &Span, draft: &Draft) -> Option<Span> {
        let text = string.text(draft);
        (text.starts_with('"') && normalize_nfc(text) == text && !text.contains("\\\n")).then(
            || Span { file: string.file, range: string.range.start + 1..string.range.end - 1 },
        )
    }

    pub(super) fn of_characters(string: &Span, draft: &Draft) -> Option<Self> {
        let inside = Self::inside(string, draft)?;
        let text = inside.text(draft);
        if text.is_ascii() && !text.contains('\\') {
            return Some(Self { length: text.len(), layout: Layout::Even(1), inside });
        }
        let (mut ranges, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let length = match text.as_bytes()[at..] {
                [b'\\', b'u', ..] => text[at..].find('}')? + 1,
                [b'\\', b'x', ..] => 4,
                [b'\\', ..] => 2,
                _ => first.len_utf8(),
            };
            ranges.push(at..at + length);
            at += length;
        }
        Some(Self { length: ranges.len(), layout: Layout::Uneven(ranges), inside })
    }

    pub(super) fn of_heights(string: &Span, draft: &Draft) -> Option<Self> {
        let inside = Self::inside(string, draft)?;
        let text = Some(inside.text(draft)).filter(|it| it.is_ascii() && !it.contains('\\'))?;
        let is_column = |it: &[u8]| {
            it.len() == HEIGHT_WIDTH
                && it[0] == b' '
                && !it.trim_ascii_start().is_empty()
                && !it.trim_ascii_start().iter().any(u8::is_ascii_whitespace)
        };
        if text.as_bytes().chunks(HEIGHT_WIDTH).all(is_column) {
            return Some(Self {
                length: text.len() / HEIGHT_WIDTH,
                layout: Layout::Even(HEIGHT_WIDTH),
                inside,
            });
        }
        let range = |word: &str| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            start..start + word.len()
        };
        let ranges: Vec<_> = text.split_ascii_whitespace().map(range).collect();
        Some(Self { length: ranges.len(), layout: Layout::Uneven(ranges), inside })
    }

    /// Whether its heights stand in columns, each with the spaces before it.
    pub(super) fn is_even(&self) -> bool {
        matches!(self.layout, Layout::Even(_))
    }

    pub(super) fn span(&self, column: usize) -> Option<Span> {
        let Range { start, end } = match &self.layout {
            Layout::Even(width) => {
                (column < self.length).then(|| column * width..(column + 1) * width)?
            }
            Layout::Uneven(ranges) => ranges.get(column)?.clone(),
        };
        Some(Span {
            file: self.inside.file,
            range: self.inside.range.start + start..self.inside.range.start + end,
        })
    }

    pub(super) fn character(&self, column: usize, draft: &Draft) -> char {
        let written = self.span(column).map_or("", |it| it.text(draft));
        let unescaped = written
            .starts_with('\\')
            .then(|| read_ron::<String>(&format!("\"{written}\"")))
            .flatten();
        unescaped.as_deref().unwrap_or(written).chars().next().unwrap_or(CLEAR)
    }

    pub(super) fn height(&self, column: usize, draft: &Draft) -> Option<f32> {
        self.span(column)?.text(draft).trim().parse().ok()
    }
}
