//! Verifies a server's certificate during the handshake.

use std::sync::{Arc, OnceLock};

use rustls::{
    CertificateError, DigitallySignedStruct, Error, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
};

/// Used in place of the fingerprint for a certificate that an authority has signed.
pub(super) const CA_SIGNED: &str = "authority";

pub(super) fn fingerprint(certificate: &CertificateDer) -> String {
    ring::digest::digest(&ring::digest::SHA256, certificate)
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Accepts any certificate from an unknown authority. It is compared with its pin later, once the handshake has proved
/// that the server has the key.
#[derive(Debug)]
pub(super) struct Verifier {
    /// `None` on a system that has no authorities at all.
    pub(super) authorities: Option<Arc<rustls_platform_verifier::Verifier>>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
    /// Receives the certificate's id, which is its fingerprint or [`CA_SIGNED`].
    pub(super) cert_id: Arc<OnceLock<String>>,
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
        let cert_id = match self
            .authorities
            .as_ref()
            .map(|it| it.verify_server_cert(leaf, chain, name, ocsp, now))
        {
            Some(Ok(_)) => CA_SIGNED.to_owned(),
            // `Other` is the answer to a self-signed certificate that calls itself an authority.
            None
            | Some(Err(Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::Other(_),
            ))) => fingerprint(leaf),
            Some(Err(error)) => return Err(error),
        };
        self.cert_id.set(cert_id).map_err(|_| {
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
