//! Reads a glTF file, with the files that it refers to.

use std::{
    collections::BTreeMap,
    path::{Component, Path},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use gltf::Document;
use tickrealm::art::GltfMapping;

use crate::{
    Result,
    gltf_file::GltfFile,
    import::{about, read_bytes},
};

/// The same as for a game's media.
const MOST_BYTES_IN_ALL: usize = 256 << 20;
const MOST_NODES: usize = 10_000;

pub(super) struct ModelFile {
    pub(super) document: Document,
    pub(super) buffers: Vec<Vec<u8>>,
    /// The key of the model itself in `files`.
    pub(super) path: String,
    /// By their paths from a folder that holds them all.
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

impl ModelFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?;
        Self::gather(path, bytes).map_err(|error| about(path, error))
    }

    fn gather(source: &Path, bytes: Vec<u8>) -> Result<Self> {
        let GltfFile { document, mut blob, references } = GltfFile::parse(&bytes)?;
        if document.nodes().len() > MOST_NODES {
            return Err(format!("has more than the limit of {MOST_NODES} nodes").into());
        }
        // The copy lies as many folders down as its references climb, so that they need no change.
        let climbs = references.values().map(|it| it.split('/').filter(|&it| it == "..").count());
        let name = source.with_extension(if bytes.starts_with(b"glTF") { "glb" } else { "gltf" });
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let path = format!("{}{name}", folders_above(source, climbs.max().unwrap_or(0))?);

        let (mut files, mut total) = (BTreeMap::new(), bytes.len());
        for relative in references.values() {
            let contents = read_bytes(&source.with_file_name(relative));
            let contents = contents.map_err(|error| format!("needs {error}"))?;
            total += contents.len();
            if total > MOST_BYTES_IN_ALL {
                let limit = MOST_BYTES_IN_ALL >> 20;
                return Err(format!("its files come to over the limit of {limit} MiB").into());
            }
            files.insert(GltfMapping::resolve(&path, relative), contents);
        }

        let (mut buffers, mut total) = (Vec::new(), 0);
        for (number, buffer) in document.as_json().buffers.iter().enumerate() {
            let contents = match &buffer.uri {
                None => blob.take().unwrap_or_default(),
                Some(uri) => match references.get(uri) {
                    Some(relative) => files[&GltfMapping::resolve(&path, relative)].clone(),
                    None => BASE64_STANDARD
                        .decode(uri.split_once(',').unwrap_or_default().1)
                        .map_err(|error| format!("its buffer {number} is damaged: {error}"))?,
                },
            };
            total += contents.len();
            if (contents.len() as u64) < buffer.byte_length.0 {
                return Err(format!("its buffer {number} is cut short").into());
            } else if total > MOST_BYTES_IN_ALL {
                return Err("its buffers are too many and too large".into());
            }
            buffers.push(contents);
        }

        files.insert(path.clone(), bytes);
        if let Some(hidden) = files.keys().find(|it| it.starts_with('.') || it.contains("/.")) {
            return Err(format!("a game skips `{hidden}`, for the dot that starts a name").into());
        }
        Ok(Self { document, buffers, path, files })
    }
}

/// The last `count` folders on the way to `file`, each with a `/` after it.
fn folders_above(file: &Path, count: usize) -> Result<String> {
    let absolute = file.canonicalize()?;
    let names = absolute.components().rev().skip(1).filter_map(|it| match it {
        Component::Normal(name) => Some(format!("{}/", name.to_string_lossy())),
        _ => None,
    });
    let mut folders: Vec<_> = names.take(count).collect();
    if folders.len() < count {
        return Err("it refers to a file above the root folder".into());
    }
    folders.reverse();
    Ok(folders.concat())
}
