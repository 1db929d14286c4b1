//! `tickrealm import model`.

mod body;
mod clip_files;
mod clips;
mod file;
mod scene_nodes;
mod words;

use std::{collections::BTreeMap, path::PathBuf};

use bevy::math::Vec3;
use gltf::{Document, json::extensions::ENABLED_EXTENSIONS};
use serde_json::json;

use self::{
    body::{Body, Socket},
    file::ModelFile,
};
use super::{
    Destination, StagedFiles, file_error,
    remarks::{Remarks, format_names},
    staging::{IfEdited, holds_game},
};
use crate::commands::{GameFactory, Result};

/// A report names these even when the file has no clip for them.
const MAIN_MOTIONS: [&str; 5] = ["idle", "walk", "run", "attack", "death"];

#[derive(clap::Args)]
pub(crate) struct ImportModel {
    /// A .glb or .gltf file
    file: PathBuf,
    /// Another such file with clips for the same skeleton, or a folder of them; may be repeated
    #[arg(long = "clips", value_name = "FILE")]
    clip_files: Vec<PathBuf>,
    #[command(flatten)]
    to: Destination,
}

impl ImportModel {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let (id, mut remarks) = (self.to.id(&self.file)?, Remarks::default());
        let (file, model_folder) = (ModelFile::read(&self.file)?, format!("models/{id}/"));
        let copies = self.to.folder.join(&model_folder);
        let others =
            clip_files::gather(&self.clip_files, (&self.file, &file), &copies, &mut remarks)?;
        let all: Vec<_> = [&file].into_iter().chain(others.iter().map(|it| &it.file)).collect();
        let clips = clips::list(&all);
        let names: Vec<_> = clips.iter().map(|it| &*it.name).collect();
        let chosen = clips::guess(&clips);
        let body = Body::guess(&file, !clips.is_empty(), &mut remarks)
            .map_err(|error| file_error(&self.file, error))?;
        list_omissions(&file.gltf.document, &mut remarks);
        if body.is_actor {
            remark_on_clips(&names, &chosen, &mut remarks);
        }

        let mut staged = StagedFiles::default();
        let new = others.iter().filter(|it| !it.is_present).map(|it| (&*it.folder, &it.file));
        for (folder, file) in [("", &file)].into_iter().chain(new) {
            for (path, contents) in &file.files {
                staged.add(
                    format!("{model_folder}{folder}{path}"),
                    contents.clone(),
                    IfEdited::Refuse,
                );
            }
        }
        let clip_files: Vec<_> = others
            .iter()
            .map(|it| format!("{model_folder}{}{}", it.folder, it.file.path))
            .collect();
        let text = model_ron(
            &id,
            (&format!("{model_folder}{}", file.path), &clip_files),
            &body,
            &chosen,
            &names,
        );
        let ron = format!("models/{id}.ron");
        staged.add(ron.clone(), text, IfEdited::Keep);
        if !holds_game(&self.to.folder) {
            staged.add("player.ron".to_owned(), preview_game(&id), IfEdited::Keep);
        }
        let files = staged.commit(&self.to, factory)?;
        if files.kept.contains(&ron) {
            let added = (!self.clip_files.is_empty())
                .then(|| format!(", add `clip_files: {clip_files:?}` to its `gltf`"));
            remarks.ignored.push(format!(
                "all of these guesses, since you have edited {ron}. Copy what you want{}, or use --force",
                added.unwrap_or_default()
            ));
        }

        let mut motions: BTreeMap<_, _> = MAIN_MOTIONS.iter().map(|&it| (it, None)).collect();
        motions.extend(chosen.iter().map(|(&motion, &name)| (motion, Some(name))));
        let Body { size, scale, hide, legs, sockets, .. } = body;
        let sockets: BTreeMap<_, _> = sockets.iter().map(|it| (it.slot, it.node)).collect();
        let mut lines =
            vec![format!("Imported `{id}` at scale {scale}, {:.2} tiles tall.", size.y * scale)];
        let shown = motions.iter().filter(|_| !names.is_empty());
        lines.extend(shown.map(|(motion, it)| format!("{motion}: {}", it.unwrap_or("no clip"))));
        lines.extend(clip_files.iter().map(|path| format!("Clips from: {path}")));
        lines.extend(sockets.iter().map(|(slot, node)| format!("{slot} socket: {node}")));
        lines.extend(format_names(&legs).map(|nodes| format!("Legs: {nodes}")));
        lines.extend(hide.iter().map(|node| format!("Hidden: {node}")));
        lines.extend(remarks.lines());
        let json_report = json!({
            "id": id, "clips": motions, "all_clips": names, "clip_files": clip_files,
            "size": size.to_array(), "scale": scale.to_string().parse::<f64>()?,
            "hide": hide, "legs": legs, "sockets": sockets,
            "joints": file.gltf.document.skins().map(|it| it.joints().count()).max().unwrap_or(0),
            "ignored": remarks.ignored, "guessed": remarks.guessed,
        });
        self.to.report(json_report, &lines, files)
    }
}

