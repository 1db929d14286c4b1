//! The certificate that a server makes for itself. It is kept in the save, so that a backup holds it, and in
//! a file beside the save, so that restoring an earlier backup does not lose it.

use std::{fs, io::ErrorKind, path::PathBuf};

use tickrealm::{
    net::socket::{TlsIdentity, create_secret},
    prelude::*,
};

use crate::{Result, saves::Db};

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

/// The save's, or else the file's, or else a new one. Servers that share a database each have their own.
pub(crate) fn of_server(db: &Db, public_address: Option<&str>) -> Result<TlsIdentity> {
    let (mut store, file) = (db.open()?, file_of(db)?);
    let server = public_address.filter(|_| store.database().is_shared()).unwrap_or_default();
    let known = store.certificate(server)?.or(read_file(db)?).or(store.certificate("")?);
    let pem = known.map_or_else(TlsIdentity::new_self_signed_pem, Ok)?;
    let identity = TlsIdentity::from_pem(&pem, &file)?;
    store.keep_certificate(server, &pem)?;
    create_secret(&file, &pem)?;
    Ok(identity)
}
