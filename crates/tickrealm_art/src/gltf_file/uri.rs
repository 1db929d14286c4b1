//! The URIs of buffers and images, each of which holds its data or names another file.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use gltf::json::Root;
use percent_encoding::percent_decode_str;

use super::Result;

const INLINE: &str = "data:";

/// For each URI that names another file, its path from the model's folder.
pub(super) fn references(json: &Root) -> Result<BTreeMap<String, String>> {
    let buffers = json.buffers.iter().map(|it| (&it.uri, &["bin"][..]));
    let images = json.images.iter().map(|it| (&it.uri, &["png", "jpg", "jpeg"][..]));
    let mut references = BTreeMap::new();
    for (uri, extensions) in buffers.chain(images) {
        if let Some(uri) = uri.as_ref().filter(|it| !it.starts_with(INLINE)) {
            let path = relative_path(uri, extensions);
            let path =
                path.map_err(|trouble| format!("refers to `{uri:.200}`, which {trouble}"))?;
            references.insert(uri.clone(), path);
        }
    }
    Ok(references)
}

fn relative_path(uri: &str, extensions: &[&str]) -> Result<String> {
    let path = percent_decode_str(uri).decode_utf8().map_err(|_| "is not UTF-8")?;
    if path.contains([':', '\\']) || path.split('/').any(str::is_empty) {
        Err("is not a relative path with `/`".to_owned())
    } else if path.contains('#') {
        Err("has a `#`, where Bevy ends a path".to_owned())
    } else if !extensions.contains(&extension_of(&path).as_str()) {
        Err(format!("is not .{}", extensions.join(" or .")))
    } else {
        Ok(path.into_owned())
    }
}

fn extension_of(path: &str) -> String {
    path.rsplit_once('.').unwrap_or_default().1.to_lowercase()
}

/// The media type of a file, which Bevy too takes from its name alone.
pub(super) fn type_of(path: &str) -> Option<&'static str> {
    match extension_of(path).as_str() {
        "bin" => Some("application/octet-stream"),
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        _ => None,
    }
}

/// The media type and the data of a URI that holds them.
pub(super) fn decode(uri: &str) -> Result<(String, Vec<u8>)> {
    let text = percent_decode_str(uri).decode_utf8().map_err(|_| "has a URI that is not UTF-8")?;
    let (kind, data) = text
        .strip_prefix(INLINE)
        .and_then(|it| it.split_once(','))
        .and_then(|(head, data)| Some((head.strip_suffix(";base64")?, data)))
        .ok_or("has a URI that does not begin `data:TYPE;base64,`")?;
    let bytes = BASE64_STANDARD.decode(data);
    let bytes = bytes.map_err(|error| format!("has a URI whose data is damaged: {error}"))?;
    Ok((kind.to_owned(), bytes))
}
