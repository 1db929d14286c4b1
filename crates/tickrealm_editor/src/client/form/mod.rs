//! Draws a form from a type's shape and a definition's text. Each change is a splice of that text.

mod document;
mod typing;
mod values;

use bevy::prelude::*;
use tickrealm_content::{ContentGroup, Form, Shape};
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{self, Id, Ui},
    prelude::*,
};

use self::typing::Writing;
pub(super) use self::{
    document::{Document, Node},
    typing::Typing,
};
use super::{link::Link, picker::picker};
use crate::{
    DefinitionKey, Splice,
    ron_text::{INDENT, block, quote},
};

/// A longer list is edited as RON.
const MAX_ROWS: usize = 200;

/// What the builder has asked for in a form, in this frame.
#[derive(Default)]
pub(super) struct Wishes {
    /// They are all made from the present text.
    pub(super) splices: Vec<Splice>,
    /// The gesture that they go on with, if they are not a new one.
    pub(super) gesture: Option<u32>,
    /// A new definition that they refer to.
    pub(super) define: Option<DefinitionKey>,
    pub(super) open: Option<DefinitionKey>,
    pub(super) look_at: Option<Tile>,
}

pub(super) struct FormView<'a> {
    pub(super) document: &'a Document,
    pub(super) groups: &'a [ContentGroup],
    pub(super) link: &'a Link,
    pub(super) typing: &'a mut Typing,
    pub(super) wishes: &'a mut Wishes,
    /// Where the camera looks.
    pub(super) here: Tile,
    /// The byte to scroll to.
    pub(super) focus: Option<usize>,
    /// Those that have yet to be shown, each with its byte.
    pub(super) findings: Vec<(usize, &'a str)>,
}

/// The text of a new definition: its required fields, each on a line, and one part in each list that it needs.
pub(super) fn first_text(shape: &Shape, id: &str) -> String {
    let [outer, inner] = [2, 3].map(|it| INDENT.repeat(it));
    let fields = shape.fields().iter().filter(|it| it.is_required).map(|field| {
        let value = match field.shape.form() {
            Form::Text(_) if field.name == "name" => {
                let mut letters = id.chars().map(|it| if it == '_' { ' ' } else { it });
                quote(
                    &letters
                        .next()
                        .into_iter()
                        .flat_map(char::to_uppercase)
                        .chain(letters)
                        .collect::<String>(),
                )
            }
            Form::List(item) => block("[]", &inner, [item.example()]),
            _ => field.shape.example(),
        };
        format!("{}: {value}", field.name)
    });
    block("()", &outer, fields)
}

