//! Builds the map from content: seeded terrain first, then drawn maps over it.

mod changes;
mod drawn;
mod edit;
mod floors;
mod moves;
mod plot;
mod plot_exit;
mod populate;
mod repopulate;
mod review;
mod stash;
mod stranded;
mod terrain;

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::systems::SYNC;
use tickrealm_core::{FloorStacks, prelude::*};

use self::{
    changes::ChangeLog,
    drawn::{DrawnMap, Legend},
    terrain::Terrain,
};
pub use self::{
    changes::{MapChanges, MapCursor},
    drawn::NO_HEIGHT,
    edit::MapCell,
    floors::FloorSettings,
    plot::{InstanceTemplate, Plot, PlotCleared},
    plot_exit::PlotExit,
    populate::{PlacementRemoved, Placing},
    review::spawn_mentions,
    terrain::Terrains,
};
pub(crate) use self::{
    review::format_tile,
    stash::{Place, PlacementStash},
};
use crate::{
    position::{CollisionMarks, StartTile},
    prelude::*,
    space::Grid,
};

/// The name of the system that builds the [`WorldMap`]. A server runs it at launch and on a reload, and a client runs
/// it when content arrives.
pub const BUILD_MAP: &str = "tiles.build_map";

/// How far ground may lie above or below its floor.
pub const MAX_HEIGHT: f32 = 1_000.0;

const OUT_OF_BOUNDS: &str = "it reaches beyond the last tile, a million from 0";

/// A type of ground, such as grass or water.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ground {
    /// Whether actors can stand on it. Default true.
    pub walkable: bool,
}

impl Default for Ground {
    fn default() -> Self {
        Self { walkable: true }
    }
}

impl ContentKind for Ground {
    const NAME: &str = "ground";
}

impl Section for Ground {
    type Of = Self;
}

/// A type of wall or fence, which stands on the edge between two tiles.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wall {
    /// What the wall stops. Without this, it is `WalkingAndSight`.
    pub blocks: Blocks,
}

impl Default for Wall {
    fn default() -> Self {
        let blocks = Blocks::WalkingAndSight;
        Self { blocks }
    }
}

impl Wall {
    fn blocks(wall: Option<Id<Self>>, content: &Content) -> Blocks {
        wall.and_then(|it| content.get::<Self>(it)).map_or(Blocks::Nothing, |it| it.blocks)
    }
}

impl ContentKind for Wall {
    const NAME: &str = "wall";
}

impl Section for Wall {
    type Of = Self;
}

/// The ground of one tile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// Its type.
    pub ground: Id<Ground>,
    /// In tiles, above the floor's [level](WorldMap::level). No rule depends on it.
    pub height: f32,
}

impl Surface {
    /// `ground`, at `height`.
    pub fn new(ground: Id<Ground>, height: f32) -> Self {
        Self { ground, height }
    }
}

/// The ground and walls of the world. Server and client build the same map from content.
#[derive(Resource, Debug, Default)]
pub struct WorldMap {
    surfaces: Grid<Option<Surface>>,
    /// Each wall is kept on the south or west edge of a tile.
    walls: BTreeMap<(Tile, Edge), Id<Wall>>,
    /// What the server spawns: at most one thing on a tile, and one on each of its edges.
    placements: BTreeMap<(Tile, Option<Edge>), Placement>,
    /// The plots that have been laid, each with the south-west tile of its original.
    plots: BTreeMap<Plot, Tile>,
    floors: FloorSettings,
    /// The highest stacked floor that has had ground or walls.
    top_floor: i16,
    log: ChangeLog,
}

/// What a map places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// What is spawned.
    pub blueprint: Id<Blueprint>,
    /// The way that it is turned, if the map says.
    pub facing: Option<Edge>,
}

impl WorldMap {
    /// The ground of `tile`, if it has any.
    pub fn surface(&self, tile: Tile) -> Option<Surface> {
        self.surfaces.get(tile)
    }

    /// The wall on one edge of `tile`.
    pub fn wall(&self, tile: Tile, edge: Edge) -> Option<Id<Wall>> {
        self.walls.get(&wall_key(tile, edge)).copied()
    }

