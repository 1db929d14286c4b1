//! Turns objects into spawns, warps, areas and the start.

use std::{collections::BTreeMap, path::Path};

use bevy::math::I64Vec2;
use tickrealm::prelude::Tile;

use super::{
    flat_layers::FlatLayer,
    land::Land,
    mapping::{Mapping, Meaning, labels, name_of, tile_from},
    shape::Rasterizer,
};
use crate::commands::{
    Result,
    import::{
        id_of,
        remarks::{Remarks, format_names},
        slug,
        tiled::{Object, normalize_name, property},
    },
};

/// How many tiles a spawn may be moved if it has no open tile of its own.
const MAX_SPAWN_SHIFT: i64 = 4;
const MAX_PLACED: usize = 20_000;

// The usual names of each property that an object may have.
const COUNT: &[&str] = &["count", "max_beings", "amount"];
const TO_X: &[&str] = &["dest_x", "target_x", "to_x"];
const TO_Y: &[&str] = &["dest_y", "target_y", "to_y"];
const TO_MAP: &[&str] = &["dest_map", "target_map", "map"];
const TO_OBJECT: &[&str] = &["dest", "destination", "target", "to"];

/// Whether the importer reads an object property of this name.
pub(super) fn is_known_property(name: &str) -> bool {
    let name = normalize_name(name);
    let all = [COUNT, TO_X, TO_Y, TO_MAP, TO_OBJECT, &["blueprint"]];
    all.into_iter().flatten().any(|it| normalize_name(it) == name)
}

/// Tiled's tile for each named object of a world, by its map's id and its name.
pub(super) type NamedObjectCells = BTreeMap<(String, String), I64Vec2>;

/// A blueprint that the import defines.
pub(super) struct GeneratedBlueprint {
    pub(super) name: String,
    pub(super) meaning: Meaning,
    pub(super) leads_to: Option<Tile>,
}

#[derive(Default)]
pub(super) struct Placements {
    /// The blueprint on each tile.
    pub(super) placed: BTreeMap<usize, String>,
    pub(super) generated: BTreeMap<String, GeneratedBlueprint>,
    /// Each area by its id: its name, and its south-west and north-east tiles.
    pub(super) areas: BTreeMap<String, (String, Tile, Tile)>,
    pub(super) start: Option<usize>,
    pub(super) is_start_marked: bool,
    /// How many objects the map has of each class.
    pub(super) found: BTreeMap<String, usize>,
    pub(super) spawns: usize,
    pub(super) warps: usize,
}

pub(super) struct Placer<'a> {
    pub(super) id: &'a str,
    pub(super) folder: &'a Path,
    /// The game's tile for the (0, 0) of each map that is being imported with this one.
    pub(super) top_lefts: &'a BTreeMap<String, Tile>,
    pub(super) named_object_cells: &'a NamedObjectCells,
    pub(super) flat_layers: &'a [FlatLayer<'a>],
    pub(super) land: &'a Land,
    pub(super) mapping: &'a Mapping,
    pub(super) rasterizer: Rasterizer,
    pub(super) placements: Placements,
    pub(super) remarks: &'a mut Remarks,
}

/// Why an object was left out.
type Omission = Option<String>;

