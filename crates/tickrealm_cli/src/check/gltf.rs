//! Compares what models name with what their glTF files have. Only clients open those, so a launch cannot.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tickrealm::{art::GltfMapping, content::Review, prelude::*};

/// The parts of a file that content can name, and the files that it needs.
#[derive(Deserialize)]
struct Outline {
    #[serde(default)]
    scenes: Vec<Entry>,
    #[serde(default)]
    animations: Vec<Entry>,
    #[serde(default)]
    nodes: Vec<Entry>,
    #[serde(default)]
    buffers: Vec<Entry>,
    #[serde(default)]
    images: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: Option<String>,
    uri: Option<String>,
}

impl Outline {
    fn read(bytes: &[u8]) -> Result<Self, String> {
        // In the binary form, the JSON follows two headers, the first of which has the file's length.
        let json = match *bytes {
            [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] => {
                let whole = bytes.get(20..u32::from_le_bytes([a, b, c, d]) as usize);
                whole.ok_or("is cut short")?
            }
            _ => bytes,
        };
        let outline = Self::deserialize(&mut serde_json::Deserializer::from_slice(json))
            .map_err(|error| format!("is not glTF: {error}"))?;
        if outline.scenes.is_empty() { Err("has no scene".to_owned()) } else { Ok(outline) }
    }

    /// The paths in the game's folder of the files that it refers to, if it is at `path`.
    fn needs(&self, path: &str) -> impl Iterator<Item = String> {
        let uris = self.buffers.iter().chain(&self.images).filter_map(|it| it.uri.as_deref());
        uris.filter(|uri| !uri.starts_with("data:")).map(move |uri| {
            let uri = percent_decode_str(uri).decode_utf8_lossy();
            GltfMapping::resolve(path, &uri)
        })
    }
}

fn names(entries: &[Entry]) -> Vec<&str> {
    entries.iter().filter_map(|it| it.name.as_deref()).collect()
}

pub(super) fn review_models(review: &mut Review) {
    let content = review.content();
    let (mappings, sockets) = (review.mentions("gltf"), review.mentions("node"));
    for model in review.ids::<Model>() {
        let Some((mapping, _)) = Look::of(model).fittings(content).gltf else { continue };
        let path = content.id_text(mapping.file);
        // A mapping that comes from a base is judged there.
        let is_own = mappings.iter().any(|it| it.owner() == Some(model));
        let file = review.place(model, &["gltf", "file"]);
        let outline = match Outline::read(content.media(mapping.file).map_or(&[], |it| it)) {
            Ok(outline) => outline,
            Err(why) => {
                if is_own {
                    review.report(file, format!("{path} {why}"), "export it again, as glTF 2");
                }
                continue;
            }
        };
        let (clips, nodes) = (names(&outline.animations), names(&outline.nodes));
        for socket in sockets.iter().filter(|it| it.owner() == Some(model)) {
            if let Some(name) = socket.string {
                review.one_of(socket.place, "node", name, &nodes);
            }
        }
        if !is_own {
            continue;
        }
        for missing in outline.needs(path).filter(|it| content.id::<Media>(it).is_none()) {
            let message = format!("{path} needs {missing}, which is not in the game's folder");
            review.report(file, message, "copy it there");
        }
        for (motion, name) in &mapping.clips {
            review.one_of(review.place(model, &["gltf", "clips", motion]), "clip", name, &clips);
        }
        for (field, named) in [("hide", &mapping.hide), ("legs", &mapping.legs)] {
            for (index, name) in named.iter().enumerate() {
                let place = review.place(model, &["gltf", field, &index.to_string()]);
                review.one_of(place, "node", name, &nodes);
            }
        }
    }
}
