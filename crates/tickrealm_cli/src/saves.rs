//! The commands that work on the database itself.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use tickrealm::{
    online::{Account, change_account, hash_password},
    prelude::*,
    store::AccountChange,
};

use crate::{Result, home, output::print, say};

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
        /// The account
        name: String,
        /// Takes the role away
        #[arg(long)]
        revoke: bool,
        #[command(flatten)]
        db: Db,
    },
    /// Sets an account's password, making the account if need be
    Password {
        /// The account. The password is asked for, or taken from `TICKREALM_PASSWORD`
        name: String,
        #[command(flatten)]
        db: Db,
    },
    /// Copies the whole database to a new file. Servers may keep running
    Backup {
        /// A new file
        file: PathBuf,
        #[command(flatten)]
        db: Db,
    },
    /// Replaces the whole database with a backup. No server may be running
    Restore {
        /// What `backup` wrote
        file: PathBuf,
        #[command(flatten)]
        db: Db,
    },
    /// Writes a world with its characters, or one character, as RON
    Export {
        /// A new file [default: standard output]
        file: Option<PathBuf>,
        /// Which world
        #[arg(long, default_value = "main", value_name = "NAME")]
        world: String,
        /// Only this account's character
        #[arg(long, value_name = "NAME")]
        character: Option<String>,
        #[command(flatten)]
        db: Db,
    },
}

#[derive(clap::Args)]
pub(crate) struct ImportSave {
    /// What `export` wrote
    file: PathBuf,
    /// The new world
    #[arg(long, default_value = "main", value_name = "NAME")]
    world: String,
    #[command(flatten)]
    db: Db,
}

impl ImportSave {
    pub(crate) fn run(self) -> Result {
        let Self { file, world, db } = self;
        let text = read_text(&file).map_err(|error| format!("{}: {error}", file.display()))?;
        say(format!(
            "Imported as the world {}.",
            Store::create(&db.database()?)?.import(&text, &world)?.name
        ))
    }
}

impl SaveCommand {
    pub(crate) fn run(self) -> Result {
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
        None => print(text).and_then(|()| print("\n")),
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
