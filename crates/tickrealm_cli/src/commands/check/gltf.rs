//! Checks that the nodes and clips that models name exist in their glTF files. Only clients open those files, so
//! launching a server does not check this.

use std::collections::BTreeSet;

use tickrealm::{content::Review, prelude::*};
use tickrealm_art::{GltfFile, GltfMapping};

const EXPORT_AGAIN: &str = "export it again, as glTF 2 within the limits of a model";

pub(crate) fn review_models(review: &mut Review) {
    let content = review.content();
    let (mappings, sockets) = (review.mentions("gltf"), review.mentions("node"));
    // Many models may share a clip file, so each file's data is checked only once.
    let mut checked = BTreeSet::new();
    for model in review.ids::<Model>() {
        let Some((mapping, _)) = Look::of(model).fittings(content).gltf else { continue };
        // A mapping that is inherited from a base model is checked on that base.
        let is_own = mappings.iter().any(|it| it.owner() == Some(model));
        let place = is_own.then(|| review.place(model, &["gltf", "file"]));
        let Some(figure) = open(review, mapping.file, place, &mut checked) else { continue };
        let nodes: Vec<_> = figure.document.nodes().filter_map(|it| it.name()).collect();
        for socket in sockets.iter().filter(|it| it.owner() == Some(model)) {
            if let Some(name) = socket.string {
                review.one_of(socket.place, "node", name, &nodes);
            }
        }
        if !is_own {
            continue;
        }
        review_clips(review, (model, &mapping), &figure, &mut checked);
        for (field, named) in [("hide", &mapping.hide), ("legs", &mapping.legs)] {
            for (index, name) in named.iter().enumerate() {
                let place = review.place(model, &["gltf", field, &index.to_string()]);
                review.one_of(place, "node", name, &nodes);
            }
        }
    }
    review_terrain(review);
}

/// Parses a glTF file. If `place` is given, anything that would make a client reject the file is reported there.
fn open<'a>(
    review: &mut Review<'a>,
    file: Id<Media>,
    place: Option<&'a str>,
    checked: &mut BTreeSet<Id<Media>>,
) -> Option<GltfFile> {
    let content = review.content();
    let path = content.id_text(file);
    let parsed = GltfFile::parse(content.media(file).map_or(&[], |it| it));
    let Some(place) = place.filter(|_| checked.insert(file)) else { return parsed.ok() };
    let parsed =
        parsed.map_err(|why| review.report(place, format!("{path} {why}"), EXPORT_AGAIN)).ok()?;
    let read = |relative: &str| {
        let id = content.id::<Media>(&GltfMapping::resolve(path, relative))?;
        content.media(id).map(|it| &it[..])
    };
    let missing: Vec<_> = parsed.references().filter(|&it| read(it).is_none()).collect();
    for &relative in &missing {
        let needed = GltfMapping::resolve(path, relative);
        let message = format!("{path} needs {needed}, which is not in the game's folder");
        review.report(place, message, "copy it there");
    }
    if missing.is_empty()
        && let Err(why) = parsed.check_data_and_pixels(read)
    {
        review.report(place, format!("{path} {why}"), EXPORT_AGAIN);
    }
    Some(parsed)
}

fn review_clips(
    review: &mut Review,
    (model, mapping): (Id<Model>, &GltfMapping),
    figure: &GltfFile,
    checked: &mut BTreeSet<Id<Media>>,
) {
    let content = review.content();
    let mut files = vec![(content.id_text(mapping.file), figure.clips())];
    for (index, &file) in mapping.clip_files.iter().enumerate() {
        let place = review.place(model, &["gltf", "clip_files", &index.to_string()]);
        let parsed = open(review, file, Some(place), checked);
        files.extend(parsed.map(|it| (content.id_text(file), it.clips())));
    }
    // An unreadable file has been reported already. It might hold any clip, so no clip is then reported missing.
    let has_all_files = files.len() > mapping.clip_files.len();
    let bones = figure.bone_keys();
    for (motion, name) in &mapping.clips {
        let place = review.place(model, &["gltf", "clips", motion]);
        let found = files.iter().enumerate().find_map(|(index, (path, clips))| {
            let name = GltfFile::unqualified_clip(path, name);
            Some((index, path, &clips.iter().find(|it| it.0 == name)?.1))
        });
        match found {
            Some((1.., path, moved))
                if !moved.iter().any(|it| bones.contains(&GltfFile::bone_key(it))) =>
            {
                let message =
                    format!("the clip `{name}` of {path} moves no bone of {}", files[0].0);
                review.report(place, message, "use clips that were made for this skeleton");
            }
            None if has_all_files => {
                let spell = |path: &str, clip: &String| {
                    if name.contains('#') {
                        GltfFile::qualified_clip(path, clip)
                    } else {
                        clip.clone()
                    }
                };
                let known = files
                    .iter()
                    .flat_map(|(path, clips)| clips.iter().map(|it| spell(path, &it.0)));
                let known: Vec<_> = known.collect();
                review.one_of(
                    place,
                    "clip",
                    name,
                    &Vec::from_iter(known.iter().map(String::as_str)),
                );
            }
            _ => {}
        }
    }
}

/// Walls and ground cover are merged into the terrain's mesh, which is built from `parts`.
fn review_terrain(review: &mut Review) {
    let content = review.content();
    let walls = content.iter::<WallLook>().map(|(id, it)| (it.model, review.place(id, &["model"])));
    let mut uses: Vec<_> = walls.collect();
    for (id, ground) in content.iter::<GroundLook>() {
        uses.extend(ground.cover.iter().map(|it| (Some(it.0), review.place(id, &["cover"]))));
    }
    for (model, place) in uses {
        let Some((model, look)) = model.map(|it| (it, Look::of(it))) else { continue };
        if look.fittings(content).gltf.is_some() && !look.has_parts(content) {
            let name = content.id_text(model);
            let message =
                format!("`{name}` has only a glTF file, which walls and ground cover cannot show");
            review.report(place, message, "give the model `parts`, or place it as a prop");
        }
    }
}
