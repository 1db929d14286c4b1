//! The positions of entities, and the flags that they set in [`Collision`].

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{cells::EntityCells, passage::Warp, prelude::*, space::Flags};

/// The south-west tile of an entity. Insert a new value to teleport it: collision and visibility are updated.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId, Location, CollisionMarks)]
#[component(on_insert = sync_location, on_discard = unlist)]
pub struct Position(Tile);

impl Position {
    /// At `tile`.
    pub const fn new(tile: Tile) -> Self {
        Self(tile)
    }

    /// The tile.
    pub const fn tile(self) -> Tile {
        self.0
    }
}

/// The way a fixed object is turned; south if it has none. A door is on this edge of its tile.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct Facing(pub Edge);

/// Where the map placed an entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Home(pub Tile);

/// The sides from which an object cannot be used.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ClosedSides(pub(crate) Edges);

/// The tiles that `entity` covers, if it has a [`Position`].
#[inline]
pub fn area_of(entity: EntityRef) -> Option<Area> {
    let size = entity.get().copied().unwrap_or_default();
    Some(Area::new(entity.get::<Position>()?.tile(), size))
}

/// The collision flags that an entity has set. They are recorded so that exactly those can be removed later.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(on_insert = add_marks, on_discard = remove_marks)]
pub(crate) struct CollisionMarks {
    area: Area,
    flags: Option<Flags>,
    wall: Option<(Edge, Blocks)>,
}

impl CollisionMarks {
    fn of(entity: EntityRef) -> Option<Self> {
        let blocks = entity.get::<Blocks>().copied().unwrap_or_default();
        let mut marks = Self { area: area_of(entity)?, ..default() };
        if let Some(door) = entity.get::<Door>() {
            let Facing(edge) = entity.get().copied().unwrap_or_default();
            marks.wall = (!door.open).then_some((edge, blocks));
        } else if entity.contains::<Warp>() {
            marks.flags = Some(Flags::WARP);
        } else if entity.contains::<Scenery>() {
            marks.flags = Some(blocks.as_object() | Flags::SCENERY);
        } else if !entity.contains::<Actor>() {
            marks.flags = Some(blocks.as_object());
        } else if blocks == Blocks::Nothing {
            marks.flags = Some(Flags::ACTOR);
        } else {
            marks.flags = Some(Flags::ACTOR | Flags::SOLID_ACTOR);
        }
        Some(marks)
    }

    pub(crate) fn area(self) -> Area {
        self.area
    }

    pub(crate) fn tile_flags(self) -> impl Iterator<Item = (Tile, Flags)> {
        let area = self.area;
        let covered = self.flags.map(|flags| area.tiles().map(move |tile| (tile, flags)));
        let wall = self.wall.map(|(edge, blocks)| blocks.as_wall(area.corner, edge));
        covered.into_iter().flatten().chain(wall.into_iter().flatten())
    }

    pub(crate) fn add_to(self, collision: &mut Collision) {
        for (tile, flags) in self.tile_flags() {
            if collision.covers(tile) {
                collision.mark(tile, flags);
            }
        }
    }

    fn remove_from(self, collision: &mut Collision) {
        for (tile, flags) in self.tile_flags() {
            if collision.covers(tile) {
                collision.unmark(tile, flags);
            }
        }
    }
}

fn add_marks(mut world: DeferredWorld, context: HookContext) {
    if let Some(&marks) = world.get::<CollisionMarks>(context.entity) {
        marks.add_to(&mut world.resource_mut());
    }
}

fn remove_marks(mut world: DeferredWorld, context: HookContext) {
    if let Some(&marks) = world.get::<CollisionMarks>(context.entity) {
        marks.remove_from(&mut world.resource_mut());
    }
}

impl From<Tile> for Location {
    fn from(Tile { x, z, floor }: Tile) -> Self {
        Self { x, z, floor }
    }
}

impl From<Location> for Tile {
    fn from(Location { x, z, floor }: Location) -> Self {
        Self { x, z, floor }
    }
}

fn sync_location(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&Position(tile)) = world.get(entity) else { return };
    if let Some(mut stored) = world.get_mut::<Location>(entity) {
        *stored = tile.into();
    }
    if let Some(mut cells) = world.get_resource_mut::<EntityCells>() {
        cells.relocate(entity, None, Some(tile));
    }
}

