//! Finds what content spawns, and the actors that are placed where they cannot stand.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::{Mention, Review, prelude::*};
use tickrealm_core::prelude::*;

use super::{drawn::DrawnMap, terrain::Terrain};
use crate::{position::StartTile, prelude::*, spawner::has_no_room};

pub(super) fn review_spawns(review: &mut Review) {
    let (world, content) = (review.world(), review.content());
    for (id, &StartTile(tile)) in content.iter::<StartTile>() {
        if let Some(why) = obstacle(world, tile) {
            let message = format!("`{}` starts at {why}", content.id_text(id));
            review.report(review.place(id, &["start"]), message, "choose a walkable tile");
        }
    }

    let mut stuck = stuck_placements(world);
    let mut maps: Vec<_> = content.iter::<DrawnMap>().collect();
    maps.sort_by_key(|(_, map)| map.layer);
    // The highest layer is the one that placed it, so search from the top.
    for (id, map) in maps.into_iter().rev() {
        for (placement, row, column) in map.spawns(content) {
            let Some(message) = stuck.remove(&placement) else { continue };
            let row = review.place(id, &["rows", &row.to_string()]);
            let cell = row.matches(|_: char| true).nth(column + 1).unwrap_or(row);
            review.report(cell, message, "move it, or give it walkable ground");
        }
    }

    // Scatter is random, so it is reported only when its band's ground is unwalkable, not when a tile is blocked.
    let is_unwalkable = |tile| {
        let surface = world.resource::<WorldMap>().surface(tile);
        surface
            .and_then(|it| content.get::<super::Ground>(it.ground))
            .is_some_and(|it| !it.walkable)
    };
    for scatter in review.mentions("spawn").iter().filter(|it| it.owner::<Terrain>().is_some()) {
        let example = stuck.iter().find(|&(&(tile, blueprint), _)| {
            scatter.string == Some(content.id_text(blueprint)) && is_unwalkable(tile)
        });
        if let Some((_, message)) = example {
            review.report(scatter.place, message, "scatter it only on bands of walkable ground");
        }
    }
}

/// For a review: wherever content or a script spawns a blueprint, other than in a legend. What a map places is already
/// in the review's world.
pub fn spawn_mentions<'a>(review: &Review<'a>) -> Vec<Mention<'a>> {
    let mut spawns = review.mentions("spawn");
    spawns.retain(|it| !matches!(it.path.first(), Some(&"tiles" | &"edges")));
    spawns.extend(["Spawn", "what"].into_iter().flat_map(|word| review.mentions(word)));
    spawns
}

/// Scenery may stand anywhere, as a fishing spot does on water.
fn stuck_placements(world: &World) -> BTreeMap<(Tile, Id<Blueprint>), String> {
    let Some(mut placed) = world.try_query::<(Entity, &Home, &FromBlueprint)>() else {
        return default();
    };
    let stuck =
        placed.iter(world).filter_map(|(entity, &Home(home), &FromBlueprint(blueprint))| {
            let (entity, id) =
                (world.entity(entity), world.resource::<Content>().id_text(blueprint));
            let message = if has_no_room(world, blueprint, area_of(entity)?) {
                format!(
                    "`{id}` at {} has no room within its radius to spawn anything",
                    format_tile(home)
                )
            } else {
                let mut tiles = area_of(entity).filter(|_| entity.contains::<Actor>())?.tiles();
                format!("`{id}` is spawned at {}", tiles.find_map(|tile| obstacle(world, tile))?)
            };
            Some(((home, blueprint), message))
        });
    stuck.collect()
}

/// If nobody can stand on `tile`, a phrase that names the tile and says why.
fn obstacle(world: &World, tile: Tile) -> Option<String> {
    if world.resource::<Collision>().is_walkable(tile) {
        return None;
    }
    let content = world.resource::<Content>();
    let why = match world.resource::<WorldMap>().surface(tile).map(|it| it.ground) {
        None => "it has no ground".to_owned(),
        Some(ground) if content.get::<super::Ground>(ground)?.walkable => {
            "scenery stands on it".to_owned()
        }
        Some(ground) => format!("`{}` is not walkable", content.id_text(ground)),
    };
    Some(format!("the blocked tile {}: {why}", format_tile(tile)))
}

pub(crate) fn format_tile(Tile { x, z, floor }: Tile) -> String {
    if floor == 0 { format!("({x}, {z})") } else { format!("({x}, {z}, {floor})") }
}
