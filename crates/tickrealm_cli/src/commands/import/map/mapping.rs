//! The file in which a game maker says what a map's layers and objects mean.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Debug,
    path::{Path, PathBuf},
};

use bevy::math::I64Vec2;
use regex::{NoExpand, Regex};
use serde::Deserialize;
use tickrealm::prelude::{Blueprint, Content, Tile};

use super::{flat_layers::FlatLayer, writing::format_tile};
use crate::commands::{
    Result,
    import::{
        file_error, read_text,
        remarks::format_names,
        slug,
        tiled::{Graphic, Map, Object, Property, normalize_name, property},
    },
};

const COLLISION_LAYERS: &str = "collision collisions collide collides collider colliders blocked \
    block blocks blocking blockers solid solids obstacle obstacles impassable unwalkable nowalk";
/// These are often only pictures, so they count when nothing else does.
const WALL_LAYERS: &str = "wall walls";
const COLLISION_PROPERTIES: &str =
    "collides collide collision collidable solid blocked blocks blocking obstacle impassable";
const OPEN_PROPERTIES: [&str; 2] = ["walkable", "passable"];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum Meaning {
    Mob,
    Npc,
    Prop,
    Warp,
    Area,
    Start,
    Block,
    Bridge,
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
    pub(super) pinned: bool,
    collision_layers: Vec<String>,
    collision_properties: Vec<String>,
    tile_shapes_block: bool,
    #[serde(default = "yes")]
    pub(super) bridges: bool,
    pub(super) bare_is_ground: bool,
    pub(super) border: Border,
    objects: BTreeMap<String, Meaning>,
    blueprints: BTreeMap<String, String>,
    pub(super) warps: BTreeMap<String, Tile>,
}

fn yes() -> bool {
    true
}

/// Where one of Tiled's cells lies in the game, if its (0, 0) is at `top_left`.
pub(super) fn tile_from(top_left: Tile, cell: I64Vec2) -> Tile {
    // Clamped to avoid overflow. A clamped value is far outside any world, so it is still rejected later.
    let near = |it: i64| it.clamp(-1 << 29, 1 << 29) as i32;
    top_left.offset(near(cell.x), -near(cell.y))
}

/// `name` without the number or the word "layer" that may end it.
fn base_name(name: &str) -> String {
    normalize_name(name).trim_end_matches(char::is_numeric).trim_end_matches("layer").to_owned()
}

fn is_among(name: &str, words: &str) -> bool {
    let name = base_name(name);
    words.split(' ').any(|it| it == name)
}

/// Such as `Blocked`, `CollisionMap` or `wall_collision`, but not `NoCollision`.
fn is_collision_name(name: &str) -> bool {
    let word = normalize_name(name);
    let before = word.split_once("collision").map(|it| it.0);
    is_among(name, COLLISION_LAYERS)
        || before.is_some_and(|it| !["no", "non", "without"].iter().any(|no| it.ends_with(no)))
}

/// What the value of a collision property says. `None` if it is not understood.
fn parse_flag(value: &str) -> Option<bool> {
    match &*value.trim().to_lowercase() {
        "true" | "yes" | "solid" | "full" | "block" | "blocked" | "wall" => Some(true),
        "false" | "no" => Some(false),
        other => other.parse::<f64>().ok().map(|it| it != 0.0),
    }
}

fn default_meaning(name: &str) -> Option<Meaning> {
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

/// An object's own labels, in order of priority: its class, then its name.
fn own_labels(object: &Object) -> impl Iterator<Item = &str> {
    let name = object.name.as_deref();
    // A spawn that is called `player` is where players start.
    let is_start = name.and_then(default_meaning) == Some(Meaning::Start);
    let class = object.class.as_deref().filter(|it| !(is_start && is_among(it, "spawn spawner")));
    [class, name].into_iter().flatten().filter(|it| !it.is_empty())
}

/// An object's own labels, and then its layer's name.
pub(super) fn labels<'a>(
    object: &'a Object,
    flat_layer: &FlatLayer<'a>,
) -> impl Iterator<Item = &'a str> {
    own_labels(object).chain(Some(flat_layer.layer.name.as_str()).filter(|it| !it.is_empty()))
}

