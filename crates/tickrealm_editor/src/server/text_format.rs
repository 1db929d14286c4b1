//! Reads a file as text with `\n` line ends, and writes it back as it was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use tickrealm_content::decode_text;

#[derive(Clone, Copy, Default)]
pub(super) struct TextFormat {
    /// The encoding of its byte order mark, if it has one.
    marked_as: Option<&'static Encoding>,
    /// What stands for each `\n`. A file with mixed line ends keeps them in its text.
    line_end: Option<&'static str>,
}

impl TextFormat {
    /// What is not text reads as empty. The loader reports it.
    pub(super) fn decode(bytes: &[u8]) -> (Self, String) {
        let text = decode_text(bytes).unwrap_or_default();
        let count = |end: &str| text.matches(end).count();
        let is_only_kind =
            |end: &&str| count(end) > 0 && count(end) * end.len() == count("\r") + count("\n");
        let line_end = ["\r\n", "\r"].into_iter().find(is_only_kind);
        let format = Self { marked_as: Encoding::for_bom(bytes).map(|it| it.0), line_end };
        (format, line_end.map_or_else(|| text.clone(), |end| text.replace(end, "\n")))
    }

    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.marked_as.is_some() && !text.is_empty() { "\u{FEFF}" } else { "" };
        let text = mark.to_owned() + &text.replace('\n', self.line_end.unwrap_or("\n"));
        match self.marked_as.filter(|&it| it != UTF_8) {
            None => text.into_bytes(),
            Some(it) if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(_) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
