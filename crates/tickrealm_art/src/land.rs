//! How ground, walls and roofs look.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Wall, prelude::*};

use crate::{Pattern, Rgb};

const MAX_COVER: f32 = 8.0;
const LONGEST_ROOF: i64 = 64;

/// How a type of ground looks.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GroundLook {
    /// Its colour. Without this, it is `"#909090"`.
    pub color: Rgb,
    /// Whether it has a crisp edge, as paving does. Other ground fades into its neighbours.
    pub sharp: bool,
    /// A pattern that is painted over its colour. Without this, ground that is not `sharp` is `Mottled`.
    pub pattern: Option<Pattern>,
    /// Above 0 it is water, whose surface lies half this many tiles below the land.
    pub depth: f32,
    /// Makes it a bridge over this water, which must be a ground with a `depth`.
    pub spans: Option<Id<Ground>>,
    /// Models that are strewn on it for show, each with how many a tile has on average, as in `[("blades", 1.3)]`. The
    /// numbers add up to at most 8. They are no entities, and cannot be clicked.
    pub cover: Vec<(Id<Model>, f32)>,
}

impl Section for GroundLook {
    type Of = Ground;

    fn check(&self, check: &mut Check) {
        check.within("depth", self.depth, 0.0..=4.0);
        self.cover.iter().for_each(|&(_, each)| check.at_least("cover", each, 0.0));
        if self.cover.iter().map(|(_, each)| each).sum::<f32>() > MAX_COVER {
            check.fail("cover", format!("`cover` comes to over {MAX_COVER} models on a tile"));
        }
        if self
            .spans
            .and_then(|it| check.content().get::<Self>(it))
            .is_some_and(|it| it.depth == 0.0)
        {
            check.fail("spans", "`spans` must name water: a ground with a `depth`");
        }
    }
}

/// How a type of wall looks.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WallLook {
    /// The model of one tile's length of the wall, running along `x`.
    pub model: Option<Id<Model>>,
}

impl Section for WallLook {
    type Of = Wall;
}

/// A gabled roof over a rectangle of tiles. It is not drawn while it would hide the player.
#[derive(Clone, Copy, Debug, Deserialize)]
#[non_exhaustive]
pub struct Roof {
    /// Its south-west tile, and its floor.
    pub from: Tile,
    /// The `x` and `z` of its north-east tile. A roof has at most 64 tiles each way.
    pub to: (i32, i32),
    /// The colour of its slopes.
    pub color: Rgb,
    /// The colour of the wall under its slopes.
    pub gable: Rgb,
    /// A pattern that is painted over the wall under its slopes.
    pub pattern: Option<Pattern>,
    /// The colour of its beams.
    #[serde(default = "dark_wood")]
    pub trim: Rgb,
    /// The height in tiles of the walls that it rests on.
    #[serde(default = "usual_height")]
    pub height: f32,
    /// How far it rises for each tile across.
    #[serde(default = "usual_pitch")]
    pub pitch: f32,
    /// A model that stands on its ridge, such as a chimney.
    pub crown: Option<Id<Model>>,
}

impl Roof {
    /// Whether a roof or a higher floor is over `tile`.
    pub fn shelters(tile: Tile, map: &WorldMap, content: &Content) -> bool {
        let original = Plot::original(tile, content);
        let covers = |roof: &Self| {
            roof.area().contains(original.on_floor(roof.from.floor))
                && roof.from.floor >= original.floor
        };
        (original.floor >= 0 && map.surface(tile.on_floor(tile.floor.saturating_add(1))).is_some())
            || content.iter::<Self>().any(|it| covers(it.1))
    }
}

fn dark_wood() -> Rgb {
    Rgb([0x5f, 0x40, 0x28])
}

fn usual_height() -> f32 {
    1.6
}

fn usual_pitch() -> f32 {
    0.65
}

impl Roof {
    /// The tiles under it.
    pub fn area(&self) -> Area {
        let [width, length] = self.extent().map(|tiles| tiles.clamp(1, LONGEST_ROOF) as u8);
        Area::new(self.from, Footprint::new(width, length))
    }

    fn extent(&self) -> [i64; 2] {
        [(self.from.x, self.to.0), (self.from.z, self.to.1)]
            .map(|(from, to)| i64::from(to) - i64::from(from) + 1)
    }
}

impl ContentKind for Roof {
    const NAME: &str = "roof";
}

impl Section for Roof {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if self.extent().iter().any(|tiles| !(1..=LONGEST_ROOF).contains(tiles)) {
            let message =
                format!("`to` must be north-east of `from`, by under {LONGEST_ROOF} tiles");
            check.fail("to", message);
        }
        check.within("height", self.height, 0.0..=20.0);
        check.within("pitch", self.pitch, 0.05..=3.0);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_fields::<GroundLook>()
        .declare_fields::<WallLook>()
        .declare_content::<Roof>("roofs")
        .declare_fields::<Roof>();
}
