//! Builds conditions and effects from JSON values, for scripts that call them as functions.

use std::{cell::Cell, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tickrealm_core::wire::SerdeContext;

use super::registry::Readers;
use crate::{prelude::*, shape::has_fields};

thread_local! {
    static IS_READING_ARGUMENTS: Cell<bool> = const { Cell::new(false) };
}

/// Whether the values that are being read come from a script. Their texts may be a player's, so they are never taken
/// for formulas.
pub(crate) fn is_reading_arguments() -> bool {
    IS_READING_ARGUMENTS.get()
}

/// Why a condition or an effect could not be built from its arguments.
#[derive(Debug, thiserror::Error)]
#[error("`{name}`: {problem}")]
pub struct WordError {
    name: String,
    problem: String,
}

impl Content {
    /// The names of the conditions that plugins have declared.
    pub fn condition_names(&self) -> impl Iterator<Item = &'static str> {
        self.schema.logic.conditions.keys().copied()
    }

    /// The names of the effects that plugins have declared.
    pub fn effect_names(&self) -> impl Iterator<Item = &'static str> {
        self.schema.logic.effects.keys().copied()
    }

    /// The condition `name`. Its `arguments` are its fields in order, or one map of them.
    pub fn condition(
        &self,
        name: &str,
        arguments: &[Value],
    ) -> Result<Arc<dyn Condition>, WordError> {
        self.build_node(&self.schema.logic.conditions, name, arguments)
    }

    /// The effect `name`. Its `arguments` are its fields in order, or one map of them.
    pub fn effect(&self, name: &str, arguments: &[Value]) -> Result<Arc<dyn Effect>, WordError> {
        self.build_node(&self.schema.logic.effects, name, arguments)
    }

    fn build_node<T: ?Sized>(
        &self,
        readers: &Readers<T>,
        name: &str,
        arguments: &[Value],
    ) -> Result<Arc<T>, WordError> {
        let error = |problem| WordError { name: name.to_owned(), problem };
        let reader = readers
            .get(name)
            .ok_or_else(|| error("there is no such condition or effect".to_owned()))?;
        self.reading_arguments(|| (reader.values)(arguments)).map_err(|it| error(it.to_string()))
    }

    /// Reads a value that a script has passed, as the arguments of words are read.
    pub fn read_argument<T: DeserializeOwned>(&self, value: &Value) -> serde_json::Result<T> {
        self.reading_arguments(|| T::deserialize(value))
    }

    fn reading_arguments<T>(&self, read: impl FnOnce() -> T) -> T {
        let spelling = SerdeContext { content: Some(self.names()), ..SerdeContext::default() };
        let outer = IS_READING_ARGUMENTS.replace(true);
        let value = spelling.scope(read);
        IS_READING_ARGUMENTS.set(outer);
        value
    }
}

pub(super) fn read<T: DeserializeOwned>(arguments: &[Value]) -> serde_json::Result<T> {
    let as_fields = || T::deserialize(Value::from(arguments));
    match arguments {
        [] => T::deserialize(Value::Null).or_else(|_| as_fields()),
        // A single argument may be the whole value or its first field. If both fail, report the attempt
        // that got further.
        [only] => T::deserialize(only).or_else(|whole| {
            let is_first_field = !only.is_object() && has_fields::<T>();
            as_fields().map_err(|first| if is_first_field { first } else { whole })
        }),
        _ => as_fields(),
    }
}
