//! The drawn maps in the draft's text, read a tile at a time. It lays them as the loader does.

mod grow;
mod legend;
mod plan;
mod row;
mod write;

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_tiles::{MapCell, Placement, Surface, Terrains, TileRect, prelude::*};

use self::{legend::Legend, row::Row};
pub(super) use self::{
    legend::{entry_text, free_key},
    plan::Stroke,
};
use super::{
    draft::{Draft, FileId},
    index::{Definition, Index, Span},
};
use crate::legend::{CLEAR, Meaning};

/// The names of the two kinds of content.
const MAP: &str = "map";
const LEGEND: &str = "legend";

/// A tile, or its south or west edge.
pub(super) type Place = (Tile, Option<Edge>);

pub(super) struct Land {
    /// In the order in which they are laid.
    pub(super) sheets: Vec<Sheet>,
    legends: BTreeMap<String, Legend>,
    /// A map that is written in a way which cannot be read here.
    unreadable: Option<String>,
}

/// One drawn map.
pub(super) struct Sheet {
    pub(super) id: String,
    legend: String,
    layer: i32,
    origin: Tile,
    has_edges: bool,
    height: Option<f32>,
    /// That of its longest row, in characters.
    width: usize,
    rows: Vec<Row>,
    heights: Vec<Row>,
    /// Whether it and its legend are in the game's folder.
    is_editable: bool,
    /// Whether the editor has made it, and so may grow it unasked.
    is_growable: bool,
}

/// What one map has at a place.
#[derive(Clone, Copy, PartialEq)]
struct Layer {
    sheet: usize,
    /// `None` for a space.
    meaning: Option<Meaning>,
    /// From its `heights`.
    height: Option<f32>,
}

impl Sheet {
    fn of(
        definition: &Definition,
        legends: &BTreeMap<String, Legend>,
        draft: &Draft,
    ) -> Option<Self> {
        let strings = |name, read: fn(&Span, &Draft) -> Option<Row>| {
            let Some(list) = definition.field(name) else { return Some(Vec::new()) };
            list.parts(draft)?.iter().map(|it| read(&it.1, draft)).collect::<Option<Vec<_>>>()
        };
        let (id, rows) = (definition.key.id.clone(), strings("rows", Row::of_characters)?);
        let legend: String = definition.read("legend", draft).unwrap_or_default();
        let has_edges = definition.read("edges", draft).unwrap_or_default();
        let heights = strings("heights", Row::of_heights)?;
        let is_sound = if has_edges {
            rows.len() % 2 == 1 && [0, rows.len() / 2].contains(&heights.len())
        } else {
            [0, rows.len()].contains(&heights.len())
        };
        let is_editable = is_sound
            && definition.is_own(draft)
            && legends.get(&legend).is_some_and(|it| it.is_own);
        let height = definition.read::<Option<f32>>("height", draft).flatten();
        Some(Self {
            is_growable: is_editable
                && has_edges
                && height.is_none()
                && draft.files[definition.value.file].path == format!("maps/{id}.ron"),
            layer: definition.read("layer", draft).unwrap_or_default(),
            origin: definition.read("origin", draft).unwrap_or_default(),
            width: rows.iter().map(|it| it.length).max().unwrap_or(0),
            id,
            legend,
            has_edges,
            height,
            rows,
            heights,
            is_editable,
        })
    }

    /// The characters for each tile, along one side.
    fn scale(&self) -> i32 {
        1 + i32::from(self.has_edges)
    }

    fn size(&self) -> IVec2 {
        ivec2(self.width as i32, self.rows.len() as i32) / self.scale()
    }

    /// `None` if it has no tiles.
    pub(super) fn rect(&self) -> Option<TileRect> {
        let last = self.size() - 1;
        (last.min_element() >= 0)
            .then(|| TileRect::between(self.origin, self.origin.offset(last.x, last.y)))
    }

    /// The row and the column of the character for `place`.
    fn position(&self, (tile, edge): Place) -> Option<(usize, usize)> {
        let within = ivec2(tile.x - self.origin.x, tile.z - self.origin.z) * self.scale();
        let IVec2 { x: east, y: north } = within
            + match (self.has_edges, edge) {
                _ if tile.floor != self.origin.floor => return None,
                (false, None) => IVec2::ZERO,
                (false, Some(_)) => return None,
                (true, None) => IVec2::ONE,
                (true, Some(Edge::South)) => IVec2::X,
                (true, Some(_)) => IVec2::Y,
            };
        let row = self.rows.len().checked_sub(1 + usize::try_from(north).ok()?)?;
        Some((row, usize::try_from(east).ok().filter(|&it| it < self.width)?))
    }

