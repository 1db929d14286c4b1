//! Chooses the map in which each change is written, so that the files stay as their authors laid them out.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Placement, Surface, Terrains, prelude::*};

use super::{Land, Layer, Place};
use crate::{legend::Meaning, server::draft::Draft};

/// Heights are written with two decimals.
const LEAST_RISE: f32 = 0.005;

/// What tiles and edges are to have. Ground and heights of `None` take away what the maps have drawn.
#[derive(Default)]
pub(in crate::server) struct Stroke {
    pub(in crate::server) grounds: BTreeMap<Tile, Option<Id<Ground>>>,
    pub(in crate::server) things: BTreeMap<Tile, Option<Placement>>,
    pub(in crate::server) edges: BTreeMap<(Tile, Edge), Meaning>,
    pub(in crate::server) heights: BTreeMap<Tile, Option<f32>>,
    pub(in crate::server) moves: Vec<(Tile, Tile)>,
}

impl Stroke {
    /// The same edge, as the south or west one of a tile.
    pub(in crate::server) fn edge_key(tile: Tile, edge: Edge) -> (Tile, Edge) {
        if matches!(edge, Edge::South | Edge::West) {
            (tile, edge)
        } else {
            (tile.step(edge), edge.opposite())
        }
    }

    pub(in crate::server) fn set_edge(&mut self, tile: Tile, edge: Edge, meaning: Meaning) {
        self.edges.insert(Self::edge_key(tile, edge), meaning);
    }

    pub(super) fn places(&self) -> BTreeSet<Place> {
        let tiles = self.grounds.keys().chain(self.things.keys()).chain(self.heights.keys());
        tiles
            .map(|&it| (it, None))
            .chain(self.edges.keys().map(|&(tile, edge)| (tile, Some(edge))))
            .collect()
    }
}

/// The characters and heights to write, each with the number of its map.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) characters: Vec<(usize, Place, Option<Meaning>)>,
    pub(super) heights: Vec<(usize, Tile, Option<f32>)>,
    /// The tiles that no map which can be edited has room for.
    pub(super) homeless: Vec<Tile>,
}

/// The maps over one place, as they will be. Its methods return `None` if none of them can take the change.
struct Stack<'a> {
    land: &'a Land,
    layers: Vec<Layer>,
    terrain: Option<(Surface, Option<Placement>)>,
}

impl Land {
    pub(super) fn plan(&self, stroke: &Stroke, draft: &Draft, terrains: &Terrains) -> Plan {
        let mut plan = Plan::default();
        for place @ (tile, edge) in stroke.places() {
            let before = self.layers(place, draft);
            let mut stack = Stack {
                land: self,
                layers: before.clone(),
                terrain: edge.is_none().then(|| terrains.at(tile)).flatten(),
            };
            let has_room = match edge {
                Some(edge) => stack.set_edge(place, stroke.edges[&(tile, edge)]).is_some(),
                None => {
                    stroke.grounds.get(&tile).is_none_or(|&it| stack.set_ground(it).is_some())
                        && stroke.things.get(&tile).is_none_or(|&it| stack.set_thing(it).is_some())
                        && stroke
                            .heights
                            .get(&tile)
                            .is_none_or(|&it| stack.set_height(it).is_some())
                }
            };
            plan.homeless.extend((!has_room).then_some(tile));
            for (old, new) in before.iter().zip(stack.layers) {
                plan.characters.extend((old.meaning != new.meaning).then_some((
                    new.sheet,
                    place,
                    new.meaning,
                )));
                plan.heights
                    .extend((old.height != new.height).then_some((new.sheet, tile, new.height)));
            }
        }
        plan
    }
}

