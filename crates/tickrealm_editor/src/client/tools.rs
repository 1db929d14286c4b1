//! The tools, and their settings.

use bevy::prelude::*;
use tickrealm_art::{Rgb, Roof};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, InstanceTemplate, Placement, TileRect, Wall, prelude::*};
use tickrealm_ui::egui::Key;

use super::{link::Link, pointer::Drag};
use crate::{Change, EditorRequest};

pub(super) const MAX_RADIUS: u8 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tool {
    #[default]
    Brush,
    Rectangle,
    Fill,
    Height,
    Wall,
    Door,
    Roof,
    Stairs,
    Place,
    Move,
    Eraser,
    Select,
    Pieces,
    Region,
    Instance,
    Map,
    /// It has no button, and follows a copy.
    Paste,
}

/// Each tool that has a button, with its key and how it is used.
pub(super) const TOOLS: [(Tool, Key, &str); 16] = [
    (Tool::Brush, Key::B, "Drag to paint ground. Ctrl takes drawn ground away."),
    (Tool::Rectangle, Key::P, "Drag a rectangle of ground. Ctrl takes drawn ground away."),
    (Tool::Fill, Key::F, "Click to fill ground of one kind, up to the walls around it."),
    (Tool::Height, Key::H, "Drag to shape the land. Ctrl does the opposite, and Shift smooths."),
    (Tool::Wall, Key::W, "Drag along a line for a wall, or across for a room. Ctrl removes."),
    (Tool::Door, Key::D, "Click an edge, or drag along a line. Ctrl removes."),
    (Tool::Roof, Key::O, "Drag a roof. A click opens one, and Ctrl with a click deletes it."),
    (
        Tool::Stairs,
        Key::T,
        "Click for stairs to the floor above, or drag the way that they climb. Ctrl removes.",
    ),
    (
        Tool::Place,
        Key::A,
        "Click to place, or drag the way that it faces. Z turns it, and Ctrl removes.",
    ),
    (Tool::Move, Key::S, "Drag a thing to move it. Z turns it, and Delete removes it."),
    (Tool::Eraser, Key::E, "Drag to remove things, walls and doors."),
    (Tool::Select, Key::R, "Drag to select tiles and the floors above them."),
    (Tool::Pieces, Key::K, "Click to stamp a piece."),
    (Tool::Region, Key::N, "Drag a region. A click opens one, and Ctrl with a click deletes it."),
    (
        Tool::Instance,
        Key::I,
        "Drag an instance's template. A click opens one, and Ctrl with a click deletes it.",
    ),
    (Tool::Map, Key::M, "Drag a new map, or the area that the chosen map must grow to hold."),
];

impl Tool {
    pub(super) fn hint(self) -> &'static str {
        TOOLS.iter().find(|it| it.0 == self).map_or("Click to paste. Escape stops.", |it| it.2)
    }

    /// For a tool that draws rectangles which are definitions: their group, and those that there are.
    pub(super) fn zones(self, content: &Content) -> Option<(&'static str, Vec<(&str, TileRect)>)> {
        fn all<K: Section<Of = K> + ContentKind>(
            content: &Content,
            corners: fn(&K) -> (Tile, (i32, i32)),
        ) -> Vec<(&str, TileRect)> {
            let rect = |(from, (x, z))| TileRect::between(from, Tile::new(x, z));
            content.iter::<K>().map(|(id, it)| (content.id_text(id), rect(corners(it)))).collect()
        }
        match self {
            Self::Roof => Some(("roofs", all::<Roof>(content, |it| (it.from, it.to)))),
            Self::Region => Some(("regions", all::<Region>(content, |it| (it.from, it.to)))),
            Self::Instance => {
                Some(("instances", all::<InstanceTemplate>(content, |it| (it.from, it.to))))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeightMode {
    Raise,
    Lower,
    Smooth,
    Flatten,
}

pub(super) struct Tools {
    pub(super) current: Tool,
    pub(super) radius: u8,
    pub(super) height_radius: u8,
    pub(super) height_mode: HeightMode,
    /// How far the middle of the brush rises with each dab.
    pub(super) strength: f32,
    pub(super) ground: Option<Id<Ground>>,
    pub(super) wall: Option<Id<Wall>>,
    pub(super) door: Option<Id<Blueprint>>,
    pub(super) thing: Option<Id<Blueprint>>,
    pub(super) facing: Edge,
    /// The count and the radius of the spawner that is placed instead of the thing, if one is.
    pub(super) spawner: Option<(u8, u8)>,
    /// Of its slopes, and of the wall under them.
    pub(super) roof_colors: [Rgb; 2],
    pub(super) piece: Option<String>,
    /// The map that is grown. With none, a new one is made.
    pub(super) map: Option<String>,
    /// What has been typed as the id of a new map or piece.
    pub(super) new_id: String,
    pub(super) search: String,
    pub(super) selection: Option<TileRect>,
    /// The tile of the thing that the move tool has.
    pub(super) picked: Option<Tile>,
    pub(super) drag: Option<Drag>,
    pub(super) pointed: Option<Tile>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            current: default(),
            radius: 1,
            height_radius: 4,
            height_mode: HeightMode::Raise,
            strength: 0.15,
            ground: None,
            wall: None,
            door: None,
            thing: None,
            facing: default(),
            spawner: None,
            roof_colors: [Rgb([0xb0, 0x50, 0x3a]), Rgb([0xe8, 0xd9, 0xb5])],
            piece: None,
            map: None,
            new_id: default(),
            search: default(),
            selection: None,
            picked: None,
            drag: None,
            pointed: None,
        }
    }
}

pub(super) fn placement(blueprint: Id<Blueprint>, facing: Edge) -> Placement {
    // South is the default, which a legend need not name.
    Placement { blueprint, facing: Some(facing).filter(|&it| it != Edge::South) }
}

impl Tools {
    pub(super) fn choose(&mut self, tool: Tool) {
        (self.current, self.drag) = (tool, None);
        self.search.clear();
    }

    pub(super) fn brush_radius(&mut self) -> &mut u8 {
        if self.current == Tool::Height { &mut self.height_radius } else { &mut self.radius }
    }

    /// Turns the picked thing, or else what is placed next. `by` is where its south side will face.
    pub(super) fn turn(&mut self, by: Edge, link: &mut Link, map: &WorldMap) {
        let picked = self
            .picked
            .filter(|_| self.current == Tool::Move)
            .and_then(|it| Some((it, map.placement(it, None)?)));
        match picked {
            Some((tile, thing)) => link.edit_once(Change::Place(
                tile,
                Some(placement(thing.blueprint, thing.facing.unwrap_or_default().turned(by))),
            )),
            None => self.facing = self.facing.turned(by),
        }
    }

    /// Removes the picked thing, or what is in the selection.
    pub(super) fn delete(&mut self, link: &mut Link) {
        let change = match self.current {
            Tool::Move => self.picked.take().map(|it| Change::Place(it, None)),
            Tool::Select => self.selection.map(Change::Clear),
            _ => None,
        };
        change.into_iter().for_each(|it| link.edit_once(it));
    }

    pub(super) fn copy(&self, link: &mut Link) {
        match self.selection {
            Some(rect) => link.request(EditorRequest::Copy(rect)),
            None => link.remark = Some(Err("Drag with the Select tool first.".to_owned())),
        }
    }

    pub(super) fn cut(&self, link: &mut Link) {
        self.copy(link);
        self.selection.inspect(|&it| link.edit_once(Change::Clear(it)));
    }
}
