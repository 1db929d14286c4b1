//! The commands that work on the database itself.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use tickrealm::{
    admin::{AdminError, Staff},
    online::{Account, change_account, hash_password},
    prelude::*,
    store::{AccountChange, AccountRecord},
};

use crate::commands::{Result, certificate, home, manage::owner, output::print, print_line};

const MAX_IMPORTED_BYTES: u64 = 2 << 30;

#[derive(clap::Args)]
pub(crate) struct Db {
    /// The save: an SQLite file or a postgres:// URL
    // A string, since clap would print a URL that it cannot parse, with its password.
    #[arg(
        long,
        default_value = "tickrealm.db",
        env = "TICKREALM_DB",
        hide_env_values = true,
        global = true
    )]
    pub(crate) db: String,
}

impl Db {
    pub(crate) fn database(&self) -> Result<Database> {
        Ok(self.db.parse()?)
    }

    /// Opens an existing save. It never creates one, so that a command run in the wrong folder fails.
    pub(crate) fn open(&self) -> Result<Store> {
        match Store::open(&self.database()?) {
            Err(StoreError::Missing(_)) => Err(format!(
                "there is no save in {}; run this in the server's folder, or name its save with --db. \
                 `serve` makes a new one, and so does `password --create`",
                self.full_location()
            )
            .into()),
            opened => Ok(opened?),
        }
    }

    /// The database's location for messages. A file is given by its absolute path.
    pub(crate) fn full_location(&self) -> String {
        match (self.database(), std::path::absolute(&self.db)) {
            (Ok(database), Ok(path)) if !database.is_shared() => path.display().to_string(),
            (Ok(database), _) => database.to_string(),
            (Err(_), _) => "the database".to_owned(),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Why {
    /// Why. It is kept with the action
    #[arg(long, value_name = "TEXT", value_parser = check_reason)]
    reason: Option<String>,
}

/// The reason is recorded after the work is done, when it is too late to refuse it.
fn check_reason(text: &str) -> std::result::Result<String, AdminError> {
    Staff::check_reason(text).map(str::to_owned)
}

impl Why {
    fn record(&self, store: &mut Store, account: Option<&AccountRecord>, what: &str) -> Result {
        Ok(owner(store).because(self.reason.as_deref())?.record(account, what)?)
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
        why: Why,
        #[command(flatten)]
        db: Db,
    },
    /// Sets an account's password, making the account if need be
    Password {
        /// The account. The password is asked for, or taken from `TICKREALM_PASSWORD`
        name: String,
        /// Makes the save too if there is none, as before a server's first start
        #[arg(long)]
        create: bool,
        #[command(flatten)]
        why: Why,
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
        why: Why,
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
        let (mut store, is_new) = match Store::open(&db.database()?) {
            Err(StoreError::Missing(_)) => {
                // An export that is refused must leave no empty save behind.
                Store::create(&Database::in_memory())?.import(&text, &world)?;
                (Store::create(&db.database()?)?, true)
            }
            opened => (opened?, false),
        };
        store.import(&text, &world)?;
        print_line(format!("Imported as the world {world}."))?;
        print_line(match is_new {
            true => format!("There was no save in {}, so this made a new one.", db.full_location()),
            false => format!("It is stopped. Run it with the command `world start {world}`."),
        })
    }
}

impl SaveCommand {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Operator { name, revoke, why, db } => {
                let mut store = db.open()?;
                let account = change_account(&mut store, &name, AccountChange::Operator(!revoke))?;
                why.record(
                    &mut store,
                    Some(&account),
                    if revoke { "set the role to none" } else { "set the role to operator" },
                )?;
                print_line(format!(
                    "{} is {} operator.",
                    account.name,
                    if revoke { "no" } else { "an" }
                ))
            }
            Self::Password { name, create, why, db } => set_password(&name, create, &why, &db),
            Self::Backup { file, db } => {
                let mut store = db.open()?;
                certificate::copy_into_save(&db, &mut store)?;
                store.back_up(&file)?;
                print_line(format!("Backed up to {}.", file.display()))
            }
            Self::Restore { file, why, db } => restore(&file, &why, &db),
            Self::Export { file, world, character, db } => {
                write_new(file.as_deref(), &db.open()?.export(&world, character.as_deref())?)
            }
        }
    }
}

fn restore(file: &Path, why: &Why, db: &Db) -> Result {
    let kept = Store::restore(&db.database()?, file)?;
    print_line(format!("Restored {} from {}.", db.full_location(), file.display()))?;
    why.record(&mut db.open()?, None, &format!("restore from {}", file.display()))?;
    let pem = certificate::file_path(db)?;
    if kept.is_none() {
        print_line(
            "There was no save there, so this made a new one. To replace another, name it with --db.",
        )?;
    }
    if db.open()?.only_certificate()?.is_none() && !pem.exists() {
        print_line(format!(
            "If the server had made its own certificate, copy that to {} before you start it: \
             players refuse any other.",
            pem.display()
        ))?;
    }
    kept.iter().try_for_each(|path| {
        print_line(format!(
            "To undo this, restore what it replaced, which is kept in {}.",
            path.display()
        ))
    })
}

fn set_password(name: &str, may_create: bool, why: &Why, db: &Db) -> Result {
    Account::named(name)?;
    let existing = (!may_create).then(|| db.open()).transpose()?;
    let hash = hash_password(&home::ask_password("New password: ")?)?;
    let mut store = existing.map_or_else(|| Store::create(&db.db.parse()?), Ok)?;
    if store.account(name)?.is_none() {
        let account = store.create_account(name, Some(&hash))?;
        why.record(&mut store, Some(&account), "made the account")?;
        return print_line(format!(
            "There was no account called {name}. It is made, and its password is set."
        ));
    }
    let account = change_account(&mut store, name, AccountChange::PasswordHash(hash))?;
    why.record(&mut store, Some(&account), "set the password")?;
    print_line(format!("The password of {name} is set."))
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
    if file.metadata()?.len() > MAX_IMPORTED_BYTES
        || file.take(MAX_IMPORTED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_IMPORTED_BYTES
    {
        return Err(format!("is larger than the limit of {} GiB", MAX_IMPORTED_BYTES >> 30).into());
    }
    Ok(tickrealm::content::decode_text(&bytes)?)
}
