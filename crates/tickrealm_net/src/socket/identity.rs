use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
    sync::Arc,
};

use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::{SocketError, crypto, trust::fingerprint};

/// A server's certificate and key.
#[derive(Clone, Debug)]
pub struct TlsIdentity {
    pub(super) config: Arc<ServerConfig>,
    fingerprint: String,
}

impl TlsIdentity {
    /// From PEM files, which may be one file: the chain, leaf first, and the key.
    pub fn from_files(chain: &Path, key: &Path) -> Result<Self, SocketError> {
        let read = |path| fs::read(path).map_err(SocketError::file(path));
        let invalid = |path: &Path, why: &dyn std::fmt::Display| {
            SocketError::Invalid(format!("{}: {why}", path.display()))
        };
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(&read(chain)?).collect();
        let certificates = certificates.map_err(|error| invalid(chain, &error))?;
        let fingerprint = fingerprint(
            certificates.first().ok_or_else(|| invalid(chain, &"holds no PEM certificate"))?,
        );
        let secret = PrivateKeyDer::from_pem_slice(&read(key)?)
            .map_err(|_| invalid(key, &"holds no PEM private key"))?;
        let config = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder.with_no_client_auth().with_single_cert(certificates, secret)
            });
        Ok(Self { config: Arc::new(config.map_err(|error| invalid(key, &error))?), fingerprint })
    }

    /// A self-signed one that is kept in the file `path`, and made if there is none. Clients pin it.
    pub fn self_signed(path: &Path) -> Result<Self, SocketError> {
        if !path.try_exists().map_err(SocketError::file(path))? {
            let made = rcgen::generate_simple_self_signed(["tickrealm".to_owned()])
                .map_err(|error| SocketError::Invalid(error.to_string()))?;
            create_secret(path, &(made.cert.pem() + &made.signing_key.serialize_pem()))?;
        }
        Self::from_files(path, path)
    }

    /// The SHA-256 of the certificate, as clients pin it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

/// Writes a whole file that only its owner can read, unless `path` exists already.
pub fn create_secret(path: &Path, text: &str) -> Result<(), SocketError> {
    let draft = path.with_added_extension(format!("{}.new", std::process::id()));
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written =
        options.write(true).create(true).truncate(true).open(&draft).and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            // A link never replaces a file, but FAT and some network drives have none.
            fs::hard_link(&draft, path).or_else(|error| match path.try_exists() {
                Ok(false) => fs::rename(&draft, path),
                _ => Err(error),
            })
        });
    _ = fs::remove_file(&draft);
    written
        .or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
        .map_err(SocketError::file(path))
}
