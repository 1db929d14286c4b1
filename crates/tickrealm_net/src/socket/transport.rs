use super::{Address, SocketError};
use crate::Link;

/// A way to open links to servers. `Dialer` is the one for native programs.
pub trait Transport: Send + Sync + 'static {
    /// Connects in the background, and returns the link at once. If connecting fails, the link closes.
    fn dial(&self, address: &Address) -> Link;

    /// The certificate that made the latest link fail, if a person could confirm it.
    fn take_unconfirmed(&self) -> Option<NewCertificate> {
        None
    }

    /// Takes a trusted server's word that the new server at `address` has a certificate with this fingerprint.
    fn expect_certificate(&self, _address: &Address, _fingerprint: &str) {}

    /// Trusts `certificate` from now on.
    fn confirm(&self, _certificate: &NewCertificate) -> Result<(), SocketError> {
        Ok(())
    }
}

/// A certificate that no authority has signed, from a server that the client has not connected to before.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewCertificate {
    /// The server, as `host:port`.
    pub server: String,
    /// Its SHA-256, which the server logs when it starts.
    pub fingerprint: String,
}
