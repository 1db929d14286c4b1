//! Parses one section and finds all its errors. Serde stops at the first error, so the faulty part is
//! overwritten with spaces, which keeps every offset valid, and the text is parsed again.

use std::{any::Any, cell::RefCell, collections::BTreeSet, ops::Range, rc::Rc, sync::Arc};

use ron::error::Error;
use serde::de::DeserializeOwned;
use tickrealm_core::{normalize_nfc, wire::with_id_resolver};

use crate::{
    error::Fault,
    logic::{LogicUse, take_uses},
    optional::OptionalKeys,
    outline::{self, ParseFailure, Part},
    span::{find_word, range_in},
    tables::Tables,
};

/// Each retry parses the section again, so their number is bounded.
const MAX_RETRIES: usize = 50;

pub(crate) type Parsed = Arc<dyn Any + Send + Sync>;
pub(crate) type Parser = fn(&str) -> Result<Parsed, ParseFailure>;

pub(crate) fn parser<T: DeserializeOwned + Send + Sync + 'static>() -> Parser {
    |text| Ok(Arc::new(outline::read(text, |parser| T::deserialize(parser))?))
}

/// A string that names no definition of its kind.
pub(crate) struct UnknownId<'a> {
    pub(crate) at: &'a str,
    pub(crate) kind: &'static str,
    pub(crate) name: String,
}

#[derive(Default)]
pub(crate) struct Findings<'a> {
    pub(crate) faults: Vec<Fault<'a>>,
    pub(crate) unknown_ids: Vec<UnknownId<'a>>,
    /// The conditions and effects of the latest attempt to parse, each with its text.
    pub(crate) logic: Vec<(LogicUse, &'a str)>,
}

pub(crate) struct ParseJob<'a> {
    pub(crate) text: &'a str,
    /// Parts of `text` that belong to other sections.
    pub(crate) other_sections: Vec<&'a str>,
    /// Fields not to report as missing, because an error that is already reported explains their absence.
    pub(crate) not_required: BTreeSet<String>,
}

impl<'a> ParseJob<'a> {
    pub(crate) fn whole(text: &'a str) -> Self {
        Self { text, other_sections: Vec::new(), not_required: BTreeSet::new() }
    }

    /// Returns the value, and `true` if no faulty part had to be left out.
    pub(crate) fn run(
        mut self,
        parser: Parser,
        tables: &Arc<Tables>,
        optional: &OptionalKeys,
        findings: &mut Findings<'a>,
    ) -> Option<(Parsed, bool)> {
        let mut scratch = self.text.to_owned();
        for part in &self.other_sections {
            blank(&mut scratch, range_in(self.text, part)?);
        }
        for retry in 0..MAX_RETRIES {
            let (error, at) = match self.attempt(&scratch, parser, tables, findings) {
                Ok(value) => return Some((value, retry == 0)),
                Err(failure) => failure,
            };
            let culprit = innermost_part(self.text, at, &error);
            let unknown = findings.logic.pop().filter(|it| it.0.check.is_none());
            let left_out = unknown.and_then(|(logic, name)| optional.explain(logic.kind, name));
            findings.faults.extend(left_out.or_else(|| self.fault(&error, at, culprit)));
            let culprit = culprit?;
            self.not_required.insert(culprit.key.to_owned());
            blank(&mut scratch, range_in(self.text, culprit.whole)?);
        }
        None
    }

    fn attempt(
        &self,
        scratch: &str,
        parser: Parser,
        tables: &Arc<Tables>,
        findings: &mut Findings<'a>,
    ) -> Result<Parsed, ParseFailure> {
        let misses = Rc::new(RefCell::new(Vec::new()));
        let (noted, tables) = (misses.clone(), tables.clone());
        let resolve = move |kind, name: &str| {
            // Escapes can write a letter and its accent as separate characters, so try the normalized form too.
            let found =
                tables.index(kind, name).or_else(|| tables.index(kind, &normalize_nfc(name)));
            found.unwrap_or_else(|| {
                noted.borrow_mut().push((kind, name.to_owned(), name.as_ptr().addr()));
                u32::MAX
            })
        };
        let result = with_id_resolver(resolve, || parser(scratch));
        for (kind, name, address) in misses.take() {
            // `name` is a slice of the text, unless the string has escapes.
            let start = address.checked_sub(scratch.as_ptr().addr());
            let at = start.and_then(|start| self.text.get(start..start + name.len()));
            let at = at.unwrap_or(self.text);
            findings.unknown_ids.push(UnknownId { at, kind, name });
        }
        let locate = |logic: LogicUse| {
            let start = logic.span.start.checked_sub(scratch.as_ptr().addr());
            let at = start.and_then(|start| self.text.get(start..start + logic.span.len()));
            (logic, at.unwrap_or(self.text))
        };
        findings.logic = take_uses().into_iter().map(locate).collect();
        result
    }

    fn fault(&mut self, error: &Error, at: usize, culprit: Option<Part<'a>>) -> Option<Fault<'a>> {
        let value = culprit.map_or(self.text, |part| part.value);
        let word = |word: &str| {
            let just_read = self.text.get(at.saturating_sub(word.len())..at);
            let just_read = just_read.filter(|&read| read == word);
            just_read.or(find_word(value, word)).unwrap_or(value)
        };
        Some(match error {
            Error::MissingStructField { field, .. } if self.not_required.contains(*field) => {
                return None;
            }
            Error::NoSuchStructField { expected, found, .. } => {
                self.not_required
                    .extend(tickrealm_core::closest_name(found, expected).map(str::to_owned));
                Fault::unknown(word(found), "field", found, expected)
            }
            // Point at the key, as the loader's own check does, so that the two errors are deduplicated.
            Error::DuplicateStructField { field, .. } => {
                Fault::twice(culprit.map_or(value, |part| part.key), &format!("`{field}`"))
            }
            Error::NoSuchEnumVariant { expected, found, .. } => {
                Fault::unknown(word(found), "choice", found, expected)
            }
            _ => outline::fault(value, error),
        })
    }
}

/// The smallest part of `text` in which the parser stopped at offset `at`.
fn innermost_part<'a>(text: &'a str, at: usize, error: &Error) -> Option<Part<'a>> {
    // A missing field is noticed just past the struct's last part, which is not to blame.
    let slack = usize::from(!matches!(error, Error::MissingStructField { .. }));
    let holds_stop = |part: &Part| {
        range_in(text, part.whole)
            .is_some_and(|range| (range.start..range.end + slack).contains(&at))
    };
    let within = |value| outline::parts(value).into_iter().find(holds_stop);
    std::iter::successors(within(text), |part| within(part.value)).last()
}

/// Overwrites a part, and the comma after it, with spaces.
fn blank(text: &mut String, part: Range<usize>) {
    let past_comma = outline::skip_blank(&text[part.end..]).strip_prefix(',');
    let end = past_comma.map_or(part.end, |rest| text.len() - rest.len());
    text.replace_range(part.start..end, &" ".repeat(end - part.start));
}

/// Reports repeated map keys, since serde silently lets the later entry replace the earlier one.
pub(crate) fn find_repeated_keys<'a>(text: &'a str, faults: &mut Vec<Fault<'a>>) {
    if !text.contains('{') {
        return;
    }
    let mut seen = BTreeSet::new();
    for part in outline::parts(text) {
        if text.starts_with('{') && !seen.insert(part.key) {
            faults.push(Fault::twice(part.key, part.key));
        }
        find_repeated_keys(part.value, faults);
    }
}
