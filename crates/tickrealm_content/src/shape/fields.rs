//! Learns the names of a struct's fields.

use serde::{
    Deserializer,
    de::{self, DeserializeOwned, Visitor},
};

/// The names of the fields of `T`, if it is a struct.
pub(crate) fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    fields::<T>().unwrap_or_default()
}

/// Whether `T` is a struct or a tuple.
pub(crate) fn has_fields<T: DeserializeOwned>() -> bool {
    fields::<T>().is_some()
}

fn fields<T: DeserializeOwned>() -> Option<&'static [&'static str]> {
    let mut probe = Probe(None);
    _ = T::deserialize(&mut probe);
    probe.0
}

struct Probe(Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for &mut Probe {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the shape is wanted"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_struct("", &[], visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq map enum identifier ignored_any
    }
}
