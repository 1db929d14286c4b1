use std::{collections::BTreeMap, ops::Range, sync::Arc};

use bevy::prelude::*;
use num_format::{Locale, ToFormattedString};
use serde::{Deserialize, Serialize};

use super::{IntoPhrase, Phrase, PhraseValue, PluralRule};

/// No further values are filled in once a text is this long. Phrases that nest could otherwise grow exponentially.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// Translations by context and then by source text. Each has one text, or one for each plural form.
pub type CatalogEntries = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// The translations into one language. It is cheap to clone. The default has none, and gives the source text.
///
/// On a client, the resource is that of the player's language.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Resource, Clone, Serialize, Deserialize)]
pub struct Catalog(Option<Arc<Translations>>);

#[derive(Debug, Serialize, Deserialize)]
struct Translations {
    language: String,
    plurals: PluralRule,
    entries: CatalogEntries,
}

impl Catalog {
    /// The language of the engine's source texts.
    pub const SOURCE_LANGUAGE: &str = "en";

    /// A catalogue for `language`, which is a tag such as `de` or `pt-BR`.
    pub fn new(language: impl Into<String>, plurals: PluralRule, entries: CatalogEntries) -> Self {
        Self(Some(Arc::new(Translations { language: language.into(), plurals, entries })))
    }

    /// The tag of its language.
    pub fn language(&self) -> &str {
        self.0.as_ref().map_or(Self::SOURCE_LANGUAGE, |it| &it.language)
    }

    /// Whether it translates nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// `text` in this language, or in the source language if it has no translation.
    pub fn tr(&self, text: impl IntoPhrase) -> String {
        self.translate(&text.into_phrase())
    }

    /// Whether it has a translation of `phrase`.
    pub fn has(&self, phrase: &Phrase) -> bool {
        self.find(phrase, None).is_some()
    }

    /// `number` with this language's separators.
    pub fn number(&self, number: impl Into<PhraseValue>) -> String {
        self.value(&number.into())
    }

    pub(super) fn translate(&self, phrase: &Phrase) -> String {
        let values = phrase.details.as_ref().map_or(&[][..], |it| &it.values);
        let count = values.iter().find_map(|(name, value)| match value {
            PhraseValue::Number(number) if name == "count" => {
                number.trim_start_matches('-').parse::<u64>().ok()
            }
            _ => None,
        });
        let source = phrase.plural().filter(|_| count != Some(1)).unwrap_or(phrase.source());
        let template = self.find(phrase, count).unwrap_or(source);
        if values.is_empty() {
            return template.to_owned();
        }

        let values: Vec<_> = values.iter().map(|(name, it)| (name, self.value(it))).collect();
        let (mut text, mut copied) = (String::new(), 0);
        for (span, name) in placeholders(template) {
            if let Some((_, value)) = values.iter().find(|it| it.0 == name)
                && text.len() < MAX_TEXT_BYTES
            {
                text.extend([&template[copied..span.start], value]);
                copied = span.end;
            }
        }
        text + &template[copied..]
    }

    fn find(&self, phrase: &Phrase, count: Option<u64>) -> Option<&str> {
        let Translations { plurals, entries, .. } = self.0.as_deref()?;
        let forms = [phrase.context(), ""]
            .into_iter()
            .find_map(|context| entries.get(context)?.get(phrase.source()))?;
        // A count that is no whole number takes the form for many.
        let form = phrase.plural().map_or(0, |_| plurals.form(count.unwrap_or(100)));
        forms.get(form).map(String::as_str)
    }

    fn value(&self, value: &PhraseValue) -> String {
        match value {
            PhraseValue::Number(digits) => self.with_separators(digits),
            PhraseValue::Verbatim(text) => text.clone(),
            PhraseValue::Phrase(phrase) => self.translate(phrase),
        }
    }

    fn with_separators(&self, digits: &str) -> String {
        let language = self.language();
        let mut tags = [language].into_iter().chain(language.split('-').next());
        let locale = tags.find_map(|it| Locale::from_name(it).ok()).unwrap_or(Locale::en);

        let (sign, digits) = digits.strip_prefix('-').map_or(("", digits), |rest| ("-", rest));
        let (whole, point, fraction) = match digits.split_once('.') {
            Some((whole, fraction)) => (whole, locale.decimal(), fraction),
            None => (digits, "", ""),
        };
        let grouped = whole.parse::<u64>().map(|it| it.to_formatted_string(&locale));
        [sign, grouped.as_deref().unwrap_or(whole), point, fraction].concat()
    }
}

/// Each `{name}` in `text`: where it is, and the name. Other braces are plain text.
pub fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '.'))?;
        (length > 0 && rest[length..].starts_with('}'))
            .then(|| (start..start + length + 2, &rest[..length]))
    })
}