impl FormView<'_> {
    pub(super) fn show(&mut self, ui: &mut Ui, shape: &Shape) {
        let id = ui.id().with("form");
        self.show_parts(ui, id, &self.document.root, shape);
        self.show_findings(ui, 0..usize::MAX);
    }

    pub(super) fn show_text(&mut self, ui: &mut Ui) {
        self.typing.show(
            ui,
            ui.id().with("text"),
            (self.document, &self.document.root),
            Writing::Source,
            f32::INFINITY,
        );
        self.show_findings(ui, 0..usize::MAX);
    }

    fn show_findings(&mut self, ui: &mut Ui, within: std::ops::Range<usize>) {
        for (_, message) in self.findings.extract_if(.., |it| within.contains(&it.0)) {
            ui.add(egui::Label::new(egui::RichText::new(message).color(ui.palette().bad)).wrap());
        }
    }

    /// The rows of a struct, tuple, list or map, and the button that adds one.
    fn show_parts(&mut self, ui: &mut Ui, id: Id, node: &Node, shape: &Shape) {
        let document = self.document;
        for (number, part) in node.parts().iter().enumerate() {
            let field = shape.fields().iter().find(|it| it.name == document.key_of(part));
            let (own_shape, can_go) = match shape.form() {
                Form::List(item) | Form::Map(_, item) => (Some(item), true),
                Form::Tuple(_, items) => (items.get(number), number >= items.len()),
                _ => (field.map(|it| &it.shape), field.is_none_or(|it| !it.is_required)),
            };
            // A field keeps its id, and so the focus, when another is added before it.
            let id = field.map_or(id.with(number), |it| id.with(it.name));
            ui.push_id(id, |ui| self.show_row(ui, id, (node, number), shape, own_shape, can_go));
        }
        let new = ui.push_id(id.with("add"), |ui| self.offer_part(ui, node, shape)).inner;
        self.wishes.splices.extend(
            new.zip(document.container(node))
                .map(|(text, container)| container.push(|_| text.clone())),
        );
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        id: Id,
        (holder, number): (&Node, usize),
        holder_shape: &Shape,
        shape: Option<&Shape>,
        can_go: bool,
    ) {
        let (document, part) = (self.document, &holder.parts()[number]);
        let row = ui.horizontal_wrapped(|ui| {
            if can_go && ui.small_button("×").on_hover_text("Remove it").clicked() {
                self.wishes.splices.extend(
                    document.container(holder).into_iter().flat_map(|it| it.remove(number)),
                );
            }
            match holder_shape.form() {
                Form::List(_) => {
                    let before = number.checked_sub(1).map(|it| &holder.parts()[it]);
                    if let Some(before) = before
                        .filter(|_| ui.small_button("^").on_hover_text("Move it up").clicked())
                    {
                        self.wishes.splices.extend(
                            [(before, part), (part, before)]
                                .map(|(old, new)| document.replace(old, document.text_of(new))),
                        );
                    }
                    ui.weak(format!("{}.", number + 1));
                }
                Form::Map(keys, _) => {
                    _ = ui.push_id("key", |ui| {
                        self.show_value(ui, id.with("key"), &part.key_node(), Some(keys), 110.0)
                    })
                }
                _ => {
                    _ = ui.label(
                        egui::RichText::new(document.key_of(part)).color(ui.palette().accent),
                    )
                }
            }
            let width = (ui.available_size_before_wrap().x - 12.0).max(120.0);
            self.show_value(ui, id, part, shape, width)
        });
        let whole = part.key.start..part.value.end;
        if let Some(shape) = &row.inner {
            ui.indent(id, |ui| self.show_parts(ui, id, part, shape));
        }
        // The innermost row has had its turn first.
        if self.focus.take_if(|it| whole.contains(it)).is_some() {
            row.response.scroll_to_me(Some(egui::Align::Center));
        }
        self.show_findings(ui, whole);
    }

    /// Returns the text of a part that the builder adds.
    fn offer_part(&mut self, ui: &mut Ui, node: &Node, shape: &Shape) -> Option<String> {
        let document = self.document;
        let is_written = |key: &str| node.parts().iter().any(|it| document.key_of(it) == key);
        let add = format!(
            "Add to {}",
            Some(document.key_of(node)).filter(|it| !it.is_empty()).unwrap_or("it")
        );
        match shape.form() {
            Form::Struct(fields) if fields.iter().any(|it| !is_written(it.name)) => {
                let missing = || {
                    let mut names: Vec<_> =
                        fields.iter().map(|it| it.name).filter(|it| !is_written(it)).collect();
                    names.sort_unstable();
                    names
                };
                let picked = picker(ui, "Add a field", missing, &[])?;
                fields
                    .iter()
                    .find(|it| it.name == picked.name())
                    .map(|it| format!("{}: {}", it.name, it.shape.example()))
            }
            Form::Tuple(_, items) => items
                .get(node.parts().len())
                .filter(|_| ui.button(add).clicked())
                .map(Shape::example),
            Form::List(item) => self.offer_value(ui, &add, item),
            Form::Map(keys, values) => {
                let key = match keys.form() {
                    Form::Text(_) => picker(ui, add, Vec::new, &[document.key_of(node)])
                        .map(|it| quote(it.name())),
                    Form::Char => ui.button(add).clicked().then(|| {
                        ('a'..='z')
                            .chain('A'..='Z')
                            .map(|it| format!("'{it}'"))
                            .find(|it| !is_written(it))
                    })?,
                    _ => self.offer_value(ui, &add, keys),
                };
                Some(format!("{}: {}", key?, values.example()))
            }
            _ => None,
        }
    }
}
