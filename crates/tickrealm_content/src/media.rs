//! Files that clients need unchanged, such as models and sounds. Content lists them, and a client downloads
//! each one when it first needs it.

use std::{collections::BTreeMap, fmt::Write, sync::Arc};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::prelude::*;

pub(crate) const MAX_MEDIA_BYTES: usize = 32 << 20;
pub(crate) const MAX_TOTAL_MEDIA_BYTES: usize = 256 << 20;
pub(crate) const GROUP: &str = "media";

/// A file of the game's folder whose extension was given to [`declare_media`](DeclareContent::declare_media).
/// Its id is its path under the folder, with `/` between names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Media {
    /// Its size.
    pub bytes: usize,
    /// A hash of its contents.
    pub hash: u64,
}

impl Media {
    /// The size and hash of a file with these `contents`.
    pub fn of(contents: &[u8]) -> Self {
        Self { bytes: contents.len(), hash: xxh3_64(contents) }
    }

    /// Its name in the folder `media` of a web site: its hash, in hexadecimal.
    pub fn file_name(self) -> String {
        format!("{:016x}", self.hash)
    }
}

impl ContentKind for Media {
    const NAME: &str = "file";
}

impl Section for Media {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.within("bytes", self.bytes, 0..=MAX_MEDIA_BYTES);
        let all = || check.content().iter::<Self>().map(|(_, it)| it.bytes.min(MAX_MEDIA_BYTES));
        if check.id::<Self>() == check.content().tables.defined().next()
            && all().sum::<usize>() > MAX_TOTAL_MEDIA_BYTES
        {
            check.fail(
                "bytes",
                format!("the game's media come to over {} MiB", MAX_TOTAL_MEDIA_BYTES >> 20),
            );
        }
    }
}

/// The contents of media, by path.
pub(crate) type MediaFiles = BTreeMap<String, Arc<[u8]>>;

/// Generates the RON group that defines `files`.
pub(crate) fn list(files: &MediaFiles) -> String {
    let mut text = format!("({GROUP}: {{\n");
    for (path, contents) in files {
        let Media { bytes, hash } = Media::of(contents);
        _ = writeln!(text, "{path:?}: (bytes: {bytes}, hash: {hash}),");
    }
    text + "})"
}

impl Content {
    /// The contents of a file, on a server. A client gets them from `MediaLibrary` instead.
    pub fn media(&self, id: Id<Media>) -> Option<&Arc<[u8]>> {
        self.media.get(self.id_text(id))
    }
}
