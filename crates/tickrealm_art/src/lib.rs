//! How a game looks and sounds, as content: models, ground, roofs, particles, light, weather, icons, players' appearance and
//! [`sound`].
//!
//! It draws and plays nothing, so a server with no GPU can check this content and pass it on to clients.
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_art::prelude::*;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::{launch, prelude::*};
//!
//! let file = r##"(models: {
//!     "gatepost": (parts: [(shape: Box, size: (0.2, 1, 0.2), at: (0.4, 0.5, 0), mirror: true)]),
//!     "red_gatepost": (base: "gatepost", tint: "#aa3322"),
//! })"##;
//! let content = ContentPlugin::new(ContentSource::default().with_file("models.ron", file));
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CorePlugin::default(), content, ArtPlugin));
//! launch(app.world_mut()).unwrap();
//!
//! let content = app.world().resource::<Content>();
//! let parts = Look::of(content.id("red_gatepost").unwrap()).parts(content);
//! assert_eq!(parts.len(), 2);
//! assert_eq!(parts[1].color, Some(Rgb([0xaa, 0x33, 0x22])));
//! ```

mod appearance;
mod blueprint;
mod color;
mod day;
#[cfg(feature = "decoders")]
mod gltf_file;
mod icon;
mod land;
mod lighting;
mod model;
mod particles;
pub mod sound;
pub mod theme;
mod weather;

use std::borrow::Cow;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{Needs, prelude::*};
use tickrealm_items::prelude::*;

#[cfg(feature = "decoders")]
pub use crate::gltf_file::GltfFile;
pub use crate::{
    appearance::AppearanceScreen,
    color::ParseRgbError,
    icon::Icon,
    lighting::LightingPreset,
    model::{Emitter, GltfMapping, ModelExtras, ModelLight, Socket},
    particles::Particles,
    prelude::*,
    weather::{Precipitation, Weather, WeatherSettings},
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        ArtPlugin, Cue, ItemLook,
        appearance::{Appearance, AppearanceSettings, Dye, Restyle},
        color::Rgb,
        day::{DaySettings, TimeOfDay},
        land::{GroundLook, Roof, WallLook},
        lighting::Lighting,
        model::{Limb, Look, ModelPart, PartShape, Pattern},
        sound::{PlaySound, Sound},
    };
}

/// Lets content define models, and give looks to blueprints, items, ground and walls.
#[derive(Debug, Default)]
pub struct ArtPlugin;

impl Plugin for ArtPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((model::plugin, blueprint::plugin, day::plugin, sound::plugin))
            .add_plugins((land::plugin, particles::plugin, appearance::plugin, theme::plugin))
            .add_plugins((icon::plugin, weather::plugin))
            .declare_settings::<Lighting>("lighting")
            .add_message::<Cue>()
            .declare_fields::<ItemLook>();
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ContentPlugin>();
    }
}

/// On a client, an animation event that sounds and particles are synchronized with.
#[derive(Message, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Cue {
    /// Whose animation.
    pub entity: Entity,
    /// `"step"` when a foot lands, or the name of a [`Gesture`] at its moment of impact.
    pub name: Cow<'static, str>,
}

impl Cue {
    /// The animation of `entity` has reached the event `name`.
    pub fn new(entity: Entity, name: impl Into<Cow<'static, str>>) -> Self {
        Self { entity, name: name.into() }
    }
}

/// How an item looks on the ground, in the hand and as an icon.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ItemLook {
    /// Its model on the ground, in the hand and as an icon. Without one, it is drawn as a plain bundle.
    model: Option<Id<Model>>,
    /// The colour of its model's parts that have none. It overrides the model's own `tint`. In the `Body`, `Legs`,
    /// `Hands` or `Feet` slot, it also colours the wearer's matching dye.
    tint: Option<Rgb>,
}

impl Section for ItemLook {
    type Of = Item;
}

impl ItemLook {
    /// The look of `item`.
    pub fn of(item: Id<Item>, content: &Content) -> Look {
        let Self { model, tint } = content.get(item).copied().unwrap_or_default();
        Look { model, tint }
    }
}
