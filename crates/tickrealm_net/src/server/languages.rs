//! Gives each client the language that it asks for.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::{TranslationSettings, prelude::*};
use tickrealm_core::{prelude::*, wire::encode_into};

use super::Connections;
use crate::protocol::{self, ToClient};

#[derive(Default)]
pub(super) struct ClientLanguage {
    wanted: Vec<String>,
    /// The whole catalogue, secrets included.
    pub(super) catalog: Catalog,
}

impl ClientLanguage {
    /// Keeps only what can count, so that a client cannot make the server hold more.
    pub(super) fn set_wanted(&mut self, wanted: Vec<String>) {
        let tags = wanted.into_iter().filter(|it| it.len() <= TranslationSettings::MAX_TAG_BYTES);
        self.wanted = tags.take(TranslationSettings::MAX_WANTED).collect();
    }

    /// Chooses the client's language, and adds the record that gives it the catalogue to `frame`.
    pub(super) fn choose(
        &mut self,
        content: &Content,
        settings: &TranslationSettings,
        frame: &mut Vec<u8>,
    ) {
        let languages = content.languages();
        let chosen = settings.choose(languages, &self.wanted);
        let mut bytes = Vec::new();
        encode_into(&(languages.names(), &chosen.public), &mut bytes);
        protocol::write(frame, &ToClient::Catalog(&bytes));
        self.catalog = chosen.catalog.clone();
    }
}

/// Keeps the [`PlayerLanguage`] of each character the same as its client's language.
pub(super) fn update_characters(world: &mut World) {
    for (character, language) in world.resource_mut::<Connections>().take_language_changes() {
        let Some(character) = world.resource::<EntityIndex>().get(character) else { continue };
        match language.is_empty() {
            true => world.entity_mut(character).remove::<PlayerLanguage>(),
            false => world.entity_mut(character).insert(PlayerLanguage(language)),
        };
    }
}

/// One catalogue for each language that a player in this world reads, other than the source language.
pub(super) fn in_use(world: &World) -> Vec<Catalog> {
    let Some(mut players) = world.try_query::<&PlayerLanguage>() else { return Vec::new() };
    let mut by_tag = BTreeMap::new();
    by_tag.extend(players.iter(world).map(|it| (it.language(), &it.0)));
    by_tag.into_values().cloned().collect()
}
