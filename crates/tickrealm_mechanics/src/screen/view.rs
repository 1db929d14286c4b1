//! Fills in a screen for one player.

use std::hash::{Hash, Hasher};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::{carried_item, prelude::*};
use xxhash_rust::xxh3::Xxh3;

use super::{ScreenLayout, ScreenPlace, layout::Part};

/// A screen shows no more than this many parts.
const MAX_PARTS: usize = 500;

/// A screen as one player sees it. Its texts are in their language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScreenView {
    /// Which screen.
    pub screen: Id<ScreenLayout>,
    /// Where it is drawn.
    pub place: ScreenPlace,
    /// Its title, which may be empty.
    pub title: String,
    /// What it shows, from the top. The widgets of one row stand side by side.
    pub rows: Vec<Vec<Widget>>,
}

/// One thing on a [`ScreenView`]. A `button` is what a [`PressButton`](crate::PressButton) names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is the part of that name, filled in")]
#[non_exhaustive]
pub enum Widget {
    Text(String),
    Heading(String),
    Bar { label: String, value: f32, max: f32, color: Option<[u8; 3]> },
    Item { stack: Stack, data: ItemData, button: Option<u32> },
    Number { name: String, label: String, min: i32, max: i32, start: i32 },
    Field { name: String, label: String, longest: u16, start: String },
    Button { label: String, button: Option<u32> },
}

/// What pressing a button does.
pub(super) struct Press<'a> {
    pub(super) button: u32,
    pub(super) effects: &'a Effects,
    pub(super) context: EffectContext,
}

struct Renderer<'a> {
    rows: Vec<Vec<Widget>>,
    presses: Vec<Press<'a>>,
    parts_left: usize,
    is_in_row: bool,
}

/// The screen `id` for the subject of `scope`, and what each of its buttons does.
pub(super) fn render<'a>(
    scope: &Scope<'a>,
    id: Id<ScreenLayout>,
) -> Option<(ScreenView, Vec<Press<'a>>)> {
    let layout = scope.content().get::<ScreenLayout>(id)?;
    let mut renderer =
        Renderer { rows: Vec::new(), presses: Vec::new(), parts_left: MAX_PARTS, is_in_row: false };
    // With the edition in each button's number, a press from before an edit finds nothing.
    renderer.parts(&layout.parts, scope, scope.content().edition(id)?);
    renderer.rows.retain(|row| !row.is_empty());
    let title = layout.title.as_ref().map(|it| translated(it, scope)).unwrap_or_default();
    Some((
        ScreenView { screen: id, place: layout.place, title, rows: renderer.rows },
        renderer.presses,
    ))
}

fn translated(text: &ContentText, scope: &Scope) -> String {
    PlayerLanguage::translate(scope.subject(), text.fill(scope))
}

