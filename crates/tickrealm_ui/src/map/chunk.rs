//! Top-down textures of square chunks of the map, drawn on the CPU when first needed.

use std::sync::{Mutex, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Color32, ColorImage, TextureHandle, TextureId};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{MapChanges, MapCursor, TileRect, Wall, prelude::*};

use crate::{Palette, client_spec, prelude::*};

const PIXELS: i32 = 256;
const MAX_DRAWN_PER_FRAME: usize = 4;
/// When more textures than this are cached, those that are out of view are dropped.
const MAX_CACHED: usize = 128;
/// Lower scenery, such as a flower or a mat, is left off the map.
const MIN_SCENERY_HEIGHT: f32 = 0.55;
const LOWER_FLOOR_LIGHT: f32 = 0.6;
const SOLID_WALL: Color32 = Color32::from_rgb(0xfb, 0xf3, 0xe0);
const LOW_WALL: Color32 = Color32::from_rgb(0x55, 0x38, 0x1e);

/// One square of the map, at one resolution.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MapChunk {
    /// Its south-west tile.
    pub(super) origin: Tile,
    /// Always a power of two.
    pixels_per_tile: i32,
}

#[derive(Resource, Default)]
pub(crate) struct MapTextures(Mutex<ChunkCache>);

#[derive(Default)]
struct ChunkCache {
    /// Each texture, with the egui pass in which it was last shown.
    textures: HashMap<MapChunk, (TextureHandle, u64)>,
    /// The colour and radius, in tiles, of each blueprint's dot. `None` if it is left off the map.
    marks: HashMap<Id<Blueprint>, Option<(Color32, f32)>>,
    /// The colours with which the textures were drawn.
    palette: Option<Palette>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MapTextures>().declare_system(
        client_spec(
            Phase::Logic,
            "ui.forget_maps",
            "Clears cached map textures when the map changes.",
        ),
        |map: Res<WorldMap>, mut cursor: Local<MapCursor>, mut textures: ResMut<MapTextures>| {
            match map.changes(&mut cursor) {
                MapChanges::All => *textures = default(),
                changes => {
                    let cache = textures.0.get_mut().unwrap_or_else(PoisonError::into_inner);
                    cache.textures.retain(|chunk, _| !changes.touch(chunk.drawn_tiles()));
                }
            }
        },
    );
}

impl MapChunk {
    /// The chunks that cover `area`, the central ones first, at a resolution that suits `pixels` screen pixels
    /// per tile.
    pub(super) fn covering(area: Rect, floor: i16, pixels: f32) -> Vec<Self> {
        let pixels_per_tile = (pixels.ceil() as u32).clamp(2, 32).next_power_of_two() as i32;
        let side = PIXELS / pixels_per_tile;
        let [low, high] = [area.min, area.max].map(|it| (it / side as f32).floor().as_ivec2());
        let places = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| (x, z)));
        let mut chunks: Vec<_> = places
            .map(|(x, z)| Self {
                origin: Tile::new(x * side, z * side).on_floor(floor),
                pixels_per_tile,
            })
            .collect();
        chunks.sort_by_key(|it| it.area().center().distance(area.center()) as u32);
        chunks
    }

    /// Its tiles and a border, since walls and trees reach over from the next chunk.
    fn drawn_tiles(self) -> TileRect {
        let last = PIXELS / self.pixels_per_tile - 1;
        TileRect::between(self.origin, self.origin.offset(last, last)).grown(2)
    }

    /// The area that the chunk covers, in tiles east and north.
    pub(super) fn area(self) -> Rect {
        let corner = vec2(self.origin.x as f32, self.origin.z as f32);
        Rect::from_corners(corner, corner + (PIXELS / self.pixels_per_tile) as f32)
    }
}

impl MapTextures {
    /// Returns the textures of the `wanted` chunks that are ready. Each call draws a few of the missing ones.
    pub(super) fn ready(
        hud: &Hud,
        wanted: Vec<MapChunk>,
        context: &egui::Context,
    ) -> Vec<(MapChunk, TextureId)> {
        let mut cache =
            hud.world.resource::<Self>().0.lock().unwrap_or_else(PoisonError::into_inner);
        let (pass, mut budget) = (context.cumulative_pass_nr(), MAX_DRAWN_PER_FRAME);
        let palette = context.palette();
        if cache.palette.replace(palette) != Some(palette) {
            cache.textures.clear();
        }
        let mut ready = Vec::new();
        for chunk in wanted {
            if budget > 0 && !cache.textures.contains_key(&chunk) {
                budget -= 1;
                let image = cache.draw(chunk, hud.world.resource(), hud.content, palette);
                cache.textures.insert(chunk, (context.load_texture("map", image, default()), pass));
            }
            if let Some((texture, shown)) = cache.textures.get_mut(&chunk) {
                *shown = pass;
                ready.push((chunk, texture.id()));
            }
        }
        if cache.textures.len() > MAX_CACHED {
            cache.textures.retain(|_, (_, shown)| *shown + 1 >= pass);
        }
        ready
    }
}

