//! Makes maps, and grows them.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_tiles::{TileRect, prelude::*};

use super::{LEGEND, Land, MAP, Sheet};
use crate::{
    DefinitionKey, height_column,
    legend::CLEAR,
    ron_text::{INDENT, block, quote, tile_text},
    server::{
        history::Effect,
        session::{Outcome, Session},
    },
};

/// With its edges and heights, a map of this side fits in a file.
const MAX_SIDE: i32 = 1_024;
/// Maps that the editor grows unasked do so by this many tiles, and up to this side.
const GROWTH: i32 = 4;
const MAX_GROWN_SIDE: i32 = 128;

fn check_rect(rect: TileRect) -> Outcome {
    match rect.size().max_element() > MAX_SIDE || Plot::at(rect.south_west()).is_some() {
        true => Err(format!(
            "The editor makes maps of at most {MAX_SIDE} tiles each way, on floors below 16,384."
        )),
        false => Ok(()),
    }
}

impl Land {
    /// The layer that lies over every map in `rect`.
    fn layer_above(&self, rect: TileRect) -> i32 {
        self.under(rect).map(|it| it.layer.saturating_add(1)).max().unwrap_or(0)
    }

    fn under(&self, rect: TileRect) -> impl DoubleEndedIterator<Item = &Sheet> {
        // A map's edges reach past its tiles.
        self.sheets.iter().filter(move |it| it.rect().is_some_and(|it| it.overlaps(rect.grown(1))))
    }
}

impl Session {
    /// Gives the first floor among `tiles` a map over them: one of the editor's that is near, or else a new one.
    pub(super) fn make_room(&mut self, tiles: &[Tile], land: &Land) -> Outcome {
        let on_floor = tiles.iter().filter(|it| it.floor == tiles[0].floor);
        let Some(needed) = on_floor.map(|&it| TileRect::from(it)).reduce(TileRect::union) else {
            return Ok(());
        };
        let snap = |tile: Tile, to: i32| Tile {
            x: tile.x - tile.x.rem_euclid(GROWTH) + to,
            z: tile.z - tile.z.rem_euclid(GROWTH) + to,
            ..tile
        };
        let rect =
            TileRect::between(snap(needed.south_west(), 0), snap(needed.north_east(), GROWTH - 1));
        let order = |sheet: &'_ Sheet| (sheet.layer, sheet.id.clone());
        let is_fit = |sheet: &&Sheet| {
            let is_near = |own: TileRect| {
                own.overlaps(rect.grown(2 * GROWTH))
                    && own.union(rect) != own
                    && own.union(rect).size().max_element() <= MAX_GROWN_SIDE
            };
            // The maps that it would lie under have no say where they have spaces.
            let is_overruled = |it: &Tile| {
                [None, Some(Edge::South), Some(Edge::West)].into_iter().any(|edge| {
                    land.layers((*it, edge), &self.draft).iter().any(|it| {
                        (it.meaning.is_some() || it.height.is_some())
                            && order(&land.sheets[it.sheet]) > order(sheet)
                    })
                })
            };
            sheet.is_growable
                && sheet.rect().is_some_and(is_near)
                && !tiles.iter().any(is_overruled)
        };
        match land.sheets.iter().rfind(is_fit) {
            Some(sheet) => self.grow(sheet, rect, false),
            None => {
                let id = self.index().unused_id(&[MAP, LEGEND], "area");
                self.add_map(&id, rect, land.layer_above(rect), false)
            }
        }
    }

    pub(in crate::server) fn new_map(
        &mut self,
        id: &str,
        rect: TileRect,
        content: &Content,
    ) -> Outcome {
        self.check_new_id(&DefinitionKey::new("maps", id))?;
        self.check_new_id(&DefinitionKey::new("legends", id))?;
        let layer = self.land(content).layer_above(rect);
        self.add_map(id, rect, layer, true)
    }

