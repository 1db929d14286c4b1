//! Gets and renews a certificate by ACME, with the challenge TLS-ALPN-01, which needs no second port.

use std::{fs::DirBuilder, path::PathBuf, sync::Arc};

use bevy::log::{info, warn};
use futures_util::StreamExt;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, DnsName, pem::PemObject},
    server::ResolvesServerCert,
};
use rustls_acme::{AcmeConfig, EventOk, acme, caches::DirCache};
use tokio::task::JoinHandle;

use super::{RUNTIME, SocketError, crypto};

pub(super) const CHALLENGE_PROTOCOL: &[u8] = acme::ACME_TLS_ALPN_NAME;

/// Where a certificate comes from, and what it is for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AcmeOptions {
    /// The name that players use, such as `play.example.org`.
    pub domain: String,
    /// Keeps the certificate and the account's key. It is made if need be, for its owner alone.
    pub folder: PathBuf,
    /// The URL of the authority's directory. By default Let's Encrypt's.
    pub directory: String,
    /// A PEM file with the only roots to trust for `directory`. By default the public ones.
    pub directory_roots: Option<PathBuf>,
}

impl AcmeOptions {
    /// A certificate for `domain` from Let's Encrypt, which is kept in `folder`.
    pub fn new(domain: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        let directory = acme::LETS_ENCRYPT_PRODUCTION_DIRECTORY.to_owned();
        Self { domain: domain.into(), folder: folder.into(), directory, directory_roots: None }
    }
}

/// Dropping it ends the renewals.
#[derive(Debug)]
pub(super) struct Renewal(JoinHandle<()>);

impl Drop for Renewal {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub(super) fn start(
    options: &AcmeOptions,
) -> Result<(Arc<dyn ResolvesServerCert>, Renewal), SocketError> {
    let AcmeOptions { domain, folder, directory, directory_roots } = options.clone();
    if DnsName::try_from(domain.as_str()).is_err() {
        return Err(SocketError::Invalid(format!(
            "{domain:?} is no domain; write a name such as `play.example.org`"
        )));
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(SocketError::file(&folder))?;

    let mut config = AcmeConfig::new_with_provider([domain.to_lowercase()], crypto());
    if let Some(path) = directory_roots {
        let invalid = |why: &dyn std::fmt::Display| {
            SocketError::Invalid(format!("{}: {why}", path.display()))
        };
        let mut roots = RootCertStore::empty();
        for root in CertificateDer::pem_file_iter(&path).map_err(|it| invalid(&it))? {
            roots.add(root.map_err(|it| invalid(&it))?).map_err(|it| invalid(&it))?;
        }
        let client =
            ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions();
        let client = client.map_err(|it| invalid(&it))?.with_root_certificates(roots);
        config = config.client_tls_config(Arc::new(client.with_no_client_auth()));
    }
    let mut events = config.directory(directory).cache(DirCache::new(folder)).state();
    let resolver = events.resolver();
    let task = RUNTIME.spawn(async move {
        while let Some(event) = events.next().await {
            match event {
                Ok(EventOk::DeployedNewCert) => info!(domain, "a new certificate is in use"),
                Ok(_) => {}
                Err(error) => warn!(
                    domain,
                    error = error.to_string(),
                    "cannot get or keep a certificate, and will try again; the name must lead to this server on port 443"
                ),
            }
        }
    });
    Ok((resolver, Renewal(task)))
}