fn list_omissions(file: &Document, remarks: &mut Remarks) {
    let parts = [
        ("its cameras", file.cameras().len() > 0),
        (
            "its lights: a model has `lights` of its own",
            file.nodes().any(|it| it.light().is_some()),
        ),
        ("all of its scenes but the default one", file.scenes().len() > 1),
    ];
    remarks.ignored.extend(parts.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
    // Clients support `KHR_materials_volume` too, though the `gltf` crate does not list it.
    let unread = file
        .extensions_used()
        .filter(|it| !ENABLED_EXTENSIONS.contains(it) && *it != "KHR_materials_volume");
    remarks.ignored.extend(format_names(unread).map(|names| format!("the extensions {names}")));
}

fn remark_on_clips(names: &[&str], chosen: &BTreeMap<&str, &str>, remarks: &mut Remarks) {
    if names.is_empty() {
        return remarks.guessed.push(
            "no motions, since no clips were found: it will stay in its rest pose. If its \
             animations are in other files, import it again with --clips FILE"
                .to_owned(),
        );
    }
    // Walking and running stand in for each other.
    let has = |motion: &str| match motion {
        "walk" | "run" => chosen.contains_key("walk") || chosen.contains_key("run"),
        _ => chosen.contains_key(motion),
    };
    remarks.guessed.extend(format_names(MAIN_MOTIONS.into_iter().filter(|it| !has(it))).map(
        |motions| {
            format!("that no clip is for {motions}, so the whole body moves as one: see `clips`")
        },
    ));
    let unused = names.iter().filter(|name| !chosen.values().any(|it| it == *name));
    remarks.ignored.extend(format_names(unused).map(|names| format!("the clips {names}")));
}

fn model_ron(
    id: &str,
    (path, clip_files): (&str, &[String]),
    Body { scale, hide, legs, sockets, .. }: &Body,
    clips: &BTreeMap<&str, &str>,
    names: &[&str],
) -> String {
    let clips: String =
        clips.iter().map(|(motion, it)| format!("                {motion:?}: {it:?},\n")).collect();
    let socket = |Socket { slot, node, at }: &Socket| {
        let offset =
            (*at != Vec3::ZERO).then(|| format!(", at: ({:.3}, {:.3}, {:.3})", at.x, at.y, at.z));
        format!("(slot: {slot}, node: {node:?}{})", offset.unwrap_or_default())
    };
    let sockets = sockets.iter().map(socket).collect::<Vec<_>>().join(", ");
    let names: String = names.iter().map(|it| format!("// It has the clip {it:?}\n")).collect();
    format!(
        r#"// These are guesses, for you to edit. Importing again keeps your edits.
(models: {{
    {id:?}: (
        scale: {scale},
        gltf: (
            file: {path:?},
            // Other files with clips for the same skeleton.
            clip_files: {clip_files:?},
            // Degrees that make it stand up and face +z.
            turn: (0, 0, 0),
            clips: {{
{clips}            }},
            // Nodes that are not drawn.
            hide: {hide:?},
            // Nodes that go on walking under a gesture.
            legs: {legs:?},
        ),
        sockets: [{sockets}],
    ),
}})
{names}"#
    )
}

fn preview_game(id: &str) -> String {
    format!(
        r##"// A lawn on which to try the model.
(
    players: {{"player": (name: "Visitor", model: {id:?}, start: (0, 0))}},
    grounds: {{"lawn": (color: "#5a8f3c")}},
    terrains: {{"lawn": (seed: 1, origin: (-12, -12), size: (25, 25), bands: [(ground: "lawn")])}},
)
"##
    )
}
