//! Works out which tiles and edges each tool changes.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, MAX_HEIGHT, Placement, TileRect, prelude::*};

use super::{
    clip::Clip,
    land::Stroke,
    session::{Outcome, Session},
};
use crate::{Change, Cover, DefinitionKey, MAX_TILES, Sculpt, legend::Meaning, ron_text::quote};

const MAX_RADIUS: u8 = 32;
const STAIRS: [&str; 2] = ["stairs_up", "stairs_down"];
/// What the stairs tool defines in a game that lacks it.
const STAIRS_RON: &str = include_str!("stairs.ron");

pub(super) fn check_size(tiles: u64) -> Outcome {
    if tiles > MAX_TILES {
        Err(format!("That covers more than the limit of {MAX_TILES} tiles."))
    } else {
        Ok(())
    }
}

/// Each tile, with how strongly it is covered, up to 1.
fn covered(cover: &Cover, map: &WorldMap) -> Outcome<BTreeMap<Tile, f32>> {
    let mut tiles = BTreeMap::new();
    match *cover {
        Cover::Brush { radius, .. } if radius > MAX_RADIUS => {
            return Err(format!("A brush has a radius of at most {MAX_RADIUS}."));
        }
        Cover::Brush { ref centres, radius } => {
            check_size(centres.len() as u64 * (2 * u64::from(radius) + 1).pow(2) / 16)?;
            for &centre in centres {
                for tile in Area::around(centre, radius).tiles() {
                    let share = ivec2(tile.x - centre.x, tile.z - centre.z).as_vec2().length()
                        / (f32::from(radius) + 0.5);
                    if share < 1.0 {
                        let strength: &mut f32 = tiles.entry(tile).or_default();
                        *strength = strength.max(1.0 - share * share * (3.0 - 2.0 * share));
                    }
                }
            }
        }
        Cover::Rect(rect) => {
            check_size(rect.count())?;
            tiles.extend(rect.tiles().map(|it| (it, 1.0)));
        }
        Cover::Flood(start) => {
            let (ground, mut open) = (|tile| map.surface(tile).map(|it| it.ground), vec![start]);
            tiles.insert(start, 1.0);
            while let Some(tile) = open.pop() {
                check_size(tiles.len() as u64)
                    .map_err(|why| why + " Close the area with walls, or draw a rectangle.")?;
                let is_open = |&edge: &Edge| edge_meaning(map, tile, edge) == default();
                let next = Edge::ALL.into_iter().filter(is_open).map(|edge| tile.step(edge));
                open.extend(
                    next.filter(|&it| {
                        ground(it) == ground(start) && tiles.insert(it, 1.0).is_none()
                    }),
                );
            }
        }
    }
    check_size(tiles.len() as u64).map(|()| tiles)
}

pub(super) fn edge_meaning(map: &WorldMap, tile: Tile, edge: Edge) -> Meaning {
    let door =
        map.placement(tile, Some(edge)).or(map.placement(tile.step(edge), Some(edge.opposite())));
    Meaning { wall: map.wall(tile, edge), spawn: door.map(|it| it.blueprint), ..default() }
}

fn paint(tiles: &BTreeSet<Tile>, ground: Option<Id<Ground>>, map: &WorldMap) -> Stroke {
    let mut stroke = Stroke::default();
    let height = |tile| map.surface(tile).map(|it| it.height);
    // A new part of an upper floor is level with the rest of it, or else with the ground under it.
    let beside = tiles.iter().flat_map(|&it| Area::around(it, 1).tiles()).find_map(height);
    let under = tiles
        .iter()
        .filter_map(|it| height(it.on_floor(it.floor.saturating_sub(1))))
        .reduce(f32::max);
    for &tile in tiles {
        stroke.grounds.insert(tile, ground);
        if ground.is_none() {
            stroke.heights.insert(tile, None);
        } else if height(tile).is_none() {
            stroke.heights.extend(
                beside.or(under.filter(|_| map.level(tile) > 0.0)).map(|it| (tile, Some(it))),
            );
        }
    }
    stroke
}

