//! Adds, changes and removes definitions in the draft.

use tickrealm_content::ron_parts;
use tickrealm_core::normalize_nfc;

use super::{
    history::Effect,
    session::{Outcome, Session},
};
use crate::{
    DefinitionKey, Splice,
    ron_text::{Container, INDENT, block, quote},
    text_hash,
};

const MAX_ID_CHARS: usize = 64;

pub(super) fn check_id(id: &str) -> Outcome {
    let is_allowed = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-' | '.');
    match id.starts_with(char::is_alphanumeric)
        && id.chars().count() <= MAX_ID_CHARS
        && id.chars().all(is_allowed)
        && normalize_nfc(id) == id
    {
        true => Ok(()),
        false => Err(format!(
            "An id is 1 to {MAX_ID_CHARS} letters, digits, `_`, `-` and `.`, with no spaces, such as old_mill."
        )),
    }
}

/// A definition must be one struct, so that it cannot reach into what is around it.
fn check_syntax(text: &str) -> Outcome {
    // Nested as it is in a file, since the depth is limited.
    let nested = format!("(group: {{\"id\": {text}\n}})");
    let is_one_struct = |text: &str| {
        ron_parts(text, 0..text.len())
            .is_some_and(|parts| parts.iter().all(|it| !it.key.is_empty()))
    };
    match text.starts_with('(')
        && text.ends_with(')')
        && is_one_struct(text)
        && is_one_struct(&nested)
        && is_one_struct(&format!("(it: {text})"))
        && !text.contains(['\0', '\r'])
    {
        true => Ok(()),
        false => Err(
            "That is not RON of the form (field: value, …). Check its brackets, commas and quotes."
                .to_owned(),
        ),
    }
}

impl Session {
    pub(super) fn check_new_id(&mut self, key: &DefinitionKey) -> Outcome {
        check_id(&key.id)?;
        let kind = self.groups.iter().find(|it| it.name == key.group).map(|it| it.kind);
        let kind = kind.ok_or_else(|| format!("There is no group {:?}.", key.group))?;
        match self.whole_index()?.get(kind, &key.id) {
            Some(taken) => {
                Err(format!("The id {} is taken, among the {}.", key.id, taken.key.group))
            }
            None => Ok(()),
        }
    }

    pub(super) fn define(&mut self, key: &DefinitionKey, text: &str) -> Outcome {
        self.check_new_id(key)?;
        check_syntax(text)?;
        self.add_definition(key, |_| text.to_owned())
    }

    /// It goes after the others in the file that has the most of its group, or else into a new file. `write` is given
    /// the indent of its first line.
    pub(super) fn add_definition(
        &mut self,
        key: &DefinitionKey,
        write: impl Fn(&str) -> String,
    ) -> Outcome {
        let index = self.whole_index()?;
        let entry = |indent: &str| format!("{}: {}", quote(&key.id), write(indent));
        let largest =
            index.groups.iter().rev().filter(|it| it.0 == key.group).max_by_key(|it| it.2);
        let group = largest.and_then(|(_, span, _)| {
            Some((span.file, Container::at(&self.draft.files[span.file].text, span.range.clone())?))
        });
        match group.map(|(file, group)| (file, group.push(entry))) {
            Some(splice) => self.commit(Effect::Reload, vec![splice]),
            None => {
                let group = block("{}", INDENT, [entry(&INDENT.repeat(2))]);
                self.add_file(Effect::Reload, &key.group, [format!("{}: {group}", key.group)]);
            }
        }
        Ok(())
    }

    pub(super) fn add_file(
        &mut self,
        effect: Effect,
        stem: &str,
        groups: impl IntoIterator<Item = String>,
    ) {
        self.add_text_file(effect, stem, block("()", "", groups) + "\n");
    }

    /// Makes the file `stem.ron`, or one with a number after the stem if that is taken.
    pub(super) fn add_text_file(&mut self, effect: Effect, stem: &str, text: String) {
        let numbered = (2..).map(|number| format!("{}_{number}.ron", stem.replace('.', "_")));
        let path =
            [format!("{stem}.ron")].into_iter().chain(numbered).find(|it| self.draft.is_free(it));
        let file = self.draft.file_at(&path.unwrap_or_default());
        self.commit(effect, vec![(file, Splice::replace("", 0..0, text))]);
    }

    pub(super) fn patch(&mut self, key: &DefinitionKey, seen: u64, splices: &[Splice]) -> Outcome {
        let mut span = self.index().find(key)?.value.clone();
        let before = span.text(&self.draft).to_owned();
        let mut after = before.clone();
        if text_hash(&before) != seen || !splices.iter().all(|it| it.apply(&mut after)) {
            let yours: Vec<_> = splices.iter().map(|it| it.new.trim()).collect();
            return Err(format!(
                "Someone else has changed {} meanwhile, so your change was not made. You wrote: {}",
                key.id,
                yours.join(" ")
            ));
        }
        // A file with mixed line ends has them in its text.
        check_syntax(&if before.contains('\r') { after.replace('\r', "") } else { after })?;
        if span.is_fixed(&self.draft) {
            // The game gets its own copy, which overrules the one that it builds on.
            self.add_definition(key, |_| before.clone())?;
            span = self.index().find(key)?.value.clone();
        }
        let in_file = splices
            .iter()
            .map(|it| (span.file, Splice { at: span.range.start + it.at, ..it.clone() }));
        self.commit(Effect::Reload, in_file.collect());
        Ok(())
    }

    pub(super) fn delete(&mut self, key: &DefinitionKey) -> Outcome {
        let (group, number) = self.index().find(key)?.group.clone();
        let text = &self.draft.files[group.file].text;
        let container =
            Container::at(text, group.range.clone()).filter(|_| !group.is_fixed(&self.draft));
        let splices = container
            .ok_or_else(|| {
                format!("{} is not in this game's own files, so it cannot be deleted.", key.id)
            })?
            .remove(number);
        self.commit(Effect::Reload, splices.into_iter().map(|it| (group.file, it)).collect());
        Ok(())
    }
}
