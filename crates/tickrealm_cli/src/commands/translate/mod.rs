//! Lists a game's texts for translators.

mod rust;

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::World;
use serde::Serialize;
use tickrealm::{
    content::{Template, source_texts},
    prelude::*,
};

use crate::commands::{GameFactory, Result, print_line};

#[derive(clap::Subcommand)]
pub(crate) enum Translate {
    /// Writes a gettext template with every text of the engine and the game
    Extract(Extract),
}

#[derive(clap::Args)]
pub(crate) struct Extract {
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The template to write, such as `lang/game.pot`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A folder of Rust code with more texts; may be repeated [default: `src` of the Cargo project that holds DIR]
    #[arg(long, value_name = "FOLDER")]
    rust: Vec<PathBuf>,
}

/// How much of a game one language has.
#[derive(Serialize)]
pub(crate) struct Coverage {
    pub(crate) language: String,
    pub(crate) translated: usize,
    pub(crate) total: usize,
}

impl Translate {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let Self::Extract(Extract { folder, out, rust }) = self;
        let is_template = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("pot"));
        if !is_template && fs::metadata(&out).is_ok_and(|it| it.len() > 0) {
            let out = out.display();
            return Err(format!("{out} exists and is not a `.pot` file, so it may hold translations; name another file").into());
        }
        let server = factory.server(folder.as_deref()).headless_app(Role::Server)?;
        let rust = if rust.is_empty() { project_source(folder.as_deref()) } else { rust };
        let template = template(server.world(), &rust)?;
        let written = out
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&out, template.to_string()));
        written.map_err(|error| format!("{}: {error}", out.display()))?;
        print_line(format!("Wrote {} texts to {}.", template.phrases().len(), out.display()))
    }
}

/// The coverage of each language that the game in `folder` has a catalogue for.
pub(crate) fn coverage(server: &World, folder: Option<&Path>) -> Result<Vec<Coverage>> {
    let languages = server.resource::<Content>().languages();
    let catalogs: Vec<_> =
        languages.iter().map(|it| &it.catalog).filter(|it| !it.is_empty()).collect();
    if catalogs.is_empty() {
        return Ok(Vec::new());
    }
    let phrases: Vec<_> = template(server, &project_source(folder))?.phrases().collect();
    let coverage = |catalog: &Catalog| Coverage {
        language: catalog.language().to_owned(),
        translated: phrases.iter().filter(|it| catalog.has(it)).count(),
        total: phrases.len(),
    };
    Ok(catalogs.into_iter().map(coverage).collect())
}

fn template(server: &World, rust: &[PathBuf]) -> Result<Template> {
    let mut template = Template::engine().clone();
    template.extend(source_texts(server));
    for folder in rust {
        template.extend(rust::texts_under(folder)?);
    }
    Ok(template)
}

/// The `src` of the Cargo project that `folder` is, or is directly in.
fn project_source(folder: Option<&Path>) -> Vec<PathBuf> {
    let folder = folder.and_then(|it| it.canonicalize().ok());
    let project = folder
        .iter()
        .flat_map(|it| it.ancestors().take(2))
        .find(|it| it.join("Cargo.toml").is_file());
    project.map(|it| it.join("src")).filter(|it| it.is_dir()).into_iter().collect()
}
