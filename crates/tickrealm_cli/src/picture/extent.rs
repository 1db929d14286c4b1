//! How far a game's land reaches, and where its players start.

use std::collections::BTreeMap;

use bevy::math::{IRect, IVec2};
use ron::{Options, extensions::Extensions};
use serde::Deserialize;
use tickrealm::prelude::{Content, Tile};

use crate::Result;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lands {
    terrains: BTreeMap<String, Patch>,
    maps: BTreeMap<String, Patch>,
    players: BTreeMap<String, Character>,
}

#[derive(Deserialize)]
struct Character {
    start: Option<Tile>,
}

impl Lands {
    fn of(content: &Content) -> Result<Self> {
        let options = Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        Ok(options.from_str(content.public_text())?)
    }
}

/// A terrain has a `size`, and a map has `rows`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Patch {
    origin: Tile,
    size: (i32, i32),
    rows: Vec<String>,
    edges: bool,
}

impl Patch {
    fn area(&self) -> IRect {
        let width = self.rows.iter().map(|it| it.chars().count()).max().unwrap_or(0);
        let drawn = IVec2::new(width as i32, self.rows.len() as i32) / (1 + i32::from(self.edges));
        let min = IVec2::new(self.origin.x, self.origin.z);
        IRect { min, max: min + drawn.max(self.size.into()) }
    }
}

/// The least rectangle that holds the terrains and maps of `floor`. Its `max` is just outside.
pub(crate) fn extent(content: &Content, floor: i16) -> Result<Option<IRect>> {
    let Lands { terrains, maps, .. } = Lands::of(content)?;
    let patches = terrains.values().chain(maps.values()).filter(|it| it.origin.floor == floor);
    Ok(patches.map(Patch::area).filter(|it| !it.is_empty()).reduce(|all, it| all.union(it)))
}

pub(super) fn start(content: &Content) -> Result<Option<Tile>> {
    Ok(Lands::of(content)?.players.get("player").and_then(|it| it.start))
}
