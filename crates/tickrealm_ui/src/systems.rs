//! The names of the systems that others are ordered against.

pub(crate) const USE_ON: &str = "ui.use_on";
pub(crate) const CLOSE_SETTINGS: &str = "ui.close_settings";
pub(crate) const EXAMINE_PILES: &str = "ui.examine_piles";
/// The first of the HUD's systems to read the controls. One that keeps them from the HUD runs before it.
pub const VIRTUAL_KEYBOARD: &str = "ui.keypad";
