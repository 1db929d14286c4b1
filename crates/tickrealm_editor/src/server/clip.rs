//! Copies parts of the map, to paste them or to keep them as pieces.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_art::Roof;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{MAX_HEIGHT, TileRect, prelude::*};

use super::{
    draft::Draft,
    index::{Definition, Span},
    land::{Stroke, entry_text, free_key},
    session::{Outcome, Session},
    tools::{check_size, edge_meaning, erase, with_floors_above},
};
use crate::{
    DefinitionKey, height_column,
    legend::{CLEAR, Meaning},
    piece::Piece,
    ron_text::{INDENT, block, corners_text, quote},
};

/// Its tiles and floors count from 0 at its south-west tile, and its heights from that of its middle.
#[derive(Default)]
pub(super) struct Clip {
    pub(super) size: IVec2,
    /// Where it was copied from. What has been cut from there keeps its state when it is pasted.
    origin: Option<Tile>,
    /// Each tile, and each south or west edge, that has anything.
    cells: BTreeMap<(Tile, Option<Edge>), Meaning>,
    heights: BTreeMap<Tile, f32>,
    /// Each with the text of its other fields.
    roofs: Vec<(TileRect, String)>,
}

fn shifted(tile: Tile, by: Tile) -> Tile {
    tile.offset(by.x, by.z).on_floor(tile.floor.saturating_add(by.floor))
}

fn middle_height(rect: TileRect, map: &WorldMap) -> f32 {
    map.surface(rect.south_west().offset(rect.size().x / 2, rect.size().y / 2))
        .map_or(0.0, |it| it.height)
}

/// Where a roof is, and the text of its other fields.
fn read_roof(roof: &Span, draft: &Draft) -> Option<(TileRect, String)> {
    let (place, rest): (Vec<_>, Vec<_>) =
        roof.parts(draft)?.into_iter().partition(|it| ["from", "to"].contains(&it.0.text(draft)));
    let corner = |name| place.iter().find(|it| it.0.text(draft) == name)?.1.read::<Tile>(draft);
    let rest: Vec<_> = rest
        .iter()
        .map(|(key, value)| format!("{}: {}", key.text(draft), value.text(draft)))
        .collect();
    Some((TileRect::between(corner("from")?, corner("to")?), rest.join(", ")))
}

impl Session {
    /// The roofs that lie wholly within `floors`.
    fn roofs_within(&mut self, floors: &[TileRect]) -> Vec<(DefinitionKey, TileRect, String)> {
        let index = self.index();
        let read = |it: &Definition| {
            read_roof(&it.value, &self.draft).map(|(rect, rest)| (it.key.clone(), rect, rest))
        };
        let is_within = |roof: TileRect| {
            floors.iter().any(|it| it.contains(roof.south_west()) && it.contains(roof.north_east()))
        };
        index.of_kind(Roof::NAME).filter_map(read).filter(|it| is_within(it.1)).collect()
    }

    pub(super) fn copy(&mut self, rect: TileRect, world: &World) -> Outcome<Clip> {
        check_size(rect.count())?;
        let (map, floors, origin) =
            (world.resource::<WorldMap>(), with_floors_above(rect, world), rect.south_west());
        let back = Tile { x: -origin.x, z: -origin.z, floor: origin.floor.saturating_neg() };
        let (mut clip, middle) = (
            Clip { size: rect.size(), origin: Some(origin), ..default() },
            middle_height(rect, map),
        );
        for tile in floors.iter().flat_map(|it| it.tiles()) {
            let (surface, thing, within) =
                (map.surface(tile), map.placement(tile, None), shifted(tile, back));
            let meaning =
                Meaning { ground: surface.map(|it| it.ground), ..Meaning::of_thing(thing) };
            clip.cells.insert((within, None), meaning);
            clip.heights.extend(surface.map(|it| (within, it.height - middle)));
            for edge in Edge::ALL {
                let (place, edge_of_place) = Stroke::edge_key(within, edge);
                clip.cells.insert((place, Some(edge_of_place)), edge_meaning(map, tile, edge));
            }
        }
        clip.cells.retain(|_, it| *it != default());
        clip.roofs = self
            .roofs_within(&floors)
            .into_iter()
            .map(|(_, rect, rest)| (rect.moved_to(shifted(rect.south_west(), back)), rest))
            .collect();
        Ok(clip)
    }

