//! `tickrealm import model`.

mod body;
mod clips;
mod file;

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::json;

use self::{body::Body, file::ModelFile};
use super::{
    Delivery, Destination, about,
    delivery::{IfEdited, holds_game},
};
use crate::{Maker, Result};

/// A report names these even when the file has no clip for them.
const MAIN_MOTIONS: [&str; 5] = ["idle", "walk", "run", "attack", "death"];

#[derive(clap::Args)]
pub(crate) struct ImportModel {
    /// A .glb or .gltf file
    file: PathBuf,
    #[command(flatten)]
    to: Destination,
}

impl ImportModel {
    pub(crate) fn run(self, maker: &Maker) -> Result {
        let id = self.to.id(&self.file)?;
        let file = ModelFile::read(&self.file)?;
        let body = Body::guess(&file).map_err(|error| about(&self.file, error))?;
        let names: Vec<_> = file.document.animations().filter_map(|it| it.name()).collect();
        let clips = clips::guess(&names);

        let mut delivery = Delivery::default();
        for (path, contents) in &file.files {
            delivery.add(format!("models/{id}/{path}"), contents.clone(), IfEdited::Refuse);
        }
        let path = format!("models/{id}/{}", file.path);
        let text = mapping(&id, &path, &body, &clips, &names);
        delivery.add(format!("models/{id}.ron"), text, IfEdited::Keep);
        if !holds_game(&self.to.folder) {
            delivery.add("player.ron".to_owned(), showroom(&id), IfEdited::Keep);
        }
        let files = delivery.deliver(&self.to, maker)?;

        let mut chosen: BTreeMap<_, _> = MAIN_MOTIONS.iter().map(|&it| (it, None)).collect();
        chosen.extend(clips.iter().map(|(&motion, &name)| (motion, Some(name))));
        let Body { size, scale, hide, legs, sockets } = body;
        let mut lines =
            vec![format!("Imported `{id}` at scale {scale}, {:.2} tiles tall.", size.y * scale)];
        let motions = chosen.iter().filter(|_| !names.is_empty());
        lines.extend(motions.map(|(motion, it)| format!("{motion}: {}", it.unwrap_or("no clip"))));
        lines.extend(sockets.iter().map(|(slot, node)| format!("{slot} socket: {node}")));
        lines.extend(hide.iter().map(|node| format!("Hidden: {node}")));
        let figures = json!({
            "id": id, "clips": chosen, "all_clips": names, "size": size.to_array(),
            "scale": scale.to_string().parse::<f64>()?, "hide": hide, "legs": legs,
            "sockets": BTreeMap::from_iter(sockets),
            "joints": file.document.skins().map(|it| it.joints().count()).max().unwrap_or(0),
        });
        self.to.report(figures, &lines, files)
    }
}

fn mapping(
    id: &str,
    path: &str,
    Body { scale, hide, legs, sockets, .. }: &Body,
    clips: &BTreeMap<&str, &str>,
    names: &[&str],
) -> String {
    let clips: String =
        clips.iter().map(|(motion, it)| format!("                {motion:?}: {it:?},\n")).collect();
    let sockets: Vec<_> =
        sockets.iter().map(|(slot, node)| format!("(slot: {slot}, node: {node:?})")).collect();
    let sockets = sockets.join(", ");
    let names: String =
        names.iter().map(|it| format!("// The file has the clip {it:?}\n")).collect();
    format!(
        r#"// These are guesses, for you to edit. Importing again keeps your edits.
(models: {{
    {id:?}: (
        scale: {scale},
        gltf: (
            file: {path:?},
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

fn showroom(id: &str) -> String {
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