impl<'a> Placer<'a> {
    fn objects(&self) -> impl Iterator<Item = (&'a Object, &'a FlatLayer<'a>)> + use<'a> {
        self.flat_layers
            .iter()
            .flat_map(|flat_layer| flat_layer.layer.objects.iter().map(move |it| (it, flat_layer)))
    }

    pub(super) fn place_all(mut self) -> Result<Placements> {
        let meaning = |(it, flat_layer)| (it, flat_layer, self.mapping.meaning(it, flat_layer));
        let mut objects: Vec<_> = self.objects().map(meaning).collect();
        // Warps go first, since a spawn can be moved to another tile and a warp cannot.
        objects.sort_by_key(|it| it.2 != Meaning::Warp);
        for (object, flat_layer, meaning) in objects {
            let class = object.class.clone().unwrap_or_default();
            *self.placements.found.entry(class).or_default() += 1;
            let name = name_of(object, flat_layer);
            let omission = match meaning {
                Meaning::Block | Meaning::Bridge => None,
                Meaning::Ignore => {
                    let label = labels(object, flat_layer).next().unwrap_or_default();
                    Some(format!("the mapping gives `{label}` no meaning"))
                }
                _ => self.place(object, flat_layer, meaning)?,
            };
            let omission = omission.map(|why| format!("object {} `{name}`: {why}", object.id));
            self.remarks.ignored.extend(omission);
            if self.placements.placed.len() > MAX_PLACED {
                return Err(format!("places more than the limit of {MAX_PLACED} things").into());
            }
        }
        let Self { land, mut placements, remarks, .. } = self;
        let marked = placements.start.or(land.starts.iter().copied().find(|&it| land.is_open(it)));
        placements.start = marked
            .or_else(|| land.centre_of_largest_space(|it| !placements.placed.contains_key(&it)));
        placements.is_start_marked = marked.is_some();
        if marked.is_none() && placements.start.is_some() {
            remarks.guessed.push("the start, as the middle of the largest open space".to_owned());
        }
        let stand_ins = placements.generated.values().filter(|it| it.leads_to.is_none());
        remarks.guessed.extend(format_names(stand_ins.map(|it| &it.name)).map(|names| {
            format!("plain stand-ins for {names}. The mapping's `blueprints` replace them")
        }));
        Ok(placements)
    }

    fn place(
        &mut self,
        object: &Object,
        flat_layer: &FlatLayer,
        meaning: Meaning,
    ) -> Result<Omission> {
        let name = name_of(object, flat_layer);
        let written = property(&object.properties, COUNT);
        let count = written.as_ref().and_then(|it| it.trim().parse::<f64>().ok());
        let count = count.filter(|&it| it >= 0.0).map(|it| it.round() as usize);
        if let (Some(written), None) = (written, count) {
            let id = object.id;
            self.remarks
                .ignored
                .push(format!("the count {written:?} of object {id} `{name}`: it is no number"));
        }
        let is_sizeless = object.width.unwrap_or_default() == 0.0 && !object.point;
        // A group of spawns with no place or size of its own is spread over the whole map.
        let covered = if count.is_some() && is_sizeless && (object.x, object.y) == (0.0, 0.0) {
            self.rasterizer.everywhere()?
        } else {
            self.rasterizer.covered_indices(object, flat_layer.offset)?
        };
        let Some(&middle) = covered.get(covered.len() / 2) else {
            return Ok(Some("it is off the map".into()));
        };
        let own_id = format!("{}_{}", self.id, slug(name));
        if meaning == Meaning::Area {
            let cells = || covered.iter().map(|&it| self.land.rect.cell(it));
            let low = cells().fold(I64Vec2::MAX, I64Vec2::min);
            let high = cells().fold(I64Vec2::MIN, I64Vec2::max);
            let [from, to] =
                [low.with_y(high.y), high.with_y(low.y)].map(|it| self.mapping.tile(it));
            let id = unique_id(own_id, |it| self.placements.areas.contains_key(it));
            self.placements.areas.insert(id, (name.to_owned(), from, to));
            return Ok(None);
        }

        // A prop that is an obstacle is placed on the tiles that it blocks.
        let is_obstacle = self.mapping.is_obstacle(object, flat_layer);
        let is_under_it =
            |it: usize| self.land.blocked[it] && !self.placements.placed.contains_key(&it);
        let has_room = |&it: &usize| if is_obstacle { is_under_it(it) } else { self.is_free(it) };
        let mut free: Vec<_> = covered.into_iter().filter(has_room).collect();
        if free.is_empty()
            && meaning != Meaning::Warp
            && let Some(near) = self.free_near(middle)
        {
            let I64Vec2 { x, y } = self.land.rect.cell(near);
            self.remarks.guessed.push(format!(
                "Tiled's ({x}, {y}) for object {} `{name}`, which has no open tile of its own",
                object.id
            ));
            free.push(near);
        }
        if free.is_empty() {
            return Ok(Some("it has no open tile".into()));
        }
        let generated = |leads_to| GeneratedBlueprint { name: name.to_owned(), meaning, leads_to };
        if meaning == Meaning::Start {
            let is_second = self.placements.start.is_some();
            self.placements.start.get_or_insert(free[free.len() / 2]);
            return Ok(is_second.then(|| "the map has a start already".into()));
        } else if meaning == Meaning::Warp {
            let to = match self.destination(object, name) {
                Ok(to) => to,
                Err(why) => return Ok(Some(why.to_string())),
            };
            let id = unique_id(own_id, |it| self.placements.generated.contains_key(it));
            self.placements.placed.extend(free.into_iter().map(|it| (it, id.clone())));
            self.placements.generated.insert(id, generated(Some(to)));
            self.placements.warps += 1;
            return Ok(None);
        }

        let id = self.mapping.blueprint(object, flat_layer).unwrap_or_else(|| {
            let is_another = |it: &GeneratedBlueprint| (it.meaning, &*it.name) != (meaning, name);
            let id =
                unique_id(own_id, |it| self.placements.generated.get(it).is_some_and(is_another));
            self.placements.generated.insert(id.clone(), generated(None));
            id
        });
        let wanted = count.unwrap_or(1);
        if wanted == 0 {
            return Ok(Some("its count is 0".into()));
        }
        let count = wanted.min(free.len());
        let spread = (0..count).map(|it| free[(2 * it + 1) * free.len() / (2 * count)]);
        self.placements.placed.extend(spread.map(|it| (it, id.clone())));
        self.placements.spawns += 1;
        Ok((count < wanted).then(|| format!("it has room for only {count} of {wanted}")))
    }

    fn is_free(&self, index: usize) -> bool {
        self.land.is_open(index) && !self.placements.placed.contains_key(&index)
    }

    fn free_near(&self, index: usize) -> Option<usize> {
        let (rect, centre) = (self.land.rect, self.land.rect.cell(index));
        let square = (-MAX_SPAWN_SHIFT..=MAX_SPAWN_SHIFT)
            .flat_map(|y| (-MAX_SPAWN_SHIFT..=MAX_SPAWN_SHIFT).map(move |x| I64Vec2::new(x, y)));
        let free = square.filter_map(|it| rect.index(centre + it)).filter(|&it| self.is_free(it));
        free.min_by_key(|&it| rect.cell(it).distance_squared(centre))
    }

    fn destination(&mut self, warp: &Object, name: &str) -> Result<Tile> {
        if let Some(&tile) = self.mapping.warps.get(name) {
            return Ok(tile);
        }
        let get = |names: &[&str]| property(&warp.properties, names).filter(|it| !it.is_empty());
        let number = |names: &[&str]| get(names)?.parse::<f64>().ok().map(|it| it.floor() as i64);
        let nowhere = "it has no `dest_x` and `dest_y`; give it a tile in the mapping's `warps`";

        // A class gives 0 for each number and object that is left unset.
        let target = get(TO_OBJECT).filter(|it| it != "0");
        let cell = number(TO_X).zip(number(TO_Y)).map(I64Vec2::from);
        let cell = cell.filter(|&it| it != I64Vec2::ZERO || target.is_none());
        let map = get(TO_MAP).map(|it| id_of(Path::new(&it)));
        if let Some(map) = map.filter(|it| it != self.id) {
            let top_left = match self.top_lefts.get(&map) {
                Some(&top_left) => Some(top_left),
                None => Mapping::read(self.folder, &map)?.map(|it| it.top_left),
            };
            let top_left = top_left.ok_or_else(|| {
                format!("it leads to the map `{map}`; import that, and then this one again")
            })?;
            let cell = match (cell, target) {
                (None, Some(target)) => *self.named_object_cells.get(&(map.clone(), target.clone())).ok_or_else(|| {
                    format!("it leads to `{target}`, which is no object of `{map}` in the same world")
                })?,
                (cell, _) => cell.ok_or(nowhere)?,
            };
            return Ok(tile_from(top_left, cell));
        } else if let Some(cell) = cell {
            return Ok(self.mapping.tile(cell));
        }
        let target = target.ok_or(nowhere)?;
        let number = target.parse().ok();
        let (object, flat_layer) = self
            .objects()
            .find(|(it, _)| Some(it.id) == number || it.name.as_ref() == Some(&target))
            .ok_or_else(|| format!("it leads to `{target}`, which is no object of this map"))?;
        let covered = self.rasterizer.covered_indices(object, flat_layer.offset)?;
        let middle = covered.get(covered.len() / 2).ok_or("it leads off the map")?;
        Ok(self.mapping.tile(self.land.rect.cell(*middle)))
    }
}

fn unique_id(id: String, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut free, mut number) = (id.clone(), 1);
    while is_taken(&free) {
        number += 1;
        free = format!("{id}_{number}");
    }
    free
}