impl Mapping {
    /// The mapping's path from the game's folder. It is RON, but a `.ron` file would be loaded as content.
    pub(super) fn path(id: &str) -> PathBuf {
        format!("maps/{id}.mapping").into()
    }

    pub(super) fn read(folder: &Path, id: &str) -> Result<Option<Self>> {
        let path = folder.join(Self::path(id));
        let read = || ron::from_str(&read_text(&path)?).map_err(|error| file_error(&path, error));
        path.exists().then(read).transpose()
    }

    /// The text of a map's mapping file with `top_left` replaced, and the user's other edits kept.
    pub(super) fn text_with_top_left(folder: &Path, id: &str, top_left: Tile) -> Result<String> {
        let (path, field) =
            (folder.join(Self::path(id)), format!("top_left: {}", format_tile(top_left)));
        let old = Regex::new(r"top_left\s*:\s*\([^()]*\)")?;
        let text = old.replace_all(&read_text(&path)?, NoExpand(&field)).into_owned();
        if !ron::from_str::<Self>(&text).is_ok_and(|it| it.top_left == top_left) {
            return Err(file_error(
                &path,
                format!("its world has moved this map; give it `{field}`"),
            ));
        }
        Ok(text)
    }

    pub(super) fn guess(map: &Map, flat_layers: &[FlatLayer], game: Option<&Content>) -> Self {
        let mut mapping = Self {
            collision_properties: COLLISION_PROPERTIES.split(' ').map(Into::into).collect(),
            tile_shapes_block: true,
            bridges: true,
            ..Self::default()
        };
        let named = |is_named: &dyn Fn(&str) -> bool| {
            let layers = flat_layers.iter().flat_map(|it| &it.ancestry);
            let layers = layers.filter(|it| is_named(&it.name) || is_named(&it.class));
            layers.map(|it| it.name.clone()).collect()
        };
        mapping.collision_layers = named(&is_collision_name);
        let mut tiles = flat_layers.iter().flat_map(FlatLayer::gids).filter_map(|it| map.info(it));
        if !flat_layers.iter().any(|it| mapping.is_collision(it))
            && !tiles.any(|it| mapping.blocks(&it.properties) == Some(true))
        {
            mapping.collision_layers = named(&|name| is_among(name, WALL_LAYERS));
        }
        mapping.collision_layers.sort();
        mapping.collision_layers.dedup();
        let is_floor = |it: &FlatLayer| it.is_visible() && !mapping.is_collision(it);
        mapping.bare_is_ground = flat_layers.iter().any(|it| it.layer.kind == "imagelayer")
            || !flat_layers.iter().any(|it| is_floor(it) && !it.cells.is_empty());

        let mut meaningful = BTreeSet::new();
        for flat_layer in flat_layers {
            for object in &flat_layer.layer.objects {
                let usual =
                    labels(object, flat_layer).find_map(|it| Some((it, default_meaning(it)?)));
                let unknown = labels(object, flat_layer).next().filter(|_| object.class.is_some());
                let entry = usual.or(unknown.map(|it| (it, Meaning::Ignore)));
                mapping.objects.extend(entry.map(|(label, meaning)| (label.to_owned(), meaning)));
                meaningful.extend(usual.iter().flat_map(|_| labels(object, flat_layer)));
                if let Some((_, Meaning::Mob | Meaning::Npc | Meaning::Prop)) = usual {
                    let name = name_of(object, flat_layer);
                    let is_known = |id: &String| {
                        id != "player" && game.is_some_and(|it| it.id::<Blueprint>(id).is_some())
                    };
                    let id = Some(slug(name)).filter(is_known).unwrap_or_default();
                    mapping.blueprints.insert(name.to_owned(), id);
                }
            }
        }
        // Drops `Ignore` entries that would hide the meaning that another label gives the same object.
        mapping
            .objects
            .retain(|it, meaning| *meaning != Meaning::Ignore || !meaningful.contains(&**it));
        mapping
    }

