//! Writes an imported map as content.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::I64Vec2;
use tickrealm::prelude::{Rgb, Tile};

use super::{
    colors::Palette,
    land::Land,
    mapping::{Border, Mapping, Meaning},
    placements::{GeneratedBlueprint, Placements},
};
use crate::commands::import::PLACEHOLDER_PARTS;

/// Each ground needs its own letter in the legend.
const MAX_GROUNDS: usize = 26;

pub(super) fn format_tile(Tile { x, z, floor }: Tile) -> String {
    format!("({x}, {z}, {floor})")
}

pub(super) struct Writer<'a> {
    id: &'a str,
    land: &'a Land,
    origin: String,
    groups: BTreeMap<&'static str, BTreeMap<String, String>>,
}

impl<'a> Writer<'a> {
    pub(super) fn text(
        id: &'a str,
        land: &'a Land,
        placements: &Placements,
        mapping: &Mapping,
    ) -> String {
        let origin = format_tile(mapping.tile(land.rect.south_west()));
        let mut writer = Self { id, land, origin, groups: BTreeMap::new() };
        writer.ground();
        writer.border(mapping.border);
        writer.placements(placements);
        let mut text = format!(
            "// Imported from Tiled. To change it, edit the map or {id}.mapping, and import again.\n(\n"
        );
        for (group, definitions) in &writer.groups {
            text += &format!("    {group}: {{\n");
            text.extend(definitions.iter().map(|(id, it)| format!("        {id:?}: ({it}),\n")));
            text += "    },\n";
        }
        text + ")\n"
    }

    fn define(&mut self, group: &'static str, id: &str, fields: String) {
        self.groups.entry(group).or_default().insert(id.to_owned(), fields);
    }

    /// Defines a map with its legend.
    fn draw(&mut self, id: &str, part: &str, keys: &str, fields: &str, rows: Vec<String>) {
        let rows: String = rows.iter().map(|it| format!("            \"{it}\",\n")).collect();
        let place = format!("origin: {}, legend: {id:?}{fields}", self.origin);
        self.define("legends", id, format!("{part}: {{\n{keys}        }}"));
        self.define("maps", id, format!("{place}, rows: [\n{rows}        ]"));
    }

    fn rows(&self, key: impl Fn(usize) -> char) -> Vec<String> {
        let (width, area) = (self.land.rect.size.x as usize, self.land.rect.area());
        (0..area).step_by(width).map(|first| (first..first + width).map(&key).collect()).collect()
    }

    /// Open ground is written in lowercase letters, and blocked ground in capitals.
    fn ground(&mut self) {
        let (id, land, mut keys) = (self.id, self.land, String::new());
        let palettes = [false, true].map(|blocked| {
            let colors = land.colors.iter().zip(&land.blocked).filter(|it| *it.1 == blocked);
            Palette::new(colors.filter_map(|it| *it.0), MAX_GROUNDS)
        });
        let letter = |blocked, number| char::from(if blocked { b'A' } else { b'a' } + number as u8);
        for (blocked, kind) in [(false, "open"), (true, "blocked")] {
            for (number, color) in palettes[usize::from(blocked)].colors.iter().enumerate() {
                let ground = format!("{id}_{kind}_{number}");
                let color = String::from(Rgb(color.to_array().map(|it| it.round() as u8)));
                let solid = if blocked { ", walkable: false, sharp: true" } else { "" };
                self.define("grounds", &ground, format!("color: {color:?}{solid}"));
                keys +=
                    &format!("            '{}': (ground: {ground:?}),\n", letter(blocked, number));
            }
        }
        let rows = self.rows(|index| {
            let blocked = land.blocked[index];
            let palette = &palettes[usize::from(blocked)];
            land.colors[index].map_or(' ', |color| letter(blocked, palette.pick(color)))
        });
        self.draw(id, "tiles", &keys, ", height: 0", rows);
    }