fn sculpt(tiles: BTreeMap<Tile, f32>, how: Sculpt, map: &WorldMap) -> Outcome<Stroke> {
    if matches!(how, Sculpt::Raise(number) | Sculpt::Flatten(number) if !number.is_finite()) {
        return Err("A height must be a number.".to_owned());
    }
    let height = |tile| map.surface(tile).map(|it| it.height);
    let new_height = |(tile, strength): (Tile, f32)| {
        let old = height(tile)?;
        let new = match how {
            Sculpt::Raise(by) => old + by * strength,
            Sculpt::Flatten(to) => old.lerp(to, (3.0 * strength).min(1.0)),
            Sculpt::Smooth => {
                let around = Area::around(tile, 1).tiles().map(|it| height(it).unwrap_or(old));
                old.lerp(around.sum::<f32>() / 9.0, (2.0 * strength).min(1.0))
            }
        };
        Some((tile, Some(new.clamp(-MAX_HEIGHT, MAX_HEIGHT))))
    };
    Ok(Stroke { heights: tiles.into_iter().filter_map(new_height).collect(), ..default() })
}

pub(super) fn erase(tiles: impl Iterator<Item = Tile>) -> Stroke {
    let mut stroke = Stroke::default();
    for tile in tiles {
        stroke.things.insert(tile, None);
        Edge::ALL.into_iter().for_each(|edge| stroke.set_edge(tile, edge, default()));
    }
    stroke
}

fn place(things: impl IntoIterator<Item = (Tile, Option<Placement>)>) -> Stroke {
    Stroke { things: things.into_iter().collect(), ..default() }
}

/// The id of what the map places on `tile`.
fn standing(tile: Tile, world: &World) -> Option<&str> {
    let thing = world.resource::<WorldMap>().placement(tile, None)?;
    Some(world.resource::<Content>().id_text(thing.blueprint))
}

fn check_vacant(tile: Tile, world: &World) -> Outcome {
    standing(tile, world).map_or(Ok(()), |id| {
        Err(format!("Something stands there already: {id}, on floor {}.", tile.floor))
    })
}

fn shifted(tile: Tile, floors: i16) -> Tile {
    tile.on_floor(tile.floor.saturating_add(floors))
}

/// The floor of `tile`, as 0, and if stairs stand there that of their other end.
fn floors_taken(tile: Tile, world: &World) -> impl Iterator<Item = i16> + use<> {
    let [up, down] = STAIRS.map(Some);
    let other_end = [(1, [up, down]), (-1, [down, up])].into_iter().find(|&(floors, ends)| {
        [tile, shifted(tile, floors)].map(|it| standing(it, world)) == ends
    });
    std::iter::once(0).chain(other_end.map(|it| it.0))
}

fn remove_stairs(tile: Tile, world: &World) -> Outcome<Stroke> {
    standing(tile, world).filter(|it| STAIRS.contains(it)).ok_or("There are no stairs there.")?;
    Ok(place(floors_taken(tile, world).map(|floors| (shifted(tile, floors), None))))
}

/// Stairs take their other end along.
fn move_thing(from: Tile, to: Tile, world: &World) -> Outcome<Stroke> {
    let mut stroke = Stroke::default();
    for floors in floors_taken(from, world) {
        let (from, to) = (shifted(from, floors), shifted(to, floors));
        check_vacant(to, world)?;
        let thing = world
            .resource::<WorldMap>()
            .placement(from, None)
            .ok_or("Nothing stands there any more.")?;
        stroke.things.extend([(from, None), (to, Some(thing))]);
        stroke.moves.push((from, to));
    }
    Ok(stroke)
}

