//! Builds the client for browsers.

mod bundle;
mod client;
mod compile;
mod tools;

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::commands::{GameFactory, Result, home, print_line};

#[derive(clap::Subcommand)]
pub(crate) enum Web {
    /// Builds the client that `serve` gives to browsers
    Build(Build),
    /// Writes a static site that plays a game alone, with no server
    Bundle(bundle::Bundle),
}

#[derive(clap::Args)]
pub(crate) struct Build {
    /// Does not optimise: quick to build, but large and slow to play
    #[arg(long)]
    dev: bool,
    /// Where to put it [default: in your data folder, where `serve` looks]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

impl Web {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        match self {
            Self::Build(build) => {
                let client = build.run()?;
                print_line(format!("The web client is in {}.", client.path.display()))?;
                print_line(client.describe_size()?)
            }
            Self::Bundle(bundle) => bundle.run(factory),
        }
    }
}

impl Build {
    fn run(self) -> Result<client::Client> {
        let folder = self
            .out
            .or_else(home::web_client)
            .ok_or("there is no data folder; set TICKREALM_HOME")?;
        client::check_replaceable(&folder)?;
        client::Client::write(folder, &compile::compile(self.dev)?, self.dev)
    }
}

/// Names `path` in an error.
fn at(path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}