    /// Writes the walls that come from collision lines, and those around blocked tiles.
    fn border(&mut self, border: Border) {
        let (blocks, height) = match border {
            Border::Flat if self.land.walls.is_empty() => return,
            Border::Flat | Border::Low => ("Walking", 0.4),
            Border::High => ("WalkingAndSight", 1.6),
        };
        let (id, land) = (format!("{}.border", self.id), self.land);
        let key = |x: i64, y: i64| {
            let edge = 2 * land.rect.corner + I64Vec2::new(x, y);
            let parts = |a: usize, b: usize| land.blocked[a] && land.is_open(b);
            match land.rect.beside(edge) {
                _ if x % 2 == y % 2 => ' ',
                _ if land.walls.contains(&edge.to_array()) => '#',
                [Some(a), Some(b)] if border != Border::Flat && (parts(a, b) || parts(b, a)) => '#',
                _ => ' ',
            }
        };
        let size = land.rect.size * 2;
        let row = |y| (0..=size.x).map(|x| key(x, y)).collect::<String>().trim_end().to_owned();
        let rows = (0..=size.y).map(row).collect();
        let keys = format!("            '#': (wall: {id:?}),\n");
        self.draw(&id, "edges", &keys, ", edges: true", rows);
        self.define("walls", &id, format!("blocks: {blocks}, model: {id:?}"));
        let shape =
            format!("shape: Box, size: (1.1, {height}, 0.14), at: (0, {}, 0)", height / 2.0);
        self.define("models", &id, format!(r##"tint: "#77726a", parts: [({shape})]"##));
    }

    fn placements(&mut self, placements: &Placements) {
        for (id, (name, from, to)) in &placements.areas {
            let corners = format!("from: {}, to: ({}, {})", format_tile(*from), to.x, to.z);
            self.define("regions", id, format!("name: {name:?}, {corners}"));
        }
        placements.generated.iter().for_each(|(id, generated)| self.blueprint(id, generated));
        if placements.placed.is_empty() {
            return;
        }
        let letters = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain('\u{4e00}'..='\u{9fff}');
        let kinds: BTreeSet<_> = placements.placed.values().collect();
        let letters: BTreeMap<_, _> = kinds.into_iter().zip(letters).collect();
        let keys =
            letters.iter().map(|(id, key)| format!("            '{key}': (spawn: {id:?}),\n"));
        let rows = self.rows(|index| placements.placed.get(&index).map_or(' ', |id| letters[id]));
        let rows = rows.iter().map(|it| it.trim_end().to_owned()).collect();
        let id = format!("{}.things", self.id);
        self.draw(&id, "tiles", &keys.collect::<String>(), ", layer: 1", rows);
    }

    fn blueprint(
        &mut self,
        id: &str,
        GeneratedBlueprint { name, meaning, leads_to }: &GeneratedBlueprint,
    ) {
        const CRATE: &str = "parts: [(shape: Box, size: (0.6, 0.6, 0.6), at: (0, 0.3, 0))]";
        const PAD: &str = "parts: [(shape: Cylinder, size: (0.9, 0.1, 0.9), glows: true)]";
        let (group, look, tint, shape, fields) = match (meaning, leads_to) {
            (_, Some(to)) => {
                ("props", "warp", "#a06ce0", PAD, format!(", warp: (to: At{})", format_tile(*to)))
            }
            (Meaning::Mob, _) => (
                "mobs",
                "mob",
                "#b8483c",
                PLACEHOLDER_PARTS,
                ", wander: (), combat: (health: 3)".to_owned(),
            ),
            (Meaning::Npc, _) => ("npcs", "npc", "#d8b84c", PLACEHOLDER_PARTS, String::new()),
            _ => ("props", "prop", "#96683c", CRATE, ", blocks: Nothing".to_owned()),
        };
        let model = format!("{}.{look}", self.id);
        self.define("models", &model, format!("tint: {tint:?}, {shape}"));
        self.define(group, id, format!("name: {name:?}, model: {model:?}{fields}"));
    }
}
