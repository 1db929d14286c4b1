use serde::Deserialize;
use tickrealm_art::Rgb;
use tickrealm_core::prelude::*;
use tickrealm_items::Item;

/// How a status or an ability is pictured. With neither a model nor an item, it is the first letters of its name.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Icon {
    /// The background.
    pub color: Option<Rgb>,
    /// A model to draw on it.
    pub model: Option<Id<Model>>,
    /// An item to draw on it.
    pub item: Option<Id<Item>>,
}
