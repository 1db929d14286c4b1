//! Judges a glTF file as a client's loader will, for `check` and `import model`.

use std::{collections::BTreeMap, fmt::Display};

use gltf::{Document, Gltf, json::Root};
use percent_encoding::percent_decode_str;

use crate::Result;

/// How a buffer that is written out in its URI must begin.
const INLINE_BUFFERS: [&str; 2] =
    ["data:application/octet-stream;base64,", "data:application/gltf-buffer;base64,"];

pub(crate) struct GltfFile {
    pub(crate) document: Document,
    /// The buffer inside a binary file.
    pub(crate) blob: Option<Vec<u8>>,
    /// For each URI that names another file, its path from this one's folder.
    pub(crate) references: BTreeMap<String, String>,
}

impl GltfFile {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let damaged = |error: &dyn Display| format!("is not valid glTF 2: {error}");
        // The `gltf` crate panics at a length shorter than the header, and at a missing accessor.
        if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes {
            let length = u32::from_le_bytes([a, b, c, d]) as usize;
            if length < 12 {
                return Err(damaged(&"its header is damaged").into());
            } else if length > bytes.len() {
                return Err(damaged(&"it is cut short").into());
            }
        }
        let Gltf { document, blob } =
            Gltf::from_slice_without_validation(bytes).map_err(|error| damaged(&error))?;
        let json = document.into_json();
        let primitives = json.meshes.iter().flat_map(|it| &it.primitives);
        let mut accessors = primitives.flat_map(|it| it.attributes.values());
        if accessors.any(|it| it.value() >= json.accessors.len()) {
            return Err(damaged(&"a mesh names an accessor that is not there").into());
        } else if json.scenes.is_empty() {
            return Err("has no scene".into());
        }
        let document = Document::from_json(json).map_err(|error| damaged(&error))?;
        check_types(document.as_json())?;
        let references = references(document.as_json())?;
        Ok(Self { document, blob, references })
    }
}

fn check_types(json: &Root) -> Result {
    let is_known = |uri: &str| INLINE_BUFFERS.iter().any(|&start| uri.starts_with(start));
    let mut uris = json.buffers.iter().filter_map(|it| it.uri.as_deref());
    if uris.any(|it| it.starts_with("data:") && !is_known(it)) {
        return Err(format!("has a buffer that does not begin `{}`", INLINE_BUFFERS[0]).into());
    }
    // An image that only an extension names is never decoded.
    for image in json.textures.iter().filter_map(|it| json.images.get(it.source.value())) {
        let inline = image.uri.as_deref().and_then(|it| it.strip_prefix("data:"));
        let inline = inline.and_then(|it| it.split([';', ',']).next());
        match image.mime_type.as_ref().map(|it| it.0.as_str()).or(inline) {
            Some("image/png" | "image/jpeg") => {}
            Some(kind) => {
                return Err(format!("has a texture of type {kind:.40}; use PNG or JPEG").into());
            }
            None if image.uri.is_some() => {}
            None => return Err("has a texture with neither a file nor a type".into()),
        }
    }
    Ok(())
}

fn references(json: &Root) -> Result<BTreeMap<String, String>> {
    let buffers = json.buffers.iter().map(|it| (&it.uri, &["bin"][..]));
    let images = json.images.iter().map(|it| (&it.uri, &["png", "jpg", "jpeg"][..]));
    let mut references = BTreeMap::new();
    for (uri, extensions) in buffers.chain(images) {
        if let Some(uri) = uri.as_ref().filter(|it| !it.starts_with("data:")) {
            let path = relative_path(uri, extensions);
            let path = path.map_err(|trouble| format!("refers to `{uri}`, which {trouble}"))?;
            references.insert(uri.clone(), path);
        }
    }
    Ok(references)
}

fn relative_path(uri: &str, extensions: &[&str]) -> Result<String> {
    let path = percent_decode_str(uri).decode_utf8().map_err(|_| "is not UTF-8")?;
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    if path.contains([':', '\\']) || path.split('/').any(str::is_empty) {
        Err("is not a relative path with `/`".into())
    } else if path.contains('#') {
        Err("has a `#`, where Bevy ends a path".into())
    } else if !extensions.contains(&&*extension) {
        Err(format!("is not .{}", extensions.join(" or .")).into())
    } else {
        Ok(path.into_owned())
    }
}
