use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock},
};

use bevy::prelude::*;
use tickrealm_art::theme::Theme;
use tickrealm_content::{TranslationSettings, prelude::*};
use tickrealm_core::prelude::*;

use super::{SiteDescription, SiteFile};
use crate::lock;

/// What anyone may see of each world, in the order in which players are offered them. It is a copy, so that no request
/// waits for a tick.
#[derive(Default)]
pub(crate) struct Published(Mutex<Vec<(String, Arc<PublicWorld>)>>);

pub(crate) struct PublicWorld {
    pub(crate) content: Content,
    pub(crate) translation: TranslationSettings,
    pub(crate) theme: Theme,
    media: OnceLock<BTreeMap<String, Id<Media>>>,
    files: OnceLock<[SiteFile; 2]>,
}

impl PublicWorld {
    pub(super) fn of(world: &World) -> Self {
        Self {
            content: world.resource::<Content>().clone(),
            translation: world.resource::<TranslationSettings>().clone(),
            theme: world.get_resource().cloned().unwrap_or_default(),
            media: OnceLock::new(),
            files: OnceLock::new(),
        }
    }

    /// The path and the contents of the file with this [name](Media::file_name).
    fn media(&self, name: &str) -> Option<(String, Arc<[u8]>)> {
        let index = || self.content.iter::<Media>().map(|(id, it)| (it.file_name(), id)).collect();
        let &id = self.media.get_or_init(index).get(name)?;
        Some((self.content.id_text(id).to_owned(), self.content.media(id)?.clone()))
    }

    pub(super) fn files(&self) -> &[SiteFile; 2] {
        self.files.get_or_init(|| SiteDescription::of_public(self).files())
    }
}

impl Published {
    pub(crate) fn update(&self, name: &str, world: &World) {
        let (public, mut all) = (Arc::new(PublicWorld::of(world)), lock(&self.0));
        match all.iter_mut().find(|it| it.0 == name) {
            Some(known) => known.1 = public,
            None => all.push((name.to_owned(), public)),
        }
    }

    pub(crate) fn remove(&self, name: &str) {
        lock(&self.0).retain(|it| it.0 != name);
    }

    /// Orders the worlds by the `place` of each name.
    pub(crate) fn sort(&self, mut place: impl FnMut(&str) -> usize) {
        lock(&self.0).sort_by_cached_key(|it| place(&it.0));
    }

    /// Where players go who name no world.
    pub(crate) fn first(&self) -> Option<Arc<PublicWorld>> {
        lock(&self.0).first().map(|it| it.1.clone())
    }

    pub(super) fn media(&self, name: &str) -> Option<(String, Arc<[u8]>)> {
        let all = lock(&self.0).clone();
        all.iter().find_map(|(_, world)| world.media(name))
    }
}
