//! The certificate that a server makes for itself. It is kept in the save, so that a backup holds it, and in
//! a file beside the save, so that restoring an earlier backup does not lose it.

use std::{fs, io::ErrorKind, path::PathBuf, time::SystemTime};

use tickrealm::{
    net::socket::{TlsIdentity, create_secret},
    prelude::*,
};

use crate::{Result, saves::Db};

/// Starts a line before the certificate, where readers of PEM allow any text.
const MADE_AT: &str = "Made at Unix millisecond ";

pub(crate) fn file_of(db: &Db) -> Result<PathBuf> {
    let beside = if db.database()?.is_shared() { "tickrealm" } else { &db.db };
    Ok(PathBuf::from(beside).with_added_extension("pem"))
}

fn read_file(db: &Db) -> Result<Option<String>> {
    let path = file_of(db)?;
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read.map_err(|error| format!("{}: {error}", path.display()))?)),
    }
}

/// Puts the certificate of the file into a save that has none yet.
pub(crate) fn take_into_save(db: &Db, store: &mut Store) -> Result {
    if store.certificate("")?.is_none()
        && let Some(pem) = read_file(db)?
    {
        store.keep_certificate("", &pem)?;
    }
    Ok(())
}

/// One with no date is from before they had any.
fn made_at(pem: &str) -> Option<u128> {
    pem.lines().find_map(|line| line.strip_prefix(MADE_AT)?.parse().ok())
}

fn make() -> Result<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    Ok(format!("{MADE_AT}{now}\n{}", TlsIdentity::new_self_signed_pem()?))
}

/// Servers that share a database each have their own. Where the save and the file differ, as after a trial run
/// on a new machine, the older is the one that players have pinned.
pub(crate) fn of_server(db: &Db, public_address: Option<&str>) -> Result<TlsIdentity> {
    let (mut store, file) = (db.open()?, file_of(db)?);
    let server = public_address.filter(|_| store.database().is_shared()).unwrap_or_default();
    let mut saved = store.certificate(server)?;
    if saved.is_none() {
        // The save has moved between SQLite and PostgreSQL.
        saved =
            if server.is_empty() { store.only_certificate()? } else { store.certificate("")? };
    }
    let known = saved.into_iter().chain(read_file(db)?).min_by_key(|pem| made_at(pem));
    let pem = known.map_or_else(make, Ok)?;
    let identity = TlsIdentity::from_pem(&pem, &file)?;
    store.keep_certificate(server, &pem)?;
    create_secret(&file, &pem)?;
    Ok(identity)
}