/// A button is numbered by its place in the layout and by what its row shows. So when a list shifts under a player's
/// finger, the press still means the entry that they saw, or nothing.
fn extended(key: u64, step: impl Hash) -> u64 {
    let mut hasher = Xxh3::with_seed(key);
    step.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Renderer<'a> {
    fn parts(&mut self, parts: &'a [Part], scope: &Scope, key: u64) {
        for (number, part) in (0_u32..).zip(parts) {
            let Some(left) = self.parts_left.checked_sub(1) else { return };
            self.parts_left = left;
            self.part(part, scope, extended(key, number));
        }
    }

    fn part(&mut self, part: &'a Part, scope: &Scope, key: u64) {
        let text = |text| translated(text, scope);
        let widget = match part {
            Part::Text(it) => Widget::Text(text(it)),
            Part::Heading(it) => Widget::Heading(text(it)),
            Part::Bar { label, value, max, color } => Widget::Bar {
                label: text(label),
                value: value.get(scope) as f32,
                max: max.get(scope) as f32,
                color: color.map(|it| it.0),
            },
            Part::Item { item, count, then } => Widget::Item {
                stack: Stack::new(*item, count.as_ref().map_or(1, |it| it.get(scope))),
                data: default(),
                button: (!then.is_empty()).then(|| self.button(key, then, scope)),
            },
            Part::Number { name, label, min, max, start } => {
                let min = min.get(scope);
                let max = max.get(scope).max(min);
                let start = start.as_ref().map_or(min, |it| it.get(scope).clamp(min, max));
                Widget::Number { name: name.clone(), label: text(label), min, max, start }
            }
            Part::Field { name, label, longest, start } => {
                let start = start
                    .get(scope)
                    .text()
                    .unwrap_or_default()
                    .chars()
                    .take((*longest).into())
                    .collect();
                Widget::Field { name: name.clone(), label: text(label), longest: *longest, start }
            }
            Part::Button { label, when, then } => Widget::Button {
                label: text(label),
                button: when.holds_in(scope).then(|| self.button(key, then, scope)),
            },
            Part::Carried { when, then } => {
                return self.row(|it| it.carried(when, then, scope, key));
            }
            Part::Row(parts) => return self.row(|it| it.parts(parts, scope, key)),
            Part::If(when, then, otherwise) => {
                let holds = when.holds_in(scope);
                return self.parts(
                    if holds { then } else { otherwise },
                    scope,
                    extended(key, holds),
                );
            }
            Part::List(entries, parts) => return self.list(entries.get(scope), parts, scope, key),
            Part::Each(search, parts) => {
                for found in search.run(scope).0.into_iter().take(MAX_PARTS) {
                    let mut context = scope.context().clone();
                    context.target = scope.world().get(found).copied();
                    self.parts(parts, &scope.with_context(&context), extended(key, context.target));
                }
                return;
            }
        };
        self.add(widget);
    }

    fn add(&mut self, widget: Widget) {
        match self.rows.last_mut().filter(|_| self.is_in_row) {
            Some(row) => row.push(widget),
            None => self.rows.push(vec![widget]),
        }
    }

    fn row(&mut self, fill: impl FnOnce(&mut Self)) {
        let was_in_row = std::mem::replace(&mut self.is_in_row, true);
        if !was_in_row {
            self.rows.push(Vec::new());
        }
        fill(self);
        self.is_in_row = was_in_row;
    }

    fn button(&mut self, key: u64, effects: &'a Effects, scope: &Scope) -> u32 {
        self.presses
            .push_mut(Press { button: key as u32, effects, context: scope.context().clone() })
            .button
    }

    fn carried(&mut self, when: &Conditions, then: &'a Effects, scope: &Scope, key: u64) {
        let Some(bag) = scope.subject().get::<Inventory>() else { return };
        for (slot, stack) in bag.iter() {
            let context = scope.context().clone().with_item(carried_item(
                scope.world(),
                scope.subject().id(),
                slot,
            ));
            let (scope, data) =
                (scope.with_context(&context), bag.data(slot).cloned().unwrap_or_default());
            if self.parts_left > 0 && when.holds_in(&scope) {
                let key = extended(
                    key,
                    (slot as u32, stack.item.index() as u32, stack.noted, format!("{data:?}")),
                );
                let button = (!then.is_empty()).then(|| self.button(key, then, &scope));
                self.add(Widget::Item { stack, data, button });
                self.parts_left -= 1;
            }
        }
    }

    /// Each entry is `event.entry`, and its number or its name is `event.key`. The fields of one that is a map are
    /// under `event` too.
    fn list(&mut self, entries: FormulaValue, parts: &'a [Part], scope: &Scope, key: u64) {
        let entries: Vec<_> = match entries {
            FormulaValue::Collection(DataValue::List(all)) => {
                (1..).map(DataValue::Int).zip(all).collect()
            }
            FormulaValue::Collection(DataValue::Map(all)) => {
                all.into_iter().map(|(name, it)| (DataValue::Text(name), it)).collect()
            }
            _ => Vec::new(),
        };
        for (name, entry) in entries.into_iter().take(MAX_PARTS) {
            let (mut context, key) =
                (scope.context().clone(), extended(key, format!("{name:?}{entry:?}")));
            if let DataValue::Map(fields) = &entry {
                context.values.extend(fields.clone());
            }
            context.values.extend([("key".to_owned(), name), ("entry".to_owned(), entry)]);
            self.parts(parts, &scope.with_context(&context), key);
        }
    }
}
