//! Reads a word by looking its name up among those that plugins declared.

use std::{cell::RefCell, collections::BTreeMap, fmt, marker::PhantomData, sync::Arc};

use ron::{error::Error, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeOwned, EnumAccess, IgnoredAny, IntoDeserializer, VariantAccess, Visitor,
    },
};
use serde_json::Value;

use super::{Condition, Effect, arguments};
use crate::{error::closest, outline};

pub(super) type Readers<T> = BTreeMap<&'static str, Reader<T>>;

/// Makes one word, from content's text or from a script's arguments.
pub(super) struct Reader<T: ?Sized> {
    pub(super) text: Arc<dyn Fn(&str) -> Result<Arc<T>, Error> + Send + Sync>,
    pub(super) values: Arc<dyn Fn(&[Value]) -> serde_json::Result<Arc<T>> + Send + Sync>,
}

impl<T: ?Sized + 'static> Reader<T> {
    /// Reads an `A`, and has `make` turn that into the word.
    pub(super) fn new<A: DeserializeOwned>(
        make: impl Fn(A) -> Arc<T> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self {
            text: Arc::new(move |text| read_word(text).map(make)),
            values: Arc::new(move |values| arguments::read(values).map(make)),
        }
    }
}

impl<T: ?Sized> Clone for Reader<T> {
    fn clone(&self) -> Self {
        Self { text: self.text.clone(), values: self.values.clone() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Vocabulary {
    pub(super) conditions: Readers<dyn Condition>,
    pub(super) effects: Readers<dyn Effect>,
}

thread_local! {
    // Serde has no other way to reach a value nested in a plugin's type.
    static IN_USE: RefCell<Vocabulary> = RefCell::default();
}

/// Puts the vocabulary away when dropped.
pub(crate) struct InUse;

impl Vocabulary {
    /// Each word, after its sort.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&'static str, &&'static str)> {
        let conditions = self.conditions.keys().map(|name| ("condition", name));
        conditions.chain(self.effects.keys().map(|name| ("effect", name)))
    }

    pub(crate) fn enter(&self) -> InUse {
        IN_USE.set(self.clone());
        InUse
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        IN_USE.take();
    }
}

pub(super) struct Word<T: ?Sized>(pub(super) Arc<T>);

impl<T: ?Sized> Clone for Word<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'de> Deserialize<'de> for Word<dyn Condition> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        look_up(deserializer, "condition", |words| &words.conditions)
    }
}

impl<'de> Deserialize<'de> for Word<dyn Effect> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        look_up(deserializer, "effect", |words| &words.effects)
    }
}

fn look_up<'de, D: Deserializer<'de>, T: ?Sized>(
    deserializer: D,
    sort: &str,
    readers: fn(&Vocabulary) -> &Readers<T>,
) -> Result<Word<T>, D::Error> {
    let text = outline::bare(<&RawValue>::deserialize(deserializer)?);
    let name = text.split(['(', '/']).next().unwrap_or(text).trim();
    let read = IN_USE.with_borrow(|words| {
        readers(words).get(name).map(|it| it.text.clone()).ok_or_else(|| {
            let known: Vec<_> = readers(words).keys().copied().collect();
            let help = match closest(name, &known) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("expected one of: {}", known.join(", ")),
            };
            de::Error::custom(format!("unknown {sort} `{}`; {help}", name.escape_debug()))
        })
    })?;
    read(text).map(Word).map_err(|error| match error {
        Error::NoSuchStructField { expected, found, .. } => {
            de::Error::unknown_field(&found, expected)
        }
        Error::NoSuchEnumVariant { expected, found, .. } => {
            de::Error::unknown_variant(&found, expected)
        }
        other => de::Error::custom(outline::describe(&other)),
    })
}

/// Reads `Name`, `Name(value, …)` or `Name(field: value, …)` as a `T`.
fn read_word<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let word = outline::read(text, |parser| parser.deserialize_enum("", &[], Payload(PhantomData)));
    word.map_err(|(error, _)| error)
}

struct Payload<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for Payload<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a condition or an effect")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, word: A) -> Result<T, A::Error> {
        let (Name, payload) = word.variant()?;
        if size_of::<T>() == 0 {
            payload.unit_variant()?;
            T::deserialize(().into_deserializer())
        } else {
            payload.newtype_variant()
        }
    }
}

/// A variant's name, which is known already.
struct Name;

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(IgnoredAny).map(|_| Self)
    }
}
