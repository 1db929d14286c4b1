use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// How fast a mob or a player regains health, in place of the rate in the setting `combat`.
///
/// A plugin may insert it as a component, which lasts until the blueprint is edited.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Regeneration {
    /// The ticks to regain a point of health.
    pub ticks: u32,
    /// How many ticks after damage there is no regeneration. Default 0.
    #[serde(default)]
    pub delay: u32,
}

impl Regeneration {
    /// A point every so many `ticks`, with no delay after damage.
    pub const fn every(ticks: u32) -> Self {
        Self { ticks, delay: 0 }
    }
}

impl Section for Regeneration {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.at_least("ticks", self.ticks, 1);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(*self);
    }

    fn strip(entity: &mut EntityWorldMut) {
        entity.remove::<Self>();
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Regeneration>("regeneration")
        .declare_state::<Regeneration>("combat.regeneration");
}