impl Stack<'_> {
    fn laid(&self) -> (Option<Surface>, Option<Placement>) {
        self.land.lay(&self.layers, self.terrain)
    }

    fn is_editable(&self, number: usize) -> bool {
        self.land.sheets[self.layers[number].sheet].is_editable
    }

    /// A character in place of a space would also give the tile its map's `height`.
    fn is_usable(&self, number: usize) -> bool {
        let Layer { sheet, meaning, .. } = self.layers[number];
        let keeps_height = |it| self.laid().0.is_none_or(|surface| surface.height == it);
        self.is_editable(number)
            && (meaning.is_some() || self.land.sheets[sheet].height.is_none_or(keeps_height))
    }

    /// Whether a part of the layer's legend has such an entry. Like goes to the map that has its like.
    fn knows(&self, number: usize, part: usize, is_like: impl Fn(Meaning) -> bool) -> bool {
        let legend = &self.land.legends[&self.land.sheets[self.layers[number].sheet].legend];
        legend.parts[part].values().filter_map(|it| it.meaning).any(is_like)
    }

    /// The highest layer that `has` something, or else the lowest.
    fn highest(&self, has: impl Fn(&Layer) -> bool) -> usize {
        self.layers.iter().rposition(has).unwrap_or(0)
    }

    /// The highest layer with a character. It alone decides what stands on the tile.
    fn top(&self) -> Option<usize> {
        self.layers.iter().rposition(|it| it.meaning.is_some())
    }

    fn set_ground(&mut self, ground: Option<Id<Ground>>) -> Option<()> {
        if ground.is_none() {
            for number in 0..self.layers.len() {
                self.layers[number].meaning =
                    self.layers[number].meaning.filter(|_| !self.is_editable(number));
            }
        } else if self.laid().0.map(|it| it.ground) != ground {
            let lowest = self.highest(|it| it.meaning.is_some_and(|it| it.ground.is_some()));
            let number = (lowest..self.layers.len()).find(|&it| self.is_usable(it))?;
            // What a map has placed stays. What the terrain has scattered goes.
            let carried =
                self.top().filter(|&it| it < number).and_then(|it| self.layers[it].meaning);
            let kept = self.layers[number].meaning.or(carried).unwrap_or_default();
            self.layers[number].meaning = Some(Meaning { ground, ..kept });
        }
        Some(())
    }

    fn set_thing(&mut self, thing: Option<Placement>) -> Option<()> {
        let (surface, old) = self.laid();
        if old == thing {
            return Some(());
        }
        let mut usable =
            (self.top().unwrap_or(0)..self.layers.len()).filter(|&it| self.is_usable(it));
        let number = match thing {
            Some(thing) => usable.max_by_key(|&it| {
                self.knows(it, 0, |meaning| meaning.spawn == Some(thing.blueprint))
            }),
            None => usable.next(),
        }?;
        let meaning = Meaning {
            ground: self.layers[number].meaning.and_then(|it| it.ground),
            ..Meaning::of_thing(thing)
        };
        self.layers[number].meaning = None;
        if meaning != default() || self.laid() != (surface, None) {
            self.layers[number].meaning = Some(meaning);
        }
        Some(())
    }

    fn set_height(&mut self, height: Option<f32>) -> Option<()> {
        match (height, self.laid().0) {
            (None, _) => {
                for number in 0..self.layers.len() {
                    self.layers[number].height =
                        self.layers[number].height.filter(|_| !self.is_editable(number));
                }
            }
            (Some(new), Some(old)) if (new - old.height).abs() >= LEAST_RISE => {
                let lowest = self.highest(|it| it.meaning.is_some() || it.height.is_some());
                let number = (lowest..self.layers.len()).find(|&it| self.is_editable(it))?;
                self.layers[number].height = height;
            }
            _ => {}
        }
        Some(())
    }

    fn set_edge(&mut self, place: Place, meaning: Meaning) -> Option<()> {
        let laid =
            |stack: &Self| stack.top().and_then(|it| stack.layers[it].meaning).unwrap_or_default();
        if laid(self) == meaning {
            return Some(());
        }
        let is_usable = |&number: &usize| {
            let sheet = &self.land.sheets[self.layers[number].sheet];
            // A door on that border would change sides when the map grows.
            sheet.is_editable
                && !(sheet.is_growable && sheet.is_far_border(place) && meaning.spawn.is_some())
        };
        let mut usable = (self.top().unwrap_or(0)..self.layers.len()).filter(is_usable);
        let number = if self.top().is_some() {
            usable.next()
        } else {
            usable.max_by_key(|&it| self.knows(it, 1, |known| known == meaning))
        }?;
        self.layers[number].meaning = None;
        if meaning != default() || laid(self) != meaning {
            self.layers[number].meaning = Some(meaning);
        }
        Some(())
    }
}