    pub(super) fn clear(&mut self, rect: TileRect, world: &World) -> Outcome {
        check_size(rect.count())?;
        let floors = with_floors_above(rect, world);
        let tiles = || floors.iter().flat_map(|it| it.tiles());
        let (grounds, heights) = tiles().map(|it| ((it, None), (it, None))).unzip();
        self.draw(Stroke { grounds, heights, ..erase(tiles()) }, world.resource())?;
        // A roof of the game that this one extends stays.
        self.roofs_within(&floors).iter().for_each(|it| _ = self.delete(&it.0));
        Ok(())
    }

    pub(super) fn paste(&mut self, clip: &Clip, at: Tile, world: &World) -> Outcome {
        let rect = TileRect::between(at, at.offset(clip.size.x - 1, clip.size.y - 1));
        let (mut stroke, middle) = (Stroke::default(), middle_height(rect, world.resource()));
        for (&(within, _), meaning) in clip.cells.iter().filter(|it| it.0.1.is_none()) {
            let tile = shifted(within, at);
            stroke.grounds.extend(meaning.ground.map(|it| (tile, Some(it))));
            stroke.things.insert(tile, meaning.thing());
            stroke.moves.extend(
                clip.origin
                    .filter(|_| meaning.spawn.is_some())
                    .map(|it| (shifted(within, it), tile)),
            );
            stroke.heights.extend(
                clip.heights
                    .get(&within)
                    .map(|it| (tile, Some((middle + it).clamp(-MAX_HEIGHT, MAX_HEIGHT)))),
            );
            // Walls on its border may be a neighbour's, and stay.
            let inner = [Edge::South, Edge::West]
                .into_iter()
                .filter(|&it| clip.cells.contains_key(&(within.step(it), None)));
            inner.for_each(|edge| stroke.set_edge(tile, edge, default()));
        }
        for (&(within, edge), &meaning) in &clip.cells {
            edge.inspect(|&edge| stroke.set_edge(shifted(within, at), edge, meaning));
        }
        self.draw(stroke, world.resource())?;
        for (rect, rest) in &clip.roofs {
            let key = DefinitionKey::new("roofs", &self.index().unused_id(&[Roof::NAME], "roof"));
            self.add_definition(&key, |_| {
                format!("({}, {rest})", corners_text(rect.moved_to(shifted(rect.south_west(), at))))
            })?;
        }
        Ok(())
    }

    pub(super) fn save_piece(&mut self, id: &str, rect: TileRect, world: &World) -> Outcome {
        let key = DefinitionKey::new("pieces", id);
        self.check_new_id(&key)?;
        let clip = self.copy(rect, world)?;
        self.add_definition(&key, |indent| clip.to_piece(indent, world.resource()))
    }

