//! Turns presses, drags and releases in the world into edits, and previews them.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::{TileRect, footprint_of, prelude::*};
use tickrealm_ui::egui::{Color32, Event, Key, Modifiers, PointerButton};

use super::{
    link::Link,
    tools::{HeightMode, Tool, Tools, placement},
    viewport::{Hit, Viewport, centre_of, direction},
};
use crate::{
    Change, Cover, DefinitionKey, Sculpt,
    ron_text::{corners_text, quote, tile_text},
};

const SECONDS_PER_DAB: f64 = 0.12;
/// How far from its place on the map a character who strolls is still matched to it.
const STROLL_RADIUS: u8 = 24;
const PREVIEW: Color32 = Color32::WHITE;
const SELECTED: Color32 = Color32::from_rgb(0xff, 0xd8, 0x4a);

pub(super) struct Drag {
    gesture: u32,
    start: Hit,
    now: Hit,
    modifiers: Modifiers,
    /// The tiles that a brush has crossed since its last dab.
    trail: Vec<Tile>,
    next_dab: f64,
    /// The height at its start, to which it flattens.
    level: f32,
}

impl Drag {
    fn rect(&self) -> TileRect {
        TileRect::between(self.start.tile, self.now.tile)
    }

    fn move_to(&mut self, hit: Hit) {
        let (from, to) = (centre_of(self.now.tile), centre_of(hit.tile));
        let steps = (to - from).abs().max_element();
        let crossed = (1..=steps as u16).map(|step| from.lerp(to, f32::from(step) / steps).floor());
        self.trail.extend(crossed.map(|it| Tile { x: it.x as i32, z: it.y as i32, ..hit.tile }));
        self.now = hit;
    }

    /// The way that it was dragged, if it has left its first tile.
    fn heading(&self) -> Option<Edge> {
        (self.start.tile != self.now.tile)
            .then(|| direction(centre_of(self.now.tile) - centre_of(self.start.tile)))
    }

    /// The outline between its two corners, or else the edge that was clicked.
    fn edges(&self) -> Vec<(Tile, Edge)> {
        let corners = TileRect::between(self.start.corner(), self.now.corner());
        let (low, high) = (corners.south_west(), corners.north_east());
        if low == high || self.start.edge() == self.now.edge() {
            return vec![self.now.edge()];
        }
        let along_x = (low.x..high.x)
            .flat_map(|x| [low.z, high.z].map(|z| (Tile { x, z, ..low }, Edge::South)));
        along_x
            .chain(
                (low.z..high.z)
                    .flat_map(|z| [low.x, high.x].map(|x| (Tile { x, z, ..low }, Edge::West))),
            )
            .collect()
    }
}

/// The tile on which the map places the thing that is under the pointer.
fn pick(view: &Viewport, hit: Hit) -> Option<Tile> {
    let place_of = |&entity: &Entity| {
        let (at, blueprint) = (
            view.world.get::<Position>(entity)?.tile(),
            view.world.get::<FromBlueprint>(entity)?.0,
        );
        let reach = if view.world.get::<Scenery>(entity).is_some() { 0 } else { STROLL_RADIUS };
        Area::around(at, reach)
            .tiles_from(at)
            .into_iter()
            .find(|&it| view.map.placed(it) == Some(blueprint))
    };
    let pointed = view.world.resource::<PointerTarget>().entities.iter().find_map(place_of);
    view.map.placed(hit.tile).map(|_| hit.tile).filter(|_| pointed.is_none()).or(pointed)
}

/// A rectangle of `size` whose middle is at `tile`.
fn centred(tile: Tile, size: IVec2) -> TileRect {
    let corner = tile.offset(-size.x / 2, -size.y / 2);
    TileRect::between(corner, corner.offset(size.x - 1, size.y - 1))
}

