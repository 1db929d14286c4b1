use std::{fmt::Display, ops::RangeInclusive};

use tickrealm_core::prelude::*;

use crate::{
    Content, Section,
    error::Fault,
    span::{find_word, word_at},
};

/// Collects the validation errors of one section, and finds where each is in the file.
pub struct Check<'a> {
    pub(crate) content: &'a Content,
    /// The kind and index of the definition. Settings have none.
    pub(crate) owner: Option<(&'static str, u32)>,
    pub(crate) text: &'a str,
    pub(crate) faults: Vec<Fault<'a>>,
    /// How often `text` has been searched for a fault's place.
    pub(crate) searches: usize,
    /// The texts for players, each with its place, while they are being extracted.
    pub(crate) texts: Option<Vec<(Phrase, &'a str)>>,
}

impl<'a> Check<'a> {
    /// All content. Sections with errors may be missing from it, and unknown ids have no definition. Both
    /// are reported already.
    pub fn content(&self) -> &'a Content {
        self.content
    }

    /// The definition being checked, if it is of kind `K`.
    pub fn id<K: ContentKind>(&self) -> Option<Id<K>> {
        let (kind, index) = self.owner?;
        (kind == K::NAME).then(|| Id::from_index(index))
    }

    /// Another section of the same definition.
    pub fn sibling<S: Section>(&self) -> Option<&'a S> {
        self.content.get(self.id()?)
    }

    /// Marks `text` as one that players read, so that `tickrealm translate extract` lists it.
    pub fn translatable(&mut self, text: impl IntoPhrase) {
        if self.is_extracting() {
            let phrase = text.into_phrase();
            let section = self.searchable();
            let at = section
                .find(&format!("{:?}", phrase.source()))
                .map_or(self.text, |at| &section[at..]);
            self.texts.iter_mut().for_each(|texts| texts.push((phrase.clone(), at)));
        }
    }

    /// Whether this run only collects [translatable](Self::translatable) texts. Faults are then ignored.
    pub fn is_extracting(&self) -> bool {
        self.texts.is_some()
    }

    /// Reports `message` at the first occurrence of `word` in the section, or else at the section's start.
    pub fn fail(&mut self, word: &str, message: impl Into<String>) {
        let at =
            find_word(self.searchable(), word).filter(|it| !it.is_empty()).unwrap_or(self.text);
        let help = format!("change `{}`", word.trim_matches('"'));
        self.faults.push(Fault::new(at, message, help));
    }

    /// Sets the help text of the error that was reported last.
    pub fn suggest(&mut self, help: impl Into<String>) {
        if let Some(fault) = self.faults.last_mut() {
            fault.help = help.into();
        }
    }

    /// Reports `message` at character number `column`, from 0, of the string `string` in the section.
    pub fn fail_in_string(&mut self, string: &str, column: usize, message: impl Into<String>) {
        let at = self.searchable().find(&format!("\"{string}\"")).and_then(|quote| {
            let (offset, character) = string.char_indices().nth(column)?;
            self.text[quote + 1 + offset..].get(..character.len_utf8())
        });
        self.faults.push(Fault::new(at.unwrap_or(self.text), message, "change this character"));
    }

    /// Reports the string `name`, with a suggestion, if it is not in `known`. `sort` says what it should
    /// name, such as `"item"`.
    pub fn one_of(&mut self, sort: &str, name: &str, known: &[&str]) {
        if !known.contains(&name) {
            let at = find_word(self.searchable(), &format!("{name:?}")).unwrap_or(self.text);
            self.faults.push(Fault::unknown(at, sort, name, known));
        }
    }

    /// Reports the word `name` inside a string, with a suggestion from `known`.
    pub(crate) fn unknown_word(&mut self, sort: &str, name: &str, known: &[&str]) {
        let at = find_word(self.searchable(), name).unwrap_or(self.text);
        self.faults.push(Fault::unknown(at, sort, name, known));
    }

    /// Like [`one_of`](Self::one_of), for a name at a line and a column of a [`TextFile`](crate::TextFile).
    pub fn one_of_at(&mut self, at: (usize, usize), sort: &str, name: &str, known: &[&str]) {
        if !known.contains(&name) {
            let at = word_at(self.searchable(), at);
            self.faults.push(Fault::unknown(at, sort, name, known));
        }
    }

    /// Reports the field `field` if `value` is below `least`.
    pub fn at_least<T: PartialOrd + Display>(&mut self, field: &str, value: T, least: T) {
        if value.partial_cmp(&least).is_none_or(|order| order.is_lt()) {
            self.fail_value(field, &value, format!("at least {least}"));
        }
    }

    /// Reports the field `field` if `value` is outside `range`.
    pub fn within<T: PartialOrd + Display>(
        &mut self,
        field: &str,
        value: T,
        range: RangeInclusive<T>,
    ) {
        if !range.contains(&value) {
            self.fail_value(field, &value, format!("from {} to {}", range.start(), range.end()));
        }
    }

    /// Reports the field `field` if the first number of its pair is greater than the second.
    pub fn ascending<T: PartialOrd + Display>(&mut self, field: &str, (least, most): (T, T)) {
        if least > most {
            self.fail(field, format!("`{field}` must give the least first: ({most}, {least})"));
            self.suggest("swap the two");
        }
    }

    /// The section's text, or an empty slice after too many searches. Further errors then point at its start.
    fn searchable(&mut self) -> &'a str {
        const MAX_SEARCHES: usize = 200;
        let text = self.text;
        self.searches += 1;
        if self.searches <= MAX_SEARCHES { text } else { &text[..0] }
    }

    fn fail_value(&mut self, field: &str, value: &dyn Display, wanted: String) {
        // A list may contain the field many times, so search for it together with its value.
        let with_value = format!("{field}: {value}");
        let word = find_word(self.searchable(), &with_value).unwrap_or(field);
        self.fail(word, format!("`{field}` must be {wanted}, not {value}"));
        self.suggest(format!("make it {wanted}"));
    }
}
