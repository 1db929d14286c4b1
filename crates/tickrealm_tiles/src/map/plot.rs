//! Plots: copies of a rectangle of the map, in which instances take place.
//!
//! A plot's floor says which template it copies, and its `x` and `z` say which copy it is. So the original of any tile
//! follows from the content alone, and clients need to be told nothing.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Ground, PlacementStash, Wall, wall_key};
use crate::{position::CollisionMarks, prelude::*};

const FIRST_FLOOR: i16 = 1 << 14;
/// Each template has this many floors to itself, of which it may use half.
const FLOORS_PER_TEMPLATE: i16 = 16;
/// Plots are this far apart, which leaves more than the longest view between the largest.
const CELL_TILES: i32 = 256;
const MAX_SIDE: i32 = 120;
/// Keeps the walls on a plot's south and west borders in its own chunks.
const MARGIN: i32 = 1;
/// Plots lie within this many cells of the origin, where `f32` is exact enough to draw them.
const CELL_RADIUS: i32 = 64;

/// The rectangle of the map that an instance is a copy of.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct InstanceTemplate {
    /// The south-west tile of the original, on its lowest floor.
    pub from: Tile,
    /// The `x` and `z` of the original's north-east tile. An instance has at most 120 tiles each way.
    pub to: (i32, i32),
    /// How many floors it has, from 1 to 8. Default 1.
    #[serde(default = "one")]
    pub floors: u8,
    /// Whether mobs come back after they die. Default false.
    #[serde(default)]
    pub respawns: bool,
}

fn one() -> u8 {
    1
}

impl ContentKind for InstanceTemplate {
    const NAME: &str = "instance";
}

impl Section for InstanceTemplate {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        let sides = [(self.from.x, self.to.0), (self.from.z, self.to.1)];
        if sides.iter().any(|&(from, to)| !(0..MAX_SIDE).contains(&to.saturating_sub(from))) {
            check.fail("to", format!("`to` must be north-east of `from`, and an instance at most {MAX_SIDE} tiles each way"));
        }
        check.within("floors", self.floors, 1..=FLOORS_PER_TEMPLATE as u8 / 2);
        check.within("from", self.from.floor, i16::MIN..=FIRST_FLOOR - FLOORS_PER_TEMPLATE);
        if check.id::<Self>().is_some_and(|id| first_floor(id).is_none()) {
            check.fail("from", "a game has at most 1,024 instances");
        }
        let is_first = check.content().iter::<Self>().next().map(|it| it.0) == check.id();
        if is_first && WorldMap::spans(check.content()).any(|it| it.0 >= FIRST_FLOOR) {
            check.fail(
                "from",
                "copies of instances need the floors from 16,384 up, and a map lies there",
            );
            check.suggest("move that map to a lower floor");
        }
    }
}

pub(super) fn first_floor(template: Id<InstanceTemplate>) -> Option<i16> {
    i16::try_from(template.index()).ok()?.checked_mul(FLOORS_PER_TEMPLATE)?.checked_add(FIRST_FLOOR)
}

impl InstanceTemplate {
    /// Whether `tile` is in the original.
    pub fn contains(&self, tile: Tile) -> bool {
        (0..i32::from(self.floors)).contains(&(i32::from(tile.floor) - i32::from(self.from.floor)))
            && (self.from.x..=self.to.0).contains(&tile.x)
            && (self.from.z..=self.to.1).contains(&tile.z)
    }

    fn tiles(&self) -> impl Iterator<Item = Tile> {
        let size = Footprint::new(
            (self.to.0 - self.from.x + 1) as u8,
            (self.to.1 - self.from.z + 1) as u8,
        );
        (0..self.floors).flat_map(move |up| {
            Area::new(self.from.on_floor(self.from.floor + i16::from(up)), size).tiles()
        })
    }
}

/// The place of one copy of an [`InstanceTemplate`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Reflect,
)]
pub struct Plot {
    /// Its south-west tile, on its lowest floor.
    corner: Tile,
}

/// A plot is about to be emptied. Plugins drop what they remember about its tiles.
#[derive(Event, Clone, Copy, Debug, Reflect)]
pub struct PlotCleared(pub Plot);

impl Plot {
    /// The plot that `tile` is in or beside, if it is on a floor of plots.
    #[inline]
    pub fn at(tile: Tile) -> Option<Self> {
        let cell = |along: i32| along - along.rem_euclid(CELL_TILES) + MARGIN;
        let floor = tile.floor - tile.floor.rem_euclid(FLOORS_PER_TEMPLATE);
        (floor >= FIRST_FLOOR)
            .then(|| Self { corner: Tile { x: cell(tile.x), z: cell(tile.z), floor } })
    }

    /// The plot that `entity` is in.
    pub fn of(entity: EntityRef) -> Option<Self> {
        Self::at(entity.get::<Position>()?.tile())
    }

    /// Every place for a copy of `template`, nearest to the origin first. They all lie clear of the game's own maps,
    /// since physics cannot tell distant floors apart.
    pub fn all(
        template: Id<InstanceTemplate>,
        content: &Content,
    ) -> impl Iterator<Item = Self> + use<> {
        let taken: Vec<_> =
            WorldMap::spans(content).map(|it| it.1.inflate(CELL_TILES / 2)).collect();
        let ring = |radius: i32| {
            let side = -radius..radius;
            let rows = side.clone().flat_map(move |x| [(x, -radius), (x, radius - 1)]);
            rows.chain((1 - radius..radius - 1).flat_map(move |z| [(-radius, z), (radius - 1, z)]))
        };
        let corners =
            (1..=CELL_RADIUS).flat_map(ring).map(|(x, z)| ivec2(x, z) * CELL_TILES + MARGIN);
        let is_clear = move |&min: &IVec2| {
            taken.iter().all(|it| it.intersect(IRect { min, max: min + MAX_SIDE }).is_empty())
        };
        let floor = first_floor(template);
        corners
            .filter(is_clear)
            .filter_map(move |it| Some(Self { corner: Tile::new(it.x, it.y).on_floor(floor?) }))
    }

