//! The parts that content builds mechanics from: statuses, vetoes, abilities, pools and screens.
//!
//! None of them knows any particular mechanic. Poison is a status whose periodic effect is damage, and a special attack
//! is an ability whose cost is taken from a pool:
//!
//! ```ron
//! (
//!     statuses: {"poison": (name: "Poison", ticks: 100, every: 10, each: [LoseHealth(1)])},
//!     pools: {"energy": (name: "Energy", max: 100, gains: 10, every: 50)},
//!     abilities: {"sting": (
//!         name: "Sting", on_bar: [], aim: Enemy, attack: true,
//!         cost: [Spend("pool.energy", 25)],
//!         then: [OnTarget([Strike(then: [AddStatus("poison")])])],
//!     )},
//! )
//! ```

mod ability;
mod pool;
mod restriction;
mod screen;
mod status;
mod veto;

use bevy::{app::Plugins, prelude::*};
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    ability::{AbilityBar, Aim, BarEntry, Casting, Cooldown, Cooldowns, GroundWarning},
    pool::{PoolLevel, ShownPools},
    prelude::*,
    restriction::Restriction,
    screen::{
        CameraShot, ContentScreen, ScreenFade, ScreenLayout, ScreenPlace, ScreenView, ShownScreens,
        Widget,
    },
    status::{ActiveStatus, StatusLook, VisibleStatuses},
    veto::context_of,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        AbilitiesPlugin, ScreensPlugin, StatusesPlugin,
        ability::{Ability, AbilityTarget, UseAbility},
        pool::Pool,
        screen::PressButton,
        status::{Status, Statuses},
    };
}

/// Adds statuses and vetoes. Add it after `TilesPlugin`.
#[derive(Debug, Default)]
pub struct StatusesPlugin;

impl Plugin for StatusesPlugin {
    fn build(&self, app: &mut App) {
        add_with_tiles(app, (status::plugin, veto::plugin, restriction::plugin));
    }
}

/// Adds abilities, and the pools that pay for them. Add it after `TilesPlugin` and `ItemsPlugin`.
#[derive(Debug, Default)]
pub struct AbilitiesPlugin;

impl Plugin for AbilitiesPlugin {
    fn build(&self, app: &mut App) {
        add_with_tiles(app, (ability::plugin, pool::plugin));
    }
}

/// Adds screens that content lays out, and lets content direct the camera. Add it after `TilesPlugin`.
#[derive(Debug, Default)]
pub struct ScreensPlugin;

impl Plugin for ScreensPlugin {
    fn build(&self, app: &mut App) {
        add_with_tiles(app, screen::plugin);
    }
}

/// These plugins work with whichever others a game has, so leaving one of those out never forces them out too. With no
/// tiles there is nothing for them to work on.
fn add_with_tiles<M>(app: &mut App, plugins: impl Plugins<M>) {
    if app.is_plugin_added::<TilesPlugin>() {
        app.add_plugins(plugins);
    }
}

/// Makes `new` the `C` of `entity`, without marking it as changed if it is that already. An empty one is removed.
fn show<C: Component + Default + PartialEq>(world: &mut World, entity: Entity, new: C) {
    if world.get::<C>(entity).unwrap_or(&C::default()) == &new {
        return;
    }
    match new == C::default() {
        true => _ = world.entity_mut(entity).remove::<C>(),
        false => _ = world.entity_mut(entity).insert(new),
    }
}

/// Takes `C` off every entity.
fn remove_all<C: Component>(world: &mut World) {
    let all: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
    all.into_iter().for_each(|entity| _ = world.entity_mut(entity).remove::<C>());
}
