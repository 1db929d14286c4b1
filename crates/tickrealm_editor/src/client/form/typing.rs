//! What is being typed into a form. It becomes a patch when the builder leaves the field or pauses.

use std::{collections::HashMap, ops::Range};

use serde::de::IgnoredAny;
use tickrealm_content::read_ron;
use tickrealm_ui::{
    egui::{Id, Key, TextEdit, Ui},
    prelude::*,
};

use super::{Document, Node, Wishes};
use crate::{Splice, client::link::Link, ron_text::quote};

const PAUSE_SECONDS: f64 = 1.0;
/// So that a patch fits in a frame.
const MAX_CHARS: usize = 24_000;

/// How typed text is written in RON.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writing {
    String,
    /// A number as it is, and anything else as a string.
    NumberOrString,
    Number,
    Raw,
    /// Raw, in several lines.
    Source,
}

impl Writing {
    fn read(self, written: &str) -> String {
        let string = matches!(self, Self::String | Self::NumberOrString)
            .then(|| read_ron(written))
            .flatten();
        string.unwrap_or_else(|| written.to_owned())
    }

    fn write(self, typed: &str) -> Result<String, &'static str> {
        let (raw, is_number) = (
            typed.trim(),
            read_ron::<f64>(typed).is_some_and(f64::is_finite) && !typed.contains('/'),
        );
        match self {
            Self::NumberOrString if is_number || matches!(raw, "true" | "false") => {
                Ok(raw.to_owned())
            }
            Self::String | Self::NumberOrString => Ok(quote(typed)),
            Self::Number if is_number => Ok(raw.to_owned()),
            Self::Number => Err("Write a number."),
            Self::Source if !raw.starts_with('(') || !raw.ends_with(')') => {
                Err("A definition is written (field: value, …).")
            }
            // In brackets, so that a comment at its end cannot swallow what follows.
            _ if read_ron::<(IgnoredAny,)>(&format!("({raw})")).is_some()
                && !raw.ends_with(',') =>
            {
                Ok(raw.to_owned())
            }
            _ => Err("This is not RON yet. Check its brackets, commas and quotes."),
        }
    }
}

struct Field {
    typed: String,
    writing: Writing,
    /// The RON that it replaces, and where that was last seen.
    original: String,
    range: Range<usize>,
    /// When it was last typed in, unless that has been sent.
    changed_at: Option<f64>,
    gesture: Option<u32>,
    /// Whether it has been drawn in this frame, and whether with the focus.
    is_shown: bool,
    has_focus: bool,
}

#[derive(Default)]
pub(in crate::client) struct Typing {
    fields: HashMap<Id, Field>,
    now: f64,
}

impl Typing {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        id: Id,
        (document, node): (&Document, &Node),
        writing: Writing,
        width: f32,
    ) {
        let written = document.text_of(node);
        self.fields
            .retain(|&other, it| other != id || it.changed_at.is_some() || it.original == written);
        let mut typed =
            self.fields.get(&id).map_or_else(|| writing.read(written), |it| it.typed.clone());
        let edit = match writing {
            Writing::Source => TextEdit::multiline(&mut typed).code_editor(),
            Writing::Number => TextEdit::singleline(&mut typed),
            _ => TextEdit::multiline(&mut typed).desired_rows(1).return_key(None),
        };
        let response =
            ui.add(edit.id(id).desired_width(width).char_limit(MAX_CHARS.max(written.len())));
        if response.has_focus()
            && writing != Writing::Source
            && ui.input(|it| it.key_pressed(Key::Enter))
        {
            response.surrender_focus();
        }
        self.now = ui.input(|it| it.time);
        if response.changed() {
            let new = || Field {
                typed: String::new(),
                writing,
                original: written.to_owned(),
                range: 0..0,
                changed_at: None,
                gesture: None,
                is_shown: true,
                has_focus: true,
            };
            let field = self.fields.entry(id).or_insert_with(new);
            (field.typed, field.changed_at) = (typed, Some(self.now));
        }
        if let Some(field) = self.fields.get_mut(&id) {
            (field.range, field.is_shown, field.has_focus) =
                (node.value.clone(), true, response.has_focus());
            writing
                .write(&field.typed)
                .err()
                .inspect(|&why| _ = ui.colored_label(ui.palette().bad, why));
        }
    }

    /// Adds splices for the fields that are due. `is_leaving` makes all of them so.
    pub(in crate::client) fn finish_frame(
        &mut self,
        document: &Document,
        link: &mut Link,
        wishes: &mut Wishes,
        is_leaving: bool,
    ) {
        let is_hurried =
            is_leaving || link.is_hurried() || wishes.open.is_some() || !wishes.splices.is_empty();
        self.fields.retain(|_, field| {
            let has_focus = std::mem::take(&mut field.is_shown) && field.has_focus;
            let is_due = field.changed_at.is_some_and(|it| is_hurried || !has_focus || self.now > it + PAUSE_SECONDS);
            let Ok(written) = field.writing.write(&field.typed) else { return true };
            if is_due {
                if document.text.get(field.range.clone()) != Some(&field.original) {
                    link.remark = Some(Err(format!("Someone else has changed that field meanwhile, so your change was not made. You wrote: {}", field.typed)));
                    return false;
                }
                wishes.gesture = Some(*field.gesture.get_or_insert_with(|| link.begin()));
                wishes.splices.push(smallest_splice(field.range.start, &field.original, &written));
                (field.original, field.changed_at) = (written, None);
            }
            has_focus
        });
    }
}

/// The splice at `at` that leaves out what `old` and `new` both start and end with.
fn smallest_splice(at: usize, old: &str, new: &str) -> Splice {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|it| it.0 == it.1).map(|it| it.0.len_utf8()).sum::<usize>()
    };
    let start = shared(&mut old.chars().zip(new.chars()));
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared(&mut old.chars().rev().zip(new.chars().rev()));
    Splice {
        at: at + start,
        old: old[..old.len() - end].to_owned(),
        new: new[..new.len() - end].to_owned(),
    }
}
