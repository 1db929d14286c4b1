//! How many items a click moves.

use bevy::prelude::*;
use bevy_egui::egui::{DragValue, Ui};
use serde::Serialize;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use super::text::caption;
use crate::prelude::*;

/// How many items a left click moves at a bank, shop or trade, or crafts from a recipe. All panels share it.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct Quantity(pub u32);

impl Default for Quantity {
    fn default() -> Self {
        Self(1)
    }
}

impl Quantity {
    /// The count that stands for all that there is.
    pub const ALL: u32 = Stack::MAX;
    const PRESETS: [u32; 4] = [1, 5, 10, Self::ALL];

    /// Adds buttons and a field that change the quantity. Call it in a horizontal layout.
    pub fn picker(ui: &mut Ui, hud: &mut Hud) {
        let (mut count, all) = (hud.world.resource::<Self>().0, ui.tr("All"));
        // No separators, since the field must be able to read its own text back.
        let label_of =
            |count: u32| if count == Self::ALL { all.clone() } else { count.to_string() };
        ui.label(caption(ui, "How many"));
        for preset in Self::PRESETS {
            ui.selectable_value(&mut count, preset, label_of(preset));
        }
        let field = DragValue::new(&mut count)
            .range(1..=Self::ALL)
            .custom_formatter(|count, _| label_of(count as u32));
        ui.add(field).on_hover_text(ui.tr("Click to type a number"));
        hud.queue(move |world| world.insert_resource(Self(count)));
    }

    /// Menu choices that send `action` with a count: the selected quantity first, then the other presets.
    ///
    /// The menu translates the two verbs. The first has the placeholder `{count}`, and the second is for
    /// [all](Self::ALL), as in `[phrase!("Sell {count}"), phrase!("Sell all")]`.
    pub fn choices<A: Serialize + Clone + Send + Sync + 'static>(
        hud: &Hud,
        verbs: [Phrase; 2],
        stack: Stack,
        action: impl Fn(u32) -> A,
    ) -> Vec<Choice> {
        let name = Item::name_of(stack.item, hud.content);
        Self::counts(hud, verbs)
            .map(|(verb, count)| Choice::action(verb, name, action(count)))
            .collect()
    }

    /// The verb and the count of each of those [`choices`](Self::choices).
    pub fn counts(
        hud: &Hud,
        [some, all]: [Phrase; 2],
    ) -> impl Iterator<Item = (Phrase, u32)> + use<> {
        let chosen = hud.world.resource::<Self>().0;
        let counts = std::iter::once(chosen)
            .chain(Self::PRESETS.into_iter().filter(move |&it| it != chosen));
        counts.map(move |count| {
            (
                if count == Self::ALL { all.clone() } else { some.clone().with("count", count) },
                count,
            )
        })
    }
}
