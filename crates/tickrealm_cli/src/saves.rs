//! The commands that work on the database itself.

use std::{
    fs,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use tickrealm::{
    online::{Account, change_account, hash_password},
    prelude::*,
    store::AccountChange,
};

use crate::{Maker, Result, home, import, say};

const MOST_IMPORTED_BYTES: u64 = 2 << 30;

#[derive(clap::Args)]
pub(crate) struct Db {
    /// The save: an SQLite file or a postgres:// URL
    // A string, since clap would print a URL that it cannot parse, with its password.
    #[arg(long, default_value = "tickrealm.db", env = "TICKREALM_DB", hide_env_values = true)]
    pub(crate) db: String,
}

impl Db {
    pub(crate) fn database(&self) -> Result<Database> {
        Ok(self.db.parse()?)
    }

    fn open(&self) -> Result<Store> {
        Ok(Store::open(&self.database()?)?)
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum SaveCommand {
    /// Makes an account an operator. This is how the first one is made
    Operator {
        name: String,
        /// Takes the role away
        #[arg(long)]
        revoke: bool,
        #[command(flatten)]
        db: Db,
    },
    /// Sets an account's password, making the account if need be
    Password {
        name: String,
        #[command(flatten)]
        db: Db,
    },
    /// Copies the whole database to a new file. Servers may keep running
    Backup {
        file: PathBuf,
        #[command(flatten)]
        db: Db,
    },
    /// Replaces the whole database with a backup. No server may be running
    Restore {
        file: PathBuf,
        #[command(flatten)]
        db: Db,
    },
    /// Writes a world with its characters, or one character, as RON
    Export {
        /// A new file [default: standard output]
        file: Option<PathBuf>,
        #[arg(long, default_value = "main", value_name = "NAME")]
        world: String,
        /// Only this account's character
        #[arg(long, value_name = "NAME")]
        character: Option<String>,
        #[command(flatten)]
        db: Db,
    },
    /// Reads something in
    #[command(subcommand)]
    Import(Import),
}

#[derive(clap::Subcommand)]
pub(crate) enum Import {
    /// Adds a Tiled map to a game
    Map(import::ImportMap),
    /// Adds a glTF model to a game
    Model(import::ImportModel),
    /// Makes a new world, in a realm of its own, from an export
    Save {
        file: PathBuf,
        #[arg(long, default_value = "main", value_name = "NAME")]
        world: String,
        #[command(flatten)]
        db: Db,
    },
}

impl SaveCommand {
    pub(crate) fn run(self, maker: &Maker) -> Result {
        match self {
            Self::Operator { name, revoke, db } => {
                let account =
                    change_account(&mut db.open()?, &name, AccountChange::Operator(!revoke))?;
                say(format!("{} is {} operator.", account.name, if revoke { "no" } else { "an" }))
            }
            Self::Password { name, db } => set_password(&name, &db),
            Self::Backup { file, db } => {
                db.open()?.back_up(&file)?;
                say(format!("Backed up to {}.", file.display()))
            }
            Self::Restore { file, db } => {
                let kept = Store::restore(&db.database()?, &file)?;
                say(format!("Restored from {}.", file.display()))?;
                kept.iter().try_for_each(|path| {
                    say(format!("What it replaced is kept in {}.", path.display()))
                })
            }
            Self::Export { file, world, character, db } => {
                write_new(file.as_deref(), &db.open()?.export(&world, character.as_deref())?)
            }
            Self::Import(Import::Map(map)) => map.run(maker),
            Self::Import(Import::Model(model)) => model.run(maker),
            Self::Import(Import::Save { file, world, db }) => {
                let text =
                    read_text(&file).map_err(|error| format!("{}: {error}", file.display()))?;
                say(format!(
                    "Imported as the world {}.",
                    Store::create(&db.database()?)?.import(&text, &world)?.name
                ))
            }
        }
    }
}

fn set_password(name: &str, db: &Db) -> Result {
    Account::named(name)?;
    let hash = hash_password(&home::ask_password("New password: ")?)?;
    let mut store = Store::create(&db.database()?)?;
    match store.account(name)? {
        Some(_) => change_account(&mut store, name, AccountChange::PasswordHash(hash))?,
        None => store.create_account(name, Some(&hash))?,
    };
    say(format!("The password of {name} is set."))
}

fn write_new(path: Option<&Path>, text: &str) -> Result {
    match path {
        None => Ok(writeln!(std::io::stdout(), "{text}")?),
        Some(path) if path.exists() => Err(format!("{} exists already", path.display()).into()),
        Some(path) => Ok(tickrealm::net::socket::create_secret(path, text)?),
    }
}

fn read_text(path: &Path) -> Result<String> {
    let (file, mut bytes) = (fs::File::open(path)?, Vec::new());
    if file.metadata()?.len() > MOST_IMPORTED_BYTES
        || file.take(MOST_IMPORTED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_IMPORTED_BYTES
    {
        return Err(format!("is larger than the limit of {} GiB", MOST_IMPORTED_BYTES >> 30).into());
    }
    Ok(tickrealm::content::decode_text(&bytes)?)
}
