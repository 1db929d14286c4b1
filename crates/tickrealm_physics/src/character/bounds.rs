//! Deserializers that clamp the numbers from a server to a range that is safe for a client's prediction.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer};
use tickrealm_net::deserialize_clamped_position;

/// No length, speed or angle that content allows is greater.
const MAX_MAGNITUDE: f32 = 1_000.0;

fn bounded(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) }
}

pub(super) fn position<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
    Ok(deserialize_clamped_position(from)?.map(|it| if it.is_nan() { 0.0 } else { it }))
}

pub(super) fn velocity<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
    Ok(Vec3::deserialize(from)?.map(bounded))
}

pub(super) fn angle<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    f32::deserialize(from).map(bounded)
}

/// Values from content are not clamped, so that the content check can report them.
pub(super) fn non_negative<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    let is_content = from.is_human_readable();
    f32::deserialize(from).map(|it| if is_content { it } else { bounded(it).max(0.0) })
}