impl Tools {
    /// Returns a definition to open, if a click has asked for one.
    pub(super) fn use_pointer(
        &mut self,
        view: &Viewport,
        link: &mut Link,
        had_popup: bool,
    ) -> Option<DefinitionKey> {
        let (input, mut opened) = (view.context().input(Clone::clone), None);
        // The events are taken one by one, since a slow frame may hold a whole stroke.
        for event in &input.events {
            match *event {
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed: true,
                    modifiers,
                } => {
                    let is_for_tool =
                        view.contains(pos) && !had_popup && !input.key_down(Key::Space);
                    self.drag = view
                        .hit(pos)
                        .filter(|_| is_for_tool)
                        .map(|hit| self.press(hit, modifiers, view, link));
                }
                Event::PointerMoved(pos) => self
                    .drag
                    .iter_mut()
                    .for_each(|drag| view.hit(pos).into_iter().for_each(|it| drag.move_to(it))),
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. } => {
                    if let Some(mut drag) = self.drag.take() {
                        self.dab(&mut drag, link);
                        opened = self.release(&drag, view, link).or(opened);
                    }
                }
                _ => {}
            }
        }
        if let Some(mut drag) = self.drag.take().filter(|_| input.pointer.primary_down()) {
            if input.time >= drag.next_dab || self.current != Tool::Height {
                // A brush that is held still goes on shaping the land.
                drag.trail.extend((self.current == Tool::Height).then_some(drag.now.tile));
                drag.next_dab = input.time + SECONDS_PER_DAB;
                self.dab(&mut drag, link);
            }
            self.drag = Some(drag);
        }
        let hit =
            input.pointer.latest_pos().filter(|&it| view.contains(it)).and_then(|it| view.hit(it));
        self.pointed = hit.map(|it| it.tile);
        self.preview(hit, view, link);
        opened
    }

    fn press(&mut self, hit: Hit, modifiers: Modifiers, view: &Viewport, link: &mut Link) -> Drag {
        if self.current == Tool::Move {
            self.picked = pick(view, hit);
        }
        let level = view.map.surface(hit.tile).map_or(0.0, |it| it.height);
        Drag {
            gesture: link.begin(),
            start: hit,
            now: hit,
            modifiers,
            trail: vec![hit.tile],
            next_dab: 0.0,
            level,
        }
    }

    /// What a tool has been given to lay, or nothing if Ctrl is held. `None` if it has been given nothing.
    fn material<T>(chosen: Option<T>, drag: &Drag, link: &mut Link) -> Option<Option<T>> {
        if chosen.is_none() && !drag.modifiers.command {
            link.remark = Some(Err("Choose what to lay from the list on the left.".to_owned()));
            return None;
        }
        Some(chosen.filter(|_| !drag.modifiers.command))
    }

    fn dab(&mut self, drag: &mut Drag, link: &mut Link) {
        /// So that one edit never covers more tiles than the server allows.
        const MAX_CENTRES: usize = 64;
        let radius = *self.brush_radius();
        for centres in std::mem::take(&mut drag.trail).chunks(MAX_CENTRES) {
            let cover = Cover::Brush { centres: centres.to_vec(), radius };
            let change = match self.current {
                Tool::Brush => {
                    Self::material(self.ground, drag, link).map(|it| Change::Paint(cover, it))
                }
                Tool::Eraser => Some(Change::Erase(cover)),
                Tool::Height => Some(Change::Sculpt(
                    cover,
                    match self.height_mode {
                        _ if drag.modifiers.shift => Sculpt::Smooth,
                        HeightMode::Smooth => Sculpt::Smooth,
                        HeightMode::Flatten => Sculpt::Flatten(drag.level),
                        mode if (mode == HeightMode::Lower) == drag.modifiers.command => {
                            Sculpt::Raise(self.strength)
                        }
                        _ => Sculpt::Raise(-self.strength),
                    },
                )),
                _ => None,
            };
            change.into_iter().for_each(|it| link.edit(drag.gesture, it));
        }
    }

    fn release(&mut self, drag: &Drag, view: &Viewport, link: &mut Link) -> Option<DefinitionKey> {
        let (start, end, removes) = (drag.start.tile, drag.now.tile, drag.modifiers.command);
        let change = match self.current {
            Tool::Brush | Tool::Height | Tool::Eraser => return None,
            Tool::Roof | Tool::Region | Tool::Instance => {
                return self.draw_zone(drag, view.content, link);
            }
            Tool::Rectangle => {
                Change::Paint(Cover::Rect(drag.rect()), Self::material(self.ground, drag, link)?)
            }
            Tool::Fill => {
                Change::Paint(Cover::Flood(end), Self::material(self.ground, drag, link)?)
            }
            Tool::Wall => Change::Edges(drag.edges(), Self::material(self.wall, drag, link)?, None),
            Tool::Door => Change::Edges(drag.edges(), None, Self::material(self.door, drag, link)?),
            Tool::Stairs if removes => Change::RemoveStairs(pick(view, drag.now)?),
            Tool::Stairs => {
                Change::Stairs(start, drag.heading().map_or(self.facing, Edge::opposite))
            }
            Tool::Place => match (Self::material(self.thing, drag, link)?, self.spawner) {
                (None, _) => Change::Place(pick(view, drag.now)?, None),
                (Some(spawn), Some((count, radius))) => {
                    Change::Spawner { tile: start, spawn, count, radius }
                }
                (Some(thing), None) => Change::Place(
                    start,
                    Some(placement(thing, drag.heading().unwrap_or(self.facing))),
                ),
            },
            Tool::Move => {
                let from = self.picked.filter(|_| start != end)?;
                Change::Move(
                    from,
                    *self.picked.insert(from.offset(end.x - start.x, end.z - start.z)),
                )
            }
            Tool::Select => {
                self.selection = Some(drag.rect());
                return None;
            }
            Tool::Paste => {
                Change::Paste(centred(end, link.status.copied.unwrap_or(IVec2::ONE)).south_west())
            }
            Tool::Pieces => {
                let (id, size) =
                    link.outline.pieces.iter().find(|it| Some(&it.0) == self.piece.as_ref())?;
                Change::Stamp(id.clone(), centred(end, *size).south_west())
            }
            Tool::Map => match &self.map {
                Some(id) => Change::GrowMap(id.clone(), drag.rect()),
                None if self.new_id.is_empty() => {
                    Change::NewMap(unused_id(link, "maps", "map"), drag.rect())
                }
                None => Change::NewMap(std::mem::take(&mut self.new_id), drag.rect()),
            },
        };
        link.edit(drag.gesture, change);
        None
    }

    fn draw_zone(&self, drag: &Drag, content: &Content, link: &mut Link) -> Option<DefinitionKey> {
        let ((group, zones), rect) = (self.current.zones(content)?, drag.rect());
        if drag.heading().is_none() {
            let clicked = zones
                .into_iter()
                .filter(|it| it.1.contains(drag.now.tile))
                .min_by_key(|it| it.1.count())?;
            let key = DefinitionKey::new(group, clicked.0);
            drag.modifiers.command.then(|| link.edit(drag.gesture, Change::Delete(key.clone())));
            return (!drag.modifiers.command).then_some(key);
        }
        let key = DefinitionKey::new(group, &unused_id(link, group, group.trim_end_matches('s')));
        let [color, gable] = self.roof_colors.map(|it| quote(&String::from(it)));
        let text = match self.current {
            Tool::Roof => format!("({}, color: {color}, gable: {gable})", corners_text(rect)),
            Tool::Region => format!("(name: \"New region\", {})", corners_text(rect)),
            _ => format!(
                "(name: \"New instance\", {}, entrance: {})",
                corners_text(rect),
                tile_text(drag.start.tile)
            ),
        };
        link.edit(drag.gesture, Change::Define(key.clone(), text));
        (self.current != Tool::Roof).then_some(key)
    }

    fn preview(&mut self, hit: Option<Hit>, view: &Viewport, link: &Link) {
        let selected = match self.current {
            Tool::Select => self.selection,
            Tool::Move => self.picked.map(TileRect::from),
            _ => None,
        };
        selected.filter(|it| it.floor() == view.floor).inspect(|&it| view.outline(it, SELECTED));
        let radius = f32::from(*self.brush_radius()) + 0.5;
        let Some(hit) = self.drag.as_ref().map(|it| it.now).or(hit) else { return };
        match (self.current, &self.drag) {
            (Tool::Brush | Tool::Height | Tool::Eraser, _) => {
                view.circle(centre_of(hit.tile), radius, PREVIEW)
            }
            (Tool::Wall | Tool::Door, Some(drag)) => {
                drag.edges().into_iter().for_each(|it| view.edge(it, PREVIEW))
            }
            (Tool::Wall | Tool::Door, None) => {
                view.edge(hit.edge(), PREVIEW);
                view.circle(centre_of(hit.corner()) - 0.5, 0.1, SELECTED);
            }
            (Tool::Place | Tool::Stairs, drag) => {
                let dragged = drag
                    .as_ref()
                    .and_then(Drag::heading)
                    .map(|it| if self.current == Tool::Stairs { it.opposite() } else { it });
                let (tile, facing) = (
                    drag.as_ref().map_or(hit.tile, |it| it.start.tile),
                    dragged.unwrap_or(self.facing),
                );
                let size = self
                    .thing
                    .filter(|_| self.current == Tool::Place)
                    .map_or_else(default, |it| footprint_of(it, view.content));
                let size = if matches!(facing, Edge::East | Edge::West) {
                    Footprint::new(size.length, size.width)
                } else {
                    size
                };
                view.outline(Area::new(tile, size).into(), PREVIEW);
                view.edge((tile, facing), SELECTED);
            }
            (Tool::Move, Some(drag)) => self.picked.iter().for_each(|it| {
                view.outline(
                    it.offset(hit.tile.x - drag.start.tile.x, hit.tile.z - drag.start.tile.z)
                        .into(),
                    PREVIEW,
                )
            }),
            (Tool::Paste, _) => {
                view.outline(centred(hit.tile, link.status.copied.unwrap_or(IVec2::ONE)), PREVIEW)
            }
            (Tool::Pieces, _) => link
                .outline
                .pieces
                .iter()
                .filter(|it| Some(&it.0) == self.piece.as_ref())
                .for_each(|it| view.outline(centred(hit.tile, it.1), PREVIEW)),
            (Tool::Fill, _) | (_, None) => view.outline(hit.tile.into(), PREVIEW),
            (_, Some(drag)) => {
                view.outline(drag.rect(), PREVIEW);
                view.label(
                    centre_of(hit.tile),
                    &format!("{} by {}", drag.rect().size().x, drag.rect().size().y),
                    PREVIEW,
                );
            }
        }
    }
}

fn unused_id(link: &Link, group: &str, stem: &str) -> String {
    (1..)
        .map(|number| format!("{stem}_{number}"))
        .find(|id| !link.ids(group).contains(id))
        .unwrap_or_default()
}
