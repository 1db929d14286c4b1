//! What the import of a map tells its user.

use std::collections::BTreeMap;

use serde::Serialize;
use tickrealm::prelude::Tile;

use super::writing::format_tile;
use crate::commands::import::remarks::Remarks;

#[derive(Default, Serialize)]
pub(super) struct Report {
    pub(super) id: String,
    pub(super) width: i64,
    pub(super) height: i64,
    pub(super) blocked: usize,
    pub(super) empty: usize,
    /// Edges between open tiles that cannot be crossed.
    pub(super) walls: usize,
    pub(super) tiles: usize,
    /// How many there are of each class.
    pub(super) objects: BTreeMap<String, usize>,
    pub(super) spawns: usize,
    pub(super) warps: usize,
    pub(super) areas: usize,
    /// The south-west tile.
    pub(super) origin: Tile,
    pub(super) start: Option<Tile>,
    #[serde(skip)]
    pub(super) is_start_marked: bool,
    #[serde(flatten)]
    pub(super) remarks: Remarks,
    /// For a world, the report of each of its maps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) maps: Vec<Report>,
}

impl Report {
    /// The report for a world, which sums those of its `maps`. There must be at least one map.
    pub(super) fn of_world(id: String, maps: Vec<Self>, remarks: Remarks) -> Self {
        let mut all = Self { id, remarks, origin: maps[0].origin, ..Self::default() };
        for map in &maps {
            all.origin.x = all.origin.x.min(map.origin.x);
            all.origin.z = all.origin.z.min(map.origin.z);
        }
        for map in &maps {
            all.width = all.width.max(i64::from(map.origin.x.abs_diff(all.origin.x)) + map.width);
            all.height =
                all.height.max(i64::from(map.origin.z.abs_diff(all.origin.z)) + map.height);
            all.blocked += map.blocked;
            all.empty += map.empty;
            all.walls += map.walls;
            all.tiles += map.tiles;
            all.spawns += map.spawns;
            all.warps += map.warps;
            all.areas += map.areas;
            for (class, count) in &map.objects {
                *all.objects.entry(class.clone()).or_default() += count;
            }
            let named = |remark: &String| format!("in `{}`, {remark}", map.id);
            all.remarks.ignored.extend(map.remarks.ignored.iter().map(named));
            all.remarks.guessed.extend(map.remarks.guessed.iter().map(named));
        }
        let starts = maps.iter().filter(|it| it.start.is_some());
        all.start = starts.min_by_key(|it| !it.is_start_marked).and_then(|it| it.start);
        Self { maps, ..all }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let Self { blocked, empty, walls, spawns, warps, areas, .. } = self;
        let mut lines = vec![format!("Imported {}", self.heading())];
        lines.extend(self.maps.iter().map(|it| format!("  {}", it.heading())));
        lines.push(format!(
            "Blocked tiles: {blocked}. Tiles with no ground: {empty}. Walls between open tiles: {walls}."
        ));
        lines.push(format!("Spawns: {spawns}. Warps: {warps}. Areas: {areas}."));
        lines.extend(self.start.map(|it| format!("A player can start at {}.", format_tile(it))));
        lines.extend(self.remarks.lines());
        lines
    }

    fn heading(&self) -> String {
        let Self { id, width, height, origin, .. } = self;
        format!("`{id}`: {width} by {height} tiles, from {}.", format_tile(*origin))
    }
}
