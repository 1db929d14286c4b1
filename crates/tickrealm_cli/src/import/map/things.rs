//! Turns objects into spawns, warps, areas and the start.

use std::{collections::BTreeMap, path::Path};

use bevy::math::I64Vec2;
use tickrealm::prelude::Tile;

use super::{
    land::Land,
    mapping::{Mapping, Meaning, labels, name_of},
    shape::Shapes,
    sheets::Sheet,
};
use crate::{
    Result,
    import::{
        id_of, slug,
        tiled::{Object, property},
    },
};

/// How far a spawn with no open tile of its own is moved.
const NUDGE: i64 = 4;
const MOST_PLACED: usize = 20_000;

/// A blueprint that the import defines.
pub(super) struct Made {
    pub(super) name: String,
    pub(super) meaning: Meaning,
    pub(super) leads_to: Option<Tile>,
}

#[derive(Default)]
pub(super) struct Things {
    /// The blueprint on each tile.
    pub(super) placed: BTreeMap<usize, String>,
    pub(super) made: BTreeMap<String, Made>,
    /// A name, with the south-west and north-east tiles.
    pub(super) areas: BTreeMap<String, (String, Tile, Tile)>,
    pub(super) start: Option<usize>,
    /// How many objects the map has of each class.
    pub(super) found: BTreeMap<String, usize>,
    pub(super) spawns: usize,
    pub(super) warps: usize,
}

pub(super) struct Placer<'a> {
    pub(super) id: &'a str,
    pub(super) folder: &'a Path,
    pub(super) sheets: &'a [Sheet<'a>],
    pub(super) land: &'a Land,
    pub(super) mapping: &'a Mapping,
    pub(super) shapes: Shapes,
    pub(super) things: Things,
}

/// Why an object was left out.
type Omission = Option<String>;

