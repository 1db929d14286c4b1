//! Writes a static site that plays a game with no server: the client, and the game's files under `media`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::World;
use serde_json::json;
use tickrealm::{
    content::wire::SavedGameInfo,
    online::{ClientFolder, SiteDescription, SiteFile},
    prelude::*,
};

use super::{
    Build, at,
    client::{Client, check_replaceable},
};
use crate::commands::{GameFactory, Result, print_line};

#[derive(clap::Args)]
pub(crate) struct Bundle {
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// A folder that is empty, or holds an earlier bundle
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Does not optimise: quick to build, but large and slow to play
    #[arg(long)]
    dev: bool,
    /// Takes the client from this folder, which `web build` has written [default: builds it]
    #[arg(long, value_name = "FOLDER", conflicts_with = "dev")]
    web: Option<PathBuf>,
}

impl Bundle {
    pub(super) fn run(self, factory: &GameFactory) -> Result {
        let server = factory.server(self.folder.as_deref()).headless_app(Role::Server)?;
        let id = match self.folder {
            Some(_) => SavedGameInfo::id_of_loaded_game(server.world()),
            None => "tickrealm-starter",
        };
        if id.is_empty() {
            return Err(
                "a bundle needs an id, which tells its save from other games' on the same site; \
                        add the setting `game: (id: \"my-game\")`"
                    .into(),
            );
        }
        check_replaceable(&self.out)?;
        let client = match &self.web {
            Some(folder) => Client::open(folder)?,
            None => Build { dev: self.dev, out: None }.run()?,
        };
        client.copy_to(self.out.clone())?;

        let mut description = SiteDescription::of(server.world());
        description.game["bundle"] =
            json!({ "id": id, "files": write_content(server.world(), &self.out)? });
        for SiteFile(name, _, text) in description.files() {
            let path = self.out.join(name);
            fs::write(&path, text).map_err(at(&path))?;
        }
        print_line(format!(
            "The game is in {0}. Upload all of it to a file host.\n\
             Browsers do not run it from a file. To try it here: python3 -m http.server -b 127.0.0.1 -d {0}",
            self.out.display()
        ))
    }
}

/// Each media file stands alone, so that browsers keep those that do not change. The texts share one file, as hosts limit
/// how many there may be. Returns where each of the game's files is.
fn write_content(server: &World, out: &Path) -> Result<Vec<serde_json::Value>> {
    let content = server.resource::<Content>();
    let files = server.resource::<ContentSource>().files(content)?;
    let (media, texts): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(path, _)| content.id::<Media>(path).is_some());

    let (mut packs, mut index) = (BTreeMap::new(), Vec::new());
    for group in media.chunks(1).chain([&texts[..]]) {
        let pack = group.iter().map(|(_, bytes)| Arc::as_ref(bytes)).collect::<Vec<_>>().concat();
        let (name, mut start) = (Media::of(&pack).file_name(), 0);
        for (path, bytes) in group {
            index.push(json!({ "path": path, "url": format!("media/{name}"), "start": start, "bytes": bytes.len() }));
            start += bytes.len();
        }
        packs.insert(name, pack);
    }

    let folder = out.join("media");
    fs::create_dir_all(&folder).map_err(at(&folder))?;
    for entry in fs::read_dir(&folder).map_err(at(&folder))? {
        let entry = entry?;
        if entry
            .file_name()
            .to_str()
            .is_some_and(|it| ClientFolder::is_hash(it) && !packs.contains_key(it))
        {
            fs::remove_file(entry.path()).map_err(at(&entry.path()))?;
        }
    }
    for (name, pack) in packs {
        fs::write(folder.join(name), pack).map_err(at(&folder))?;
    }
    Ok(index)
}
