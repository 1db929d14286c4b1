//! The file in which a game maker says what a map's layers and objects mean.

use std::{
    collections::BTreeMap,
    fmt::Debug,
    path::{Path, PathBuf},
};

use bevy::math::I64Vec2;
use serde::Deserialize;
use tickrealm::prelude::{Blueprint, Content, Tile};

use super::sheets::Sheet;
use crate::{
    Result,
    import::{
        about, read_text, slug,
        tiled::{Map, Object, Property, folded, property},
    },
};

const COLLISION_LAYERS: &str = "collision collisions collide collides collider colliders blocked \
    block blocks blocking blockers solid solids obstacle obstacles impassable unwalkable nowalk";
/// These are often only pictures, so they count when nothing else does.
const WALL_LAYERS: &str = "wall walls";
const COLLISION_PROPERTIES: &str =
    "collides collide collision collidable solid blocked blocks blocking obstacle impassable";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum Meaning {
    Mob,
    Npc,
    Prop,
    Warp,
    Area,
    Start,
    Block,
    Ignore,
}

/// What stands between open and blocked tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) enum Border {
    Flat,
    #[default]
    Low,
    High,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mapping {
    pub(super) top_left: Tile,
    collision_layers: Vec<String>,
    collision_properties: Vec<String>,
    tile_shapes_block: bool,
    pub(super) bare_is_ground: bool,
    pub(super) border: Border,
    objects: BTreeMap<String, Meaning>,
    pub(super) blueprints: BTreeMap<String, String>,
    pub(super) warps: BTreeMap<String, Tile>,
}

/// `name` without the number or the word "layer" that may end it.
fn plain(name: &str) -> String {
    folded(name).trim_end_matches(char::is_numeric).trim_end_matches("layer").to_owned()
}

fn is_among(name: &str, words: &str) -> bool {
    let name = plain(name);
    words.split(' ').any(|it| it == name)
}

fn usual_meaning(name: &str) -> Option<Meaning> {
    let usual = [
        ("spawn spawns spawner mob mobs monster monsters enemy enemies", Meaning::Mob),
        ("npc npcs", Meaning::Npc),
        ("prop props", Meaning::Prop),
        ("warp warps portal portals teleport teleporter exit exits", Meaning::Warp),
        ("area areas region regions zone zones", Meaning::Area),
        ("start player playerstart playerspawn spawnpoint startpoint", Meaning::Start),
        (COLLISION_LAYERS, Meaning::Block),
        (WALL_LAYERS, Meaning::Block),
    ];
    usual.iter().find(|it| is_among(name, it.0)).map(|it| it.1)
}

/// What an object goes by, in order: its class, its name and its layer.
pub(super) fn labels<'a>(object: &'a Object, sheet: &Sheet<'a>) -> impl Iterator<Item = &'a str> {
    let labels = [object.class.as_deref(), object.name.as_deref(), Some(sheet.layer.name.as_str())];
    labels.into_iter().flatten().filter(|it| !it.is_empty())
}

impl Mapping {
    /// Its path from the game's folder. It is RON, but under that extension it would be read as content.
    pub(super) fn path(id: &str) -> PathBuf {
        format!("maps/{id}.mapping").into()
    }

    pub(super) fn read(folder: &Path, id: &str) -> Result<Option<Self>> {
        let path = folder.join(Self::path(id));
        let read = || ron::from_str(&read_text(&path)?).map_err(|error| about(&path, error));
        path.exists().then(read).transpose()
    }

    pub(super) fn guess(map: &Map, sheets: &[Sheet], game: Option<&Content>) -> Self {
        let mut mapping = Self {
            collision_properties: COLLISION_PROPERTIES.split(' ').map(Into::into).collect(),
            tile_shapes_block: true,
            ..Self::default()
        };
        let named = |words| {
            let layers = sheets.iter().flat_map(|it| &it.line);
            layers.filter(|it| is_among(&it.name, words)).map(|it| it.name.clone()).collect()
        };
        mapping.collision_layers = named(COLLISION_LAYERS);
        let mut tiles = map.tilesets.iter().flat_map(|it| &it.tiles);
        if !sheets.iter().any(|it| mapping.is_collision(it))
            && !tiles.any(|it| mapping.blocks(&it.properties))
        {
            mapping.collision_layers = named(WALL_LAYERS);
        }
        mapping.collision_layers.sort();
        mapping.collision_layers.dedup();
        let is_floor = |it: &Sheet| it.is_visible() && !mapping.is_collision(it);
        mapping.bare_is_ground = sheets.iter().any(|it| it.layer.kind == "imagelayer")
            || !sheets.iter().any(|it| is_floor(it) && !it.cells.is_empty());

        for sheet in sheets {
            for object in &sheet.layer.objects {
                let usual = labels(object, sheet).find_map(|it| Some((it, usual_meaning(it)?)));
                let unknown = labels(object, sheet).next().filter(|_| object.class.is_some());
                let entry = usual.or(unknown.map(|it| (it, Meaning::Ignore)));
                mapping.objects.extend(entry.map(|(label, meaning)| (label.to_owned(), meaning)));
                if let Some((_, Meaning::Mob | Meaning::Npc | Meaning::Prop)) = usual {
                    let name = name_of(object, sheet);
                    let is_known = |id: &String| {
                        id != "player" && game.is_some_and(|it| it.id::<Blueprint>(id).is_some())
                    };
                    let id = Some(slug(name)).filter(is_known).unwrap_or_default();
                    mapping.blueprints.insert(name.to_owned(), id);
                }
            }
        }
        mapping
    }

