//! Which certificates a client believes.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        Resumption, WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};

use super::{SocketError, crypto};

/// Stands in the pins for a server that an authority has vouched for.
const VOUCHED: &str = "authority";

static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

/// How a client knows that a server is the one it means.
///
/// A certificate from an authority is verified by name. Any other is pinned by host and port on first
/// use, and a different one is refused from then on, before anything is sent.
#[derive(Clone, Debug)]
pub struct Trust {
    roots: Arc<RootCertStore>,
    pins: Arc<Mutex<PathBuf>>,
}

pub(super) fn fingerprint(certificate: &CertificateDer) -> String {
    ring::digest::digest(&ring::digest::SHA256, certificate)
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Trust {
    /// Believes the system's authorities, and keeps pins in the text file `pins`.
    pub fn new(pins: impl Into<PathBuf>) -> Self {
        Self { roots: SYSTEM_ROOTS.clone(), pins: Arc::new(Mutex::new(pins.into())) }
    }

    /// Also believes the authorities in the PEM file `path`.
    pub fn with_authority(mut self, path: &Path) -> Result<Self, SocketError> {
        let text = fs::read(path).map_err(SocketError::file(path))?;
        match Arc::make_mut(&mut self.roots)
            .add_parsable_certificates(CertificateDer::pem_slice_iter(&text).flatten())
        {
            (0, _) => {
                Err(SocketError::Invalid(format!("{}: holds no PEM certificate", path.display())))
            }
            _ => Ok(self),
        }
    }

    /// The settings of one handshake, and where it leaves the server's mark.
    pub(super) fn client_config(&self) -> Result<(ClientConfig, Arc<OnceLock<String>>), Error> {
        let mark = Arc::new(OnceLock::new());
        let verifier = Verifier {
            authorities: WebPkiServerVerifier::builder_with_provider(self.roots.clone(), crypto())
                .build()
                .ok(),
            algorithms: crypto().signature_verification_algorithms,
            mark: mark.clone(),
        };
        let builder =
            ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions()?;
        let mut config = builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        config.resumption = Resumption::disabled();
        Ok((config, mark))
    }

    /// Holds the `mark` of a finished handshake against the pin of `server`, or makes it the pin.
    pub(super) fn admit(&self, server: &str, mark: &str) -> Result<(), String> {
        let path = self.pins.lock().unwrap_or_else(PoisonError::into_inner);
        let failed =
            |error: io::Error| format!("The pins in {} cannot be used: {error}.", path.display());
        let pins = match fs::read_to_string(&*path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(failed)?,
        };
        let pin = pins.lines().rev().find_map(|line| {
            let mut words = line.trim_start_matches('\u{FEFF}').split_whitespace();
            (words.next() == Some(server)).then(|| words.next().unwrap_or_default())
        });
        match pin {
            Some(pin) if pin.eq_ignore_ascii_case(mark) => Ok(()),
            Some(_) if mark != VOUCHED => Err(format!(
                "The certificate of {server} has changed, so nothing was sent to it. If its owner confirms the fingerprint {mark}, remove its lines from {}.",
                path.display()
            )),
            _ => {
                path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
                let gap = if pins.is_empty() || pins.ends_with('\n') { "" } else { "\n" };
                let file = fs::OpenOptions::new().append(true).create(true).open(&*path);
                file.and_then(|mut file| {
                    file.write_all(format!("{gap}{server} {mark}\n").as_bytes())
                })
                .map_err(failed)
            }
        }
    }
}

/// Lets any certificate of no known authority through, to be held against its pin once the server has
/// shown that it has the key.
#[derive(Debug)]
struct Verifier {
    authorities: Option<Arc<WebPkiServerVerifier>>,
    algorithms: WebPkiSupportedAlgorithms,
    mark: Arc<OnceLock<String>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let mark = match self
            .authorities
            .as_ref()
            .map(|it| it.verify_server_cert(leaf, chain, name, ocsp, now))
        {
            Some(Ok(_)) => VOUCHED.to_owned(),
            // `Other` is the answer to a self-signed certificate that calls itself an authority.
            None
            | Some(Err(Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::Other(_),
            ))) => fingerprint(leaf),
            Some(Err(error)) => return Err(error),
        };
        self.mark.set(mark).map_err(|_| {
            Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure)
        })?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, leaf, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, leaf, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
