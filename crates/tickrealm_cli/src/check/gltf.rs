//! Compares what models name with what their glTF files have. Only clients open those, so a launch cannot.

use tickrealm::{art::GltfMapping, content::Review, prelude::*};

use crate::gltf_file::GltfFile;

pub(super) fn review_models(review: &mut Review) {
    let content = review.content();
    let (mappings, sockets) = (review.mentions("gltf"), review.mentions("node"));
    for model in review.ids::<Model>() {
        let Some((mapping, _)) = Look::of(model).fittings(content).gltf else { continue };
        let path = content.id_text(mapping.file);
        // A mapping that comes from a base is judged there.
        let is_own = mappings.iter().any(|it| it.owner() == Some(model));
        let file = review.place(model, &["gltf", "file"]);
        let parsed = GltfFile::parse(content.media(mapping.file).map_or(&[], |it| it));
        let GltfFile { document, references, .. } = match parsed {
            Ok(parsed) => parsed,
            Err(why) => {
                if is_own {
                    review.report(file, format!("{path} {why}"), "export it again, as glTF 2");
                }
                continue;
            }
        };
        let clips: Vec<_> = document.animations().filter_map(|it| it.name()).collect();
        let nodes: Vec<_> = document.nodes().filter_map(|it| it.name()).collect();
        for socket in sockets.iter().filter(|it| it.owner() == Some(model)) {
            if let Some(name) = socket.string {
                review.one_of(socket.place, "node", name, &nodes);
            }
        }
        if !is_own {
            continue;
        }
        let needed = references.values().map(|it| GltfMapping::resolve(path, it));
        for missing in needed.filter(|it| content.id::<Media>(it).is_none()) {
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
