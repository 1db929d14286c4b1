//! Turns other programs' files into content.

mod heightmap;
mod map;
mod model;
mod remarks;
mod staging;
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
    heightmap::ImportHeightmap,
    map::ImportMap,
    model::ImportModel,
    staging::{CommittedFiles, StagedFiles},
};
use crate::commands::{GameFactory, Result, print_json, print_line, saves::ImportSave};

/// The same limit as for a game's media files.
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(clap::Subcommand)]
pub(crate) enum Import {
    /// Adds a Tiled map or world to a game
    Map(ImportMap),
    /// Shapes a game's land from a picture, in which lighter is higher
    Heightmap(ImportHeightmap),
    /// Adds a glTF model to a game
    Model(ImportModel),
    /// Makes a new world, in a realm of its own, from an export
    Save(ImportSave),
}

impl Import {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        match self {
            Self::Map(map) => map.run(factory),
            Self::Heightmap(picture) => picture.run(factory),
            Self::Model(model) => model.run(factory),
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
                .ok_or_else(|| file_error(file, "its name makes no id; give one with --id")),
        }
    }

    /// Prints `json_report` with `--json`, or else `lines`, and adds what happened to each file.
    fn report(&self, mut json_report: Value, lines: &[String], files: CommittedFiles) -> Result {
        if self.json {
            json_report["written"] = files.written.into();
            json_report["kept"] = files.kept.into();
            json_report["backups"] = files.backups.into();
            return print_json(json_report);
        }
        lines.iter().try_for_each(print_line)?;
        files.written.iter().try_for_each(|it| print_line(format!("Wrote {it}")))?;
        files.kept.iter().try_for_each(|it| print_line(format!("Kept your edits to {it}")))?;
        files.backups.iter().try_for_each(|it| print_line(format!("What you had is now {it}")))
    }
}

fn file_error(path: &Path, problem: impl Display) -> Box<dyn Error> {
    format!("{}: {problem}", path.display()).into()
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err("is not a file".into());
        } else if metadata.len() > MAX_FILE_BYTES {
            return Err(format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20).into());
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| file_error(path, error))
}

fn read_text(path: &Path) -> Result<String> {
    tickrealm::content::decode_text(&read_bytes(path)?).map_err(|error| file_error(path, error))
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

/// The `parts` of a placeholder character: a cone with a ball on top, in its model's tint.
const PLACEHOLDER_PARTS: &str = r#"parts: [
            (shape: Cone, size: (0.6, 1.1, 0.6), at: (0, 0.55, 0)),
            (shape: Ball, size: (0.4, 0.4, 0.4), at: (0, 1.15, 0)),
        ]"#;