    /// What [`guess`](Self::guess) has guessed, for the report.
    pub(super) fn guesses(&self, id: &str) -> impl Iterator<Item = String> {
        let layers =
            format_names(&self.collision_layers).map(|it| format!("that all in {it} blocks"));
        let known = self.objects.iter().filter(|it| *it.1 != Meaning::Ignore);
        let objects = format_names(known.map(|(label, meaning)| format!("{label}: {meaning:?}")));
        let chosen = self.blueprints.iter().filter(|it| !it.1.is_empty());
        let blueprints = format_names(chosen.map(|(name, id)| format!("{name}: {id}")));
        let all = [
            Some(format!("that Tiled's (0, 0) is the tile {}", format_tile(self.top_left))),
            layers,
            self.bare_is_ground.then(|| "that a cell with no tile can be walked on".to_owned()),
            objects.map(|it| format!("the meanings {it}")),
            blueprints.map(|it| format!("the blueprints {it}")),
        ];
        let path = Self::path(id);
        all.into_iter().flatten().map(move |it| format!("{it}: see {}", path.display()))
    }

    /// Whether the layer or one of its groups is named in `collision_layers`.
    pub(super) fn is_in_collision_layers(&self, flat_layer: &FlatLayer) -> bool {
        let mut names = flat_layer.ancestry.iter().map(|it| it.name.to_lowercase());
        names.any(|name| self.collision_layers.iter().any(|it| it.to_lowercase() == name))
    }

    /// Whether the layer blocks, according to its own properties or else those of its nearest group.
    pub(super) fn layer_blocks(&self, flat_layer: &FlatLayer) -> Option<bool> {
        flat_layer.ancestry.iter().rev().find_map(|it| self.blocks(&it.properties))
    }

    pub(super) fn is_collision(&self, flat_layer: &FlatLayer) -> bool {
        self.is_in_collision_layers(flat_layer) || self.layer_blocks(flat_layer) == Some(true)
    }

    /// Whether the layer's name suggests collision, though the mapping does not treat it so. A name that suggests walls
    /// counts only if `has_collision` is false, meaning that none of its tiles has collision.
    pub(super) fn is_unlisted_collision(
        &self,
        flat_layer: &FlatLayer,
        has_collision: bool,
    ) -> bool {
        let is_named =
            |name: &str| is_collision_name(name) || (!has_collision && is_among(name, WALL_LAYERS));
        !self.is_collision(flat_layer) && flat_layer.ancestry.iter().any(|it| is_named(&it.name))
    }

    pub(super) fn is_bridge_layer(flat_layer: &FlatLayer) -> bool {
        flat_layer.ancestry.iter().any(|it| is_among(&it.name, "bridge bridges"))
    }

    /// Whether `properties` say that their owner blocks, or that it does not. `None` if they say neither.
    pub(super) fn blocks(&self, properties: &[Property]) -> Option<bool> {
        let flag = |name: &str| parse_flag(&property(properties, &[name])?);
        let solid = self.collision_properties.iter().filter_map(|it| flag(it));
        solid.chain(OPEN_PROPERTIES.into_iter().filter_map(flag).map(|it| !it)).max()
    }

    /// Whether a property says that its owner blocks, or that it does not.
    pub(super) fn is_collision_property(&self, property: &Property) -> bool {
        self.blocks(std::slice::from_ref(property)).is_some()
    }

    /// The shapes by which a tile blocks.
    pub(super) fn shapes_of<'a>(&'a self, tile: &'a Graphic) -> impl Iterator<Item = &'a Object> {
        let shapes = if self.tile_shapes_block { tile.shapes() } else { &[] };
        let is_sensor = |it: &Object| {
            it.class.as_ref().is_some_and(|it| is_among(it, "sensor trigger"))
                || property(&it.properties, &["sensor", "isSensor"]).and_then(|it| parse_flag(&it))
                    == Some(true)
        };
        shapes
            .iter()
            .filter(move |it| self.blocks(&it.properties).unwrap_or(!it.point && !is_sensor(it)))
    }

    /// Whether an object blocks by its own properties, or else by the shapes of its tile.
    pub(super) fn has_collision(&self, object: &Object) -> bool {
        let has_shapes = || object.graphic.iter().any(|it| self.shapes_of(it).next().is_some());
        self.blocks(&object.properties).unwrap_or_else(has_shapes)
    }

