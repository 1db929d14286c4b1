//! The parts of a screen, as content writes them.

use serde::Deserialize;
use tickrealm_art::Rgb;
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::Item;
use tickrealm_tiles::Search;

pub(super) const MAX_FIELD_CHARS: u16 = 200;

/// One piece of a screen. Its texts can hold terms, and all its numbers but `longest` are formulas.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Part {
    /// A line of text.
    Text(ContentText),
    /// A line of text that is shown as a heading.
    Heading(ContentText),
    /// A progress bar.
    Bar {
        /// The text that goes with the bar.
        label: ContentText,
        /// How far it is filled, as a formula.
        value: Formula<f64>,
        /// The value at which it is full, as a formula.
        max: Formula<f64>,
        /// The colour of the filled part.
        color: Option<Rgb>,
    },
    /// A slot that shows an item. With `then`, it is a button.
    Item {
        /// The item that it shows.
        item: Id<Item>,
        /// How many it shows, as a formula. The default is 1.
        count: Option<Formula<u32>>,
        /// Effects that happen when the slot is pressed.
        #[serde(default)]
        then: Effects,
    },
    /// A row with a slot for each item in the player's inventory.
    Carried {
        /// An item is shown only if these conditions hold for it.
        #[serde(default)]
        when: Conditions,
        /// Effects that happen when a slot is pressed. They are about the item in that slot.
        #[serde(default)]
        then: Effects,
    },
    /// A field in which the player enters a whole number.
    Number {
        /// A button's effects read the number as `event.NAME`.
        name: String,
        /// The text that goes with the field.
        label: ContentText,
        /// The least that may be entered, as a formula. The default is 0.
        #[serde(default)]
        min: Formula<i32>,
        /// The most that may be entered, as a formula.
        max: Formula<i32>,
        /// What the field holds at first, as a formula. The default is `min`.
        start: Option<Formula<i32>>,
    },
    /// A field in which the player enters a line of text.
    Field {
        /// A button's effects read the text as `event.NAME`.
        name: String,
        /// The text that goes with the field.
        label: ContentText,
        /// The most characters that may be entered, from 1 to 200.
        longest: u16,
        /// What the field holds at first, as a formula. Without it, the field starts empty.
        #[serde(default)]
        start: Formula<FormulaValue>,
    },
    /// A button.
    Button {
        /// The text on the button.
        label: ContentText,
        /// It is greyed out unless these conditions hold.
        #[serde(default)]
        when: Conditions,
        /// Effects that happen when it is pressed.
        #[serde(default)]
        then: Effects,
    },
    /// Shows parts side by side.
    Row(Vec<Part>),
    /// Shows the first list of parts if the conditions hold, and otherwise the second, which may be left out:
    /// `If([Flag("won")], [Text("Well done.")])`.
    If(Conditions, Vec<Part>, #[serde(default)] Vec<Part>),
    /// Shows the parts once for each entry of a list or a map that a script has stored, as in
    /// `List("world.scores", [Text("{event.entry}")])`. `event.entry` is the entry, and `event.key` is its number from
    /// 1, or its name. If the entry is a map, its fields are under `event` too.
    List(Formula<FormulaValue>, Vec<Part>),
    /// Shows the parts once for each entity that a search finds. That entity is their target.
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
