//! Tracks which parts of the world have a player nearby. The rest is dormant and is not simulated.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::systems::ORDER_TURNS;

const CELL_TILES: i32 = 16;

/// How far from players the world is simulated. Beyond that, mobs take no turns and physics bodies stand still.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Dormancy {
    /// Mobs and bodies within this many tiles of a player are awake, from 1 to 256. Some up to 30 tiles further away
    /// are awake too. Keep it above `view.actors`, or players see mobs stand still. Default 32.
    pub wake_tiles: u16,
}

impl Default for Dormancy {
    fn default() -> Self {
        Self { wake_tiles: 32 }
    }
}

/// Keeps an actor or a physics body awake when no player is near.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct AlwaysAwake;

/// The places that had a player near at the start of the latest tick. Only servers fill it.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct NearPlayers {
    /// Each with the number of `occupied` cells that are within `reach` of it.
    #[reflect(ignore)]
    cells: HashMap<Location, u32>,
    occupied: HashSet<Location>,
    reach: i32,
    /// A player that has no location sees everything.
    everywhere: bool,
}

impl NearPlayers {
    /// Whether `place` is near a player.
    #[inline]
    pub fn contains(&self, place: Location) -> bool {
        self.everywhere || self.cells.contains_key(&cell_of(place))
    }
}

fn cell_of(Location { x, z, floor }: Location) -> Location {
    Location { x: x.div_euclid(CELL_TILES), z: z.div_euclid(CELL_TILES), floor }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Dormancy>()
        .init_resource::<NearPlayers>()
        .declare_state::<AlwaysAwake>("core.tireless")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "core.wake",
                "Records which areas have a player nearby.",
            )
            .priority(i32::MIN)
            .before(ORDER_TURNS)
            .even_when_paused(),
            update_near_players,
        );
}

fn update_near_players(
    mut near: ResMut<NearPlayers>,
    players: Query<Option<&Location>, With<Player>>,
    dormancy: Res<Dormancy>,
) {
    let reach = i32::from(dormancy.wake_tiles.div_ceil(CELL_TILES as u16));
    let occupied: HashSet<_> = players.iter().flatten().copied().map(cell_of).collect();
    near.everywhere = players.iter().any(|place| place.is_none());
    let near = &mut *near;
    if std::mem::replace(&mut near.reach, reach) != reach {
        (near.cells, near.occupied) = default();
    }
    // Few cells gain their first player or lose their last in any one tick.
    let around = |&cell: &Location| {
        let columns = cell.x - reach..=cell.x + reach;
        columns.flat_map(move |x| {
            (cell.z - reach..=cell.z + reach).map(move |z| Location { x, z, ..cell })
        })
    };
    for cell in occupied.difference(&near.occupied).flat_map(around) {
        *near.cells.entry(cell).or_default() += 1;
    }
    for cell in near.occupied.difference(&occupied).flat_map(around) {
        match near.cells.get_mut(&cell) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = near.cells.remove(&cell),
        }
    }
    near.occupied = occupied;
}
