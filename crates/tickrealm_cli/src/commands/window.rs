use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use tickrealm::{editor::EditorOpen, online::wire::SOLO_PLAYER, prelude::*, ui::LoginForm};

use crate::commands::{GameFactory, Result, connect::Connect, home, print_stderr};

#[derive(clap::Args)]
pub(crate) struct Play {
    /// The game's folder, which is reloaded when a file is saved [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    solo: Solo,
}

#[derive(clap::Args)]
pub(crate) struct Edit {
    /// The game's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    solo: Solo,
}

#[derive(clap::Args)]
struct Solo {
    /// Your character's name
    #[arg(long, default_value = SOLO_PLAYER)]
    name: String,
    /// Where progress is kept: a file or a postgres:// URL [default: in your data folder]
    #[arg(long)]
    db: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Join {
    #[command(flatten)]
    connect: Connect,
    /// Fills in the name on the login screen
    #[arg(long)]
    name: Option<String>,
}

impl Play {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let folder = self.folder.as_deref();
        run_window(self.solo.plugin(factory.watched_server(folder), folder)?)
    }
}

impl Edit {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let game = self.solo.plugin(factory.editable_server(&self.folder), Some(&self.folder))?;
        run_window((game, |app: &mut App| _ = app.insert_resource(EditorOpen)))
    }
}

impl Solo {
    fn plugin(self, game: Game, folder: Option<&Path>) -> Result<SinglePlayerPlugin> {
        let database = match &self.db {
            Some(text) => text.parse()?,
            None => {
                let file = home::folder()?.join("saves").join(Self::save_name(folder)?);
                suggest_saves_with_same_name(&file);
                Database::sqlite(file)
            }
        };
        print_stderr(&format!("Progress is kept in {database}."));
        Ok(SinglePlayerPlugin::new(game).with_name(self.name).saved_in(database))
    }

    /// The save's file name includes a hash of the whole path, since two games' folders may have the same name.
    fn save_name(folder: Option<&Path>) -> Result<String> {
        let Some(folder) = folder else { return Ok("starter.db".to_owned()) };
        let path =
            fs::canonicalize(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let path_hash = xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes()) as u32;
        Ok(format!("{}-{path_hash:08x}.db", path.file_name().unwrap_or_default().display()))
    }
}

/// Moving a game's folder starts a new save. This prints the other saves with the same folder name, in case the player
/// wants the old one.
fn suggest_saves_with_same_name(save: &Path) {
    let game = |path: &Path| Some(path.file_name()?.to_str()?.rsplit_once('-')?.0.to_owned());
    let saves = save.parent().filter(|_| !save.exists()).and_then(|it| fs::read_dir(it).ok());
    for other in saves.into_iter().flatten().flatten().map(|it| it.path()) {
        if other.extension().is_some_and(|it| it == "db")
            && game(&other).is_some_and(|it| Some(it) == game(save))
        {
            print_stderr(&format!(
                "This folder starts a new save. If you have moved it, go on with: --db {}",
                other.display()
            ));
        }
    }
}

impl Join {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        // Of its own content a client uses only the catalogues, until the server sends the game's.
        let game = factory.with_content(starter_content());
        let mut form = LoginForm::default();
        (form.name, form.world) =
            (self.name.unwrap_or_default(), self.connect.world.clone().unwrap_or_default());
        run_window((JoinPlugin::new(game, self.connect.server()?), move |app: &mut App| {
            _ = app.insert_resource(form.clone())
        }))
    }
}

fn run_window<M>(plugins: impl bevy::app::Plugins<M>) -> Result {
    // The HUD sets the title, once it knows the game's.
    let window = WindowPlugin {
        primary_window: Some(Window { title: String::new(), ..default() }),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(window)).add_plugins(plugins).add_plugins(ClientPlugins);
    if let Some(error) = app.world_mut().remove_resource::<tickrealm::core::LaunchError>() {
        return Err(error.into());
    }
    if app.run().is_success() { Ok(()) } else { Err("the game stopped with an error".into()) }
}
