//! The widget for each form of value.

use tickrealm_art::Rgb;
use tickrealm_content::{Form, Shape, read_ron};
use tickrealm_tiles::prelude::*;
use tickrealm_ui::{
    egui::{Id, RichText, Ui},
    prelude::*,
};

use super::{FormView, MAX_ROWS, Node, Writing};
use crate::{
    DefinitionKey,
    client::picker::{Picked, picker},
    ron_text::{quote, tile_text},
};

const NUMBER_WIDTH: f32 = 52.0;
const INLINE_WIDTH: f32 = 120.0;

fn is_single(shape: &Shape) -> bool {
    !matches!(
        shape.form(),
        Form::List(_) | Form::Map(..) | Form::Struct(_) | Form::Tuple(..) | Form::Unknown
    )
}

/// What a picker's button says.
fn chosen(ui: &Ui, name: &str) -> RichText {
    if name.is_empty() { RichText::new("Choose…").color(ui.palette().bad) } else { name.into() }
}

impl FormView<'_> {
    /// Draws what fits on the value's own row. If its parts need rows of their own, it returns their shape.
    pub(super) fn show_value(
        &mut self,
        ui: &mut Ui,
        id: Id,
        node: &Node,
        shape: Option<&Shape>,
        width: f32,
    ) -> Option<Shape> {
        let (document, text) = (self.document, self.document.text_of(node));
        let (string, has_rows) =
            (read_ron::<String>(text), node.parts.as_ref().is_some_and(|it| it.len() <= MAX_ROWS));
        let mut type_as = |view: &mut Self, writing, width| {
            view.typing.show(ui, id, (document, node), writing, width)
        };
        // What is written otherwise than its form expects is shown as the RON that it is.
        match (shape.map_or(&Form::Unknown, Shape::form), string) {
            (Form::Unit, _) if text == "()" => {}
            (Form::Integer | Form::Float, _) if node.parts.is_none() => {
                type_as(self, Writing::Number, NUMBER_WIDTH)
            }
            (Form::NumberOrText, _) if node.parts.is_none() => {
                type_as(self, Writing::NumberOrString, width)
            }
            (Form::Text(_), Some(name)) if self.names_node(node) => {
                self.show_node_name(ui, node, &name)
            }
            (Form::Text(_), Some(_)) => type_as(self, Writing::String, width),
            (Form::Bool, _) if matches!(text, "true" | "false") => {
                let mut is_on = text == "true";
                self.wishes.splices.extend(
                    ui.checkbox(&mut is_on, "")
                        .changed()
                        .then(|| document.replace(node, is_on.to_string())),
                );
            }
            (Form::Color, Some(color)) => {
                type_as(self, Writing::String, 70.0);
                self.show_color(ui, id, node, Rgb::try_from(color).unwrap_or_default());
            }
            (&Form::Reference(kind), Some(name)) => self.show_reference(ui, node, kind, &name),
            (Form::List(_), _) if has_rows && text.starts_with('[') => return shape.cloned(),
            (Form::Map(..), _) if has_rows && text.starts_with('{') => return shape.cloned(),
            (Form::Struct(_), _) if has_rows && !text.starts_with("Some") => return shape.cloned(),
            (Form::Tuple(name, items), _) if has_rows && !text.starts_with("Some") => {
                let is_tile = *name == "Tile";
                if !(items.iter().all(is_single) && (is_tile || node.parts().len() == items.len()))
                {
                    return shape.cloned();
                }
                for (number, (part, item)) in node.parts().iter().zip(items).enumerate() {
                    self.show_inline(ui, id.with(number), part, item, INLINE_WIDTH);
                }
                is_tile.then(|| self.show_tile_buttons(ui, node));
            }
            (Form::Choice(choices), _) if !text.starts_with("Some") => {
                return self.show_choice(ui, id, node, choices, width);
            }
            (Form::Char, _) => type_as(self, Writing::Raw, 36.0),
            _ => type_as(self, Writing::Raw, width),
        }
        None
    }

    /// For a value that has no rows to put its parts in.
    fn show_inline(&mut self, ui: &mut Ui, id: Id, node: &Node, shape: &Shape, width: f32) {
        if self.show_value(ui, id, node, Some(shape), width).is_some() {
            self.typing.show(ui, id.with("raw"), (self.document, node), Writing::Raw, width);
        }
    }

    fn show_choice(
        &mut self,
        ui: &mut Ui,
        id: Id,
        node: &Node,
        choices: &[(&'static str, Shape)],
        width: f32,
    ) -> Option<Shape> {
        let name = self.document.text_of(node).split(['(', '/']).next().unwrap_or_default().trim();
        let picked = picker(ui, chosen(ui, name), || choices.iter().map(|it| it.0).collect(), &[]);
        let new = picked
            .and_then(|picked| choices.iter().find(|it| it.0 == picked.name() && it.0 != name));
        self.wishes
            .splices
            .extend(new.map(|(name, shape)| self.document.replace(node, shape.example_as(name))));

        let (_, shape) = choices.iter().find(|it| it.0 == name)?;
        match (shape.form(), node.parts()) {
            (Form::Unit, _) => None,
            (Form::Struct(_) | Form::Tuple(..), _) => {
                self.show_value(ui, id.with(name), node, Some(shape), width)
            }
            (_, [only]) if is_single(shape) && !matches!(shape.form(), Form::Choice(_)) => {
                self.show_inline(
                    ui,
                    id.with(name),
                    only,
                    shape,
                    (ui.available_size_before_wrap().x - 12.0).max(INLINE_WIDTH),
                );
                None
            }
            _ => Some(shape.in_brackets()),
        }
    }

    /// The ids of a kind, and the groups in which a new one can be made.
    fn pick_reference(&mut self, ui: &mut Ui, label: RichText, kind: &str) -> Option<String> {
        let groups: Vec<_> =
            self.groups.iter().filter(|it| it.kind == kind).map(|it| it.name).collect();
        let ids = || {
            let mut ids: Vec<_> = groups
                .iter()
                .chain(groups.is_empty().then_some(&kind))
                .flat_map(|it| self.link.ids(it))
                .map(String::as_str)
                .collect();
            ids.sort_unstable();
            ids
        };
        let picked = picker(ui, label, ids, &groups)?;
        if let Picked::New(id, group) = &picked {
            self.wishes.define = Some(DefinitionKey::new(groups[*group], id));
        }
        Some(quote(picked.name()))
    }

    fn show_reference(&mut self, ui: &mut Ui, node: &Node, kind: &str, name: &str) {
        let picked = self.pick_reference(ui, chosen(ui, name), kind);
        self.wishes.splices.extend(picked.map(|it| self.document.replace(node, it)));
        let group = self
            .groups
            .iter()
            .find(|it| it.kind == kind && self.link.ids(it.name).iter().any(|id| id == name));
        if let Some(group) = group.filter(|_| ui.small_button("Open").clicked()) {
            self.wishes.open = Some(DefinitionKey::new(group.name, name));
        }
    }

    /// A button that gives the text of a new value.
    pub(super) fn offer_value(
        &mut self,
        ui: &mut Ui,
        label: &str,
        shape: &Shape,
    ) -> Option<String> {
        match shape.form() {
            Form::Reference(kind) => self.pick_reference(ui, label.into(), kind),
            Form::Choice(choices) => {
                let picked = picker(ui, label, || choices.iter().map(|it| it.0).collect(), &[])?;
                choices
                    .iter()
                    .find(|it| it.0 == picked.name())
                    .map(|(name, shape)| shape.example_as(name))
            }
            _ => ui.button(label).clicked().then(|| shape.example()),
        }
    }

    /// A dialogue's nodes are not definitions, so their type does not say that `node` and `next` name one.
    fn names_node(&self, node: &Node) -> bool {
        matches!(self.document.key_of(node), "node" | "next")
            && self.document.field(&self.document.root, "nodes").is_some()
    }

    fn show_node_name(&mut self, ui: &mut Ui, node: &Node, name: &str) {
        let document = self.document;
        let names: Vec<_> = document
            .list(&document.root, "nodes")
            .iter()
            .map(|it| document.string_at(&it.key))
            .collect();
        let Some(picked) =
            picker(ui, chosen(ui, name), || names.iter().map(String::as_str).collect(), &["nodes"])
        else {
            return;
        };
        self.wishes.splices.push(document.replace(node, quote(picked.name())));
        if let Picked::New(name, _) = picked {
            let nodes =
                document.field(&document.root, "nodes").and_then(|it| document.container(it));
            self.wishes
                .splices
                .extend(nodes.map(|it| it.push(|_| format!("{}: (says: \"\")", quote(&name)))));
        }
    }

    /// The colour is written when the builder lets go, since each patch loads the content.
    fn show_color(&mut self, ui: &mut Ui, id: Id, node: &Node, written: Rgb) {
        let Rgb(mut color) = ui.data(|it| it.get_temp(id)).unwrap_or(written);
        ui.color_edit_button_srgb(&mut color);
        if ui.input(|it| it.pointer.any_down()) {
            ui.data_mut(|it| it.insert_temp(id, Rgb(color)));
        } else {
            ui.data_mut(|it| it.remove::<Rgb>(id));
            self.wishes.splices.extend(
                (Rgb(color) != written)
                    .then(|| self.document.replace(node, quote(&String::from(Rgb(color))))),
            );
        }
    }

    fn show_tile_buttons(&mut self, ui: &mut Ui, node: &Node) {
        if ui
            .small_button("Here")
            .on_hover_text("Takes the tile in the middle of the view")
            .clicked()
        {
            self.wishes.splices.push(self.document.replace(node, tile_text(self.here)));
        }
        if ui.small_button("Show").clicked() {
            self.wishes.look_at = read_ron::<Tile>(self.document.text_of(node));
        }
    }
}
