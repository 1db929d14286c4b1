//! Downloads media to clients in small pieces, so that the game's own frames are never delayed for long.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use crate::systems::SYNC;
use bevy::{
    prelude::*,
    tasks::{Task, futures::check_ready},
};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

const PIECE_BYTES: usize = 128 << 10;
/// The most pieces in each send, for all clients together.
const MAX_PIECES: usize = 8;
/// A request is lost if the link drops, so it is repeated after this long.
const RETRY_AFTER: Duration = Duration::from_secs(10);

/// The most files that a [`MediaDownloader`] is given at once.
const MAX_DOWNLOADS: usize = 6;

/// On a client, another way to get a file, such as HTTP. If it gives nothing or the wrong bytes, the file comes over
/// the link after all.
#[derive(Resource)]
pub struct MediaDownloader(pub fn(Media) -> Task<Option<Vec<u8>>>);

/// A client's media. A file comes from its own [`ContentSource`] if that has the same one, as in single
/// player, and otherwise from the server.
#[derive(Resource, Default)]
pub struct MediaLibrary {
    /// Keyed by hash, so that files survive a reconnection.
    files: BTreeMap<u64, Arc<[u8]>>,
    wanted: VecDeque<(Id<Media>, Media)>,
    /// The bytes received so far of the first file in `wanted`.
    partial: Vec<u8>,
    asked_at: Option<Duration>,
    finished_bytes: usize,
    /// The [`MediaDownloader`]'s work on wanted files, by hash. `None` once it has failed.
    downloads: BTreeMap<u64, Option<Task<Option<Vec<u8>>>>>,
}

impl MediaLibrary {
    /// The contents of a file. Until it has arrived, this requests it and returns `None`.
    pub fn get(&mut self, id: Id<Media>, content: &Content) -> Option<Arc<[u8]>> {
        let &media = content.get::<Media>(id)?;
        let file = self.files.get(&media.hash).cloned();
        if file.is_none() && self.wanted.iter().all(|it| it.1 != media) {
            self.wanted.push_back((id, media));
        }
        file
    }

    /// The contents of a file, if they are here. Unlike [`get`](Self::get), it asks for nothing.
    pub fn cached(&self, id: Id<Media>, content: &Content) -> Option<Arc<[u8]>> {
        self.files.get(&content.get::<Media>(id)?.hash).cloned()
    }

    /// Adds a file that has come some other way.
    pub fn insert(&mut self, contents: Vec<u8>) {
        self.files.insert(Media::of(&contents).hash, contents.into());
    }

    /// The [hash](Media::hash) of each file that is here.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.files.keys().copied()
    }

    /// The bytes received and the total bytes requested, counted since the download queue was last empty.
    pub fn progress(&self) -> (usize, usize) {
        // The sizes come from the server and are not trusted, so the sum saturates.
        let sizes = self.wanted.iter().map(|(_, media)| media.bytes);
        let in_all = sizes.fold(self.finished_bytes, usize::saturating_add);
        (self.finished_bytes + self.partial.len(), in_all)
    }

    /// Starts on the next wanted files, and finishes the first if it has come. Returns whether that is still to come.
    fn poll_downloads(&mut self, downloader: &MediaDownloader) -> bool {
        while let Some(&(_, first)) = self.wanted.front() {
            for &(_, media) in self.wanted.iter().take(MAX_DOWNLOADS) {
                self.downloads.entry(media.hash).or_insert_with(|| Some((downloader.0)(media)));
            }
            let Some(Some(task)) = self.downloads.get_mut(&first.hash) else { break };
            let Some(contents) = check_ready(task) else { return true };
            self.downloads.insert(first.hash, None);
            if let Some(contents) = contents.filter(|it| Media::of(it) == first) {
                self.finish(contents);
            }
        }
        false
    }

    fn finish(&mut self, contents: Vec<u8>) {
        if let Some((_, media)) = self.wanted.pop_front() {
            self.finished_bytes =
                if self.wanted.is_empty() { 0 } else { self.finished_bytes + media.bytes };
            self.downloads.remove(&media.hash);
            self.files.insert(media.hash, contents.into());
        }
    }
}

