//! The user's data folder: pinned certificates, single-player saves, web clients, and the passwords of their bots.

use std::{
    env, fs,
    io::{self, IsTerminal},
    path::PathBuf,
};

use tickrealm::{core::user_folder, net::socket::create_secret, prelude::*};

use crate::commands::Result;

pub(crate) fn folder() -> Result<PathBuf> {
    let folder = user_folder().ok_or("there is no data folder; set TICKREALM_HOME")?;
    fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    Ok(folder)
}

/// The name of this program, which for a game with Rust plugins is the game's.
pub(crate) fn program_name() -> Option<String> {
    Some(env::current_exe().ok()?.file_stem()?.to_str()?.to_owned())
}

/// Where `web build` puts this program's client, and `serve` looks for it.
pub(crate) fn web_client() -> Option<PathBuf> {
    Some(user_folder()?.join("web").join(program_name()?))
}

/// Read from the environment, since a command-line argument would show in the process list.
pub(crate) fn given_password() -> Option<Secret> {
    env::var("TICKREALM_PASSWORD").ok().map(Secret::from)
}

pub(crate) fn ask_password(prompt: &str) -> Result<Secret> {
    match given_password() {
        Some(password) => Ok(password),
        None if io::stdin().is_terminal() => Ok(rpassword::prompt_password(prompt)?.into()),
        None => Err("there is no terminal to ask for a password on; set TICKREALM_PASSWORD".into()),
    }
}

/// The password that bots and agents use on `server`: `TICKREALM_PASSWORD`, or else a random one that is saved.
pub(crate) fn program_password(server: &str) -> Result<Secret> {
    if let Some(password) = given_password() {
        return Ok(password);
    }
    // Each server gets its own password, so that no server learns one that another accepts.
    let path = folder()?
        .join(format!("programs-{:016x}.password", xxhash_rust::xxh3::xxh3_64(server.as_bytes())));
    create_secret(&path, Secret::random().reveal())?;
    Ok(fs::read_to_string(&path)
        .map_err(|error| format!("{}: {error}", path.display()))?
        .trim()
        .into())
}
