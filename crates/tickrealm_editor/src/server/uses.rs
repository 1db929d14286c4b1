//! Finds what refers to a definition.

use tickrealm_content::{Form, Shape};

use super::{
    draft::Draft,
    index::{Definition, Span},
    session::Session,
};
use crate::{Use, ron_text::quote};

const MAX_USES: usize = 200;

struct Search<'a> {
    draft: &'a Draft,
    wanted: &'a Definition,
    found: Vec<String>,
}

impl Session {
    pub(super) fn uses(&mut self, wanted: &Definition) -> Vec<Use> {
        let (index, quoted, mut uses) = (self.index(), quote(&wanted.key.id), Vec::new());
        for user in index.all().filter(|it| it.value.text(&self.draft).contains(&wanted.key.id)) {
            let mut search = Search { draft: &self.draft, wanted, found: Vec::new() };
            self.groups
                .iter()
                .filter(|it| it.name == user.key.group)
                .for_each(|it| search.visit(&user.value, &it.shape, ""));
            search.found.sort();
            search.found.dedup();
            uses.extend(
                search.found.into_iter().map(|within| Use { key: Some(user.key.clone()), within }),
            );
        }
        // Scripts and settings have no shapes here, so any string that reads the same counts.
        let settings = index
            .groups
            .iter()
            .filter(|it| it.0 == "settings" && it.1.text(&self.draft).contains(&quoted));
        let scripts = self.draft.others.iter().filter(|(path, bytes)| {
            !path.ends_with(".po") && str::from_utf8(bytes).is_ok_and(|it| it.contains(&quoted))
        });
        let files =
            settings.map(|it| &self.draft.files[it.1.file].path).chain(scripts.map(|it| it.0));
        uses.extend(files.map(|path| Use { key: None, within: path.clone() }));
        uses.truncate(MAX_USES);
        uses
    }
}

impl Search<'_> {
    /// `within` is the innermost field or word around `value`.
    fn visit(&mut self, value: &Span, shape: &Shape, within: &str) {
        let (draft, id) = (self.draft, &self.wanted.key.id);
        let text = value.text(draft);
        if !text.contains(id) {
            return;
        }
        let parts = || value.parts(draft).unwrap_or_default();
        match shape.form() {
            Form::Reference(kind)
                if *kind == self.wanted.kind
                    && value.read::<String>(draft).as_ref() == Some(id) =>
            {
                self.found.push(within.to_owned())
            }
            // A formula names a definition after a dot, as in `level.magic`.
            Form::NumberOrText
                if text
                    .split(|it: char| !(it.is_alphanumeric() || matches!(it, '_' | '.')))
                    .any(|term| term.split('.').skip(1).any(|it| it == id)) =>
            {
                self.found.push(within.to_owned());
            }
            Form::List(item) => parts().iter().for_each(|it| self.visit(&it.1, item, within)),
            Form::Tuple(_, items) => {
                parts().iter().zip(items).for_each(|(it, item)| self.visit(&it.1, item, within))
            }
            Form::Map(keys, values) => {
                for (key, value) in parts() {
                    self.visit(&key, keys, within);
                    self.visit(&value, values, within);
                }
            }
            Form::Struct(fields) => {
                for (key, value) in parts() {
                    let Some(field) = fields.iter().find(|it| it.name == key.text(draft)) else {
                        continue;
                    };
                    // A word says more than its own field does.
                    let is_word = text.starts_with(char::is_uppercase);
                    self.visit(&value, &field.shape, if is_word { within } else { field.name });
                }
            }
            Form::Choice(choices) => {
                let name = text.split('(').next().unwrap_or_default().trim();
                let Some((name, shape)) = choices.iter().find(|it| it.0 == name) else { return };
                match shape.form() {
                    Form::Struct(_) | Form::Tuple(..) => self.visit(value, shape, name),
                    _ => parts().iter().for_each(|it| self.visit(&it.1, shape, name)),
                }
            }
            _ => {}
        }
    }
}