/// Action: ask for the piece of a file that starts at this byte.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fetch(Id<Media>, usize);

#[derive(Message, Serialize, Deserialize)]
struct Piece(Fetch, Vec<u8>);

pub(crate) fn plugin(app: &mut App) {
    let each_frame = |role, description| {
        SystemSpec::frame(Phase::Network, "net.media", description).only_on(role).after(SYNC)
    };
    app.init_resource::<MediaLibrary>()
        .replicate_message::<Piece>("net.piece")
        .declare_prompt_action(
            "net.fetch",
            "Asks for a piece of a model or a sound.",
            store_request,
        )
        .declare_system(
            each_frame(Role::Server, "Sends the pieces of media that are asked for.")
                .essential()
                .skip_when_empty::<With<Fetch>>(),
            serve,
        )
        .declare_system(each_frame(Role::Client, "Fetches the media that are wanted."), fetch);
    tickrealm_core::make_essential(app, "net.fetch");
}

fn store_request(In(request): In<Request<Fetch>>, mut commands: Commands) -> Verdict {
    commands.entity(request.player).try_insert(request.action);
    Ok(())
}

/// A client gets at most one piece for each send, however often it asks. When too many ask, they take turns.
fn serve(
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
    mut next_round: Local<Duration>,
    mut last_served: Local<EntityId>,
    requests: Query<(Entity, &EntityId, &Fetch)>,
    (content, clocks, time): (Res<Content>, Res<Clocks>, Res<Time<Real>>),
) {
    if time.elapsed() < *next_round {
        return;
    }
    *next_round = time.elapsed() + clocks.send_interval();
    let mut waiting: Vec<_> = requests.iter().collect();
    waiting.sort_by_key(|&(_, &asker, _)| (asker <= *last_served, asker));
    for (player, &asker, &request @ Fetch(id, start)) in waiting.into_iter().take(MAX_PIECES) {
        *last_served = asker;
        commands.entity(player).remove::<Fetch>();
        if let Some(rest) = content.media(id).and_then(|file| file.get(start..)) {
            outbox.to_player(player, Piece(request, rest[..rest.len().min(PIECE_BYTES)].to_vec()));
        }
    }
}

fn fetch(
    mut commands: Commands,
    mut library: ResMut<MediaLibrary>,
    mut pieces: MessageReader<Piece>,
    (content, source, time): (Res<Content>, Res<ContentSource>, Res<Time<Real>>),
    downloader: Option<Res<MediaDownloader>>,
) {
    if content.is_changed() {
        let mut files = std::mem::take(&mut library.files);
        files.retain(|&hash, _| content.iter::<Media>().any(|(_, it)| it.hash == hash));
        *library = MediaLibrary { files, ..default() };
    }
    for Piece(request, bytes) in pieces.read() {
        if library.wanted.front().is_some_and(|it| *request == Fetch(it.0, library.partial.len())) {
            library.partial.extend(bytes);
            library.asked_at = None;
        }
    }
    while !downloader.as_ref().is_some_and(|it| library.poll_downloads(it))
        && let Some(&(id, media)) = library.wanted.front()
    {
        let is_untried = library.partial.is_empty() && library.asked_at.is_none();
        let own = is_untried.then(|| source.media(content.id_text(id))).flatten();
        if let Some(own) = own.filter(|it| Media::of(it) == media) {
            library.finish(own);
        } else if library.partial.len() >= media.bytes {
            let whole = std::mem::take(&mut library.partial);
            library.finish(whole);
        } else {
            if library.asked_at.is_none_or(|then| time.elapsed() > then + RETRY_AFTER) {
                library.asked_at = Some(time.elapsed());
                commands.act(Fetch(id, library.partial.len()));
            }
            return;
        }
    }
}
