use std::collections::BTreeMap;

use serde::Deserialize;
use tickrealm_core::{PhraseValue, placeholders, prelude::*};

use crate::{Check, Scope, formula::Path, logic::is_reading_arguments};

/// A text for players, as a field of a section or a word. Content writes it as a string, in which a placeholder such
/// as `{value.kills}` is a term. A script gives a string, or what its function `tr` returns.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Written")]
pub struct ContentText {
    phrase: Phrase,
    reads_terms: bool,
}

impl ContentText {
    /// The text, with the values of its terms.
    pub fn fill(&self, scope: &Scope) -> Phrase {
        self.terms(scope.content()).fold(self.phrase.clone(), |phrase, (name, path)| {
            let value =
                if path.subject(scope).is_some() { path.read(scope) } else { String::new().into() };
            phrase.with(name.to_owned(), value.into_phrase_value())
        })
    }

    /// Marks it for translation, and reports slips in its terms. Call it from the `check` of what has the text.
    pub fn check(&self, check: &mut Check) {
        check.translatable(&self.phrase);
        self.terms(check.content()).for_each(|(_, path)| path.check(check));
    }

    fn terms<'a>(&'a self, content: &'a crate::Content) -> impl Iterator<Item = (&'a str, Path)> {
        let text = if self.reads_terms { self.phrase.source() } else { "" };
        placeholders(text).filter_map(|(_, name)| {
            let path = Path::new(&name.split('.').collect::<Vec<_>>()).ok()?;
            path.is_meant_as_one(content).then_some((name, path))
        })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes")]
enum Written {
    Plain(String),
    Template(WrittenTemplate),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTemplate {
    text: String,
    plural: Option<String>,
    #[serde(default)]
    values: BTreeMap<String, WrittenValue>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenValue {
    Whole(i64),
    Fraction(f64),
    Verbatim(String),
    Translated(WrittenTemplate),
}

impl From<Written> for ContentText {
    fn from(written: Written) -> Self {
        match written {
            Written::Plain(text) => {
                Self { phrase: Phrase::new(text), reads_terms: !is_reading_arguments() }
            }
            Written::Template(template) => Self { phrase: template.into(), reads_terms: false },
        }
    }
}

impl From<WrittenTemplate> for Phrase {
    fn from(WrittenTemplate { text, plural, values }: WrittenTemplate) -> Self {
        let phrase = plural.into_iter().fold(Self::new(text), Self::with_plural);
        values.into_iter().fold(phrase, |phrase, (name, value)| {
            let value: PhraseValue = match value {
                WrittenValue::Whole(number) => number.into(),
                WrittenValue::Fraction(number) => number.into(),
                WrittenValue::Verbatim(text) => text.into(),
                WrittenValue::Translated(inner) => Self::from(inner).into(),
            };
            phrase.with(name, value)
        })
    }
}
