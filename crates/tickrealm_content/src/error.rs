use std::{collections::BTreeMap, error::Error, fmt, ops::Range};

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
    /// The text of the line. Of one that is over 500 bytes long, only what is near the fault.
    pub text: String,
    marked_bytes: (usize, usize),
    /// Whether `text` lacks the start of the line.
    is_cut: bool,
}

impl ContentError {
    pub(crate) fn about_file(file: String, message: String) -> Self {
        let help =
            message.rsplit_once("; ").map_or("mend it, or take it out", |it| it.1).to_owned();
        Self {
            file,
            line: 0,
            column: 0,
            message,
            help,
            text: String::new(),
            marked_bytes: (0, 0),
            is_cut: false,
        }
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
            let snippet = Snippet::source(&self.text).line_start(self.line).annotation(mark);
            if self.is_cut {
                // Given the path, the renderer would count the column from the cut.
                let title = format!("{file}:{}:{}: {}", self.line, self.column, self.message);
                Level::ERROR.primary_title(title).element(snippet)
            } else {
                Level::ERROR.primary_title(&self.message).element(snippet.path(&file))
            }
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
        Self { help, ..Self::unknown_unaided(at, sort, name) }
    }

    /// Like [`unknown`](Self::unknown), with no search for what was meant.
    pub(crate) fn unknown_unaided(at: &'a str, sort: &str, name: &str) -> Self {
        Self::new(at, format!("unknown {sort} `{}`", name.escape_debug()), "check its spelling")
    }
}

/// The file that `at` is a slice of, and where in it.
pub(crate) fn find_in<'f>(files: &'f [File], at: &str) -> Option<(&'f File, Range<usize>)> {
    files.iter().find_map(|file| Some((file, range_in(&file.text, at)?)))
}

/// Gives each fault its place, in no set order. The time grows with the faults plus the text, not their product.
pub(crate) fn locate(mut faults: Vec<Fault>, files: &[File]) -> Vec<ContentError> {
    /// Each may read the whole file.
    const MOST_LOOKALIKE_SEARCHES_IN_A_FILE: usize = 50;

    let mut searches = BTreeMap::<&str, usize>::new();
    // In this order, the count of a column can go on from the last fault of the same line.
    faults.sort_by_key(|fault| fault.at.as_ptr().addr());
    let (mut counted, mut column) = ("", 1);
    let mut errors = Vec::with_capacity(faults.len());
    for Fault { at, message, mut help, is_syntax } in faults {
        let Some((file, range)) = find_in(files, at) else {
            errors.push(ContentError::about_file("the content:".into(), message));
            continue;
        };
        let (line, line_start, text) = file.line_at(range.start);
        let before = &file.text[line_start..range.start];
        if before.as_ptr() != counted.as_ptr() {
            (counted, column) = ("", 1);
        }
        column += before[counted.len()..].chars().count();
        counted = before;

        if is_syntax {
            let searched = searches.entry(file.path.as_str()).or_default();
            *searched += 1;
            if *searched <= MOST_LOOKALIKE_SEARCHES_IN_A_FILE {
                help = lookalike_help(&file.text, range.start).unwrap_or(help);
            }
        }
        let shown = excerpt(text, before.len());
        let in_shown = |at: usize| (at - line_start).min(shown.end) - shown.start;
        errors.push(ContentError {
            file: file.path.clone(),
            line,
            column,
            message,
            help,
            text: text[shown.start..shown.end].to_owned(),
            marked_bytes: (in_shown(range.start), in_shown(range.end)),
            is_cut: shown.start > 0,
        });
    }
    errors
}

/// What an error keeps of `line`, for a fault at its byte `at`. A whole file may be one line.
fn excerpt(line: &str, at: usize) -> Range<usize> {
    const LONGEST_WHOLE: usize = 500;
    const EACH_SIDE: usize = 60;
    if line.len() <= LONGEST_WHOLE {
        return 0..line.len();
    }
    line.floor_char_boundary(at.saturating_sub(EACH_SIDE))..line.ceil_char_boundary(at + EACH_SIDE)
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

/// Past this many comparisons with known names, unknown ones get no suggestion.
pub(crate) const MOST_COMPARISONS: usize = 250_000;
