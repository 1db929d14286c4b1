//! Sends the login screen's look and language to clients that have not logged in, from a thread of its own.

use std::{
    collections::VecDeque,
    net::IpAddr,
    sync::{
        Arc, Weak,
        mpsc::{self, Receiver, SyncSender, TrySendError},
    },
    thread,
    time::{Duration, Instant},
};

use tickrealm_net::prelude::*;
use tickrealm_online::wire::{LoginPageHeader, LoginPageRequest, encode};

use crate::{Shared, site::PublicWorld};

/// Anyone may ask, so these limits bound what strangers can cost. A client that is refused can still log in.
const MAX_DOWNLOADS: usize = 64;
const MAX_DOWNLOADS_PER_NETWORK: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(120);
/// A game with more public content than this has no scene behind its login form.
const MAX_SCENE_BYTES: usize = 2 << 20;
/// Each download gets at most one piece in each round.
const PIECE_BYTES: usize = 128 << 10;
const ROUND: Duration = Duration::from_millis(20);

struct Request {
    link: Link,
    asked: LoginPageRequest,
    network: Option<IpAddr>,
}

struct Download {
    link: Link,
    network: Option<IpAddr>,
    files: VecDeque<Arc<[u8]>>,
    /// How much of the first file is sent.
    sent: usize,
    started: Instant,
}

/// Its thread ends when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct LoginPageServer(SyncSender<Request>);

impl LoginPageServer {
    pub(crate) fn start(shared: Weak<Shared>) -> Self {
        let (sender, requests) = mpsc::sync_channel(MAX_DOWNLOADS);
        thread::spawn(move || run(&requests, &shared));
        Self(sender)
    }

    /// Queues a request. It never blocks.
    pub(crate) fn serve(&self, link: Link, asked: LoginPageRequest, network: Option<IpAddr>) {
        if let Err(TrySendError::Full(it) | TrySendError::Disconnected(it)) =
            self.0.try_send(Request { link, asked, network })
        {
            it.link.close(busy());
        }
    }
}

fn busy() -> Farewell {
    Farewell::retry("The server is busy.")
}

fn run(requests: &Receiver<Request>, shared: &Weak<Shared>) -> Option<()> {
    let mut downloads = Vec::<Download>::new();
    loop {
        let first = if downloads.is_empty() { Some(requests.recv().ok()?) } else { None };
        let shared = shared.upgrade()?;
        for request in first.into_iter().chain(requests.try_iter().take(MAX_DOWNLOADS)) {
            let is_neighbour = |it: &&Download| it.network == request.network;
            let has_room = downloads.len() < MAX_DOWNLOADS
                && downloads.iter().filter(is_neighbour).count() < MAX_DOWNLOADS_PER_NETWORK;
            match shared.published.first().filter(|_| has_room) {
                Some(world) => {
                    // The scene needs the public content. That is no secret from someone who may make an account.
                    let has_scene = world.theme.shown_scene().is_some()
                        && shared.options.logins.registrations_per_hour > 0
                        && world.content.public_text().len() <= MAX_SCENE_BYTES;
                    downloads.push(Download::start(request, &world, has_scene));
                }
                None => request.link.close(busy()),
            }
        }
        drop(shared);
        downloads.retain_mut(Download::advance);
        thread::sleep(ROUND);
    }
}

impl Download {
    fn start(
        Request { link, asked, network }: Request,
        world: &PublicWorld,
        has_scene: bool,
    ) -> Self {
        let PublicWorld { content, translation: settings, .. } = world;
        let (languages, (text, mut files)) = (content.languages(), content.before_login());
        let text = if has_scene { content.public_text() } else { text };
        files
            .retain(|(media, _)| asked.cached.as_ref().is_some_and(|it| !it.contains(&media.hash)));
        // Pictures are smaller than fonts, and show without them.
        files.sort_by_key(|(media, _)| media.bytes);
        // If the link has closed, `advance` finds out.
        _ = link.send(encode(&LoginPageHeader {
            content: text.to_owned(),
            languages: languages.names(),
            catalog: settings.choose(languages, &asked.languages).before_login.clone(),
            file_sizes: files.iter().map(|(media, _)| media.bytes).collect(),
        }));
        let files = files.into_iter().map(|(_, contents)| contents).collect();
        Self { link, network, files, sent: 0, started: Instant::now() }
    }

    /// Whether it goes on. The client ends it, since closing here could cut off what is still on its way.
    fn advance(&mut self) -> bool {
        if let Some(file) = self.files.front().filter(|_| self.link.backlog() == 0) {
            let end = file.len().min(self.sent + PIECE_BYTES);
            _ = self.link.send(file[self.sent..end].to_vec());
            self.sent = end;
            if end == file.len() {
                self.sent = 0;
                self.files.pop_front();
            }
        }
        self.link.receive() == Ok(None) && self.started.elapsed() < TIMEOUT
    }
}
