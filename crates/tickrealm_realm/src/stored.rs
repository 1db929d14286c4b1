//! The text form of records and parcels.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use ron::extensions::Extensions;
use serde::{Serialize, de::DeserializeOwned};
use tickrealm_content::{prelude::*, wire::SavedNames};
use tickrealm_core::{prelude::*, wire::SerdeContext};

const MAX_BYTES: usize = 256 << 10;

static OPTIONS: LazyLock<ron::Options> =
    LazyLock::new(|| ron::Options::default().with_default_extension(Extensions::UNWRAP_NEWTYPES));

/// A type that is kept in the realm, as RON of at most 256 KiB.
///
/// It may hold an `Id`, which is stored by name. It names a character by `EntityUuid`, since an `EntityId` means
/// nothing in another world. Give a field that is added later `#[serde(default)]`.
pub trait Stored: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its name in the save, with the game's prefix.
    const KIND: &'static str;
    /// Raise it when the type changes in any other way, and implement [`migrate`](Self::migrate).
    const VERSION: u32 = 1;

    /// Reads what an earlier version has stored. If that fails, what is stored is left as it is.
    fn migrate(_old: OldValue) -> Option<Self> {
        None
    }
}

/// What an earlier version of a [`Stored`] type has written.
#[derive(Clone, Copy, Debug)]
pub struct OldValue<'a> {
    /// That version.
    pub version: u32,
    text: &'a str,
}

impl OldValue<'_> {
    /// Reads it as the type that it was.
    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        OPTIONS.from_str(self.text).ok()
    }
}

/// The context in which ids are read and written.
pub(crate) fn serde_context(content: &Content) -> SerdeContext {
    SerdeContext { content: Some(Arc::new(SavedNames::of(content))), ..default() }
}

/// Logs a fault that a player cannot mend, and gives the refusal for them.
pub(crate) fn fault(kind: &str, why: impl ToString) -> Refusal {
    error!(kind, "{}", printable(&why.to_string()));
    Refusal::unavailable()
}

pub(crate) fn write(kind: &str, value: &impl Serialize) -> Verdict<String> {
    let text = OPTIONS
        .to_string(value)
        .map_err(|why| fault(kind, format!("it cannot be written: {why}")))?;
    if text.len() > MAX_BYTES {
        return Err(phrase!("That is over the limit of {limit} bytes.", limit = MAX_BYTES).into());
    }
    Ok(text)
}

pub(crate) fn parse<T: DeserializeOwned>(kind: &str, text: &str) -> Verdict<T> {
    OPTIONS
        .from_str(text)
        .map_err(|why| fault(kind, format!("it cannot be read, and is left as it is: {why}")))
}

pub(crate) fn read<T: Stored>(version: u32, text: &str) -> Verdict<T> {
    if version == T::VERSION {
        return parse(T::KIND, text);
    }
    let migrated = (version < T::VERSION).then(|| T::migrate(OldValue { version, text })).flatten();
    migrated.ok_or_else(|| {
        fault(
            T::KIND,
            format!("this game cannot read its version {version}, so it is left as it is"),
        )
    })
}
