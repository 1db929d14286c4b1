//! Which certificates a client trusts.

use std::{
    collections::BTreeMap,
    fs,
    net::IpAddr,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError},
};

use rustls::{
    ClientConfig, Error,
    client::Resumption,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier as Authorities;
use tickrealm_core::{Phrase, phrase};

use super::{
    NewCertificate, SocketError, crypto,
    pins::Pins,
    verifier::{CA_SIGNED, Verifier},
};

static SYSTEM_AUTHORITIES: LazyLock<Option<Arc<Authorities>>> =
    LazyLock::new(|| Authorities::new(crypto()).ok().map(Arc::new));

/// How a client knows that a server is the one it means. Nothing is sent until it does.
///
/// A certificate from an authority is verified by the platform. Any other is pinned by host and port, once
/// a person has confirmed it: with [`confirm`](Self::confirm), or beforehand with
/// [`with_fingerprint`](Self::with_fingerprint). On loopback it is pinned without asking. A host never goes
/// from an authority's certificate to a pinned one, or from one pinned certificate to another.
#[derive(Clone, Debug)]
pub struct Trust {
    authorities: Option<Arc<Authorities>>,
    own_roots: Vec<CertificateDer<'static>>,
    fingerprints: Vec<String>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Debug)]
struct Shared {
    pins: PathBuf,
    unconfirmed: Option<NewCertificate>,
    /// The fingerprints that trusted servers have given for others.
    expected: BTreeMap<String, String>,
}

impl Trust {
    /// Trusts the system's certificate authorities, and keeps pins in the text file `pins`.
    pub fn new(pins: impl Into<PathBuf>) -> Self {
        Self {
            authorities: SYSTEM_AUTHORITIES.clone(),
            own_roots: Vec::new(),
            fingerprints: Vec::new(),
            shared: Arc::new(Mutex::new(Shared {
                pins: pins.into(),
                unconfirmed: None,
                expected: BTreeMap::new(),
            })),
        }
    }

    /// Also trusts the certificate authorities in the PEM file `path`.
    pub fn with_authority(mut self, path: &Path) -> Result<Self, SocketError> {
        let invalid = |why: String| SocketError::Invalid(format!("{}: {why}", path.display()));
        let text = fs::read(path).map_err(SocketError::file(path))?;
        let roots: Vec<_> = CertificateDer::pem_slice_iter(&text).flatten().collect();
        if roots.is_empty() {
            return Err(invalid("holds no PEM certificate".to_owned()));
        }
        self.own_roots.extend(roots);
        let authorities = Authorities::new_with_extra_roots(self.own_roots.clone(), crypto());
        self.authorities = Some(Arc::new(authorities.map_err(|error| invalid(error.to_string()))?));
        Ok(self)
    }

    /// Pins a new server's certificate if it has this SHA-256, in hexadecimal. Spaces and colons are ignored.
    pub fn with_fingerprint(mut self, fingerprint: &str) -> Result<Self, SocketError> {
        let digits = fingerprint.replace([' ', ':'], "").to_lowercase();
        if digits.len() != 64 || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
            let why =
                format!("{fingerprint:?} is not a fingerprint, which has 64 hexadecimal digits");
            return Err(SocketError::Invalid(why));
        }
        self.fingerprints.push(digits);
        Ok(self)
    }

    /// The certificate for which a link has just been refused, if a person may confirm it.
    pub fn take_unconfirmed(&self) -> Option<NewCertificate> {
        self.lock().unconfirmed.take()
    }

    /// Pins a certificate that a person has confirmed.
    pub fn confirm(&self, certificate: &NewCertificate) -> Result<(), SocketError> {
        let pins = Pins::read(&self.lock().pins);
        pins.and_then(|pins| pins.add(&certificate.server, &certificate.fingerprint))
            .map_err(|why| SocketError::Invalid(why.untranslated()))
    }

    pub(super) fn expect(&self, server: String, fingerprint: &str) {
        self.lock().expected.insert(server, fingerprint.to_owned());
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The settings of one handshake, and the cell in which it stores the id of the server's certificate.
    pub(super) fn client_config(&self) -> Result<(ClientConfig, Arc<OnceLock<String>>), Error> {
        let cert_id = Arc::new(OnceLock::new());
        let verifier = Verifier {
            authorities: self.authorities.clone(),
            algorithms: crypto().signature_verification_algorithms,
            cert_id: cert_id.clone(),
        };
        let builder =
            ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions()?;
        let mut config = builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        config.resumption = Resumption::disabled();
        Ok((config, cert_id))
    }

    /// Compares the `cert_id` of a finished handshake with the server's pin, or stores it as the pin.
    pub(super) fn check_pin(&self, host: &str, port: u16, cert_id: &str) -> Result<(), Phrase> {
        let (mut shared, server) = (self.lock(), format!("{host}:{port}"));
        let pins = Pins::read(&shared.pins)?;
        // Judged by the host's name, not its resolved address, since whoever answers the DNS query could choose that.
        let is_loopback = host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback());
        // Someone who has named a fingerprint expects that one and no other.
        let is_confirmed = match &self.fingerprints[..] {
            [] => is_loopback,
            named => named.iter().any(|it| it == cert_id),
        };
        match pins.of(&server) {
            Some(pin) if pin.eq_ignore_ascii_case(cert_id) => Ok(()),
            _ if cert_id == CA_SIGNED => pins.add(&server, cert_id),
            pin if pin.is_some() || (!is_loopback && pins.is_ca_signed(host)) => Err(phrase!(
                "The certificate of {server} has changed, so nothing was sent to it. If its owner confirms \
                 the fingerprint {fingerprint}, remove the lines of {host} from {file}.",
                server = server,
                fingerprint = cert_id,
                host = host,
                file = shared.pins.display().to_string()
            )),
            _ if is_confirmed => pins.add(&server, cert_id),
            // It is not pinned, so that one server cannot decide whom a player trusts later.
            _ if shared.expected.get(&server).is_some_and(|it| it == cert_id) => Ok(()),
            _ => {
                let refusal = phrase!(
                    "No authority vouches for the certificate of {server}, so nothing was sent to it. Ask its \
                     owner for the fingerprint in the server's log. If that is {fingerprint}, give it as `--fingerprint`.",
                    server = &server,
                    fingerprint = cert_id
                );
                shared.unconfirmed =
                    Some(NewCertificate { server, fingerprint: cert_id.to_owned() })
                        .filter(|_| self.fingerprints.is_empty());
                Err(refusal)
            }
        }
    }
}
