//! Splits RON text into parts without interpreting them. The parts are slices, so their positions in the
//! file are known.

use std::{fmt, ops::Range};

use ron::{Options, error::Error, extensions::Extensions, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use crate::{
    error::Fault,
    span::{is_word_char, range_in, slice_spanning},
};

/// Counted in the parser's recursion steps. One level of brackets takes up to two.
const RECURSION_LIMIT: usize = 64;

/// A field of a struct, an entry of a map or an element of a list. All are slices of the text.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    /// Empty for an element.
    pub(crate) key: &'a str,
    pub(crate) value: &'a str,
    /// The key and the value.
    pub(crate) whole: &'a str,
}

/// The parser's error, and the offset at which it stopped.
pub(crate) type ParseFailure = (Error, usize);

pub(crate) fn read<'a, T>(
    text: &'a str,
    read: impl FnOnce(&mut ron::Deserializer<'a>) -> Result<T, Error>,
) -> Result<T, ParseFailure> {
    let options = Options::default()
        .with_default_extension(
            Extensions::IMPLICIT_SOME
                | Extensions::UNWRAP_NEWTYPES
                | Extensions::UNWRAP_VARIANT_NEWTYPES,
        )
        .with_recursion_limit(RECURSION_LIMIT);
    let mut parser =
        ron::Deserializer::from_str_with_options(text, &options).map_err(|it| (it.code, 0))?;
    read(&mut parser)
        .and_then(|value| parser.end().map(|()| value))
        .map_err(|error| (error, text.len() - parser.remainder().len()))
}

/// What follows the space and comments at the start of `text`.
pub(crate) fn skip_blank(text: &str) -> &str {
    ron::Deserializer::from_str(text).map_or(text, |parser| parser.remainder())
}

/// Whether `text` holds only space and comments.
pub(crate) fn is_blank(text: &str) -> bool {
    skip_blank(text).is_empty()
}

/// The parts of `(key: value, …)`.
pub(crate) fn fields(text: &str) -> Result<Vec<Part<'_>>, Fault<'_>> {
    let pairs = read(text, |parser| parser.deserialize_struct("", &[], Pairs::<&str>(Vec::new())));
    let pairs = pairs.map_err(|failure| syntax_fault(text, failure))?;
    Ok(pairs.into_iter().map(|(key, value)| part(text, key, value)).collect())
}

/// The parts of `{key: value, …}`.
pub(crate) fn entries(text: &str) -> Result<Vec<Part<'_>>, Fault<'_>> {
    let pairs = read(text, |parser| parser.deserialize_map(Pairs::<&RawValue>(Vec::new())));
    let pairs = pairs.map_err(|failure| syntax_fault(text, failure))?;
    let parts = pairs.into_iter().map(|(key, value)| part(text, trim_raw(key), value));
    Ok(parts.collect())
}

/// The parts of a struct, variant, map or list. Anything else has none.
pub(crate) fn parts(text: &str) -> Vec<Part<'_>> {
    let unnamed = text.trim_start_matches(is_word_char);
    match skip_blank(unnamed).chars().next() {
        Some('(') => fields(unnamed).unwrap_or_default(),
        Some('{') => entries(unnamed).unwrap_or_default(),
        Some('[') => read(unnamed, |parser| Vec::<&RawValue>::deserialize(parser))
            .unwrap_or_default()
            .into_iter()
            .map(|value| part(text, &trim_raw(value)[..0], value))
            .collect(),
        _ => Vec::new(),
    }
}

/// Where a field, a map's entry or an element is in a text of RON, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RonPart {
    /// Empty for an element.
    pub key: Range<usize>,
    /// Without the space and comments around it.
    pub value: Range<usize>,
}

/// Reads `text` as content's files are read, where `Some` and the brackets of newtypes may be left out.
pub fn read_ron<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    read(text, |parser| T::deserialize(parser)).ok()
}

