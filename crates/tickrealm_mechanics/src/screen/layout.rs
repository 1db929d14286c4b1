//! The parts of a screen, as content writes them.

use serde::Deserialize;
use tickrealm_art::Rgb;
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::Item;
use tickrealm_tiles::Search;

pub(super) const MAX_FIELD_CHARS: u16 = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Part {
    Text(ContentText),
    Heading(ContentText),
    Bar {
        label: ContentText,
        value: Formula<f64>,
        max: Formula<f64>,
        color: Option<Rgb>,
    },
    /// A slot that shows an item. With `then` it can be pressed.
    Item {
        item: Id<Item>,
        count: Option<Formula<u32>>,
        #[serde(default)]
        then: Effects,
    },
    /// A slot for each item of the inventory for which `when` holds.
    Carried {
        #[serde(default)]
        when: Conditions,
        #[serde(default)]
        then: Effects,
    },
    Number {
        name: String,
        label: ContentText,
        #[serde(default)]
        min: Formula<i32>,
        max: Formula<i32>,
        start: Option<Formula<i32>>,
    },
    Field {
        name: String,
        label: ContentText,
        longest: u16,
        #[serde(default)]
        start: Formula<FormulaValue>,
    },
    Button {
        label: ContentText,
        /// It is greyed out unless these hold.
        #[serde(default)]
        when: Conditions,
        #[serde(default)]
        then: Effects,
    },
    Row(Vec<Part>),
    If(Conditions, Vec<Part>, #[serde(default)] Vec<Part>),
    /// The parts, once for each entry of a stored list or map.
    List(Formula<FormulaValue>, Vec<Part>),
    /// The parts, once for each entity that is found. That is their target.
    Each(Search, Vec<Part>),
}

impl Part {
    pub(super) fn check(&self, check: &mut Check) {
        match self {
            Self::Text(label)
            | Self::Heading(label)
            | Self::Bar { label, .. }
            | Self::Number { label, .. }
            | Self::Button { label, .. } => {
                label.check(check);
            }
            Self::Field { label, longest, .. } => {
                label.check(check);
                check.within("longest", *longest, 1..=MAX_FIELD_CHARS);
            }
            Self::Row(parts) | Self::List(_, parts) | Self::Each(_, parts) => {
                parts.iter().for_each(|it| it.check(check))
            }
            Self::If(_, then, otherwise) => {
                then.iter().chain(otherwise).for_each(|it| it.check(check))
            }
            Self::Item { .. } | Self::Carried { .. } => {}
        }
    }
}
