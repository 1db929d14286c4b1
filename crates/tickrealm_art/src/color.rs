use std::{error::Error, fmt};

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// A colour in sRGB. Content writes it `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Reflect)]
#[serde(try_from = "String", into = "String")]
pub struct Rgb(pub [u8; 3]);

/// A mid grey.
impl Default for Rgb {
    fn default() -> Self {
        Self([0x90; 3])
    }
}

/// The error for text that is not a valid [`Rgb`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseRgbError;

impl fmt::Display for ParseRgbError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a colour is written \"#rrggbb\"")
    }
}

impl Error for ParseRgbError {}

impl TryFrom<String> for Rgb {
    type Error = ParseRgbError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.strip_prefix('#').filter(|it| it.len() == 6 && !it.starts_with('+'));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = value.ok_or(ParseRgbError)?.to_be_bytes();
        Ok(Self(rgb))
    }
}

impl From<Rgb> for String {
    fn from(Rgb([red, green, blue]): Rgb) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
