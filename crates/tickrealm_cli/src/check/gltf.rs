//! Compares what models name with what their glTF files have. Only clients open those, so a launch cannot.

use tickrealm::{content::Review, prelude::*};
use tickrealm_art::{GltfFile, GltfMapping};

const EXPORT_AGAIN: &str = "export it again, as glTF 2 within the limits of a model";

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
        let parsed = match parsed {
            Ok(parsed) => parsed,
            Err(why) => {
                if is_own {
                    review.report(file, format!("{path} {why}"), EXPORT_AGAIN);
                }
                continue;
            }
        };
        let clips: Vec<_> = parsed.document.animations().filter_map(|it| it.name()).collect();
        let nodes: Vec<_> = parsed.document.nodes().filter_map(|it| it.name()).collect();
        for socket in sockets.iter().filter(|it| it.owner() == Some(model)) {
            if let Some(name) = socket.string {
                review.one_of(socket.place, "node", name, &nodes);
            }
        }
        if !is_own {
            continue;
        }
        let read = |relative: &str| {
            let id = content.id::<Media>(&GltfMapping::resolve(path, relative))?;
            content.media(id).map(|it| &it[..])
        };
        let missing: Vec<_> = parsed.references().filter(|&it| read(it).is_none()).collect();
        for &relative in &missing {
            let needed = GltfMapping::resolve(path, relative);
            let message = format!("{path} needs {needed}, which is not in the game's folder");
            review.report(file, message, "copy it there");
        }
        if missing.is_empty()
            && let Err(why) = parsed.check_data(read)
        {
            review.report(file, format!("{path} {why}"), EXPORT_AGAIN);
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
