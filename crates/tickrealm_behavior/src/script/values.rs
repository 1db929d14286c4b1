//! Converts between Rhai's values and the game's.

use rhai::{Array, Dynamic, Map};
use serde_json::Value;
use tickrealm_core::prelude::*;

use super::sandbox::ScriptResult;

const MAX_DEPTH: usize = 8;
/// The bytes that each value counts toward storage limits, in addition to its text.
const VALUE_BYTES: usize = 8;

pub(super) fn to_data(value: Dynamic) -> ScriptResult<DataValue> {
    nested_data(value, 0)
}

fn nested_data(value: Dynamic, level: usize) -> ScriptResult<DataValue> {
    let inner = |value| nested_data(value, level + 1);
    Ok(if level > MAX_DEPTH {
        return Err(format!("a value is nested deeper than {MAX_DEPTH} levels").into());
    } else if let Ok(truth) = value.as_bool() {
        DataValue::Bool(truth)
    } else if let Ok(number) = value.as_int() {
        DataValue::Int(number)
    } else if let Some(number) = value.as_float().ok().filter(|it| it.is_finite()) {
        DataValue::Float(number)
    } else if value.is_string() || value.is_char() {
        DataValue::Text(value.to_string())
    } else if value.is_array() {
        DataValue::List(value.cast::<Array>().into_iter().map(inner).collect::<ScriptResult<_>>()?)
    } else if value.is_map() {
        let entries = value.cast::<Map>().into_iter().map(|(key, it)| Ok((key.into(), inner(it)?)));
        DataValue::Map(entries.collect::<ScriptResult<_>>()?)
    } else {
        return Err(
            "only truth values, finite numbers, text, arrays and maps can be kept or passed on"
                .into(),
        );
    })
}

pub(super) fn from_data(value: &DataValue) -> Dynamic {
    match value {
        &DataValue::Bool(truth) => truth.into(),
        &DataValue::Int(number) => number.into(),
        &DataValue::Float(number) => number.into(),
        DataValue::Text(text) => text.into(),
        DataValue::List(all) => all.iter().map(from_data).collect::<Array>().into(),
        DataValue::Map(all) => {
            all.iter().map(|(key, it)| (key.into(), from_data(it))).collect::<Map>().into()
        }
        _ => Dynamic::UNIT,
    }
}

pub(super) fn to_json(value: Dynamic) -> ScriptResult<Value> {
    if value.is_unit() { Ok(Value::Null) } else { to_data(value).map(json_of) }
}

fn json_of(value: DataValue) -> Value {
    match value {
        DataValue::Bool(truth) => truth.into(),
        DataValue::Int(number) => number.into(),
        DataValue::Float(number) => number.into(),
        DataValue::Text(text) => text.into(),
        DataValue::List(all) => all.into_iter().map(json_of).collect(),
        DataValue::Map(all) => all.into_iter().map(|(key, it)| (key, json_of(it))).collect(),
        _ => Value::Null,
    }
}

pub(super) fn is_flag(value: &DataValue) -> bool {
    matches!(value, DataValue::Bool(_))
}

/// The bytes that a flag or a timer counts toward its limit.
pub(super) fn flag_bytes(key: &str) -> usize {
    key.len() + VALUE_BYTES
}

/// The bytes that an entity's values count toward their limit, excluding flags.
pub(super) fn stored_bytes(values: &KeyValues) -> usize {
    values.iter().filter(|(_, value)| !is_flag(value)).map(entry_bytes).sum()
}

/// The same, with flags.
pub(super) fn all_bytes(values: &KeyValues) -> usize {
    values.iter().map(entry_bytes).sum()
}

fn entry_bytes((key, value): (&String, &DataValue)) -> usize {
    key.len() + bytes_of(value)
}

fn bytes_of(value: &DataValue) -> usize {
    VALUE_BYTES
        + match value {
            DataValue::Text(text) => text.len(),
            DataValue::List(all) => all.iter().map(bytes_of).sum(),
            DataValue::Map(all) => all.iter().map(entry_bytes).sum(),
            _ => 0,
        }
}
