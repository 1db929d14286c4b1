//! Turns devices into actions.
//!
//! Each frame, in [`Phase::Input`], it merges keyboard, mouse, gamepad and
//! touch into [`Controls`], finds what the player points at or has targeted ([`PointerTarget`]), and lists what
//! could be done there ([`Choices`]). Then it takes the first choice, or opens a [`Menu`] of them all. A
//! plugin adds its own between the systems [`LIST_CHOICES`] and [`TAKE_CHOICE`]:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_input::prelude::*;
//!
//! fn offer_to_wave(pointed: Res<PointerTarget>, mut choices: ResMut<Choices>) {
//!     if !pointed.entities.is_empty() {
//!         choices.push(Choice::new("Wave", "", |world| {
//!             let text = world.resource::<Catalog>().tr("You wave.");
//!             world.write_message(Notice(text));
//!         }));
//!     }
//! }
//!
//! let spec = SystemSpec::frame(Phase::Input, "my_game.wave", "Offers to wave.");
//! App::new().declare_system(spec.after(LIST_CHOICES).before(TAKE_CHOICE), offer_to_wave);
//! ```

mod bindings;
mod button_names;
mod choices;
mod controls;
mod form_factor;
mod movement;
mod orbit;
mod pointing;
mod preferences;
mod rebinding;
mod targeting;
mod touch;
mod viewpoint;

use bevy::{input::InputPlugin, prelude::*};
use tickrealm_core::{Needs, prelude::*};
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    bindings::{Binding, DeviceButton},
    prelude::*,
    rebinding::Rebinding,
    viewpoint::{FreeCamera, Viewpoint},
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        ControlsPlugin,
        bindings::{Bindings, Control, DeclareControl},
        choices::{Choice, Choices, LIST_CHOICES, Menu, MoveOrder, TAKE_CHOICE},
        controls::{Controls, Device, HudFocus, READ_DEVICES},
        form_factor::FormFactor,
        orbit::OrbitCamera,
        pointing::{Clickable, FIND_POINTED, PointerTarget},
        preferences::{DeclarePreferences, PreferencesFolder},
    };
}

/// Adds the player's controls. It needs a window.
#[derive(Debug, Default)]
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        let needs = Needs::of(self, app).earlier::<InputPlugin>().earlier::<WindowPlugin>();
        if !needs.are_met() {
            return;
        }
        app.init_resource::<FormFactor>().add_plugins((
            bindings::plugin,
            rebinding::plugin,
            controls::plugin,
            pointing::plugin,
            targeting::plugin,
            choices::plugin,
            movement::plugin,
            orbit::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TilesPlugin>();
    }
}

fn input_spec(name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::frame(Phase::Input, name, description).only_on(Role::Client)
}