impl ChunkCache {
    fn draw(
        &mut self,
        chunk: MapChunk,
        map: &WorldMap,
        content: &Content,
        palette: Palette,
    ) -> ColorImage {
        let mut canvas = Canvas { chunk, pixels: vec![palette.sunken; (PIXELS * PIXELS) as usize] };
        // Where an upper floor has no ground, the one under it shows through.
        let under = |tile: &Tile| (map.level(*tile) > 0.0).then(|| tile.on_floor(tile.floor - 1));
        let seen = |tile| {
            std::iter::successors(Some(tile), under).find_map(|it| Some((it, map.surface(it)?)))
        };
        let tiles: Vec<_> = (chunk.drawn_tiles().tiles().filter_map(seen))
            .map(|(tile, surface)| (tile, vec2(tile.x as f32, tile.z as f32), surface))
            .collect();

        for &(tile, corner, surface) in &tiles {
            // Slopes are lit from the north-west.
            let rise = map.surface(tile.offset(-1, 1)).map_or(0.0, |it| surface.height - it.height);
            let color = content.get::<GroundLook>(surface.ground).map(|it| it.color);
            let light = if tile.floor == chunk.origin.floor { 1.0 } else { LOWER_FLOOR_LIGHT };
            let color = shaded(color.unwrap_or_default(), light + (rise * 0.6).clamp(-0.15, 0.15));
            canvas.fill(Rect::from_corners(corner, corner + 1.0), color);
        }
        for &(tile, corner, _) in &tiles {
            let mark = map
                .placed(tile)
                .and_then(|it| *self.marks.entry(it).or_insert_with(|| mark_of(it, content)));
            if let Some((color, radius)) = mark {
                canvas.disc(
                    corner + vec2(0.6, 0.4),
                    radius + 0.06,
                    color.lerp_to_gamma(palette.outline, 0.55),
                );
                canvas.disc(corner + 0.5, radius, color);
            }
        }
        let half = Vec2::splat((0.5 / chunk.pixels_per_tile as f32).max(0.125));
        for &(tile, corner, _) in &tiles {
            for (edge, along) in [(Edge::South, Vec2::X), (Edge::West, Vec2::Y)] {
                let wall =
                    map.wall(tile.on_floor(chunk.origin.floor), edge).or(map.wall(tile, edge));
                if let Some(wall) = wall.and_then(|it| content.get::<Wall>(it)) {
                    let color =
                        if wall.blocks == Blocks::WalkingAndSight { SOLID_WALL } else { LOW_WALL };
                    canvas.fill(Rect::from_corners(corner - half, corner + along + half), color);
                }
            }
        }
        ColorImage::new([PIXELS as usize; 2], canvas.pixels)
    }
}

fn shaded(color: Rgb, light: f32) -> Color32 {
    let [red, green, blue] = color.0.map(|channel| (f32::from(channel) * light) as u8);
    Color32::from_rgb(red, green, blue)
}

/// Scenery shows as its bulkiest part: a tree's crown, or the body of a rock.
fn mark_of(blueprint: Id<Blueprint>, content: &Content) -> Option<(Color32, f32)> {
    content.group_of(blueprint).filter(|group| ["props", "resources"].contains(group))?;
    let parts = Look::of_blueprint(blueprint, content)?.parts(content);
    parts.iter().find(|part| part.at[1] + part.size[1] / 2.0 >= MIN_SCENERY_HEIGHT)?;
    let bulk = |part: &ModelPart| part.size.iter().product::<f32>();
    let part = parts.iter().max_by(|a, b| bulk(a).total_cmp(&bulk(b)))?;
    let radius = (part.size[0].max(part.size[2]) / 2.0).min(0.9);
    (radius >= 0.25).then(|| (shaded(part.color.unwrap_or_default(), 0.9), radius))
}

/// The pixels of one chunk. Its methods take map coordinates, in tiles east and north.
struct Canvas {
    chunk: MapChunk,
    /// From the south row up.
    pixels: Vec<Color32>,
}

impl Canvas {
    fn fill(&mut self, area: Rect, color: Color32) {
        let [low, high] = [area.min, area.max].map(|point| {
            let pixel = (point - self.chunk.area().min) * self.chunk.pixels_per_tile as f32;
            (pixel + 0.5).floor().as_ivec2().clamp(IVec2::ZERO, IVec2::splat(PIXELS))
        });
        for row in (low.y..high.y).map(|row| row * PIXELS) {
            self.pixels[(row + low.x) as usize..(row + high.x) as usize].fill(color);
        }
    }

    fn disc(&mut self, centre: Vec2, radius: f32, color: Color32) {
        let pixel = 1.0 / self.chunk.pixels_per_tile as f32;
        let rows = (radius / pixel).round() as i32;
        for north in (-rows..rows).map(|row| (row as f32 + 0.5) * pixel) {
            let half = vec2((radius * radius - north * north).max(0.0).sqrt(), pixel / 2.0);
            self.fill(Rect::from_center_half_size(centre + Vec2::Y * north, half), color);
        }
    }
}
