use std::{collections::BTreeMap, error::Error, fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{encoding::lookalike_help, source::File, span::range_in};

/// One error in a game's content. It prints with the source line, and underlines the faulty part.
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
    /// How to fix it.
    pub help: String,
    /// The text of the line. If that is over 500 bytes long, only the part near the error.
    pub text: String,
    marked_bytes: (usize, usize),
    /// Whether `text` lacks the start of the line.
    is_cut: bool,
}

impl ContentError {
    /// For a log, or an operator's chat.
    pub(crate) fn one_line(&self) -> String {
        let Self { file, line, message, help, .. } = self;
        tickrealm_core::printable(&match line {
            0 => format!("{file} {message}"),
            _ => format!("{file}:{line}: {message}; {help}"),
        })
    }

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

/// An error that points at a slice of a file's text. The slice's address gives the file, line and column.
pub(crate) struct Fault<'a> {
    at: &'a str,
    message: String,
    pub(crate) help: String,
    /// Whether it is a syntax error, which a lookalike character such as a curly quote may explain.
    is_syntax: bool,
}

impl<'a> Fault<'a> {
    const MAX_LISTED: usize = 16;

    pub(crate) fn new(at: &'a str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: help.into(), is_syntax: false }
    }

    pub(crate) fn syntax(at: &'a str, message: String, help: impl Into<String>) -> Self {
        Self { is_syntax: true, ..Self::new(at, message, help) }
    }

    pub(crate) fn twice(at: &'a str, what: &str) -> Self {
        Self::new(at, format!("{what} is given twice"), "take out one of them")
    }

    /// An error for a `name` that is not among the `known` names, with a suggestion. `sort` says what it
    /// should name, such as `"field"`.
    pub(crate) fn unknown(at: &'a str, sort: &str, name: &str, known: &[&str]) -> Self {
        let help = match tickrealm_core::closest_name(name, known) {
            _ if name.is_empty() && known.is_empty() => "add one, and choose it".to_owned(),
            _ if name.is_empty() && known.len() > Self::MAX_LISTED => "choose one".to_owned(),
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None if known.len() <= Self::MAX_LISTED => {
                format!("expected one of: {}", known.join(", "))
            }
            None => format!("none of the {} that there are has a name like it", known.len()),
        };
        Self { help, ..Self::unknown_without_suggestion(at, sort, name) }
    }

    /// Like [`unknown`](Self::unknown), with no search for what was meant.
    pub(crate) fn unknown_without_suggestion(at: &'a str, sort: &str, name: &str) -> Self {
        Self::new(at, format!("unknown {sort} `{}`", name.escape_debug()), "check its spelling")
    }
}

/// The file that `at` is a slice of, and where in it.
pub(crate) fn find_in<'f>(files: &'f [File], at: &str) -> Option<(&'f File, Range<usize>)> {
    files.iter().find_map(|file| Some((file, range_in(&file.text, at)?)))
}

/// Finds each fault's file, line and column. The result is unsorted. The time is proportional to the number
/// of faults plus the length of the text, not to their product.
pub(crate) fn locate(mut faults: Vec<Fault>, files: &[File]) -> Vec<ContentError> {
    /// Limited because each search may read the whole file.
    const MAX_LOOKALIKE_SEARCHES_PER_FILE: usize = 50;

    let mut searches = BTreeMap::<&str, usize>::new();
    // Sorted by address, so that counting columns can resume from the previous fault on the same line.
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
            if *searched <= MAX_LOOKALIKE_SEARCHES_PER_FILE {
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

/// The part of `line` to show for an error at byte `at`. Long lines are cut, since a whole file may be one line.
fn excerpt(line: &str, at: usize) -> Range<usize> {
    const MAX_UNCUT_BYTES: usize = 500;
    const CONTEXT_BYTES: usize = 60;
    if line.len() <= MAX_UNCUT_BYTES {
        return 0..line.len();
    }
    line.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))
        ..line.ceil_char_boundary(at + CONTEXT_BYTES)
}

/// Past this many comparisons with known names, unknown ones get no suggestion.
pub(crate) const MAX_COMPARISONS: usize = 250_000;
