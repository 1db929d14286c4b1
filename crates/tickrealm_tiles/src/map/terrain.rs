//! Procedural terrain, generated from a seed.

use bevy::math::IVec2;
use fastnoise_lite::{FastNoiseLite, FractalType};
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};

use super::{Canvas, Ground, MAX_HEIGHT, OUT_OF_BOUNDS, Placement, Surface};
use crate::{TileRect, prelude::*};

const MAX_SIDE: u16 = 4_096;
/// The limit for all terrains together. Without it, a few bytes from a server could make a client generate any amount.
const MAX_TILES: u64 = 40_000_000;
/// Memory is allocated in square chunks of this side, so even a thin terrain costs this many tiles across.
const MARGIN: u64 = 32;

#[derive(Deserialize)]
pub(super) struct Terrain {
    /// Picks the noise. The same seed always gives the same land.
    seed: i32,
    /// The south-west tile. Without this, it is `(0, 0)`.
    #[serde(default)]
    origin: Tile,
    /// Tiles from west to east, and from south to north, each from 1 to 4,096.
    size: (u16, u16),
    /// Roughly the tiles from one hilltop to the next.
    #[serde(default = "default_scale")]
    scale: f32,
    /// The height in tiles of ground at elevation 1, from 0 to 1,000. Of the rules, only physics depends on height.
    #[serde(default)]
    relief: f32,
    /// The ground for each range of elevation, lowest first. There must be at least one.
    bands: Vec<Band>,
    /// Its order among terrains. A higher layer is laid over a lower one, and ties go by id. Maps go over all terrains.
    #[serde(default)]
    layer: i32,
}

fn default_scale() -> f32 {
    48.0
}

/// The ground for one range of elevation, which runs from -1 to 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Band {
    /// The band's upper limit of elevation. The last band takes all the rest, and needs none.
    below: Option<f32>,
    /// The ground that covers the band.
    ground: Id<Ground>,
    /// Whether it lies flat at the height of `below`, as water does.
    #[serde(default)]
    level: bool,
    /// Things to place at random, as in `[(spawn: "tree", one_in: 40)]`. For each tile, the first entry whose roll
    /// succeeds is placed.
    #[serde(default)]
    scatter: Vec<Scatter>,
}

/// Something that a band of terrain places at random.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scatter {
    /// The blueprint to place.
    spawn: Id<Blueprint>,
    /// Each tile has a chance of one in this many. At least 1.
    one_in: u32,
}

impl ContentKind for Terrain {
    const NAME: &str = "terrain";
}

impl Section for Terrain {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.within("size", self.size.0, 1..=MAX_SIDE);
        check.within("size", self.size.1, 1..=MAX_SIDE);
        if !self.rect().north_east().is_in_bounds() {
            check.fail("origin", OUT_OF_BOUNDS);
        }
        let tiles = |Self { size: (east, north), .. }: &Self| {
            (u64::from(*east) + MARGIN) * (u64::from(*north) + MARGIN)
        };
        let all = || check.content().iter::<Self>();
        let is_first = all().next().map(|(id, _)| id) == check.id();
        if is_first && all().map(|(_, it)| tiles(it)).sum::<u64>() > MAX_TILES {
            check.fail("size", format!("the terrains together cover over {MAX_TILES} tiles"));
        }
        check.at_least("scale", self.scale, 1.0);
        check.within("relief", self.relief, 0.0..=MAX_HEIGHT);
        let Some((_, lower)) = self.bands.split_last() else {
            return check.fail("bands", "`bands` needs at least one band");
        };
        let limits: Option<Vec<_>> = lower.iter().map(|band| band.below).collect();
        if !limits.is_some_and(|limits| limits.is_sorted()) {
            check.fail("bands", "each band but the last needs a `below`, in rising order");
        }
        for scatter in self.bands.iter().flat_map(|band| &band.scatter) {
            check.at_least("one_in", scatter.one_in, 1);
        }
    }
}

impl Terrain {
    /// Its south-west tile, and its size.
    pub(super) fn span(&self) -> (Tile, IVec2) {
        (self.origin, IVec2::new(self.size.0.into(), self.size.1.into()))
    }

    fn rect(&self) -> TileRect {
        let far = self.origin.offset(i32::from(self.size.0) - 1, i32::from(self.size.1) - 1);
        TileRect::between(self.origin, far)
    }

    fn noise(&self) -> FastNoiseLite {
        // The library adds 1 for each of its three octaves, and does not wrap.
        let mut noise = FastNoiseLite::with_seed(self.seed.min(i32::MAX - 3));
        noise.set_frequency(Some(self.scale.recip()));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise
    }

    fn at(&self, tile: Tile, noise: &FastNoiseLite) -> Option<(Surface, Option<Placement>)> {
        let elevation = noise.get_noise_2d(tile.x as f32, tile.z as f32);
        let fits = |band: &&Band| band.below.is_none_or(|limit| elevation < limit);
        let band = self.bands.iter().find(fits).or(self.bands.last())?;
        let height = self.relief * band.below.filter(|_| band.level).unwrap_or(elevation);

        // Each tile seeds its own random generator, so that resizing the terrain moves nothing.
        let place = u64::from(tile.x.cast_unsigned()) << 32 | u64::from(tile.z.cast_unsigned());
        let mut dice = Dice::new(place ^ u64::from(self.seed.cast_unsigned()).rotate_left(21));
        let scatter = band.scatter.iter().find(|it| dice.chance(1, it.one_in));
        let placement = scatter
            .map(|it| Placement { blueprint: it.spawn, facing: dice.pick(&Edge::ALL).copied() });
        Some((Surface { ground: band.ground, height }, placement))
    }
}

/// A game's terrains, which say what lies under its drawn maps.
pub struct Terrains<'a>(Vec<(&'a Terrain, FastNoiseLite)>);

impl<'a> Terrains<'a> {
    /// Those of `content`.
    pub fn of(content: &'a Content) -> Self {
        let mut all: Vec<_> = content.iter::<Terrain>().map(|(_, it)| (it, it.noise())).collect();
        all.sort_by_key(|it| it.0.layer);
        Self(all)
    }

    /// The ground that they give `tile`, and what they scatter on it.
    pub fn at(&self, tile: Tile) -> Option<(Surface, Option<Placement>)> {
        let (terrain, noise) = self.0.iter().rfind(|it| it.0.rect().contains(tile))?;
        terrain.at(tile, noise)
    }

    pub(super) fn paint(&self, canvas: &mut Canvas) {
        for (terrain, noise) in &self.0 {
            for tile in terrain.rect().tiles() {
                if let Some((surface, placement)) = terrain.at(tile, noise) {
                    canvas.paint(tile, Some(surface));
                    placement.inspect(|it| canvas.place(tile, it.blueprint, it.facing));
                }
            }
        }
    }
}