    pub(super) fn is_collision(&self, sheet: &Sheet) -> bool {
        sheet.line.iter().any(|layer| {
            self.collision_layers.iter().any(|it| it.to_lowercase() == layer.name.to_lowercase())
                || self.blocks(&layer.properties)
        })
    }

    /// Whether `sheet` is named as collision, but is not among the collision layers.
    pub(super) fn passes_over(&self, sheet: &Sheet) -> bool {
        !self.is_collision(sheet)
            && sheet.line.iter().any(|it| is_among(&it.name, COLLISION_LAYERS))
    }

    pub(super) fn blocks(&self, properties: &[Property]) -> bool {
        let is = |value: Option<String>, words| {
            value.is_some_and(|it| str::split(words, ' ').any(|word| it.eq_ignore_ascii_case(word)))
        };
        let names = &self.collision_properties;
        names.iter().any(|name| is(property(properties, &[name]), "true yes 1"))
            || is(property(properties, &["walkable", "passable"]), "false no 0")
    }

    pub(super) fn tile_blocks(&self, map: &Map, gid: u32) -> bool {
        map.info(gid).is_some_and(|tile| {
            let has_shape = tile.objectgroup.as_ref().is_some_and(|it| !it.objects.is_empty());
            self.blocks(&tile.properties) || (self.tile_shapes_block && has_shape)
        })
    }

    pub(super) fn meaning(&self, object: &Object, sheet: &Sheet) -> Meaning {
        let listed = labels(object, sheet).find_map(|it| self.objects.get(it)).copied();
        let blocks = self.is_collision(sheet) || self.blocks(&object.properties);
        match listed.or_else(|| labels(object, sheet).find_map(usual_meaning)) {
            None | Some(Meaning::Ignore) if blocks => Meaning::Block,
            meaning => meaning.unwrap_or(Meaning::Ignore),
        }
    }

    /// Where one of Tiled's cells lies in the game.
    pub(super) fn tile(&self, cell: I64Vec2) -> Tile {
        // Far beyond any world, and so refused later, but with no overflow.
        let near = |it: i64| it.clamp(-1 << 29, 1 << 29) as i32;
        self.top_left.offset(near(cell.x), -near(cell.y))
    }

    pub(super) fn text(&self) -> String {
        fn entries(all: &BTreeMap<String, impl Debug>) -> String {
            all.iter().map(|(key, value)| format!("        {key:?}: {value:?},\n")).collect()
        }
        let Self { top_left: Tile { x, z, floor }, collision_layers, collision_properties, .. } =
            self;
        let Self { tile_shapes_block, bare_is_ground, border, .. } = self;
        let (objects, blueprints) = (entries(&self.objects), entries(&self.blueprints));
        format!(
            r#"// What the Tiled map means. Edit this, then import the map again.
(
    // The game's tile for Tiled's tile (0, 0): x, z and floor.
    top_left: ({x}, {z}, {floor}),
    // Everything in these layers and groups blocks.
    collision_layers: {collision_layers:?},
    // So does a tile, object or layer for which one of these is true.
    collision_properties: {collision_properties:?},
    // Whether a tile blocks if it has a shape from Tiled's collision editor.
    tile_shapes_block: {tile_shapes_block},
    // Whether a cell with no tile can be walked on.
    bare_is_ground: {bare_is_ground},
    // The wall round blocked tiles: Flat, Low, or High, which also blocks sight.
    border: {border:?},
    // By an object's class, name or layer: Mob, Npc, Prop, Warp, Area, Start, Block or Ignore.
    objects: {{
{objects}    }},
    // The game's blueprint for each name. "" makes a stand-in.
    blueprints: {{
{blueprints}    }},
    // Where warps lead, by name, whatever their properties say: "Cellar": (4, 9, -1).
    warps: {{}},
)
"#
        )
    }
}

pub(super) fn name_of<'a>(object: &'a Object, sheet: &Sheet<'a>) -> &'a str {
    let name = object.name.as_deref().filter(|it| !it.is_empty());
    name.or(labels(object, sheet).next()).unwrap_or("Unnamed")
}
