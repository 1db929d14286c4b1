//! Writes a game to start from.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use serde_json::json;

use crate::commands::{Result, print_line};

const GAME: [(&str, &str); 6] = [
    ("items.ron", include_str!("../../template/game/items.ron")),
    ("mobs.ron", include_str!("../../template/game/mobs.ron")),
    ("models.ron", include_str!("../../template/game/models.ron")),
    ("player.ron", include_str!("../../template/game/player.ron")),
    ("story.ron", include_str!("../../template/game/story.ron")),
    ("world.ron", include_str!("../../template/game/world.ron")),
];

/// Names that Cargo refuses for a program, or that the project's dependencies have.
const TAKEN_NAMES: [&str; 8] =
    ["bevy", "build", "deps", "examples", "incremental", "serde", "tickrealm", "tickrealm_cli"];

#[derive(clap::Args)]
pub(crate) struct New {
    /// A folder that is empty, or not there yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Makes it a Cargo project with one plugin, and the content in `game`
    #[arg(long)]
    rust: bool,
    /// Depends on Tickrealm's source in this folder, not on its published version
    #[arg(long, value_name = "DIR", requires = "rust", conflicts_with = "git")]
    path: Option<PathBuf>,
    /// Depends on this git repository of Tickrealm, not on its published version
    #[arg(long, value_name = "URL", requires = "rust")]
    git: Option<String>,
}

impl New {
    pub(crate) fn run(self) -> Result {
        let files = self.files()?;
        let shown = self.folder.display();
        if let Some(found) =
            self.conflicting_entry(&files).map_err(|error| format!("{shown}: {error}"))?
        {
            return Err(
                format!("{shown} has {} already; name a new folder", found.display()).into()
            );
        }
        for (name, text) in &files {
            let path = self.folder.join(name);
            create(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
        }
        print_line(format!("Made a game in {shown}. In that folder:"))?;
        let (program, game) =
            if self.rust { ("cargo run --release --", "game") } else { ("tickrealm", ".") };
        print_line(format!("  {program} play {game}     plays it"))?;
        print_line(format!("  {program} check {game}    looks for problems after an edit"))
    }

    fn files(&self) -> Result<Vec<(PathBuf, String)>> {
        let content = Path::new(if self.rust { "game" } else { "" });
        let mut files = GAME.map(|(name, text)| (content.join(name), text.to_owned())).to_vec();
        let id = uuid::Uuid::new_v4().simple().to_string();
        files.push((
            content.join("game.ron"),
            include_str!("../../template/game.ron.in").replace("$ID", &id[..12]),
        ));
        if self.rust {
            let manifest = include_str!("../../template/Cargo.toml.in")
                .replace("$NAME", &package_name(&self.folder)?)
                .replace("$TICKREALM", &self.dependency_source("")?)
                .replace("$CLI", &self.dependency_source("crates/tickrealm_cli")?);
            files.push(("Cargo.toml".into(), manifest));
            files.push(("src/main.rs".into(), include_str!("../../template/main.rs").to_owned()));
            files.push((".gitignore".into(), "/target\n/tickrealm.db*\n".to_owned()));
        }
        Ok(files)
    }

    /// The dependency source, in Cargo.toml syntax, of the crate in Tickrealm's subfolder `within`. Strings are quoted
    /// as JSON, which is valid TOML too.
    fn dependency_source(&self, within: &str) -> Result<String> {
        if let Some(path) = &self.path {
            let folder = path::absolute(path)?.join(within);
            if !folder.join("Cargo.toml").is_file() {
                return Err(format!("{} does not hold Tickrealm's source", path.display()).into());
            }
            let folder = folder.to_str().ok_or("Cargo needs a path that is Unicode")?;
            Ok(format!("path = {}", json!(folder)))
        } else if let Some(url) = &self.git {
            Ok(format!("git = {}", json!(url)))
        } else {
            Ok(format!("version = {}", json!(env!("CARGO_PKG_VERSION"))))
        }
    }

    /// An entry that keeps the folder from counting as empty. Hidden files such as `.git` are allowed, unless one would
    /// be overwritten.
    fn conflicting_entry(&self, files: &[(PathBuf, String)]) -> io::Result<Option<PathBuf>> {
        if !self.folder.try_exists()? {
            return Ok(None);
        }
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            if !name.as_encoded_bytes().starts_with(b".") || files.iter().any(|it| it.0 == name) {
                return Ok(Some(name.into()));
            }
        }
        Ok(None)
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

fn package_name(folder: &Path) -> io::Result<String> {
    let name =
        path::absolute(folder)?.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(char::is_alphabetic) && !TAKEN_NAMES.contains(&name.as_str()) {
        Ok(name)
    } else {
        Ok([&["game"], &words[..]].concat().join("_"))
    }
}
