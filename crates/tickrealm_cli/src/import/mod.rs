//! Turns other programs' files into content.

mod delivery;
mod map;
mod model;
mod remarks;
mod tiled;

use std::{
    error::Error,
    fmt::Display,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;

use self::{
    delivery::{Delivered, Delivery},
    map::ImportMap,
    model::ImportModel,
};
use crate::{Maker, Result, saves::ImportSave, say, say_json};

/// The same as for a game's media.
const MOST_FILE_BYTES: u64 = 32 << 20;

#[derive(clap::Subcommand)]
pub(crate) enum Import {
    /// Adds a Tiled map or world to a game
    Map(ImportMap),
    /// Adds a glTF model to a game
    Model(ImportModel),
    /// Makes a new world, in a realm of its own, from an export
    Save(ImportSave),
}

impl Import {
    pub(crate) fn run(self, maker: &Maker) -> Result {
        match self {
            Self::Map(map) => map.run(maker),
            Self::Model(model) => model.run(maker),
            Self::Save(save) => save.run(),
        }
    }
}

/// What every import into a game's folder is told.
#[derive(clap::Args)]
struct Destination {
    /// The game's folder. A new or empty one becomes a game
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// What the game calls it [default: the file's name]
    #[arg(long)]
    id: Option<String>,
    /// Replaces files that you have edited, keeping a copy of each
    #[arg(long)]
    force: bool,
    /// Prints the report as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Destination {
    fn id(&self, file: &Path) -> Result<String> {
        match &self.id {
            Some(id) if id.is_empty() || *id != slug(id) => {
                Err("an id is 1 to 48 small letters and digits, with `_` or `-` between them"
                    .into())
            }
            Some(id) => Ok(id.clone()),
            None => Some(id_of(file))
                .filter(|id| !id.is_empty())
                .ok_or_else(|| about(file, "its name makes no id; give one with --id")),
        }
    }

    /// Prints `figures` or `lines`, with what became of each file.
    fn report(&self, mut figures: Value, lines: &[String], files: Delivered) -> Result {
        if self.json {
            figures["written"] = files.written.into();
            figures["kept"] = files.kept.into();
            figures["backups"] = files.backups.into();
            return say_json(figures);
        }
        lines.iter().try_for_each(say)?;
        files.written.iter().try_for_each(|it| say(format!("Wrote {it}")))?;
        files.kept.iter().try_for_each(|it| say(format!("Kept your edits to {it}")))?;
        files.backups.iter().try_for_each(|it| say(format!("What you had is now {it}")))
    }
}

fn about(path: &Path, trouble: impl Display) -> Box<dyn Error> {
    format!("{}: {trouble}", path.display()).into()
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        // Opening a pipe would wait for ever.
        let facts = fs::metadata(path)?;
        if !facts.is_file() {
            return Err("is not a file".into());
        } else if facts.len() > MOST_FILE_BYTES {
            return Err(format!("is larger than the limit of {} MiB", MOST_FILE_BYTES >> 20).into());
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MOST_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| about(path, error))
}

fn read_text(path: &Path) -> Result<String> {
    tickrealm::content::decode_text(&read_bytes(path)?).map_err(|error| about(path, error))
}

fn id_of(file: &Path) -> String {
    slug(&file.file_stem().unwrap_or_default().to_string_lossy())
}

/// `name` in a form that serves as an id and as a file's name.
fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|it: char| !it.is_alphanumeric() && it != '-');
    words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_").chars().take(48).collect()
}

/// The parts of a plain figure, in its model's tint.
const PAWN: &str = r#"parts: [
            (shape: Cone, size: (0.6, 1.1, 0.6), at: (0, 0.55, 0)),
            (shape: Ball, size: (0.4, 0.4, 0.4), at: (0, 1.15, 0)),
        ]"#;
