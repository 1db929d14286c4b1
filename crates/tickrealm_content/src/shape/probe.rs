//! A deserializer that walks down a path into a type, and notes what the type asks for at its end.

use std::{any::type_name, cell::Cell, marker::PhantomData};

use ron::error::Error;
use serde::{
    Deserializer,
    de::{
        self, DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess,
        Visitor, value::StrDeserializer,
    },
};
use tickrealm_core::wire::with_id_resolver;

use crate::outline;

thread_local! {
    static HINT: Cell<Option<Asked>> = const { Cell::new(None) };
    static REFERRED_KIND: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// For a type that reads raw text: says what it would ask for if it did not.
pub(crate) fn hint(asked: Asked) {
    HINT.set(Some(asked));
}

#[derive(Clone)]
pub(super) enum Step {
    /// A field or a variant.
    Named(&'static str),
    /// The element, key or value that follows these, which are written in RON.
    After(Vec<String>),
}

#[derive(Clone, Copy)]
pub(crate) enum Asked {
    Unit,
    Bool,
    Integer,
    Float,
    Char,
    Text,
    /// A text that must have some form, with an example.
    TextLike(&'static str),
    Reference(&'static str),
    List,
    Map,
    Tuple(&'static str, usize),
    /// With the name of its Rust type.
    Struct(&'static str, &'static [&'static str]),
    Enum(&'static str, &'static [&'static str]),
    Condition,
    Effect,
    Effects,
    Any,
}

pub(super) enum Outcome {
    Asked(Asked),
    Parsed(Result<(), Error>),
}

/// Starts a probe at some type.
#[derive(Clone, Copy)]
pub(crate) struct ProbeRoot {
    pub(crate) start: fn(Probe),
    pub(crate) rust_type: &'static str,
}

pub(crate) fn probe_root<T: DeserializeOwned>() -> ProbeRoot {
    ProbeRoot { start: |probe| _ = probe.enter(PhantomData::<T>), rust_type: type_name::<T>() }
}

/// Finds what the type at `path` asks for, or else whether it accepts `text`. `None` if the path cannot be followed.
pub(super) fn run(root: ProbeRoot, path: &[Step], text: Option<&str>) -> Option<Outcome> {
    let outcome = Cell::new(None);
    let note_kind = |kind, _: &str| {
        REFERRED_KIND.set(Some(kind));
        0
    };
    with_id_resolver(note_kind, || (root.start)(Probe { path, text, outcome: &outcome }));
    outcome.take()
}

#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    path: &'a [Step],
    text: Option<&'a str>,
    outcome: &'a Cell<Option<Outcome>>,
}

fn stop() -> Error {
    de::Error::custom("only the shape is wanted")
}

fn parse<'a, S: DeserializeSeed<'a>>(text: &'a str, seed: S) -> Result<S::Value, Error> {
    outline::read(text, |parser| seed.deserialize(parser)).map_err(|it| it.0)
}

impl<'a> Probe<'a> {
    fn enter<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Error> {
        HINT.take();
        let ([], Some(text)) = (self.path, self.text) else { return seed.deserialize(self) };
        self.outcome.set(Some(Outcome::Parsed(parse(text, seed).map(drop))));
        Err(stop())
    }

    fn end(self, asked: Asked) -> Error {
        if self.path.is_empty() {
            self.outcome.set(Some(Outcome::Asked(HINT.take().unwrap_or(asked))));
        }
        stop()
    }

    /// What to give a type that holds others, or else the error that ends the probe here.
    fn parts(self, asked: Asked) -> Result<Parts<'a>, Error> {
        let Some((step, path)) = self.path.split_first() else { return Err(self.end(asked)) };
        let probe = Self { path, ..self };
        Ok(match step {
            Step::Named(name) => Parts { name: Some(name), before: &[], probe },
            Step::After(before) => Parts { name: None, before, probe },
        })
    }
}

macro_rules! leaves {
    ($asked:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Error> {
            Err(self.end(Asked::$asked))
        }
    )*};
}

impl<'a> Deserializer<'a> for Probe<'a> {
    type Error = Error;

    leaves!(Any: deserialize_any deserialize_bytes deserialize_byte_buf deserialize_identifier deserialize_ignored_any);
    leaves!(Unit: deserialize_unit);
    leaves!(Bool: deserialize_bool);
    leaves!(Integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    leaves!(Integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    leaves!(Float: deserialize_f32 deserialize_f64);
    leaves!(Char: deserialize_char);
    leaves!(Text: deserialize_string);

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        REFERRED_KIND.take();
        _ = visitor.visit_str::<Error>("");
        Err(self.end(REFERRED_KIND.take().map_or(Asked::Text, Asked::Reference)))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // RON's raw values have such a name.
        if name.starts_with('$') {
            Err(self.end(Asked::Any))
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.parts(Asked::List)?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple_struct("", length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.parts(Asked::Tuple(name, length))?)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.parts(Asked::Map)?)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.parts(Asked::Struct(type_name::<V::Value>(), fields))?)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.parts(Asked::Enum(type_name::<V::Value>(), variants))?)
    }
}

/// Gives a name or some examples, and then goes on with the probe.
struct Parts<'a> {
    name: Option<&'static str>,
    before: &'a [String],
    probe: Probe<'a>,
}

impl<'a> Parts<'a> {
    fn next<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        if let Some(name) = self.name.take() {
            return seed.deserialize(StrDeserializer::new(name));
        }
        self.next_value(seed)
    }

    fn next_value<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        match self.before.split_off_first() {
            Some(example) => parse(example, seed),
            None => self.probe.enter(seed),
        }
    }
}

impl<'a> SeqAccess<'a> for Parts<'a> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        Parts::next_value(self, seed).map(Some)
    }
}

impl<'a> MapAccess<'a> for Parts<'a> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        Parts::next_value(self, seed)
    }
}

impl<'a> EnumAccess<'a> for Parts<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Error> {
        let name = StrDeserializer::<Error>::new(self.name.unwrap_or_default());
        Ok((seed.deserialize(name)?, self.probe))
    }
}

impl<'a> VariantAccess<'a> for Probe<'a> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Err(self.end(Asked::Unit))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Error> {
        self.enter(seed)
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.enter(StructSeed(fields, visitor))
    }
}

struct StructSeed<V>(&'static [&'static str], V);

impl<'a, V: Visitor<'a>> DeserializeSeed<'a> for StructSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_struct("", self.0, self.1)
    }
}
