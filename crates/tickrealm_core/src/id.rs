use std::{cell::RefCell, cmp::Ordering, fmt, hash::Hash, marker::PhantomData};

use bevy::reflect::{Reflect, TypePath, utility::GenericTypePathCell};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::serde_context::SerdeContext;

/// A kind of content, such as items or skills. Implement it on an empty type.
pub trait ContentKind: 'static {
    /// The kind's singular name, such as `"item"`, as used in messages and in the setting `renames`. The
    /// launch fails if two kinds have the same name.
    const NAME: &'static str;
}

/// A cheap handle to a definition of kind `K`. It is a string in text formats, and a number everywhere else.
#[derive(Reflect)]
#[reflect(type_path = false, Clone, where K: ContentKind)]
pub struct Id<K>(u32, #[reflect(ignore, clone)] PhantomData<fn() -> K>);

/// By the kind's name, so that a kind need not implement `TypePath` itself.
impl<K: ContentKind> TypePath for Id<K> {
    fn type_path() -> &'static str {
        static PATHS: GenericTypePathCell = GenericTypePathCell::new();
        PATHS.get_or_insert::<Self, _>(|| format!("tickrealm_core::Id<{}>", K::NAME))
    }

    fn short_type_path() -> &'static str {
        Self::type_path().trim_start_matches("tickrealm_core::")
    }

    fn type_ident() -> Option<&'static str> {
        Some("Id")
    }
}

impl<K> Id<K> {
    /// The handle of the definition at `index` in its kind's table.
    #[doc(hidden)]
    pub const fn from_index(index: u32) -> Self {
        Self(index, PhantomData)
    }

    /// The definition's index in its kind's table.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

type Resolver = Box<dyn FnMut(&'static str, &str) -> u32>;

thread_local! {
    static RESOLVER: RefCell<Option<Resolver>> = const { RefCell::new(None) };
}

/// Runs `read`. Each [`Id`] that it deserializes from a text format gets its index from `resolve`, which is
/// given the kind's name and the string. The resolver is a thread-local because serde cannot pass context
/// to a value nested in a plugin's type.
pub fn with_id_resolver<T>(
    resolve: impl FnMut(&'static str, &str) -> u32 + 'static,
    read: impl FnOnce() -> T,
) -> T {
    let outer = RESOLVER.replace(Some(Box::new(resolve)));
    let value = read();
    RESOLVER.set(outer);
    value
}

impl<K: ContentKind> Serialize for Id<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_u32(self.0);
        }
        let name = SerdeContext::current(|it| it.content.as_ref()?.name(K::NAME, self.0));
        serializer
            .serialize_str(&name.ok_or_else(|| ser::Error::custom(format!("{self:?} has no id")))?)
    }
}

impl<'de, K: ContentKind> Deserialize<'de> for Id<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = if deserializer.is_human_readable() {
            deserializer.deserialize_str(NameVisitor(K::NAME))
        } else {
            u32::deserialize(deserializer)
        };
        index.map(Self::from_index)
    }
}

struct NameVisitor(&'static str);

impl de::Visitor<'_> for NameVisitor {
    type Value = u32;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} id, in quotes", self.0)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<u32, E> {
        RESOLVER
            .with_borrow_mut(|resolver| resolver.as_mut().map(|resolve| resolve(self.0, name)))
            .or_else(|| SerdeContext::current(|it| it.content.as_ref()?.index(self.0, name)))
            .ok_or_else(|| E::custom(format!("unknown {} `{}`", self.0, name.escape_debug())))
    }
}

// Implemented by hand, because derives would require `K` to implement these traits too.
impl<K> Clone for Id<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Id<K> {}

impl<K> PartialEq for Id<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K> Eq for Id<K> {}

impl<K> PartialOrd for Id<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> Ord for Id<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<K> Hash for Id<K> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<K: ContentKind> fmt::Debug for Id<K> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}#{}", K::NAME, self.0)
    }
}
