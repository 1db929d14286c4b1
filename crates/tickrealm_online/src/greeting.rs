//! The first frames in each direction, which authenticate the client and queue it. After that the link is handed to a world.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Comes first in a greeting, in every version.
pub const VERSION: u32 = 2;

/// A password or a token. Its `Debug` output hides the text.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    /// 256 random bits, in hexadecimal.
    pub fn random() -> Self {
        let mut bits = [0; 32];
        getrandom::fill(&mut bits).expect("the system gives random numbers");
        Self(hexadecimal(&bits))
    }

    /// The text.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

/// `bytes` as lower-case hexadecimal.
pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Secret")
    }
}

/// How a client shows that an account is its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Credentials {
    /// Logs in.
    Password(Secret),
    /// Creates the account, or logs in if it exists with this password. A password is 8 to 128 characters.
    Register(Secret),
    /// Logs in with the first password, and replaces it with the second. Every token is revoked.
    ChangePassword(Secret, Secret),
    /// Logs in with the token from an earlier login.
    Token(Secret),
    /// No credentials. This is accepted only from inside the server's own process.
    Local,
    /// Revokes this token, and does not log in.
    LogOut(Secret),
}

/// A client's first frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    /// The account's name.
    pub name: String,
    /// The proof that the account is theirs.
    pub credentials: Credentials,
    /// Without it, the world that the character is in, or else the server's first.
    pub world: Option<String>,
}

/// The answer to a login that has succeeded.
#[derive(Debug, Serialize, Deserialize)]
pub struct Grant {
    /// What to log in with next time.
    pub token: Option<Secret>,
    /// The world that the link now goes to.
    pub world: String,
    /// Where to go if this server stops answering.
    pub standbys: Standbys,
}

/// Sent after a [`Grant`], again and again while the client waits to enter its world. The first in the queue has 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuePlace(pub u32);

impl QueuePlace {
    /// The wait is over, and the world has the link from here on.
    pub const ENTER: Self = Self(0);
}

/// The servers that take over the worlds of one that dies. A world sends them again when they change.
#[derive(bevy::prelude::Message, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standbys(pub Vec<Standby>);

/// One of the [`Standbys`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standby {
    /// Its public address.
    pub address: String,
    /// That of its certificate, which a client thus need not ask its player about.
    pub fingerprint: Option<String>,
}

/// A frame for the link.
pub fn encode(frame: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(frame).expect("greetings always encode")
}