    /// The row and the column of the height of `tile`.
    fn height_position(&self, tile: Tile) -> Option<(usize, usize)> {
        let (row, column) = self.position((tile, None))?;
        Some((row / self.scale() as usize, column / self.scale() as usize))
    }

    /// Whether an edge is on its north or east border, where a door belongs to the tile before it.
    fn is_far_border(&self, place: Place) -> bool {
        self.position(place).is_some_and(|(row, column)| match place.1 {
            Some(Edge::South) => row == 0,
            Some(_) => column + 1 == self.width,
            None => false,
        })
    }
}

impl Land {
    pub(super) fn of(index: &Index, draft: &Draft, content: &Content) -> Self {
        let legends = index
            .of_kind(LEGEND)
            .map(|it| (it.key.id.clone(), Legend::of(it, draft, content)))
            .collect();
        let mut land = Self { sheets: Vec::new(), legends, unreadable: None };
        for definition in index.of_kind(MAP) {
            match Sheet::of(definition, &land.legends, draft) {
                Some(sheet) => land.sheets.push(sheet),
                None => land.unreadable = Some(definition.key.id.clone()),
            }
        }
        land.sheets.sort_by_key(|it| it.layer);
        land
    }

    /// The maps that cover `place`, from the lowest up.
    fn layers(&self, place: Place, draft: &Draft) -> Vec<Layer> {
        let layer = |(number, sheet): (usize, &Sheet)| {
            let (row, column) = sheet.position(place)?;
            let key = sheet.rows[row].character(column, draft);
            let entry = || {
                self.legends.get(&sheet.legend)?.parts[usize::from(place.1.is_some())]
                    .get(&key)?
                    .meaning
            };
            let height = sheet
                .height_position(place.0)
                .and_then(|(row, column)| sheet.heights.get(row)?.height(column, draft));
            Some(Layer {
                sheet: number,
                meaning: (key != CLEAR).then(|| entry().unwrap_or_default()),
                height,
            })
        };
        self.sheets.iter().enumerate().filter_map(layer).collect()
    }

    /// What `layers` make of a tile that has `terrain`.
    fn lay(
        &self,
        layers: &[Layer],
        terrain: Option<(Surface, Option<Placement>)>,
    ) -> (Option<Surface>, Option<Placement>) {
        let (mut surface, mut thing) = (terrain.map(|it| it.0), terrain.and_then(|it| it.1));
        for layer in layers {
            if let Some(meaning) = layer.meaning {
                if let Some(ground) = meaning.ground.or(surface.map(|it| it.ground)) {
                    let height = self.sheets[layer.sheet].height.or(surface.map(|it| it.height));
                    (surface, thing) =
                        (Some(Surface::new(ground, height.unwrap_or_default())), None);
                }
                thing = meaning.thing().or(thing);
            }
            surface = surface.map(|it| Surface::new(it.ground, layer.height.unwrap_or(it.height)));
        }
        (surface, thing)
    }

    /// What the draft has at `place`.
    pub(super) fn cell(
        &self,
        place @ (tile, edge): Place,
        draft: &Draft,
        terrains: &Terrains,
    ) -> MapCell {
        let layers = self.layers(place, draft);
        let Some(edge) = edge else {
            let (surface, thing) = self.lay(&layers, terrains.at(tile));
            return MapCell::Tile(tile, surface, thing);
        };
        let top = layers.iter().rfind(|it| it.meaning.is_some());
        let Meaning { wall, spawn, .. } = top.and_then(|it| it.meaning).unwrap_or_default();
        match top.is_some_and(|it| self.sheets[it.sheet].is_far_border(place)) {
            true => MapCell::Edge(tile.step(edge), edge.opposite(), wall, spawn),
            false => MapCell::Edge(tile, edge, wall, spawn),
        }
    }

    /// The tile that the byte `at` of a file stands for, if it is in a map's rows.
    pub(super) fn tile_at(&self, file: FileId, at: usize, draft: &Draft) -> Option<Tile> {
        self.sheets.iter().find_map(|sheet| {
            let number = sheet
                .rows
                .iter()
                .position(|it| it.inside.file == file && it.inside.range.contains(&at))?;
            let east =
                draft.files[file].text[sheet.rows[number].inside.range.start..at].chars().count();
            Some(sheet.origin.offset(
                east as i32 / sheet.scale(),
                (sheet.rows.len() - 1 - number) as i32 / sheet.scale(),
            ))
        })
    }
}
