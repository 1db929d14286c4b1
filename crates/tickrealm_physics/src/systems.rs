//! The names of the systems that this crate orders others against.

pub(crate) const DORMANCY: &str = "physics.dormancy";
pub(crate) const JOINTS: &str = "physics.joints";
