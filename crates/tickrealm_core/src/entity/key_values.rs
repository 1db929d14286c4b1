use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Free-form values that are stored on an entity. Formulas read them as `value.NAME`, and scripts as `it["NAME"]`. They
/// stay on the server.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Deref, DerefMut, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[serde(transparent)]
pub struct KeyValues(pub BTreeMap<String, DataValue>);

/// A value that is stored on an entity.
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
    /// A text.
    Text(String),
    /// Values in order.
    List(Vec<DataValue>),
    /// Values by name.
    Map(BTreeMap<String, DataValue>),
}
