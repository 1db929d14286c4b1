//! Synthesises or decodes sounds in the background, and caches them.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    tasks::{Task, TaskPool, TaskPoolBuilder, block_on, futures::check_ready},
};
use kira::sound::static_sound::StaticSoundData;
use tickrealm_art::{prelude::*, sound::SoundRule};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::{Mixer, audio_spec, clip, mixer::decibels, prelude::*};

/// When the cache grows past this, long sounds that are not playing are evicted.
const BUDGET_BYTES: usize = 96 << 20;
const LONG_BYTES: usize = 1 << 20;

/// A pool of its own, because a tune takes seconds to synthesise and would hold up rendering on Bevy's pools.
static WORKERS: LazyLock<TaskPool> =
    LazyLock::new(|| TaskPoolBuilder::new().num_threads(2).thread_name("sounds".into()).build());

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Playback {
    Once,
    Loop,
}

enum Clip {
    Loading(Task<Result<StaticSoundData, String>>),
    Ready(Box<StaticSoundData>),
    Broken,
}

#[derive(Resource, Default)]
struct Clips(BTreeMap<(Id<Sound>, Playback), Clip>);

impl Clips {
    fn trim(&mut self) {
        let bytes = |clip: &Clip| match clip {
            Clip::Ready(data) => size_of_val(&*data.frames),
            _ => 0,
        };
        let is_idle = |clip: &Clip| match clip {
            Clip::Ready(data) => Arc::strong_count(&data.frames) == 1,
            _ => false,
        };
        if self.0.values().map(bytes).sum::<usize>() > BUDGET_BYTES {
            self.0.retain(|_, clip| bytes(clip) < LONG_BYTES || !is_idle(clip));
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct SoundBank<'w> {
    clips: ResMut<'w, Clips>,
    library: ResMut<'w, MediaLibrary>,
    notices: MessageWriter<'w, Notice>,
    output: Res<'w, SoundOutput>,
    content: Res<'w, Content>,
    catalog: Res<'w, Catalog>,
}

impl SoundBank<'_> {
    /// The sound at its volume. Until it is ready, this asks for it and returns `None`.
    pub(crate) fn get(&mut self, id: Id<Sound>, playback: Playback) -> Option<StaticSoundData> {
        let key = (id, playback);
        self.prepare(id, playback);
        if let Clip::Loading(task) = self.clips.0.get_mut(&key)?
            && let Some(made) = match *self.output {
                SoundOutput::Samples => Some(block_on(task)),
                _ => check_ready(task),
            }
        {
            let made = made.map(Box::new);
            let clip = made.map_or_else(|error| self.report(id, &error), Clip::Ready);
            self.clips.trim();
            self.clips.0.insert(key, clip);
        }
        let Clip::Ready(data) = self.clips.0.get(&key)? else { return None };
        let data = data.volume(decibels(self.content.get::<Sound>(id)?.volume));
        Some(if playback == Playback::Loop { data.loop_region(..) } else { data })
    }

    fn prepare(&mut self, id: Id<Sound>, playback: Playback) -> Option<()> {
        if !self.clips.0.contains_key(&(id, playback)) {
            let sound = self.content.get::<Sound>(id)?;
            let task = if let Some(file) = sound.file {
                let bytes = self.library.get(file, &self.content)?;
                WORKERS.spawn(clip::decode(bytes))
            } else {
                let (sound, content) = (sound.clone(), self.content.clone());
                WORKERS.spawn(async move { Ok(clip::synthesise(&sound, &content, playback).await) })
            };
            self.clips.0.insert((id, playback), Clip::Loading(task));
        }
        Some(())
    }

    pub(crate) fn is_broken(&self, id: Id<Sound>, playback: Playback) -> bool {
        matches!(self.clips.0.get(&(id, playback)), Some(Clip::Broken))
    }

    fn report(&mut self, id: Id<Sound>, error: &str) -> Clip {
        let name = self.content.id_text(id);
        let text = phrase!(
            "The sound `{name}` cannot be played: {error}.",
            name = name,
            error = phrase!(error)
        );
        warn!("{}", printable(&text.untranslated()));
        self.notices.write(Notice(printable(&self.catalog.tr(text))));
        Clip::Broken
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Clips>().declare_system(
        audio_spec("audio.stock", "Preloads the sounds that sound rules play.", -10),
        preload,
    );
}

fn preload(mut bank: SoundBank, _: If<Res<Mixer>>) {
    if !bank.content.is_changed() {
        return;
    }
    bank.clips.0.clear();
    if *bank.output == SoundOutput::Device {
        let content = bank.content.clone();
        for &sound in content.iter::<SoundRule>().flat_map(|(_, rule)| &rule.play) {
            bank.prepare(sound, Playback::Once);
        }
    }
}