    /// Whether an object blocks the tiles under it. A prop with one of the game's blueprints does not, since the
    /// blueprint defines its own collision.
    pub(super) fn is_obstacle(&self, object: &Object, flat_layer: &FlatLayer) -> bool {
        match self.meaning(object, flat_layer) {
            Meaning::Block => true,
            Meaning::Area => self.has_collision(object),
            Meaning::Prop => {
                self.has_collision(object) && self.blueprint(object, flat_layer).is_none()
            }
            _ => false,
        }
    }

    /// The game's blueprint for an object. `None` means that a placeholder is generated.
    pub(super) fn blueprint(&self, object: &Object, flat_layer: &FlatLayer) -> Option<String> {
        let given = self.blueprints.get(name_of(object, flat_layer)).filter(|it| !it.is_empty());
        given.cloned().or(property(&object.properties, &["blueprint"]).filter(|it| !it.is_empty()))
    }

    pub(super) fn meaning(&self, object: &Object, flat_layer: &FlatLayer) -> Meaning {
        let listed = labels(object, flat_layer).find_map(|it| Some((it, *self.objects.get(it)?)));
        let meaning = match listed {
            // The first import lists each unknown class as `Ignore`, which must not hide what the object's name means.
            Some((label, Meaning::Ignore)) if default_meaning(label).is_none() => {
                own_labels(object)
                    .filter(|&it| it != label)
                    .find_map(|it| self.objects.get(it).copied().or(default_meaning(it)))
            }
            Some((_, meaning)) => Some(meaning),
            None => labels(object, flat_layer).find_map(default_meaning),
        };
        if let Some(meaning) = meaning.filter(|&it| it != Meaning::Ignore) {
            return meaning;
        }
        match (self.blocks(&object.properties), self.layer_blocks(flat_layer)) {
            _ if self.is_in_collision_layers(flat_layer) => Meaning::Block,
            (Some(true), _) | (None, Some(true)) => Meaning::Block,
            (Some(false), _) => Meaning::Bridge,
            (None, None) if self.has_collision(object) => Meaning::Block,
            (None, _) => Meaning::Ignore,
        }
    }

    /// Where one of Tiled's cells lies in the game.
    pub(super) fn tile(&self, cell: I64Vec2) -> Tile {
        tile_from(self.top_left, cell)
    }

    pub(super) fn text(&self) -> String {
        fn entries(all: &BTreeMap<String, impl Debug>) -> String {
            all.iter().map(|(key, value)| format!("        {key:?}: {value:?},\n")).collect()
        }
        let Self { top_left: Tile { x, z, floor }, collision_layers, collision_properties, .. } =
            self;
        let Self { pinned, tile_shapes_block, bridges, bare_is_ground, border, .. } = self;
        let (objects, blueprints) = (entries(&self.objects), entries(&self.blueprints));
        format!(
            r#"// What the Tiled map means. Edit this, then import the map again.
(
    // The game's tile for Tiled's tile (0, 0): x, z and floor.
    top_left: ({x}, {z}, {floor}),
    // Whether it stays there when a Tiled world that holds this map is imported.
    pinned: {pinned},
    // Everything in these layers and groups blocks.
    collision_layers: {collision_layers:?},
    // So does a tile, object or layer for which one of these is true.
    collision_properties: {collision_properties:?},
    // Whether the shapes from Tiled's collision editor block.
    tile_shapes_block: {tile_shapes_block},
    // Whether something that says it does not block opens the blocked tiles under it.
    bridges: {bridges},
    // Whether a cell with no tile can be walked on.
    bare_is_ground: {bare_is_ground},
    // The wall round blocked tiles: Flat, Low, or High, which also blocks sight.
    border: {border:?},
    // By an object's class, name or layer: Mob, Npc, Prop, Warp, Area, Start, Block, Bridge or Ignore.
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

pub(super) fn name_of<'a>(object: &'a Object, flat_layer: &FlatLayer<'a>) -> &'a str {
    let name = object.name.as_deref().filter(|it| !it.is_empty());
    name.or(labels(object, flat_layer).next()).unwrap_or("Unnamed")
}
