//! Text that players read, and its translation. As in gettext, the source text is the key.

mod catalog;
mod phrase;
mod plural;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    catalog::{Catalog, CatalogEntries, placeholders},
    phrase::{IntoPhrase, Phrase, PhraseValue, translatable, translatable_verb},
    plural::PluralRule,
};

/// What an entity's `Name` was made from, if that has values, as "Ada's headstone" has. Clients translate this in its
/// place.
#[derive(Component, Clone, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct NamePhrase(pub Phrase);

/// On a server, the catalogue of a player's language. A player who reads the source language has none.
///
/// [`Outbox::tell`](crate::Outbox::tell) translates by itself. Use this for text that goes into a component.
#[derive(Component, Clone, Debug, Deref, Reflect)]
#[reflect(Component)]
pub struct PlayerLanguage(pub Catalog);

impl PlayerLanguage {
    /// `text` in the language of `player`.
    pub fn translate(player: EntityRef, text: impl IntoPhrase) -> String {
        match player.get::<Self>() {
            Some(language) => language.tr(text),
            None => text.into_phrase().untranslated(),
        }
    }
}