fn unlist(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let tile = world.get::<Position>(entity).map(|at| at.tile());
    if let Some(mut cells) = world.get_resource_mut::<EntityCells>() {
        cells.relocate(entity, tile, None);
    }
}

/// Everything that must change together when an entity takes a step.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Body {
    position: &'static mut Position,
    location: &'static mut Location,
    marks: &'static mut CollisionMarks,
}

impl BodyItem<'_, '_> {
    pub(crate) fn area(&self) -> Area {
        self.marks.area
    }

    pub(crate) fn step(&mut self, heading: Heading, collision: &mut Collision) {
        let tile = self.position.step(heading);
        self.marks.remove_from(collision);
        self.marks.area.corner = tile;
        self.marks.add_to(collision);
        self.position.0 = tile;
        *self.location = tile.into();
    }
}

impl BodyReadOnlyItem<'_, '_> {
    pub(crate) fn area(&self) -> Area {
        self.marks.area
    }
}

/// The fields of a blueprint that say how it takes up space, as if it faced south.
#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Shape {
    /// Its width and length in tiles when it faces south, each from 1 to 16. Keep whatever moves square.
    size: (u8, u8),
    /// What it stops. Without this, scenery stops `WalkingAndSight`, and anything else `Nothing`. Players walk through
    /// a mob or NPC only if it blocks `Nothing`.
    blocks: Option<Blocks>,
    /// The sides from which it cannot be used, when it faces south.
    closed_sides: Vec<Edge>,
}

impl Default for Shape {
    fn default() -> Self {
        Self { size: (1, 1), blocks: None, closed_sides: Vec::new() }
    }
}

/// The footprint of an entity spawned from `blueprint`, when it faces south.
pub fn footprint_of(blueprint: Id<Blueprint>, content: &Content) -> Footprint {
    content.get::<Shape>(blueprint).map_or_else(default, |it| Footprint::new(it.size.0, it.size.1))
}

impl Section for Shape {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.within("size", self.size.0, 1..=16);
        check.within("size", self.size.1, 1..=16);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        let Facing(facing) = entity.get().copied().unwrap_or_default();
        let size = match facing {
            Edge::South | Edge::North => Footprint::new(self.size.0, self.size.1),
            Edge::West | Edge::East => Footprint::new(self.size.1, self.size.0),
        };
        if size != entity.get().copied().unwrap_or_default() {
            entity.insert(size);
        }
        let usual = entity.contains::<Scenery>().then_some(Blocks::WalkingAndSight);
        match self.blocks.or(usual) {
            Some(blocks) => entity.insert(blocks),
            None => entity.remove::<Blocks>(),
        };
        entity.remove::<ClosedSides>();
        if !self.closed_sides.is_empty() {
            let sides = self.closed_sides.iter().map(|side| side.turned(facing));
            entity.insert(ClosedSides(sides.collect()));
        }
    }
}

/// The tile on which a new character begins, and near which they return after death.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct StartTile(pub(crate) Tile);

impl Section for StartTile {
    type Of = Blueprint;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new((Position(self.0), Home(self.0)));
    }
}

type AffectsCollision = (Position, Footprint, Facing, Blocks, Door, Warp, Actor, Scenery);

pub(crate) fn plugin(app: &mut App) {
    app.declare_fields::<Shape>()
        .declare_section::<StartTile>("start")
        .declare_shared_state::<Position>("tiles.position", Audience::Everyone)
        .declare_shared_state::<Footprint>("tiles.footprint", Audience::Everyone)
        .declare_shared_state::<Facing>("tiles.facing", Audience::Everyone)
        .declare_shared_state::<Blocks>("tiles.blocks", Audience::Everyone)
        .declare_state::<ClosedSides>("tiles.closed_sides")
        .declare_state::<Home>("tiles.home")
        .add_observer(update_marks::<Insert>)
        .add_observer(update_marks::<Remove>);
}

/// Deferred, so that it sees the entity as it is after the change.
fn update_marks<E: EntityEvent>(change: On<E, AffectsCollision>, mut commands: Commands) {
    commands.entity(change.event_target()).queue_silenced(|mut entity: EntityWorldMut| {
        match CollisionMarks::of(entity.as_readonly()) {
            Some(marks) => _ = entity.insert(marks),
            None => _ = entity.remove::<CollisionMarks>(),
        }
    });
}