/// Splits the struct, tuple, variant, map or list at `value` in `text` into its parts. `None` for any other value, and
/// for one with a syntax error.
pub fn ron_parts(text: &str, value: Range<usize>) -> Option<Vec<RonPart>> {
    let unnamed = skip_blank(text.get(value)?).trim_start_matches(is_word_char);
    let elements =
        |all: Vec<_>| all.into_iter().map(|it| part(text, &trim_raw(it)[..0], it)).collect();
    let parts = match skip_blank(unnamed).chars().next()? {
        '(' => fields(unnamed).ok().or_else(|| {
            read(unnamed, |parser| parser.deserialize_tuple(0, Elements)).ok().map(elements)
        })?,
        '{' => entries(unnamed).ok()?,
        '[' => elements(read(unnamed, |parser| parser.deserialize_seq(Elements)).ok()?),
        _ => return None,
    };
    let locate =
        |it: Part| Some(RonPart { key: range_in(text, it.key)?, value: range_in(text, it.value)? });
    parts.into_iter().map(locate).collect()
}

fn part<'a>(text: &'a str, key: &'a str, value: &'a RawValue) -> Part<'a> {
    let value = trim_raw(value);
    Part { key, value, whole: slice_spanning(text, key, value) }
}

/// A raw value without the space and comments around it.
pub(crate) fn trim_raw(raw: &RawValue) -> &str {
    let text = raw.get_ron();
    if !text.contains('/') {
        return text.trim();
    }
    let text = skip_blank(text);
    let unnamed = text.trim_start_matches(is_word_char);
    // After a bare name, the raw value includes trailing comments, which the parser skipped to look for a bracket.
    let rest = if is_blank(unnamed) {
        unnamed
    } else {
        read(text, |parser| IgnoredAny::deserialize(&mut *parser).map(|_| parser.remainder()))
            .unwrap_or_default()
    };
    text[..text.len() - rest.len()].trim()
}

fn syntax_fault(text: &str, (error, at): ParseFailure) -> Fault<'_> {
    let culprit = &text[at..text.ceil_char_boundary(at + 1)];
    fault(culprit, &error)
}

pub(crate) fn fault<'a>(at: &'a str, error: &Error) -> Fault<'a> {
    let help = match error {
        Error::MissingStructField { field, .. } => &format!("add `{field}: …`"),
        Error::ExceededRecursionLimit => "move a part into a definition of its own",
        Error::ExpectedComma => "put a comma before this, or close the bracket above",
        Error::ExpectedMapColon => "put a colon after the name",
        Error::ExpectedString | Error::ExpectedStringEnd => "put the text between two `\"`",
        Error::ExpectedInteger | Error::FloatUnderscore => "write a whole number, without quotes",
        Error::ExpectedFloat => "write a number, without quotes",
        Error::IntegerOutOfBounds | Error::InvalidIntegerDigit { .. } => {
            "write a whole number that is not so large, and not below 0 unless that makes sense"
        }
        Error::ExpectedBoolean => "write `true` or `false`",
        Error::ExpectedArray => "write a list: `[…]`",
        Error::ExpectedMap => "write ids and their values: `{\"id\": …}`",
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => "write `(field: …)`",
        Error::InvalidValueForType { expected, .. } => &format!("write {expected}"),
        Error::Message(_) => "change this value",
        _ => "check the brackets, commas and quotes up to here",
    };
    Fault::syntax(at, describe(error), help)
}

/// The RON parser's message, reworded to match this crate's errors.
pub(crate) fn describe(error: &Error) -> String {
    let mut message = match error {
        Error::ExceededRecursionLimit => {
            format!("nested deeper than the limit of {} levels", RECURSION_LIMIT / 2)
        }
        Error::MissingStructField { field, .. } => format!("missing field `{field}`"),
        Error::ExpectedStructLike
        | Error::ExpectedNamedStructLike(_)
        | Error::ExpectedDifferentStructName { .. } => "expected opening `(`".to_owned(),
        other => other.to_string(),
    };
    if let Some(initial) = message.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    message
}

/// Collects keys and raw values in the order written, repeats included.
struct Pairs<'a, K>(Vec<(K, &'a RawValue)>);

impl<'a, K: Deserialize<'a>> Visitor<'a> for Pairs<'a, K> {
    type Value = Vec<(K, &'a RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("names with values")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self.0)
    }
}

struct Elements;

impl<'a> Visitor<'a> for Elements {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("values")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| elements.next_element().transpose()).collect()
    }
}
