use std::borrow::Cow;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Catalog, NamePhrase};
use crate::Player;

type Text = Cow<'static, str>;

/// Text for a player that has not been translated yet: a source text, and the values of its placeholders. Make one
/// with [`phrase!`](crate::phrase).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
pub struct Phrase {
    pub(super) source: Text,
    /// Boxed, since most refusals have none and every `Verdict` would grow.
    pub(super) details: Option<Box<Details>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Details {
    pub(super) context: Text,
    pub(super) plural: Option<Text>,
    pub(super) values: Vec<(Text, PhraseValue)>,
}

/// The value of a placeholder in a [`Phrase`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PhraseValue {
    /// A number as Rust prints it. It is given the separators of the reader's language.
    Number(String),
    /// Text that is shown as it is, such as a player's name.
    Verbatim(String),
    /// Text that is translated too, such as an item's name.
    Phrase(Phrase),
}

/// Makes a [`Phrase`], which `tickrealm translate extract` finds in your source.
///
/// A number is written as the reader's language writes it. A string is shown as it is, so wrap one that should be
/// translated in a phrase of its own.
///
/// ```
/// # use tickrealm_core::prelude::*;
/// let (player, fish) = ("Ada", "Trout");
/// let caught = phrase!("{player} catches a {fish}.", player = player, fish = phrase!(fish));
/// assert_eq!(caught.untranslated(), "Ada catches a Trout.");
///
/// // With two forms, the value called `count` chooses.
/// let bites = phrase!("{count} bite" | "{count} bites", count = 1_200);
/// assert_eq!(bites.untranslated(), "1,200 bites");
///
/// // A context tells translators which meaning a word has here.
/// assert_eq!(phrase!("verb" => "Fish").untranslated(), "Fish");
/// ```
#[macro_export]
macro_rules! phrase {
    ($context:literal => $($rest:tt)+) => {
        $crate::phrase!($($rest)+).with_context($context)
    };
    ($source:literal $(| $plural:literal)? $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Phrase::new($source)$(.with_plural($plural))?$(.with(stringify!($name), $value))*
    };
    ($source:expr) => {
        $crate::IntoPhrase::into_phrase($source)
    };
}

/// Marks a constant for `tickrealm translate extract`. It returns `text` unchanged, to be translated where it is
/// shown.
pub const fn translatable(text: &'static str) -> &'static str {
    text
}

/// Like [`translatable`], for the word with which a menu offers a verb.
pub const fn translatable_verb(text: &'static str) -> &'static str {
    text
}

impl Phrase {
    /// The context of the words with which a menu offers to do something.
    pub const VERB: &str = "verb";

    /// A phrase with no values yet.
    pub fn new(source: impl Into<Cow<'static, str>>) -> Self {
        Self { source: source.into(), details: None }
    }

    /// Text that is never translated, such as what a player has typed.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::new("{0}").with("0", text.into())
    }

    /// The name of `entity`, which is translated unless it is a player's.
    pub fn name_of(entity: EntityRef) -> Self {
        let name = entity.get::<Name>().map(Name::to_string).unwrap_or_default();
        match entity.get::<NamePhrase>() {
            Some(NamePhrase(phrase)) if phrase.untranslated() == name => phrase.clone(),
            _ if entity.contains::<Player>() => Self::verbatim(name),
            _ => Self::new(name),
        }
    }

    /// Gives the placeholder `{name}` a value.
    #[must_use]
    pub fn with(
        mut self,
        name: impl Into<Cow<'static, str>>,
        value: impl Into<PhraseValue>,
    ) -> Self {
        self.details.get_or_insert_default().values.push((name.into(), value.into()));
        self
    }

    /// Adds the source text that is used unless the value called `count` is 1.
    #[must_use]
    pub fn with_plural(mut self, plural: impl Into<Cow<'static, str>>) -> Self {
        self.details.get_or_insert_default().plural = Some(plural.into());
        self
    }

    /// Sets the `msgctxt` under which it is looked up first.
    #[must_use]
    pub fn with_context(mut self, context: impl Into<Cow<'static, str>>) -> Self {
        self.details.get_or_insert_default().context = context.into();
        self
    }

    /// The source text, with its placeholders.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The source text for counts other than 1, if it has one.
    pub fn plural(&self) -> Option<&str> {
        self.details.as_ref()?.plural.as_deref()
    }

    /// Its context, which is empty if it has none.
    pub fn context(&self) -> &str {
        self.details.as_ref().map_or("", |it| &it.context)
    }

    /// The text in the source language, with its values filled in.
    pub fn untranslated(&self) -> String {
        Catalog::default().translate(self)
    }
}

/// A [`Phrase`], or anything that prints, which is then looked up as a whole.
pub trait IntoPhrase {
    /// Converts it.
    fn into_phrase(self) -> Phrase;
}

impl<T: ToString> IntoPhrase for T {
    fn into_phrase(self) -> Phrase {
        Phrase::new(self.to_string())
    }
}

impl IntoPhrase for Phrase {
    fn into_phrase(self) -> Phrase {
        self
    }
}

impl IntoPhrase for &Phrase {
    fn into_phrase(self) -> Phrase {
        self.clone()
    }
}

impl From<Phrase> for PhraseValue {
    fn from(phrase: Phrase) -> Self {
        Self::Phrase(phrase)
    }
}

macro_rules! values {
    ($variant:ident: $($type:ty),*) => {$(
        impl From<$type> for PhraseValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.to_string())
            }
        }
    )*};
}
values!(Number: u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64);
values!(Verbatim: &str, String, &String);
