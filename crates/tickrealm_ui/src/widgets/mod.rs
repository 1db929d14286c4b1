//! The widgets that the built-in panels are made of, for a game's own panels.
//!
//! They take their colours from the game's theme. Each says whether it translates the text that it is given.
//! Translate other text with [`HudContext::tr`](crate::HudContext::tr).
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_items::prelude::*;
//! use tickrealm_ui::{egui, prelude::*, widgets};
//!
//! #[derive(Component)]
//! struct Pouch(Vec<Stack>);
//!
//! fn show_pouch(ui: &mut egui::Ui, hud: &mut Hud, pouch: &Pouch) {
//!     ui.label(widgets::heading(ui, "Your pouch"));
//!     widgets::grid(ui, 4, &pouch.0, |ui, &stack| {
//!         let slot = widgets::slot(ui, hud, Some(stack), egui::Sense::click());
//!         widgets::item_actions(&slot, hud, stack, None, |_| Vec::new());
//!     });
//! }
//!
//! App::new().declare_panel(Panel::tab("my_game.pouch", "Shows the pouch.", "Pouch"), show_pouch);
//! ```

mod bars;
mod buttons;
mod containers;
mod icon;
mod item_tooltip;
mod items;
mod on_screen;
mod quantity;
mod text;
mod window_frame;

pub use self::{
    bars::{gauge, gauge_button, gauge_with_icon, paint_bar},
    buttons::{close_button, picker, row, row_with_icon, sized_button, tabs},
    containers::{anchored_window, grid, popup_frame, scroll_area},
    icon::{icon_named, paint_badge, paint_icon, seconds_until, short_time},
    items::{SLOT_SIZE, drag, item_actions, list_amounts, paint_stack, slot, unique_item_actions},
    on_screen::for_each_on_screen,
    quantity::Quantity,
    text::{caption, heading, outlined_text, text_field, truncated_text},
    window_frame::window_frame,
};
pub(crate) use self::{
    buttons::{TabButton, icon_tabs},
    containers::{fixed_scroll_area, show_scrolling},
    item_tooltip::{MenuItem, stat_figure},
    items::examine,
    text::{outlined_heading, signed},
    window_frame::window_padding,
};
