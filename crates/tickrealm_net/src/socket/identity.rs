use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use bevy::log::{info, warn};
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::{CertifiedKey, SingleCertAndKey},
};

use super::{
    AcmeOptions, SocketError,
    acme::{self, Renewal},
    crypto,
    verifier::fingerprint,
};

/// A server's certificate and key.
#[derive(Clone, Debug)]
pub struct TlsIdentity {
    pub(super) config: Arc<ServerConfig>,
    fingerprint: String,
    _renewal: Option<Arc<Renewal>>,
}

/// Each PEM text comes with the path to name in errors.
fn parse(chain: (&[u8], &Path), key: (&[u8], &Path)) -> Result<Arc<CertifiedKey>, SocketError> {
    let invalid = |path: &Path, why: &dyn std::fmt::Display| {
        SocketError::Invalid(format!("{}: {why}", path.display()))
    };
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(chain.0).collect();
    let certificates = certificates.map_err(|error| invalid(chain.1, &error))?;
    if certificates.is_empty() {
        return Err(invalid(chain.1, &"holds no PEM certificate"));
    }
    let secret = PrivateKeyDer::from_pem_slice(key.0)
        .map_err(|_| invalid(key.1, &"holds no PEM private key"))?;
    let parsed = CertifiedKey::from_der(certificates, secret, &crypto());
    parsed.map(Arc::new).map_err(|error| invalid(key.1, &error))
}

fn read(chain: &Path, key: &Path) -> Result<Arc<CertifiedKey>, SocketError> {
    let read = |path| fs::read(path).map_err(SocketError::file(path));
    parse((&read(chain)?, chain), (&read(key)?, key))
}

/// Reads its files again when a client connects, at most once a second, so that a renewal needs no restart.
#[derive(Debug)]
struct ReloadingCertificate {
    chain: PathBuf,
    key: PathBuf,
    current: Mutex<Current>,
}

#[derive(Debug)]
struct Current {
    certificate: Arc<CertifiedKey>,
    read_at: Instant,
    is_failing: bool,
}

impl ResolvesServerCert for ReloadingCertificate {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if current.read_at.elapsed() >= Duration::from_secs(1) {
            let found = read(&self.chain, &self.key);
            let was_failing = std::mem::replace(&mut current.is_failing, found.is_err());
            current.read_at = Instant::now();
            match found {
                Ok(new) if new.cert != current.certificate.cert => {
                    info!(certificate = fingerprint(&new.cert[0]), "the certificate is renewed");
                    current.certificate = new;
                }
                // A renewal may have written one file and not yet the other.
                Err(error) if !was_failing => warn!(%error, "the old certificate stays in use"),
                _ => {}
            }
        }
        Some(current.certificate.clone())
    }
}

fn server_config(resolver: Arc<dyn ResolvesServerCert>) -> Result<ServerConfig, SocketError> {
    let builder = ServerConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .map_err(|error| SocketError::Invalid(error.to_string()))?;
    Ok(builder.with_no_client_auth().with_cert_resolver(resolver))
}

impl TlsIdentity {
    fn new(
        first: &CertifiedKey,
        resolver: Arc<dyn ResolvesServerCert>,
    ) -> Result<Self, SocketError> {
        let config = Arc::new(server_config(resolver)?);
        Ok(Self { config, fingerprint: fingerprint(&first.cert[0]), _renewal: None })
    }

    /// Gets a certificate from an authority such as Let's Encrypt, and renews it for as long as this or a clone lives.
    /// The authority checks the name by connecting to port 443, which a listener with this identity must serve.
    ///
    /// It returns at once. Until the first certificate has come, clients cannot connect.
    pub fn from_acme(options: &AcmeOptions) -> Result<Self, SocketError> {
        let (resolver, renewal) = acme::start(options)?;
        let mut config = server_config(resolver)?;
        config.alpn_protocols = vec![b"http/1.1".to_vec(), acme::CHALLENGE_PROTOCOL.to_vec()];
        Ok(Self {
            config: Arc::new(config),
            fingerprint: String::new(),
            _renewal: Some(Arc::new(renewal)),
        })
    }

    /// From PEM files, which may be one file: the chain, leaf first, and the key. When they change, new
    /// connections get the new certificate.
    pub fn from_files(chain: &Path, key: &Path) -> Result<Self, SocketError> {
        let first = read(chain, key)?;
        let current =
            Current { certificate: first.clone(), read_at: Instant::now(), is_failing: false };
        let files = ReloadingCertificate {
            chain: chain.into(),
            key: key.into(),
            current: Mutex::new(current),
        };
        Self::new(&first, Arc::new(files))
    }

    /// From the text of a chain and its key. Errors name `origin`.
    pub fn from_pem(pem: &str, origin: &Path) -> Result<Self, SocketError> {
        let text = (pem.as_bytes(), origin);
        let certificate = parse(text, text)?;
        Self::new(&certificate, Arc::new(SingleCertAndKey::from(certificate.clone())))
    }

    /// The text of a new self-signed certificate and its key.
    pub fn new_self_signed_pem() -> Result<String, SocketError> {
        let made = rcgen::generate_simple_self_signed(["tickrealm".to_owned()])
            .map_err(|error| SocketError::Invalid(error.to_string()))?;
        Ok(made.cert.pem() + &made.signing_key.serialize_pem())
    }

    /// Loads a self-signed certificate from the file `path`, creating it if there is none. Clients pin it.
    pub fn self_signed(path: &Path) -> Result<Self, SocketError> {
        if !path.try_exists().map_err(SocketError::file(path))? {
            create_secret(path, &Self::new_self_signed_pem()?)?;
        }
        Self::from_files(path, path)
    }

    /// The SHA-256 of the certificate that was loaded at the start. This is what clients pin. With ACME it
    /// is empty.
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
            // A hard link never replaces an existing file, but FAT and some network drives do not support them.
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
