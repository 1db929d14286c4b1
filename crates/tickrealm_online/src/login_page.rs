//! Fetches what the login screen needs from a server: the game's look, and the player's language.
//!
//! A client asks with a first frame of its own kind. The server answers with a header, and then with the contents of
//! the header's files, in pieces.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LanguageName, wire::load_public};
use tickrealm_core::prelude::*;
use tickrealm_net::{
    AvailableLanguages, MediaDownloader, PreferredLanguages,
    prelude::*,
    socket::{NewCertificate, SocketError},
    systems::SYNC,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{greeting::encode, prelude::*};

/// It stands where a greeting has its version.
pub const LOGIN_PAGE_VERSION: u32 = 1_001;
/// The largest that a game's media can be in all.
const MAX_BYTES: usize = 256 << 20;

/// What a client asks for.
#[derive(Serialize, Deserialize)]
pub struct LoginPageRequest {
    /// The player's languages, first choice first.
    pub languages: Vec<String>,
    /// The hashes of the files that it has already, or `None` if it wants no files.
    pub cached: Option<Vec<u64>>,
}

/// The first frame of the answer.
#[derive(Serialize, Deserialize)]
pub struct LoginPageHeader {
    /// The settings that are sent before login, or all the public content if the theme has a scene, as RON.
    pub content: String,
    /// The game's languages.
    pub languages: Vec<LanguageName>,
    /// The translations that are sent before login.
    pub catalog: Catalog,
    /// The size of each file that follows.
    pub file_sizes: Vec<usize>,
}

/// While a client that is not logged in has this resource and a [`Server`], it fetches the settings that are sent
/// [before login](tickrealm_content::Settings::BEFORE_LOGIN), their media, and its [`Catalog`]. The HUD inserts it.
///
/// If that fails, the client keeps what it has, and logging in reports why.
#[derive(Resource, Default)]
pub struct LoginPage {
    /// The languages of the latest request.
    asked: Option<Vec<String>>,
    download: Option<Download>,
    certificate: Option<NewCertificate>,
    /// Whether it has the whole content, to which entities may refer.
    has_played: bool,
}

/// The hash of the content that the page has given.
#[derive(Resource, PartialEq)]
struct LoadedText(u64);

struct Download {
    link: Link,
    /// The sizes of the files that are still to come, last first. `None` until the header has come.
    file_sizes: Option<Vec<usize>>,
    received: Vec<u8>,
}

impl LoginPage {
    /// The server's certificate, if the player must confirm it before anything is fetched.
    pub fn new_certificate(&self) -> Option<&NewCertificate> {
        self.certificate.as_ref()
    }

    /// Pins the [new certificate](Self::new_certificate), and tries again.
    pub fn confirm_certificate(&mut self, server: &Server) -> Result<(), SocketError> {
        self.asked = None;
        let both = server.transport().zip(self.certificate.take());
        both.map_or(Ok(()), |(transport, certificate)| transport.confirm(&certificate))
    }

    /// Goes on without the page.
    pub fn refuse_certificate(&mut self) {
        self.certificate = None;
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "online.fetch_login_page",
        "Fetches the login screen's look and language.",
    );
    app.declare_system(spec.only_on(Role::Client).after(SYNC), |world: &mut World| {
        world.try_resource_scope(|world, page: Mut<LoginPage>| fetch(world, page.into_inner()));
    });
}

fn fetch(world: &mut World, page: &mut LoginPage) {
    page.has_played |= world.contains_resource::<ServerLink>();
    let is_logging_in =
        world.contains_resource::<Login>() || world.contains_resource::<ServerLink>();
    let Some(server) = world.get_resource::<Server>().cloned().filter(|_| !is_logging_in) else {
        (page.download, page.certificate) = (None, None);
        return;
    };

    let languages = world.resource::<PreferredLanguages>().0.clone();
    if page.asked.replace(languages.clone()).as_ref() != Some(&languages) {
        let cached = (!world.contains_resource::<MediaDownloader>())
            .then(|| world.resource::<MediaLibrary>().hashes().take(64).collect());
        let link =
            server.connect(encode(&(LOGIN_PAGE_VERSION, LoginPageRequest { languages, cached })));
        page.download = Some(Download { link, file_sizes: None, received: Vec::new() });
    }
    if let Some(download) = &mut page.download
        && download.advance(world, page.has_played).is_none()
    {
        page.download = None;
        page.certificate = server.transport().and_then(|it| it.take_unconfirmed());
    }
}

impl Download {
    /// Applies what has come. `None` once it is over, for whatever reason.
    fn advance(&mut self, world: &mut World, keeps_content: bool) -> Option<()> {
        while let Some(frame) = self.link.receive().ok()? {
            let sizes = match &mut self.file_sizes {
                Some(sizes) => {
                    self.received.extend(frame);
                    sizes
                }
                None => self.file_sizes.insert(apply_header(world, &frame, keeps_content)?),
            };
            while let Some(size) = sizes.pop_if(|size| *size <= self.received.len()) {
                world.resource_mut::<MediaLibrary>().insert(self.received.drain(..size).collect());
            }
            sizes.last()?;
        }
        Some(())
    }
}

/// Returns the sizes of the files that follow, last first.
fn apply_header(world: &mut World, frame: &[u8], keeps_content: bool) -> Option<Vec<usize>> {
    let LoginPageHeader { content, languages, catalog, mut file_sizes } =
        postcard::from_bytes(frame).ok()?;
    world.insert_resource(AvailableLanguages(languages));
    world.insert_resource(catalog);
    // The page is fetched again for another language, and loading the same content would rebuild the scene.
    let hash = xxh3_64(content.as_bytes());
    if !keeps_content && world.get_resource() != Some(&LoadedText(hash)) {
        load_public(world, content).ok()?;
        world.insert_resource(LoadedText(hash));
    }
    file_sizes.reverse();
    (file_sizes.iter().fold(0, |sum: usize, &it| sum.saturating_add(it)) <= MAX_BYTES)
        .then_some(file_sizes)
}
