//! Deserializes a condition or an effect by looking up its name among those that plugins declared.

use std::{cell::RefCell, collections::BTreeMap, fmt, marker::PhantomData, ops::Range, sync::Arc};

use ron::{error::Error, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeOwned, EnumAccess, IgnoredAny, IntoDeserializer, VariantAccess, Visitor,
    },
};
use serde_json::Value;

use super::{Condition, Effect, arguments};
use crate::{
    Check, KeyKind, Term, outline,
    shape::{Asked, ProbeRoot, hint, probe_root},
};

pub(super) type Readers<T> = BTreeMap<&'static str, Reader<T>>;

/// Builds one type of condition or effect, from content's text or from a script's arguments.
pub(super) struct Reader<T: ?Sized> {
    pub(super) text: Arc<dyn Fn(&str) -> Result<Arc<T>, Error> + Send + Sync>,
    pub(super) values: Arc<dyn Fn(&[Value]) -> serde_json::Result<Arc<T>> + Send + Sync>,
    probe: ProbeRoot,
}

impl<T: ?Sized + 'static> Reader<T> {
    /// Deserializes an `A`, which `make` turns into the condition or effect.
    pub(super) fn new<A: DeserializeOwned>(
        make: impl Fn(A) -> Arc<T> + Copy + Send + Sync + 'static,
    ) -> Self {
        Self {
            text: Arc::new(move |text| read_node(text).map(make)),
            values: Arc::new(move |values| arguments::read(values).map(make)),
            probe: match size_of::<A>() {
                0 => ProbeRoot { rust_type: std::any::type_name::<A>(), ..probe_root::<()>() },
                _ => probe_root::<A>(),
            },
        }
    }
}

impl<T: ?Sized> Clone for Reader<T> {
    fn clone(&self) -> Self {
        Self { text: self.text.clone(), values: self.values.clone(), probe: self.probe }
    }
}

#[derive(Clone, Default)]
pub(crate) struct LogicRegistry {
    pub(super) conditions: Readers<dyn Condition>,
    pub(super) effects: Readers<dyn Effect>,
    pub(crate) terms: BTreeMap<&'static str, Term>,
    /// The names of each event's values.
    pub(crate) events: BTreeMap<&'static str, &'static [&'static str]>,
}

thread_local! {
    // A thread-local, because serde cannot pass context to a value nested in a plugin's type.
    static IN_USE: RefCell<(LogicRegistry, Vec<LogicUse>)> = RefCell::default();
}

/// A condition or an effect that the parser has met.
pub(crate) struct LogicUse {
    pub(crate) kind: KeyKind,
    /// The addresses of its text, or of its name if that is unknown.
    pub(crate) span: Range<usize>,
    /// `None` if its name is unknown.
    pub(crate) check: Option<Box<dyn Fn(&mut Check)>>,
}

/// What has been parsed on this thread since the last call.
pub(crate) fn take_uses() -> Vec<LogicUse> {
    IN_USE.with_borrow_mut(|it| std::mem::take(&mut it.1))
}

fn record_use(kind: KeyKind, text: &str, check: Option<Box<dyn Fn(&mut Check)>>) {
    let start = text.as_ptr().addr();
    IN_USE
        .with_borrow_mut(|it| it.1.push(LogicUse { kind, span: start..start + text.len(), check }));
}

/// Has `check` run on `text`, a part of what is being parsed, once all content is parsed.
pub(crate) fn record_check(text: &str, check: impl Fn(&mut Check) + 'static) {
    record_use(KeyKind::Effect, text, Some(Box::new(check)));
}

/// Clears this thread's registry when dropped.
pub(crate) struct RegistryGuard;

impl LogicRegistry {
    pub(crate) fn names(&self) -> impl Iterator<Item = (KeyKind, &'static str)> {
        let conditions = self.conditions.keys().map(|&name| (KeyKind::Condition, name));
        conditions.chain(self.effects.keys().map(|&name| (KeyKind::Effect, name)))
    }

    /// The types of the conditions, or else of the effects.
    pub(crate) fn probes(&self, kind: KeyKind) -> Vec<(&'static str, ProbeRoot)> {
        match kind {
            KeyKind::Condition => {
                self.conditions.iter().map(|(&name, it)| (name, it.probe)).collect()
            }
            _ => self.effects.iter().map(|(&name, it)| (name, it.probe)).collect(),
        }
    }

    pub(crate) fn enter(&self) -> RegistryGuard {
        IN_USE.set((self.clone(), Vec::new()));
        RegistryGuard
    }
}

impl Drop for RegistryGuard {
    fn drop(&mut self) {
        IN_USE.take();
    }
}

pub(super) struct LogicNode<T: ?Sized>(pub(super) Arc<T>);

impl<T: ?Sized> Clone for LogicNode<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'de> Deserialize<'de> for LogicNode<dyn Condition> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        hint(Asked::Condition);
        look_up(deserializer, KeyKind::Condition, |registry| &registry.conditions, Condition::check)
    }
}

impl<'de> Deserialize<'de> for LogicNode<dyn Effect> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        hint(Asked::Effect);
        look_up(deserializer, KeyKind::Effect, |registry| &registry.effects, Effect::check)
    }
}

fn look_up<'de, D: Deserializer<'de>, T: ?Sized + 'static>(
    deserializer: D,
    kind: KeyKind,
    readers: fn(&LogicRegistry) -> &Readers<T>,
    check: fn(&T, &mut Check),
) -> Result<LogicNode<T>, D::Error> {
    if arguments::is_reading_arguments() {
        return Err(de::Error::custom("it holds other words, so only RON can write it"));
    }
    let text = outline::trim_raw(<&RawValue>::deserialize(deserializer)?);
    let name = text.split(['(', '/']).next().unwrap_or(text).trim();
    let read = IN_USE.with_borrow(|(registry, _)| {
        readers(registry).get(name).map(|it| it.text.clone()).ok_or_else(|| {
            let known: Vec<_> = readers(registry).keys().copied().collect();
            let help = match tickrealm_core::closest_name(name, &known) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("expected one of: {}", known.join(", ")),
            };
            de::Error::custom(format!("unknown {} `{}`; {help}", kind.noun(), name.escape_debug()))
        })
    });
    let node = read.inspect_err(|_| record_use(kind, name, None))?(text);
    if let Ok(node) = node.clone() {
        record_use(kind, text, Some(Box::new(move |it| check(&node, it))));
    }
    node.map(LogicNode).map_err(to_serde_error)
}

/// Passes on an error from a part that was parsed by itself.
pub(crate) fn to_serde_error<E: de::Error>(error: Error) -> E {
    match error {
        Error::NoSuchStructField { expected, found, .. } => {
            de::Error::unknown_field(&found, expected)
        }
        Error::NoSuchEnumVariant { expected, found, .. } => {
            de::Error::unknown_variant(&found, expected)
        }
        other => de::Error::custom(outline::describe(&other)),
    }
}

/// Reads `Name`, `Name(value, …)` or `Name(field: value, …)` as a `T`.
fn read_node<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let node = outline::read(text, |parser| parser.deserialize_enum("", &[], Payload(PhantomData)));
    node.map_err(|(error, _)| error)
}

struct Payload<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for Payload<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a condition or an effect")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, node: A) -> Result<T, A::Error> {
        let (Name, payload) = node.variant()?;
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
