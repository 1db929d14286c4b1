use std::collections::BTreeMap;

use serde::Deserialize;
use tickrealm_core::{PhraseValue, prelude::*};

/// A text for players, as a field of an effect. Content writes it as a string. A script may also give what its
/// function `tr` returns, which has values too.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Written")]
pub struct ContentText(pub Phrase);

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
        Self(match written {
            Written::Plain(text) => Phrase::new(text),
            Written::Template(template) => template.into(),
        })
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