impl<'a> Placer<'a> {
    fn objects(&self) -> impl Iterator<Item = (&'a Object, &'a Sheet<'a>)> + use<'a> {
        self.sheets.iter().flat_map(|sheet| sheet.layer.objects.iter().map(move |it| (it, sheet)))
    }

    pub(super) fn place_all(mut self, ignored: &mut Vec<String>) -> Result<Things> {
        let meaning = |(it, sheet)| (it, sheet, self.mapping.meaning(it, sheet));
        let mut objects: Vec<_> = self.objects().map(meaning).collect();
        // A spawn can do with another tile, and a warp cannot.
        objects.sort_by_key(|it| it.2 != Meaning::Warp);
        for (object, sheet, meaning) in objects {
            let class = object.class.clone().unwrap_or_default();
            *self.things.found.entry(class).or_default() += 1;
            let name = name_of(object, sheet);
            let omission = match meaning {
                Meaning::Block => None,
                Meaning::Ignore => {
                    let label = labels(object, sheet).next().unwrap_or_default();
                    Some(format!("the mapping gives `{label}` no meaning"))
                }
                _ => self.place(object, sheet, meaning)?,
            };
            ignored.extend(omission.map(|why| format!("object {} `{name}`: {why}", object.id)));
            if self.things.placed.len() > MOST_PLACED {
                return Err(format!("places more than the limit of {MOST_PLACED} things").into());
            }
        }
        let Self { land, mut things, .. } = self;
        let marked = things.start.or(land.starts.iter().copied().find(|&it| land.is_open(it)));
        things.start = marked.or_else(|| land.heart(|it| !things.placed.contains_key(&it)));
        Ok(things)
    }

    fn place(&mut self, object: &Object, sheet: &Sheet, meaning: Meaning) -> Result<Omission> {
        let name = name_of(object, sheet);
        let count = property(&object.properties, &["count", "max_beings", "amount"]);
        let count = count.and_then(|it| it.parse::<usize>().ok());
        let is_sizeless = object.width.unwrap_or_default() == 0.0 && !object.point;
        // A group of spawns with no place or size of its own is spread over the whole map.
        let covered = if count.is_some() && is_sizeless && (object.x, object.y) == (0.0, 0.0) {
            self.shapes.everywhere()?
        } else {
            self.shapes.cover(object, sheet.offset)?
        };
        let Some(&middle) = covered.get(covered.len() / 2) else {
            return Ok(Some("it is off the map".into()));
        };
        let own_id = format!("{}_{}", self.id, slug(name));
        if meaning == Meaning::Area {
            let cells = || covered.iter().map(|&it| self.land.frame.cell(it));
            let low = cells().fold(I64Vec2::MAX, I64Vec2::min);
            let high = cells().fold(I64Vec2::MIN, I64Vec2::max);
            let [from, to] =
                [low.with_y(high.y), high.with_y(low.y)].map(|it| self.mapping.tile(it));
            let id = unused(own_id, |it| self.things.areas.contains_key(it));
            self.things.areas.insert(id, (name.to_owned(), from, to));
            return Ok(None);
        }

        let mut free: Vec<_> = covered.into_iter().filter(|&it| self.is_free(it)).collect();
        if free.is_empty() && meaning != Meaning::Warp {
            free.extend(self.free_near(middle));
        }
        if free.is_empty() {
            return Ok(Some("it has no open tile".into()));
        }
        let made = |leads_to| Made { name: name.to_owned(), meaning, leads_to };
        if meaning == Meaning::Start {
            let is_second = self.things.start.is_some();
            self.things.start.get_or_insert(free[free.len() / 2]);
            return Ok(is_second.then(|| "the map has a start already".into()));
        } else if meaning == Meaning::Warp {
            let to = match self.destination(object, name) {
                Ok(to) => to,
                Err(why) => return Ok(Some(why.to_string())),
            };
            let id = unused(own_id, |it| self.things.made.contains_key(it));
            self.things.placed.extend(free.into_iter().map(|it| (it, id.clone())));
            self.things.made.insert(id, made(Some(to)));
            self.things.warps += 1;
            return Ok(None);
        }

        let given = self.mapping.blueprints.get(name).filter(|it| !it.is_empty()).cloned();
        let id = given.or(property(&object.properties, &["blueprint"])).unwrap_or_else(|| {
            let is_another = |it: &Made| (it.meaning, &*it.name) != (meaning, name);
            let id = unused(own_id, |it| self.things.made.get(it).is_some_and(is_another));
            self.things.made.insert(id.clone(), made(None));
            id
        });
        let wanted = count.unwrap_or(1);
        let count = wanted.min(free.len());
        let spread = (0..count).map(|it| free[(2 * it + 1) * free.len() / (2 * count)]);
        self.things.placed.extend(spread.map(|it| (it, id.clone())));
        self.things.spawns += 1;
        Ok((count < wanted).then(|| format!("it has room for only {count} of {wanted}")))
    }

    fn is_free(&self, index: usize) -> bool {
        self.land.is_open(index) && !self.things.placed.contains_key(&index)
    }

    fn free_near(&self, index: usize) -> Option<usize> {
        let (frame, centre) = (self.land.frame, self.land.frame.cell(index));
        let square =
            (-NUDGE..=NUDGE).flat_map(|y| (-NUDGE..=NUDGE).map(move |x| I64Vec2::new(x, y)));
        let free = square.filter_map(|it| frame.index(centre + it)).filter(|&it| self.is_free(it));
        free.min_by_key(|&it| frame.cell(it).distance_squared(centre))
    }

    fn destination(&mut self, warp: &Object, name: &str) -> Result<Tile> {
        if let Some(&tile) = self.mapping.warps.get(name) {
            return Ok(tile);
        }
        let get = |names: &[&str]| property(&warp.properties, names).filter(|it| !it.is_empty());
        let number = |names: &[&str]| get(names)?.parse::<f64>().ok().map(|it| it.floor() as i64);
        let x = number(&["dest_x", "target_x", "to_x"]);
        let cell = x.zip(number(&["dest_y", "target_y", "to_y"])).map(I64Vec2::from);
        let nowhere = "it has no `dest_x` and `dest_y`; give it a tile in the mapping's `warps`";

        let map = get(&["dest_map", "target_map", "map"]).map(|it| id_of(Path::new(&it)));
        if let Some(map) = map.filter(|it| it != self.id) {
            let other = Mapping::read(self.folder, &map)?.ok_or_else(|| {
                format!("it leads to the map `{map}`; import that, and then this one again")
            })?;
            return Ok(other.tile(cell.ok_or(nowhere)?));
        } else if let Some(cell) = cell {
            return Ok(self.mapping.tile(cell));
        }
        let target = get(&["dest", "destination", "target", "to"]).ok_or(nowhere)?;
        let number = target.parse().ok();
        let (object, sheet) = self
            .objects()
            .find(|(it, _)| Some(it.id) == number || it.name.as_ref() == Some(&target))
            .ok_or_else(|| format!("it leads to `{target}`, which is no object of this map"))?;
        let covered = self.shapes.cover(object, sheet.offset)?;
        let middle = covered.get(covered.len() / 2).ok_or("it leads off the map")?;
        Ok(self.mapping.tile(self.land.frame.cell(*middle)))
    }
}

fn unused(id: String, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut free, mut number) = (id.clone(), 1);
    while is_taken(&free) {
        number += 1;
        free = format!("{id}_{number}");
    }
    free
}
