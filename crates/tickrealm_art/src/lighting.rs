use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;

use crate::Rgb;

/// The light at each time of day. It is blended from each to the next. A preset that you replace needs all of its
/// fields.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lighting {
    /// The light while the sun is well up. Without this, it is
    /// `(sky: "#4a8fe0", haze: "#c2def0", sun: ("#fff0d2", 1), ambient: ("#cfe0ff", 0.55), fog: (20, 43))`.
    pub day: LightingPreset,
    /// The light as the sun rises and sets.
    pub twilight: LightingPreset,
    /// The light at night.
    pub night: LightingPreset,
    /// The light on floors below 0, at any hour.
    pub underground: LightingPreset,
}

/// The sky and the light at one time.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LightingPreset {
    /// The colour of the sky overhead.
    pub sky: Rgb,
    /// The colour of the horizon and of the fog.
    pub haze: Rgb,
    /// The colour of the light of the sun or the moon, and its strength, from 0 to 10. At 1, a surface that faces the
    /// light has its own colour.
    pub sun: (Rgb, f32),
    /// The colour of the light from all sides, and its strength, from 0 to 10.
    pub ambient: (Rgb, f32),
    /// Where fog starts and where it is solid, in tiles beyond the player. The first is from 0 to 200. The second is at
    /// least 1 further, and at most 201. Land is built for at least 48 tiles.
    pub fog: (f32, f32),
}

impl Default for Lighting {
    fn default() -> Self {
        let rgb = |hex: u32| Rgb([16, 8, 0].map(|shift| (hex >> shift) as u8));
        let mood = |sky, haze, (sun, direct), (ambient, diffuse), fog| LightingPreset {
            sky: rgb(sky),
            haze: rgb(haze),
            sun: (rgb(sun), direct),
            ambient: (rgb(ambient), diffuse),
            fog,
        };
        Self {
            day: mood(0x4a8fe0, 0xc2def0, (0xfff0d2, 1.0), (0xcfe0ff, 0.55), (20.0, 43.0)),
            twilight: mood(0x4d5a9e, 0xf2b488, (0xffa860, 1.0), (0xb4a8d8, 0.5), (16.0, 43.0)),
            night: mood(0x070c24, 0x1a2648, (0x8ca8ff, 0.26), (0x7088e0, 0.24), (12.0, 42.0)),
            underground: mood(0x08060c, 0x08060c, (0xa0a8e0, 0.1), (0x9890c8, 0.34), (3.0, 17.0)),
        }
    }
}

impl Settings for Lighting {
    fn check(&self, check: &mut Check) {
        for LightingPreset { sun, ambient, fog, .. } in
            [self.day, self.twilight, self.night, self.underground]
        {
            check.within("sun", sun.1, 0.0..=10.0);
            check.within("ambient", ambient.1, 0.0..=10.0);
            check.within("fog", fog.0, 0.0..=200.0);
            check.within("fog", fog.1, fog.0 + 1.0..=201.0);
        }
    }
}
