//! The file of known servers. Each line is `host:port` and a fingerprint, or `authority`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tickrealm_core::{Phrase, phrase};

use super::verifier::CA_SIGNED;

pub(super) struct Pins {
    path: PathBuf,
    text: String,
}

fn unusable(path: &Path) -> impl Fn(io::Error) -> Phrase {
    move |error| {
        phrase!(
            "The pins in {file} cannot be used: {error}.",
            file = path.display().to_string(),
            error = error.to_string()
        )
    }
}

impl Pins {
    pub(super) fn read(path: &Path) -> Result<Self, Phrase> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(unusable(path))?,
        };
        Ok(Self { path: path.to_owned(), text })
    }

    /// Each server and its certificate id, the latest first.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().rev().filter_map(|line| {
            let mut words = line.trim_start_matches('\u{FEFF}').split_whitespace();
            Some((words.next()?, words.next().unwrap_or_default()))
        })
    }

    pub(super) fn of(&self, server: &str) -> Option<&str> {
        self.lines().find(|it| it.0 == server).map(|it| it.1)
    }

    /// Whether `host` has shown a certificate signed by an authority, on any port.
    pub(super) fn is_ca_signed(&self, host: &str) -> bool {
        let is_host = |it: &str| it.trim_end_matches('.') == host.trim_end_matches('.');
        self.lines().any(|(server, cert_id)| {
            cert_id == CA_SIGNED && server.rsplit_once(':').is_some_and(|it| is_host(it.0))
        })
    }

    pub(super) fn add(self, server: &str, cert_id: &str) -> Result<(), Phrase> {
        let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        (self.path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::OpenOptions::new().append(true).create(true).open(&self.path))
            .and_then(|mut file| file.write_all(format!("{gap}{server} {cert_id}\n").as_bytes()))
            .map_err(unusable(&self.path))
    }
}
