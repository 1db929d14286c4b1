//! The world of tiles: maps, collision, routes, sight, movement, and walking up to things to use them.
//!
//! `x` grows east and `z` north. An actor does what its [`Intent`] says: each tick it tries to act,
//! moves if it could not, and tries again. Plugins add things to do with
//! [`declare_verb`](DeclareVerb::declare_verb).
//!
//! [`Collision`] answers questions about space, and works without an `App`:
//!
//! ```
//! use tickrealm_tiles::prelude::*;
//!
//! let mut collision = Collision::default();
//! for tile in Area::new(Tile::new(0, 0), Footprint::new(3, 2)).tiles() {
//!     collision.set_ground(tile, true);
//! }
//! collision.add_wall(Tile::new(0, 0), Edge::East, Blocks::WalkingAndSight);
//!
//! let (start, end) = (Tile::new(0, 0), Tile::new(2, 0));
//! let route = collision.route(start.into(), Goal::new(end, Reach::Upon));
//! let steps: Vec<_> = route.tiles(start).map(|tile| (tile.x, tile.z)).collect();
//! assert_eq!(steps, [(0, 1), (1, 1), (2, 0)]);
//! assert!(!collision.sees(start.into(), end.into()));
//! ```

mod actors;
mod cells;
mod commands;
mod door;
mod lifetime;
mod map;
mod passage;
mod position;
mod region;
mod search;
mod space;
mod spawner;
mod summon;
pub mod systems;
mod vacancy;
mod visit;

use bevy::prelude::*;
use tickrealm_content::ContentPlugin;
use tickrealm_core::Needs;

pub use crate::{
    actors::{
        Immobile, MOVE, Offer, Pace, RunEnergySettings, RunLoad, record_arrival, target_for,
        tiles_crossed,
    },
    cells::entities_near,
    lifetime::{Expires, Lifetimes},
    map::{
        BUILD_MAP, FloorSettings, Ground, InstanceTemplate, MAX_HEIGHT, MapCell, MapChanges,
        MapCursor, NO_HEIGHT, Placement, PlacementRemoved, Placing, PlotCleared, PlotExit, Surface,
        Terrains, Wall, spawn_mentions,
    },
    passage::{Warp, passage_destination},
    position::footprint_of,
    prelude::*,
    search::Search,
    space::{Route, TileRect},
    summon::DESPAWN,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        TilesPlugin,
        actors::{
            Attempt, CloseScreen, DeclareScreen, DeclareVerb, Focus, Follow, Intent, Interact,
            Interacted, MovementSettings, OpenScreen, Progress, RunEnergy, ScreenCommands, Screens,
            SetRunning, Trail, Verb, VerbContext, Verbs, Walk, Wander,
        },
        actors::{CustomMovement, Passenger, Steering},
        door::Door,
        map::{Plot, WorldMap},
        position::{Facing, Home, Position, area_of},
        region::Region,
        space::{Area, Blocks, Collision, Edge, Edges, Footprint, Goal, Heading, Reach, Tile},
        summon::Summoned,
        visit::{Visit, Visited},
    };
}

/// Adds maps, movement and interaction.
#[derive(Debug, Default)]
pub struct TilesPlugin;

impl Plugin for TilesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Collision>().init_resource::<cells::EntityCells>().add_plugins((
            map::plugin,
            position::plugin,
            actors::plugin,
            commands::plugin,
            door::plugin,
            passage::plugin,
            region::plugin,
            spawner::plugin,
            search::plugin,
            lifetime::plugin,
            summon::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ContentPlugin>();
    }
}
