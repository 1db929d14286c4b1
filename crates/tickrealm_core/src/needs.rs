use std::any::type_name;

use bevy::prelude::*;

use crate::{LaunchError, launch};

/// Checks a plugin's dependencies. Each plugin that is missing from the app raises a [`LaunchError`].
///
/// ```
/// # use bevy::{prelude::*, time::TimePlugin};
/// # use tickrealm_core::{Needs, prelude::*};
/// struct WeatherPlugin;
///
/// impl Plugin for WeatherPlugin {
///     fn build(&self, _: &mut App) {}
///
///     fn finish(&self, app: &mut App) {
///         Needs::of(self, app).plugin::<CorePlugin>().plugin::<TimePlugin>();
///     }
/// }
/// ```
pub struct Needs<'a> {
    app: &'a mut App,
    needed_by: ShortName<'static>,
    are_met: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("`{needed_by}` needs `{missing}`; add that plugin{when}")]
struct MissingPlugin {
    needed_by: ShortName<'static>,
    missing: ShortName<'static>,
    when: &'static str,
}

impl<'a> Needs<'a> {
    /// Starts checking the dependencies of one plugin.
    pub fn of<P: Plugin>(_: &P, app: &'a mut App) -> Self {
        Self { app, needed_by: ShortName(type_name::<P>()), are_met: true }
    }

    /// Requires `P`, added in any order. Call it from `Plugin::finish`.
    pub fn plugin<P: Plugin>(self) -> Self {
        self.check::<P>("")
    }

    /// Requires `P` to be added already. Call it from a `Plugin::build` that cannot go on without `P`.
    pub fn earlier<P: Plugin>(self) -> Self {
        self.check::<P>(" before it")
    }

    /// Whether every required plugin was present.
    pub fn are_met(self) -> bool {
        self.are_met
    }

    fn check<P: Plugin>(mut self, when: &'static str) -> Self {
        if !self.app.is_plugin_added::<P>() {
            self.are_met = false;
            let missing = ShortName(type_name::<P>());
            let cause = MissingPlugin { needed_by: self.needed_by, missing, when };
            LaunchError::raise(self.app.world_mut(), cause);
            // `CorePlugin` normally reports launch errors, but it may be the missing plugin.
            launch::plugin(self.app);
        }
        self
    }
}