    fn add_map(&mut self, id: &str, rect: TileRect, layer: i32, reloads: bool) -> Outcome {
        check_rect(rect)?;
        let [one, two, three] = [1, 2, 3].map(|it| INDENT.repeat(it));
        let IVec2 { x: width, y: length } = rect.size() * 2 + 1;
        let rows = block(
            "[]",
            &three,
            (0..length).map(|_| quote(&CLEAR.to_string().repeat(width as usize))),
        );
        let place = format!(
            "origin: {}, legend: {}, edges: true, layer: {layer}",
            tile_text(rect.south_west()),
            quote(id)
        );
        let group = |name, fields: [String; 2]| {
            format!(
                "{name}: {}",
                block("{}", &one, [format!("{}: {}", quote(id), block("()", &two, fields))])
            )
        };
        let groups = [
            group("maps", [place, format!("rows: {rows}")]),
            group("legends", ["tiles: {}", "edges: {}"].map(str::to_owned)),
        ];
        self.add_file(Effect::Room { reloads }, &format!("maps/{id}"), groups);
        Ok(())
    }

    pub(in crate::server) fn grow_named_map(
        &mut self,
        id: &str,
        rect: TileRect,
        content: &Content,
    ) -> Outcome {
        let land = self.land(content);
        let sheet = land.sheets.iter().find(|it| it.id == id && it.is_editable);
        let sheet = sheet.ok_or_else(|| {
            format!("This game's own files have no map {id:?} with a legend of their own.")
        })?;
        // A door on the old border may change sides, which only a load shows.
        self.grow(sheet, rect.on_floor(sheet.origin.floor), true)
    }

    fn grow(&mut self, sheet: &Sheet, to_hold: TileRect, reloads: bool) -> Outcome {
        let (index, draft) = (self.index(), &self.draft);
        let (old, definition) = sheet
            .rect()
            .zip(index.get(MAP, &sheet.id))
            .ok_or("A map with no tiles cannot grow.")?;
        let new = old.union(to_hold);
        if new == old {
            return Ok(());
        }
        check_rect(new)?;
        let (west, south) =
            (old.south_west().x - new.south_west().x, old.south_west().z - new.south_west().z);
        let north = new.north_east().z - old.north_east().z;
        let characters =
            ("rows", &sheet.rows, sheet.scale(), i32::from(sheet.has_edges), CLEAR.to_string());
        let mut splices = Vec::new();
        for (field, rows, scale, border, filler) in
            [characters, ("heights", &sheet.heights, 1, 0, height_column(None))]
        {
            let Some(list) = definition
                .field(field)
                .and_then(|it| Some((it.file, draft.container(it)?)))
                .filter(|_| !rows.is_empty())
            else {
                continue;
            };
            let fill = |count: i32| filler.repeat(count.max(0) as usize);
            let width = new.size().x * scale + border;
            for row in rows {
                // A height must not run into the one that is put before it.
                let gap = if field == "heights" && west > 0 && !row.is_even() { " " } else { "" };
                splices.push(draft.splice(&row.inside.start(), fill(west * scale) + gap));
                splices.push(
                    draft.splice(&row.inside.end(), fill(width - west * scale - row.length as i32)),
                );
            }
            for (at, count) in [(0, north), (rows.len(), south)].into_iter().filter(|it| it.1 > 0) {
                let blank = |indent: &str| {
                    vec![quote(&fill(width)); (count * scale) as usize]
                        .join(&format!(",\n{indent}"))
                };
                splices.push((list.0, list.1.insert(at, blank)));
            }
        }
        if (west, south) != (0, 0) {
            let (origin, file) = (tile_text(new.south_west()), definition.value.file);
            splices.extend(match definition.field("origin") {
                Some(span) => Some(draft.splice(span, origin)),
                None => draft
                    .container(&definition.value)
                    .map(|it| (file, it.insert(0, |_| format!("origin: {origin}")))),
            });
        }
        splices.retain(|it| it.1.old != it.1.new);
        self.commit_together(Effect::Room { reloads }, splices);
        Ok(())
    }
}
