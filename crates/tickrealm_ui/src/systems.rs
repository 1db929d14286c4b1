//! The names of the systems that this crate orders others against.

pub(crate) const USE_ON: &str = "ui.use_on";
pub(crate) const CLOSE_SETTINGS: &str = "ui.close_settings";
pub(crate) const EXAMINE_PILES: &str = "ui.examine_piles";
pub(crate) const VIRTUAL_KEYBOARD: &str = "ui.keypad";
