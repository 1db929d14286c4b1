use std::{error::Error, fmt};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{encoding::lookalike_help, source::File, span::range_in};

/// One fault in a game's content. It prints with the line, and a mark under the fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ContentError {
    /// The file.
    pub file: String,
    /// The line, from 1, or 0 for a fault of the whole file.
    pub line: usize,
    /// The column, in characters from 1, or 0 for a fault of the whole file.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: String,
    /// The text of the line.
    pub text: String,
    marked_bytes: (usize, usize),
}

impl ContentError {
    pub(crate) fn about_file(file: String, message: String) -> Self {
        let help =
            message.rsplit_once("; ").map_or("mend it, or take it out", |it| it.1).to_owned();
        Self { file, line: 0, column: 0, message, help, text: String::new(), marked_bytes: (0, 0) }
    }
}

impl fmt::Display for ContentError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let file = self.file.replace(char::is_control, "\u{FFFD}");
        let report = if self.line == 0 {
            Group::with_title(Level::ERROR.primary_title(format!("{file} {}", self.message)))
        } else {
            let (start, end) = self.marked_bytes;
            let mark = AnnotationKind::Primary.span(start..end).label(&self.help);
            let snippet = Snippet::source(&self.text).path(&file).line_start(self.line);
            Level::ERROR.primary_title(&self.message).element(snippet.annotation(mark))
        };
        out.write_str(&Renderer::plain().render(&[report]))
    }
}

impl Error for ContentError {}

/// A fault that points at a slice of a file's text. The slice alone tells file, line and column.
pub(crate) struct Fault<'a> {
    at: &'a str,
    message: String,
    pub(crate) help: String,
    /// A character that looks like another may explain it.
    is_syntax: bool,
}

impl<'a> Fault<'a> {
    const MOST_LISTED: usize = 16;

    pub(crate) fn new(at: &'a str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: help.into(), is_syntax: false }
    }

    pub(crate) fn syntax(at: &'a str, message: String, help: impl Into<String>) -> Self {
        Self { is_syntax: true, ..Self::new(at, message, help) }
    }

    pub(crate) fn twice(at: &'a str, what: &str) -> Self {
        Self::new(at, format!("{what} is given twice"), "take out one of them")
    }

    /// `name` is none of the `known` things of this `sort`.
    pub(crate) fn unknown(at: &'a str, sort: &str, name: &str, known: &[&str]) -> Self {
        let help = match closest(name, known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None if known.len() <= Self::MOST_LISTED => {
                format!("expected one of: {}", known.join(", "))
            }
            None => format!("none of the {} that there are has a name like it", known.len()),
        };
        Self::new(at, format!("unknown {sort} `{}`", name.escape_debug()), help)
    }

    pub(crate) fn locate(self, files: &[File]) -> ContentError {
        let found = files.iter().find_map(|file| Some((file, range_in(&file.text, self.at)?)));
        let Some((file, range)) = found else {
            return ContentError::about_file("the content:".into(), self.message);
        };
        let before = &file.text[..range.start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let text = file.text[line_start..].lines().next().unwrap_or_default();
        let in_line = |at: usize| (at - line_start).min(text.len());
        ContentError {
            file: file.path.clone(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: self.message,
            help: lookalike_help(&file.text, range.start)
                .filter(|_| self.is_syntax)
                .unwrap_or(self.help),
            text: text.to_owned(),
            marked_bytes: (in_line(range.start), in_line(range.end)),
        }
    }
}

/// The known name that `name` is most likely a slip for.
pub(crate) fn closest<'k>(name: &str, known: &[&'k str]) -> Option<&'k str> {
    const LONGEST_COMPARED: usize = 100;
    if name.len() > LONGEST_COMPARED {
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