    /// What the map places on `tile`, whether or not it is there now.
    pub fn placed(&self, tile: Tile) -> Option<Id<Blueprint>> {
        let tile = Plot::at(tile).and_then(|it| it.original_in(tile, self)).unwrap_or(tile);
        self.placement(tile, None).map(|it| it.blueprint)
    }

    /// What the map places on `tile`, or on one `edge` of it. A plot has none of its own.
    pub fn placement(&self, tile: Tile, edge: Option<Edge>) -> Option<Placement> {
        self.placements.get(&(tile, edge)).copied()
    }

    /// All that the map places, each with its tile and, for a door or the like, its edge.
    pub fn placements(&self) -> impl Iterator<Item = (Tile, Option<Edge>, Placement)> {
        self.placements.iter().map(|(&(tile, edge), &placement)| (tile, edge, placement))
    }

    /// The height of the south-west corner of `tile` in Bevy's space: the mean of the ground that meets there.
    pub fn corner_height(&self, tile: Tile) -> f32 {
        let around = [(0, 0), (-1, 0), (0, -1), (-1, -1)]
            .map(|(east, north)| self.surface(tile.offset(east, north)));
        let sum: f32 = around.iter().flatten().map(|surface| surface.height).sum();
        self.level(tile) + sum / around.iter().flatten().count().max(1) as f32
    }

    /// The point on the ground at `east`, `north`, in Bevy's space, where north is `-Z`.
    /// The centre of tile `(0, 0)` is at `0.5, 0.5`.
    pub fn ground_point(&self, east: f32, north: f32, floor: i16) -> Vec3 {
        let tile = Self::tile_under(Vec3::new(east, 0.0, -north), floor);
        let row = |up| {
            let corner = |along| self.corner_height(tile.offset(along, up));
            corner(0).lerp(corner(1), east - east.floor())
        };
        Vec3::new(east, row(0).lerp(row(1), north - north.floor()), -north)
    }

    /// The point on the ground in the middle of `area`, in Bevy's space.
    pub fn centre(&self, Area { corner, size }: Area) -> Vec3 {
        let middle = |start: i32, tiles: u8| start as f32 + f32::from(tiles) / 2.0;
        self.ground_point(middle(corner.x, size.width), middle(corner.z, size.length), corner.floor)
    }

    /// The transform of an entity that covers `area` and faces `facing`, in Bevy's space.
    pub fn stance(&self, area: Area, Facing(facing): Facing) -> Transform {
        let turn = Quat::from_rotation_y(-FRAC_PI_2 * f32::from(facing as u8));
        Transform::from_translation(self.centre(area)).with_rotation(turn)
    }

    /// The tile of `floor` under a point in Bevy's space, or the nearest within a million of 0.
    pub fn tile_under(point: Vec3, floor: i16) -> Tile {
        Tile::new(point.x.floor() as i32, (-point.z).floor() as i32).clamped().on_floor(floor)
    }

    /// The smallest rectangle that holds the terrains and maps of `floor`. Its `max` is exclusive.
    pub fn extent(content: &Content, floor: i16) -> Option<IRect> {
        let areas = Self::spans(content).filter(|it| it.0 == floor).map(|it| it.1);
        areas.filter(|it| !it.is_empty()).reduce(|all, it| all.union(it))
    }

    /// The floor and rectangle of each terrain and map.
    fn spans(content: &Content) -> impl Iterator<Item = (i16, IRect)> {
        let terrains = content.iter::<Terrain>().map(|(_, it)| it.span());
        let maps = content.iter::<DrawnMap>().map(|(_, it)| it.span());
        terrains.chain(maps).map(|(origin, size)| {
            let min = IVec2::new(origin.x, origin.z);
            (origin.floor, IRect { min, max: min.saturating_add(size) })
        })
    }

    /// Where `blueprint` appears when nothing else places it.
    pub fn start_of(blueprint: Id<Blueprint>, content: &Content) -> Option<Tile> {
        content.get::<StartTile>(blueprint).map(|it| it.0)
    }
}

fn wall_key(tile: Tile, edge: Edge) -> (Tile, Edge) {
    match edge {
        Edge::South | Edge::West => (tile, edge),
        Edge::North | Edge::East => (tile.step(edge), edge.opposite()),
    }
}