    /// Its `x` and `z`. Two plots with the same must not be in use at once.
    pub fn cell(self) -> (i32, i32) {
        (self.corner.x, self.corner.z)
    }

    /// What it is a copy of.
    pub fn template(self) -> Id<InstanceTemplate> {
        Id::from_index(((self.corner.floor - FIRST_FLOOR) / FLOORS_PER_TEMPLATE) as u32)
    }

    /// The tile of this plot that stands for `original`.
    pub fn copy_of(self, original: Tile, content: &Content) -> Tile {
        content
            .get::<InstanceTemplate>(self.template())
            .map_or(original, |it| shift(original, it.from, self.corner))
    }

    /// The tile of the map that `tile` is a copy of. Outside plots, that is `tile` itself.
    #[inline]
    pub fn original(tile: Tile, content: &Content) -> Tile {
        let Some(plot) = Self::at(tile) else { return tile };
        content
            .get::<InstanceTemplate>(plot.template())
            .map_or(tile, |it| shift(tile, plot.corner, it.from))
    }

    /// What a tile that content has `written` means to someone who stands on `here`. In a plot, a tile of its template
    /// means the copy.
    pub fn translate(written: Tile, here: impl Into<Option<Tile>>, content: &Content) -> Tile {
        let has_it = |it: &Self| {
            content.get::<InstanceTemplate>(it.template()).is_some_and(|it| it.contains(written))
        };
        here.into()
            .and_then(Self::at)
            .filter(has_it)
            .map_or(written, |it| it.copy_of(written, content))
    }

    /// [`translate`](Self::translate), for the subject of `scope`.
    pub fn translate_for(written: Tile, scope: &Scope) -> Tile {
        Self::translate(
            written,
            scope.subject().get::<Position>().map(|at| at.tile()),
            scope.content(),
        )
    }

    /// On a server, lays the plot's ground and walls, and spawns what the map places in its template.
    pub fn fill(self, world: &mut World) {
        let content = world.resource::<Content>().clone();
        let Some(template) = content.get::<InstanceTemplate>(self.template()) else { return };
        world.resource_scope(|world, mut map: Mut<WorldMap>| {
            // Nothing has been built from these tiles yet, so nothing needs to be built again.
            self.stamp(map.bypass_change_detection(), &mut world.resource_mut(), &content);
        });
        let west = (Tile { x: template.from.x, z: i32::MIN, floor: 0 }, None);
        let placements = world.resource::<WorldMap>().placements.range(west..);
        let inside = placements
            .take_while(|it| it.0.0.x <= template.to.0)
            .filter(|it| template.contains(it.0.0));
        for (tile, placement) in inside.map(|(key, &it)| (key.0, it)).collect::<Vec<_>>() {
            PlacementStash::place(
                world,
                placement.blueprint,
                (self.copy_of(tile, &content), placement.facing),
                None,
            );
        }
    }

    /// Copies the template's ground and walls, unless that is done. Returns whether it did.
    pub(super) fn stamp(
        self,
        map: &mut WorldMap,
        collision: &mut Collision,
        content: &Content,
    ) -> bool {
        let Some(template) = content.get::<InstanceTemplate>(self.template()) else { return false };
        if map.plots.insert(self, template.from).is_some() {
            return false;
        }
        for original in template.tiles() {
            let (tile, surface) =
                (shift(original, template.from, self.corner), map.surface(original));
            *map.surfaces.get_mut(tile) = surface;
            collision.set_ground(
                tile,
                surface
                    .and_then(|it| content.get::<Ground>(it.ground))
                    .is_some_and(|it| it.walkable),
            );
            for edge in Edge::ALL {
                if let Some(wall) = map.wall(original, edge)
                    && map.walls.insert(wall_key(tile, edge), wall).is_none()
                {
                    collision.add_wall(tile, edge, Wall::blocks(Some(wall), content));
                }
            }
        }
        true
    }

    pub(super) fn original_in(self, tile: Tile, map: &WorldMap) -> Option<Tile> {
        map.plots.get(&self).map(|&from| shift(tile, self.corner, from))
    }
}

fn shift(tile: Tile, from: Tile, to: Tile) -> Tile {
    tile.offset(to.x - from.x, to.z - from.z)
        .on_floor(tile.floor.wrapping_sub(from.floor).wrapping_add(to.floor))
}

/// A client lays a plot when its player comes into it.
pub(super) fn stamp_own_plot(
    (mut map, mut collision): (ResMut<WorldMap>, ResMut<Collision>),
    player: Single<&Position, With<LocalPlayer>>,
    all_marks: Query<&CollisionMarks>,
    content: Res<Content>,
) {
    let Some(plot) = Plot::at(player.tile()).filter(|it| !map.plots.contains_key(it)) else {
        return;
    };
    if plot.stamp(map.bypass_change_detection(), &mut collision, &content) {
        map.log = map.log.next();
        // What arrived with the player had no ground to mark.
        for marks in all_marks.iter().filter(|it| Plot::at(it.area().corner) == Some(plot)) {
            marks.add_to(&mut collision);
        }
    }
}
