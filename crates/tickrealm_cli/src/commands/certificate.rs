//! The certificate that a server makes for itself. It is kept in the save, so that a backup holds it, and in
//! a file beside the save, so that restoring an earlier backup does not lose it.

use std::{fs, io::ErrorKind, path::PathBuf, time::SystemTime};

use tickrealm::{
    net::socket::{TlsIdentity, create_secret},
    prelude::*,
};

use crate::commands::{Result, saves::Db};

/// The prefix of the line that dates a certificate. It goes before the PEM block, where parsers allow any text.
const MADE_AT: &str = "Made at Unix millisecond ";

pub(crate) fn file_path(db: &Db) -> Result<PathBuf> {
    let beside = if db.database()?.is_shared() { "tickrealm" } else { &db.db };
    Ok(PathBuf::from(beside).with_added_extension("pem"))
}

fn read_file(db: &Db) -> Result<Option<String>> {
    let path = file_path(db)?;
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read.map_err(|error| format!("{}: {error}", path.display()))?)),
    }
}

/// Copies the certificate from its file into the save, if the save has none yet.
pub(crate) fn copy_into_save(db: &Db, store: &mut Store) -> Result {
    if store.certificate("")?.is_none()
        && let Some(pem) = read_file(db)?
    {
        store.set_certificate("", &pem)?;
    }
    Ok(())
}

/// `None` for a certificate from before dates were written, which therefore sorts as the oldest.
fn made_at(pem: &str) -> Option<u128> {
    pem.lines().find_map(|line| line.strip_prefix(MADE_AT)?.parse().ok())
}

fn make() -> Result<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    Ok(format!("{MADE_AT}{now}\n{}", TlsIdentity::new_self_signed_pem()?))
}

/// Loads the server's certificate, or makes one. Servers that share a database each have their own. If the save and the
/// file differ, as after a trial run on a new machine, the older wins, since players have pinned that one.
pub(crate) fn load_or_create(db: &Db, public_address: Option<&str>) -> Result<TlsIdentity> {
    let (mut store, file) = (db.open()?, file_path(db)?);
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
    store.set_certificate(server, &pem)?;
    create_secret(&file, &pem)?;
    Ok(identity)
}
