use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock},
};

use bevy::prelude::*;
use tickrealm_art::theme::Theme;
use tickrealm_content::{TranslationSettings, prelude::*};
use tickrealm_core::prelude::*;

use super::{SiteDescription, SiteFile};
use crate::{Shared, lock};

/// What anyone may see of each world. Worlds put it here, so that no request waits for a tick or delays one.
#[derive(Default)]
pub(crate) struct Published(Mutex<BTreeMap<String, Arc<PublicWorld>>>);

pub(crate) struct PublicWorld {
    pub(crate) content: Content,
    pub(crate) translation: TranslationSettings,
    pub(super) theme: Theme,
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
        lock(&self.0).insert(name.to_owned(), Arc::new(PublicWorld::of(world)));
    }

    pub(crate) fn remove(&self, name: &str) {
        lock(&self.0).remove(name);
    }
}

impl Shared {
    fn public_worlds(&self) -> Vec<Arc<PublicWorld>> {
        let running: Vec<_> = lock(&self.running).iter().map(|it| it.name.clone()).collect();
        let published = lock(&self.published.0);
        running.iter().filter_map(|name| published.get(name).cloned()).collect()
    }

    /// Where players go who name no world.
    pub(crate) fn first_world(&self) -> Option<Arc<PublicWorld>> {
        self.public_worlds().into_iter().next()
    }

    pub(super) fn media(&self, name: &str) -> Option<(String, Arc<[u8]>)> {
        self.public_worlds().iter().find_map(|world| world.media(name))
    }
}