impl Session {
    /// Returns what the builder is to be told, if anything.
    pub(super) fn use_tool(
        &mut self,
        change: Change,
        copied: Option<&Clip>,
        world: &mut World,
    ) -> Outcome<Option<String>> {
        let (map, mut remark) = (world.resource::<WorldMap>(), None);
        let stroke = match change {
            Change::Paint(cover, ground) => {
                paint(&covered(&cover, map)?.into_keys().collect(), ground, map)
            }
            Change::Sculpt(cover, how) => sculpt(covered(&cover, map)?, how, map)?,
            Change::Erase(cover) => erase(covered(&cover, map)?.into_keys()),
            Change::Edges(edges, wall, spawn) => {
                let mut stroke = Stroke::default();
                edges.into_iter().for_each(|(tile, edge)| {
                    stroke.set_edge(tile, edge, Meaning { wall, spawn, ..default() })
                });
                stroke
            }
            Change::Place(tile, thing) => place([(tile, thing)]),
            Change::Move(from, to) => move_thing(from, to, world)?,
            Change::RemoveStairs(tile) => remove_stairs(tile, world)?,
            Change::Stairs(tile, facing) => {
                let above = tile.on_floor(tile.floor.saturating_add(1));
                for (tile, end) in [tile, above].into_iter().zip(STAIRS) {
                    if standing(tile, world) != Some(end) {
                        check_vacant(tile, world)?;
                    }
                }
                remark = map.surface(above).is_none().then(|| {
                    format!("Paint some ground on floor {} for the stairs to lead to.", above.floor)
                });
                self.define_stairs()?;
                let facing = Some(facing).filter(|&it| it != Edge::South);
                let [up, down] = STAIRS.map(|id| {
                    self.loaded(id, world).map(|blueprint| Some(Placement { blueprint, facing }))
                });
                place([(tile, up?), (above, down?)])
            }
            Change::Spawner { tile, spawn, count, radius } => {
                let id = self.define_spawner(spawn, count, radius, world.resource())?;
                place([(
                    tile,
                    Some(Placement { blueprint: self.loaded(&id, world)?, facing: None }),
                )])
            }
            Change::Clear(rect) => return self.clear(rect, world).map(|()| None),
            Change::Paste(at) => {
                return self
                    .paste(copied.ok_or("Select an area and copy it first.")?, at, world)
                    .map(|()| None);
            }
            Change::Stamp(id, at) => {
                let clip = self.read_piece(&id, world.resource())?;
                return self.paste(&clip, at, world).map(|()| None);
            }
            Change::SavePiece(id, rect) => {
                return self
                    .save_piece(&id, rect, world)
                    .map(|()| Some(format!("Stamp {id} with the Pieces tool.")));
            }
            Change::NewMap(id, rect) => {
                return self.new_map(&id, rect, world.resource()).map(|()| None);
            }
            Change::GrowMap(id, rect) => {
                return self.grow_named_map(&id, rect, world.resource()).map(|()| None);
            }
            _ => return Ok(None),
        };
        self.draw(stroke, world.resource()).map(|()| remark)
    }

    /// The blueprint `id`, which may have been defined just now.
    fn loaded(&mut self, id: &str, world: &mut World) -> Outcome<Id<Blueprint>> {
        self.update_content(world);
        world
            .resource::<Content>()
            .id(id)
            .ok_or_else(|| format!("{id} cannot be placed until the game loads. See Problems."))
    }

    fn define_stairs(&mut self) -> Outcome {
        let index = self.whole_index()?;
        let defined = |kind| STAIRS.iter().filter(|id| index.get(kind, id).is_some()).count();
        match (defined(Blueprint::NAME), defined(Model::NAME)) {
            (2, _) => Ok(()),
            (0, 0) => {
                self.add_text_file(default(), "stairs", STAIRS_RON.to_owned());
                Ok(())
            }
            _ => Err(format!(
                "The stairs tool needs both of the props {} and {}.",
                STAIRS[0], STAIRS[1]
            )),
        }
    }

    fn define_spawner(
        &mut self,
        spawn: Id<Blueprint>,
        count: u8,
        radius: u8,
        content: &Content,
    ) -> Outcome<String> {
        let name = &content.get::<Blueprint>(spawn).ok_or("That is no longer defined.")?.name;
        let (index, spawn) = (self.whole_index()?, content.id_text(spawn));
        if index.get(Blueprint::NAME, spawn).is_some_and(|it| it.field("spawner").is_some())
            || radius > MAX_RADIUS
            || count == 0
        {
            return Err(format!(
                "A spawner cannot spawn spawners. Its count is at least 1, and its radius at most {MAX_RADIUS}."
            ));
        }
        let spawner = format!("(spawn: {}, count: {count}, radius: {radius})", quote(spawn));
        let is_same = |it: &&super::index::Definition| {
            it.field("model").is_none()
                && it.field("spawner").is_some_and(|it| it.text(&self.draft) == spawner)
        };
        if let Some(same) = index.of_kind(Blueprint::NAME).find(is_same) {
            return Ok(same.key.id.clone());
        }
        let id = index.unused_id(&[Blueprint::NAME], &format!("{spawn}_spawner"));
        let text = format!("(name: {}, blocks: Nothing, spawner: {spawner})", quote(name));
        self.add_definition(&DefinitionKey::new("props", &id), |_| text.clone()).map(|()| id)
    }
}

/// The tiles of `rect` on its floor and on the stacked floors above it, a rectangle for each.
pub(super) fn with_floors_above(rect: TileRect, world: &World) -> Vec<TileRect> {
    let top = *world.resource::<tickrealm_core::FloorStacks>().around(rect.floor()).end();
    (rect.floor()..=top).map(|floor| rect.on_floor(floor)).collect()
}
