//! The mean colour of each tile's image, and a small palette that approximates those colours.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use bevy::math::{Vec3, Vec4};
use image::RgbaImage;
use tickrealm::prelude::Rgb;

use crate::commands::{
    Result,
    import::{
        file_error, read_bytes,
        tiled::{Map, TileInfo, Tileset},
    },
};

/// How many pixels are sampled along each side of a tile.
const SAMPLES: u32 = 8;
/// For tilesets whose pictures cannot be read.
const FALLBACK_COLORS: [[f32; 3]; 4] =
    [[150., 160., 120.], [170., 150., 120.], [140., 150., 165.], [165., 135., 130.]];

/// Gives each of `gids` its red, green and blue from 0 to 255, and how much it covers from 0 to 1.
pub(super) fn of_tiles(
    map: &Map,
    gids: BTreeSet<u32>,
    ignored: &mut Vec<String>,
) -> BTreeMap<u32, Vec4> {
    // Sorted by tile number, ignoring flips, so that the tiles of one image are adjacent and it is decoded once.
    let mut gids = Vec::from_iter(gids);
    gids.sort_by_key(|&gid| map.locate(gid).map(|(tileset, id)| (tileset.firstgid, id)));
    let mut open: Option<(&Path, Option<RgbaImage>)> = None;
    let mut colors = BTreeMap::new();
    for gid in gids {
        let located = map.locate(gid);
        let sampled = located.and_then(|(tileset, id)| {
            let own = map.info(gid).filter(|it| it.image.is_some());
            let path = own.map_or(&tileset.image, |it| &it.image).as_deref()?;
            if open.as_ref().is_none_or(|it| it.0 != path) {
                let note = |error| ignored.push(format!("the colours of {error}"));
                open = Some((path, decode(path).map_err(note).ok()));
            }
            sample(open.as_ref()?.1.as_ref()?, tileset, id, own)
        });
        let first = located.map_or(0, |it| it.0.firstgid);
        let plain = FALLBACK_COLORS
            [map.tilesets.partition_point(|it| it.firstgid < first) % FALLBACK_COLORS.len()];
        colors.insert(gid, sampled.unwrap_or(Vec3::from(plain).extend(1.0)));
    }
    colors
}

fn decode(path: &Path) -> Result<RgbaImage> {
    let image = image::load_from_memory(&read_bytes(path)?);
    Ok(image.map_err(|error| file_error(path, error))?.into_rgba8())
}

/// The mean colour of a tile that has its `own` image, or else of the tile `id` in the tileset's image.
fn sample(image: &RgbaImage, tileset: &Tileset, id: u32, own: Option<&TileInfo>) -> Option<Vec4> {
    let (left, top, width, height) = if let Some(tile) = own {
        (tile.x, tile.y, tile.width.unwrap_or(image.width()), tile.height.unwrap_or(image.height()))
    } else {
        let &Tileset { tilewidth, tileheight, margin, spacing, .. } = tileset;
        let (across, down) = (tilewidth.checked_add(spacing)?, tileheight.checked_add(spacing)?);
        let room = image.width().checked_sub(margin)?.checked_add(spacing)?;
        let columns = room.checked_div(across)?;
        let left = id.checked_rem(columns)?.checked_mul(across)?.checked_add(margin)?;
        let top = (id / columns).checked_mul(down)?.checked_add(margin)?;
        (left, top, tilewidth, tileheight)
    };
    let clear = Rgb::try_from(format!("#{}", tileset.transparentcolor.trim_start_matches('#')));
    let along = |start: u32, length: u32, step: u32| {
        start.checked_add(length.checked_mul(2 * step + 1)? / (2 * SAMPLES))
    };
    let mut sum = Vec4::ZERO;
    for step in 0..SAMPLES * SAMPLES {
        let (x, y) = (along(left, width, step % SAMPLES)?, along(top, height, step / SAMPLES)?);
        let [red, green, blue, alpha] = image.get_pixel_checked(x, y)?.0;
        if clear != Ok(Rgb([red, green, blue])) {
            sum += Vec4::new(red.into(), green.into(), blue.into(), 1.0) * f32::from(alpha) / 255.0;
        }
    }
    Some((sum.truncate() / sum.w.max(0.001)).extend(sum.w / (SAMPLES * SAMPLES) as f32))
}

/// The most common of a set of colours.
pub(super) struct Palette {
    pub(super) colors: Vec<Vec3>,
    nearest: BTreeMap<[u8; 3], usize>,
}

fn bucket(color: Vec3) -> [u8; 3] {
    color.to_array().map(|it| it as u8 / 24)
}

impl Palette {
    pub(super) fn new(all: impl Iterator<Item = Vec3>, most: usize) -> Self {
        let mut buckets = BTreeMap::<_, (u32, Vec3)>::new();
        for color in all {
            let (count, mean) = buckets.entry(bucket(color)).or_default();
            *count += 1;
            *mean = mean.lerp(color, 1.0 / *count as f32);
        }
        let mut ranked: Vec<_> = buckets.values().collect();
        ranked.sort_by_key(|it| std::cmp::Reverse(it.0));
        let colors: Vec<_> = ranked.iter().take(most).map(|it| it.1).collect();
        let nearest = |to: Vec3| {
            (0..colors.len()).min_by_key(|&it| colors[it].distance_squared(to) as u32).unwrap_or(0)
        };
        let nearest = buckets.iter().map(|(&bucket, it)| (bucket, nearest(it.1))).collect();
        Self { colors, nearest }
    }

    /// The index in `colors` of the nearest match. `color` must be one that the palette was built from.
    pub(super) fn pick(&self, color: Vec3) -> usize {
        self.nearest[&bucket(color)]
    }
}
