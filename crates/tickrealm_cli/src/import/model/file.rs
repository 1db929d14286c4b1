//! Reads a glTF file, with the files that it refers to.

use std::{
    collections::BTreeMap,
    path::{Component, Path},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use gltf::{Document, Gltf};
use percent_encoding::percent_decode_str;

use crate::{
    Result,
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
    /// By their paths from the nearest folder that holds them all.
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

impl ModelFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?;
        Self::gather(path, bytes).map_err(|error| about(path, error))
    }

    fn gather(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let (document, mut blob) = parse(&bytes)?;
        let json = document.as_json();
        let buffers = json.buffers.iter().map(|it| (&it.uri, &["bin"][..]));
        let images = json.images.iter().map(|it| (&it.uri, &["png", "jpg", "jpeg"][..]));
        let (mut outside, mut total) = (BTreeMap::new(), bytes.len());
        for (uri, extensions) in buffers.chain(images) {
            let Some(uri) = uri.as_ref().filter(|it| !it.starts_with("data:")) else { continue };
            if !outside.contains_key(uri) {
                let (ups, name) = resolve(uri, extensions)?;
                let source = path.with_file_name("").join("../".repeat(ups)).join(&name);
                let contents = read_bytes(&source).map_err(|error| format!("needs {error}"))?;
                total += contents.len();
                outside.insert(uri, (ups, name, contents));
            }
            if total > MOST_BYTES_IN_ALL {
                let limit = MOST_BYTES_IN_ALL >> 20;
                return Err(format!("its files come to over the limit of {limit} MiB").into());
            }
        }

        let (mut buffers, mut total) = (Vec::new(), 0);
        for (number, buffer) in json.buffers.iter().enumerate() {
            let contents = match &buffer.uri {
                None => blob.take().unwrap_or_default(),
                Some(uri) if uri.starts_with("data:") => BASE64_STANDARD
                    .decode(uri.split_once(',').unwrap_or_default().1)
                    .map_err(|error| format!("its buffer {number} is damaged: {error}"))?,
                Some(uri) => outside[uri].2.clone(),
            };
            total += contents.len();
            if (contents.len() as u64) < buffer.byte_length.0 {
                return Err(format!("its buffer {number} is cut short").into());
            } else if total > MOST_BYTES_IN_ALL {
                return Err("its buffers are too many and too large".into());
            }
            buffers.push(contents);
        }

        // The copy lies as many folders down as its references climb, so that they need no change.
        let depth = outside.values().map(|it| it.0).max().unwrap_or(0);
        let absolute = path.canonicalize()?;
        let names = absolute.components().rev().skip(1).filter_map(|it| match it {
            Component::Normal(name) => Some(format!("{}/", name.to_string_lossy())),
            _ => None,
        });
        let mut folders: Vec<_> = names.take(depth).collect();
        folders.reverse();
        if folders.len() < depth {
            return Err("it refers to a file above the root folder".into());
        }
        let place = |ups: usize, name: &str| folders[..depth - ups].concat() + name;
        let mut files: BTreeMap<_, _> =
            outside.into_values().map(|(ups, name, bytes)| (place(ups, &name), bytes)).collect();
        let extension = if bytes.starts_with(b"glTF") { "glb" } else { "gltf" };
        let name = path.with_extension(extension);
        let path = place(0, &name.file_name().unwrap_or_default().to_string_lossy());
        files.insert(path.clone(), bytes);
        if let Some(hidden) = files.keys().find(|it| it.starts_with('.') || it.contains("/.")) {
            return Err(format!("a game skips `{hidden}`, for the dot that starts a name").into());
        }
        Ok(Self { document, buffers, path, files })
    }
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>)> {
    let damaged = |error: &dyn std::fmt::Display| format!("is not valid glTF 2: {error}");
    // The `gltf` crate panics at a length shorter than the header, and at a missing accessor.
    if matches!(bytes, [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..]) {
        return Err(damaged(&"its header is damaged").into());
    }
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(bytes).map_err(|error| damaged(&error))?;
    let json = document.into_json();
    let primitives = json.meshes.iter().flat_map(|it| &it.primitives);
    if primitives.flat_map(|it| it.attributes.values()).any(|it| it.value() >= json.accessors.len())
    {
        return Err(damaged(&"a mesh names an accessor that is not there").into());
    } else if json.nodes.len() > MOST_NODES {
        return Err(format!("has more than the limit of {MOST_NODES} nodes").into());
    }
    let mut kinds = json.images.iter().filter_map(|it| it.mime_type.as_ref());
    if let Some(kind) = kinds.find(|it| !matches!(&*it.0, "image/png" | "image/jpeg")) {
        return Err(format!("has a texture of type {}; use PNG or JPEG", kind.0).into());
    }
    Ok((Document::from_json(json).map_err(|error| damaged(&error))?, blob))
}

/// How many folders `uri` climbs, and its path from there.
fn resolve(uri: &str, extensions: &[&str]) -> Result<(usize, String)> {
    let uri = percent_decode_str(uri).decode_utf8_lossy();
    let extension = uri.rsplit('.').next().unwrap_or_default().to_lowercase();
    if uri.starts_with('/') || uri.contains([':', '\\']) {
        return Err(format!("refers to `{uri}`, which is not a relative path with `/`").into());
    } else if !extensions.contains(&&*extension) {
        return Err(format!("refers to `{uri}`, which is not .{}", extensions.join(" or .")).into());
    }
    let (mut ups, mut names) = (0, Vec::new());
    for name in uri.split('/').filter(|&it| it != ".") {
        if name != ".." {
            names.push(name);
        } else if names.pop().is_none() {
            ups += 1;
        }
    }
    Ok((ups, names.join("/")))
}
