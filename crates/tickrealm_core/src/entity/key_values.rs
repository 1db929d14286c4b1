use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Free-form data on an entity, for values that do not need their own component. It stays on the server.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Deref, DerefMut, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[serde(transparent)]
pub struct KeyValues(pub BTreeMap<String, DataValue>);

/// A value in [`KeyValues`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(opaque, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DataValue {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number with a fraction.
    Float(f64),
    /// A string.
    Text(String),
    /// Values in order.
    List(Vec<DataValue>),
    /// Values by name.
    Map(BTreeMap<String, DataValue>),
}