/// The map while it is being built or edited.
struct Canvas<'a> {
    content: &'a Content,
    map: &'a mut WorldMap,
    collision: &'a mut Collision,
}

impl Canvas<'_> {
    /// Lays new ground, which clears away what a lower layer put on the tile.
    fn paint(&mut self, tile: Tile, surface: Option<Surface>) {
        let ground = surface.and_then(|it| self.content.get::<Ground>(it.ground));
        self.collision.set_ground(tile, ground.is_some_and(|it| it.walkable));
        *self.map.surfaces.get_mut(tile) = surface;
        self.map.note_floor(tile.floor);
        self.map.placements.remove(&(tile, None));
    }

    fn place(&mut self, tile: Tile, blueprint: Id<Blueprint>, facing: Option<Edge>) {
        self.map.placements.insert((tile, None), Placement { blueprint, facing });
    }

    /// Puts a wall, an entity such as a door, or neither on an edge, in place of what was there.
    fn set_edge(
        &mut self,
        tile: Tile,
        edge: Edge,
        wall: Option<Id<Wall>>,
        spawn: Option<Id<Blueprint>>,
    ) {
        self.map.note_floor(tile.floor);
        let WorldMap { walls, placements, .. } = self.map;
        walls.remove(&wall_key(tile, edge));
        walls.extend(wall.map(|wall| (wall_key(tile, edge), wall)));
        placements.remove(&(tile, Some(edge)));
        placements.remove(&(tile.step(edge), Some(edge.opposite())));
        let facing = Some(edge);
        placements.extend(spawn.map(|blueprint| ((tile, facing), Placement { blueprint, facing })));
    }
}

pub(crate) fn plugin(app: &mut App) {
    const BUILDS: &str = "Builds the map and its collision from content.";
    app.init_resource::<WorldMap>()
        .declare_settings::<FloorSettings>("floors")
        .declare_content::<Ground>("grounds")
        .declare_fields::<Ground>()
        .declare_content::<Wall>("walls")
        .declare_fields::<Wall>()
        .declare_content::<Terrain>("terrains")
        .declare_fields::<Terrain>()
        .declare_content::<Legend>("legends")
        .declare_fields::<Legend>()
        .declare_content::<DrawnMap>("maps")
        .declare_fields::<DrawnMap>()
        .declare_review("spawns", review::review_spawns)
        .declare_system(
            SystemSpec::once(BUILD_MAP, BUILDS)
                .in_stage(LaunchStage::Map)
                .and_on_reload()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT),
            build_map,
        )
        .declare_system(
            SystemSpec::frame(Phase::Network, BUILD_MAP, BUILDS).only_on(Role::Client).after(SYNC),
            build_map,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Network,
                "tiles.stamp_plot",
                "Copies the map into the plot that the player is in.",
            )
            .only_on(Role::Client)
            .after(BUILD_MAP),
            plot::stamp_own_plot,
        )
        .add_plugins((populate::plugin, stranded::plugin));
}

fn build_map(
    mut commands: Commands,
    content: Res<Content>,
    (old, floors): (Res<WorldMap>, Res<FloorSettings>),
    all_marks: Query<&CollisionMarks>,
) {
    if !content.is_changed() {
        return;
    }
    let mut map = WorldMap { floors: *floors, log: old.log.next(), ..default() };
    let mut collision = Collision::default();
    let mut canvas = Canvas { content: &content, map: &mut map, collision: &mut collision };
    Terrains::of(&content).paint(&mut canvas);
    let mut drawn: Vec<_> = content.iter::<DrawnMap>().map(|(_, map)| map).collect();
    drawn.sort_by_key(|map| map.layer);
    for map in drawn {
        map.paint(&mut canvas);
    }

    for (&(tile, edge), &wall) in &map.walls {
        collision.add_wall(tile, edge, Wall::blocks(Some(wall), &content));
    }
    old.plots.keys().for_each(|plot| _ = plot.stamp(&mut map, &mut collision, &content));
    for marks in &all_marks {
        marks.add_to(&mut collision);
    }
    commands.insert_resource::<FloorStacks>(map.stacks(&content));
    commands.insert_resource(map);
    commands.insert_resource(collision);
}
