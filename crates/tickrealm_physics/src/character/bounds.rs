//! Holds what a server sends to numbers that a client can predict with.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer};
use tickrealm_net::bounded_place;

/// No length, speed or angle that content allows is greater.
const GREATEST: f32 = 1_000.0;

fn bounded(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-GREATEST, GREATEST) }
}

pub(super) fn place<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
    Ok(bounded_place(from)?.map(|it| if it.is_nan() { 0.0 } else { it }))
}

pub(super) fn velocity<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
    Ok(Vec3::deserialize(from)?.map(bounded))
}

pub(super) fn angle<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    f32::deserialize(from).map(bounded)
}

/// What content writes is left as it is, for its check to report.
pub(super) fn amount<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    let is_content = from.is_human_readable();
    f32::deserialize(from).map(|it| if is_content { it } else { bounded(it).max(0.0) })
}