    pub(super) fn read_piece(&mut self, id: &str, content: &Content) -> Outcome<Clip> {
        let piece = content
            .id(id)
            .and_then(|it| content.get::<Piece>(it))
            .ok_or_else(|| format!("There is no piece {id:?}."))?;
        let mut clip = Clip { size: piece.size(), ..default() };
        for (drawn, floor) in piece.floors.iter().zip(0..) {
            for (row, north) in drawn.rows.iter().rev().zip(0..) {
                for (key, east) in row.chars().zip(0..) {
                    let tile = Tile::new(east / 2, north / 2).on_floor(floor);
                    let (edge, legend) = match (east % 2, north % 2) {
                        (0, 0) => continue,
                        (1, 1) => (None, &piece.tiles),
                        (1, _) => (Some(Edge::South), &piece.edges),
                        _ => (Some(Edge::West), &piece.edges),
                    };
                    clip.cells.extend(legend.get(&key).map(|&it| ((tile, edge), it)));
                }
            }
            for (row, north) in drawn.heights.iter().rev().zip(0..) {
                let heights = row.split_ascii_whitespace().zip(0..).filter_map(|(word, east)| {
                    Some((east, word.parse().ok().filter(|it: &f32| it.is_finite())?))
                });
                clip.heights.extend(
                    heights.map(|(east, height)| (Tile::new(east, north).on_floor(floor), height)),
                );
            }
        }
        // A level piece is written with no heights.
        clip.cells
            .iter()
            .filter(|it| it.1.ground.is_some())
            .for_each(|it| _ = clip.heights.entry(it.0.0).or_default());
        let roofs =
            self.index().get(Piece::NAME, id).and_then(|it| it.field("roofs")?.parts(&self.draft));
        clip.roofs =
            roofs.iter().flatten().filter_map(|it| read_roof(&it.1, &self.draft)).collect();
        Ok(clip)
    }
}

impl Clip {
    /// The text of a definition whose first line has `indent`.
    fn to_piece(&self, indent: &str, content: &Content) -> String {
        let [inner, deeper, deepest] = [1, 2, 3].map(|it| indent.to_owned() + &INDENT.repeat(it));
        let mut legends = [BTreeMap::<Meaning, char>::new(), BTreeMap::new()];
        for (&(_, edge), &meaning) in &self.cells {
            let legend = &mut legends[usize::from(edge.is_some())];
            if !legend.contains_key(&meaning) {
                legend.insert(
                    meaning,
                    free_key(meaning, content, |key| legend.values().any(|&it| it == key)),
                );
            }
        }
        let floor = |floor| {
            let key = |east: i32, north: i32| {
                let edge = [None, Some(Edge::South), Some(Edge::West), None]
                    [(east % 2 + 2 * (north % 2)) as usize];
                let meaning = self
                    .cells
                    .get(&(Tile::new(east / 2, north / 2).on_floor(floor), edge))
                    .filter(|_| east % 2 + north % 2 > 0);
                meaning.map_or(CLEAR, |it| legends[usize::from(edge.is_some())][it])
            };
            let rows = (0..=2 * self.size.y).rev().map(|north| {
                quote(&(0..=2 * self.size.x).map(|east| key(east, north)).collect::<String>())
            });
            let height = |east, north| {
                height_column(self.heights.get(&Tile::new(east, north).on_floor(floor)).copied())
            };
            let heights = (0..self.size.y).rev().map(|north| {
                quote(&(0..self.size.x).map(|east| height(east, north)).collect::<String>())
            });
            let is_level =
                self.heights.iter().all(|(tile, it)| tile.floor != floor || it.abs() < 0.005);
            let heights =
                (!is_level).then(|| format!("heights: {}", block("[]", &deepest, heights)));
            block(
                "()",
                &deeper,
                [format!("rows: {}", block("[]", &deepest, rows))].into_iter().chain(heights),
            )
        };
        let top = self.cells.keys().map(|it| it.0.floor).max().unwrap_or(0);
        let [tiles, edges] = legends.each_ref().map(|it| {
            block("{}", &inner, it.iter().map(|(&meaning, &key)| entry_text(key, meaning, content)))
        });
        let roofs = block(
            "[]",
            &inner,
            self.roofs.iter().map(|(rect, rest)| format!("({}, {rest})", corners_text(*rect))),
        );
        let floors = block("[]", &inner, (0..=top).map(floor));
        block(
            "()",
            indent,
            [
                format!("tiles: {tiles}"),
                format!("edges: {edges}"),
                format!("floors: {floors}"),
                format!("roofs: {roofs}"),
            ],
        )
    }
}
