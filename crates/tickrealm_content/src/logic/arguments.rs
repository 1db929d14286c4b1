//! Builds conditions and effects from JSON values, for scripts that call them as functions.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tickrealm_core::wire::SerdeContext;

use super::registry::Readers;
use crate::{prelude::*, shape::has_fields};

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
        let spelling = SerdeContext { content: Some(self.names()), ..SerdeContext::default() };
        spelling.scope(|| (reader.values)(arguments)).map_err(|it| error(it.to_string()))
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
