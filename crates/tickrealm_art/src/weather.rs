//! Weather. It follows from the tick and the place, so every client has the same and nothing is sent or saved.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_tiles::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::prelude::*;

/// A kind of weather, such as rain or mist.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Weather {
    /// The percentage of periods in which it comes up. The setting `weather` says how long a period is. Default 20.
    pub chance: u32,
    /// Where it happens. Without this, it is everywhere on floor 0 and above.
    pub regions: Vec<Id<Region>>,
    /// What falls from the sky. `falls: ()` is rain.
    pub falls: Option<Precipitation>,
    /// A sound that loops. It is softer under a roof.
    pub sound: Option<Id<Sound>>,
    /// How far clouds hide the sun and turn the sky grey.
    pub clouds: f32,
    /// How far the fog closes in.
    pub fog: f32,
}

impl Default for Weather {
    fn default() -> Self {
        Self { chance: 20, regions: Vec::new(), falls: None, sound: None, clouds: 0.0, fog: 0.0 }
    }
}

/// Raindrops, snowflakes or the like. The defaults are those of rain.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Precipitation {
    /// From 1 to 8 colours, of which each drop has one. Without this, drops are pale blue.
    pub colors: Vec<Rgb>,
    /// The width and the height of a drop in tiles, each from 0.005 to 2.
    pub size: (f32, f32),
    /// How many tiles a drop falls in a second, from 0.2 to 50.
    pub speed: f32,
    /// The most tiles that a drop drifts sideways in a second, from 0 to 20.
    pub drift: f32,
    /// How many drops are in the air over each tile, from 0 to 20. Low quality shows no more than about 4.
    pub density: f32,
}

impl Default for Precipitation {
    fn default() -> Self {
        Self {
            colors: vec![Rgb([0xd4, 0xe4, 0xf4])],
            size: (0.018, 0.45),
            speed: 13.0,
            drift: 0.5,
            density: 4.0,
        }
    }
}

/// How often the weather changes.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WeatherSettings {
    /// The ticks in a period. The weather is rolled anew for each period. Default 400.
    pub ticks: u32,
}

impl Default for WeatherSettings {
    fn default() -> Self {
        Self { ticks: 400 }
    }
}

impl Settings for WeatherSettings {
    fn check(&self, check: &mut Check) {
        check.at_least("ticks", self.ticks, 1);
    }
}

impl Weather {
    /// The weather on `tile` in the tick `now`, or `None` if it is clear or underground.
    ///
    /// Each kind is rolled by itself. If several come up, one with `regions` wins, and then the first by id.
    pub fn at(
        tile: Tile,
        now: CurrentTick,
        settings: WeatherSettings,
        content: &Content,
    ) -> Option<(Id<Self>, &Self)> {
        let (tile, period) =
            (Plot::original(tile, content), now.0 / u64::from(settings.ticks.max(1)));
        let is_here = |it: &Self| match &it.regions[..] {
            [] => tile.floor >= 0,
            regions => regions
                .iter()
                .filter_map(|&it| content.get::<Region>(it))
                .any(|it| it.contains(tile)),
        };
        let comes_up = |id: Id<Self>, it: &Self| {
            Dice::new(xxh3_64_with_seed(content.id_text(id).as_bytes(), period))
                .chance(it.chance, 100)
        };
        let due = content.iter::<Self>().filter(|&(id, it)| is_here(it) && comes_up(id, it));
        due.min_by_key(|(_, it)| it.regions.is_empty())
    }
}

impl ContentKind for Weather {
    const NAME: &str = "weather";
}

impl Section for Weather {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.within("chance", self.chance, 0..=100);
        if let Some(Precipitation { colors, size, speed, drift, density }) = &self.falls {
            check.within("colors", colors.len(), 1..=8);
            check.within("size", size.0, 0.005..=2.0);
            check.within("size", size.1, 0.005..=2.0);
            check.within("speed", *speed, 0.2..=50.0);
            check.within("drift", *drift, 0.0..=20.0);
            check.within("density", *density, 0.0..=20.0);
        }
        check.within("clouds", self.clouds, 0.0..=1.0);
        check.within("fog", self.fog, 0.0..=0.9);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let id = Term::new(|it| {
        let (world, content) = (it.world(), it.content());
        let tile = it.subject().get::<Position>().map(|at| at.tile());
        let weather =
            tile.and_then(|at| Weather::at(at, *world.resource(), *world.resource(), content));
        weather.map_or("", |it| content.id_text(it.0)).to_owned()
    });
    app.declare_content::<Weather>("weathers")
        .declare_fields::<Weather>()
        .declare_settings::<WeatherSettings>("weather")
        // Term `weather`: the id of the weather where the subject stands, or `''` if the sky is clear.
        .declare_term("weather", id);
}
