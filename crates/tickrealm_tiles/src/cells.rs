//! An index of entities by place. It is built when it is first searched, so a game that never searches does not keep it.

use std::sync::OnceLock;

use bevy::{platform::collections::HashMap, prelude::*};

use crate::prelude::*;

const CELL_TILES: i32 = 8;
/// An entity is listed under its south-west tile, and reaches at most this much further.
const MAX_OVERHANG: i32 = 15;

#[derive(Resource, Default)]
pub(crate) struct EntityCells(OnceLock<HashMap<Tile, Vec<Entity>>>);

fn cell(tile: Tile) -> Tile {
    Tile { x: tile.x.div_euclid(CELL_TILES), z: tile.z.div_euclid(CELL_TILES), ..tile }
}

impl EntityCells {
    /// Records a change of place. `None` is off the map.
    pub(crate) fn relocate(&mut self, entity: Entity, from: Option<Tile>, to: Option<Tile>) {
        let (Some(cells), from, to) = (self.0.get_mut(), from.map(cell), to.map(cell)) else {
            return;
        };
        if from == to {
            return;
        }
        if let Some(listed) = from.and_then(|it| cells.get_mut(&it)) {
            listed.retain(|&it| it != entity);
        }
        to.into_iter().for_each(|it| cells.entry(it).or_default().push(entity));
    }
}

/// The entities that are up to `tiles` from `area`, in no particular order.
pub fn entities_near(world: &World, area: Area, tiles: u8) -> impl Iterator<Item = EntityRef<'_>> {
    let cells = world.resource::<EntityCells>().0.get_or_init(|| {
        let (mut cells, mut placed) =
            (HashMap::<_, Vec<_>>::new(), world.try_query::<(Entity, &Position)>());
        for (entity, at) in placed.iter_mut().flat_map(|it| it.iter(world)) {
            cells.entry(cell(at.tile())).or_default().push(entity);
        }
        cells
    });
    let reach = i32::from(tiles);
    let low = cell(area.corner.offset(-reach - MAX_OVERHANG, -reach - MAX_OVERHANG));
    let high = cell(area.far_corner().offset(reach, reach));
    let size = Footprint::new((high.x - low.x + 1) as u8, (high.z - low.z + 1) as u8);
    let listed = Area::new(low, size).tiles().filter_map(|cell| cells.get(&cell)).flatten();
    listed
        .filter_map(|&it| world.get_entity(it).ok())
        .filter(move |&it| area_of(it).is_some_and(|there| area.distance(there) <= tiles.into()))
}
