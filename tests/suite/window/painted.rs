//! Reads what the HUD has painted, as a player would.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use tickrealm::ui::{
    bevy_egui::EguiContext,
    egui::{self, Color32, ColorImage, ImageData, Shape, TextureId},
};

use super::*;

#[derive(Resource, Clone, Default)]
struct Reader(Arc<Mutex<Painted>>);

#[derive(Default)]
struct Painted {
    /// From the back to the front, each with what it is clipped to.
    shapes: Vec<(Shape, egui::Rect)>,
    textures: HashMap<TextureId, Arc<ColorImage>>,
    zoom: f32,
}

impl egui::Plugin for Reader {
    fn debug_name(&self) -> &'static str {
        "reader"
    }

    fn output_hook(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        let mut painted = self.0.lock().unwrap();
        painted.zoom = context.zoom_factor();
        painted.shapes = output
            .shapes
            .iter()
            .flat_map(|it| {
                let parts = if let Shape::Vec(parts) = &it.shape {
                    &parts[..]
                } else {
                    std::slice::from_ref(&it.shape)
                };
                parts.iter().map(|part| (part.clone(), it.clip_rect))
            })
            .collect();
        for (id, deltas) in &output.textures_delta.set {
            for delta in deltas {
                let ImageData::Color(image) = &delta.image;
                painted.textures.insert(*id, image.clone());
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let attach = |mut contexts: Query<&mut EguiContext>, reader: Res<Reader>| {
        contexts.iter_mut().for_each(|mut it| it.get_mut().add_plugin(reader.clone()));
    };
    app.init_resource::<Reader>().add_systems(Update, attach);
}

impl Screen {
    fn painted<T>(&self, read: impl FnOnce(&Painted) -> T) -> T {
        read(&self.world().resource::<Reader>().0.lock().unwrap())
    }

    /// Each text that is in view, from the back to the front, with its place in the window.
    pub(super) fn texts(&self) -> Vec<(String, Rect)> {
        self.painted(|painted| {
            let read = |(shape, clip): &(Shape, egui::Rect)| {
                let Shape::Text(text) = shape else { return None };
                let rect = text.galley.rect.translate(text.pos.to_vec2());
                let egui::Rect { min, max } = rect * painted.zoom;
                let place = Rect::new(min.x, min.y, max.x, max.y);
                clip.contains(rect.center()).then(|| (text.galley.text().to_owned(), place))
            };
            painted.shapes.iter().filter_map(read).collect()
        })
    }

    pub(super) fn texts_even_if_clipped(&self) -> Vec<String> {
        self.galleys().iter().map(|it| it.text().to_owned()).collect()
    }

    /// How many different pictures the characters of `text` are drawn with.
    pub(super) fn distinct_glyphs(&self, text: &str) -> usize {
        let galleys = self.galleys();
        let rows = galleys.iter().filter(|it| it.text() == text).flat_map(|it| &it.rows);
        rows.flat_map(|it| &it.glyphs).map(|it| it.uv_rect.min).collect::<HashSet<_>>().len()
    }

    fn galleys(&self) -> Vec<Arc<egui::Galley>> {
        let galley = |(shape, _): &(Shape, _)| {
            if let Shape::Text(it) = shape { Some(it.galley.clone()) } else { None }
        };
        self.painted(|painted| painted.shapes.iter().filter_map(galley).collect())
    }

    pub(super) fn shows(&self, text: &str) -> bool {
        self.texts().iter().any(|it| it.0 == text)
    }

    /// Where `text` is; the foremost, if there are several.
    #[track_caller]
    pub(super) fn place_of(&self, text: &str) -> Rect {
        let texts = self.texts();
        texts
            .iter()
            .rfind(|it| it.0 == text)
            .unwrap_or_else(|| panic!("no {text:?} in {texts:?}"))
            .1
    }

    #[track_caller]
    pub(super) fn click_on(&mut self, text: &str) {
        self.click_at(self.place_of(text).center());
        self.frames(2);
    }

    /// The size in points of each rectangle, from the back to the front.
    pub(super) fn box_sizes(&self) -> Vec<Vec2> {
        self.painted(|painted| {
            let size = |(shape, _): &(Shape, egui::Rect)| match shape {
                Shape::Rect(it) => Some(vec2(it.rect.width(), it.rect.height())),
                _ => None,
            };
            painted.shapes.iter().filter_map(size).collect()
        })
    }

    pub(super) fn filled_polygons(&self) -> usize {
        let is_filled = |(shape, _): &&(Shape, _)| matches!(shape, Shape::Path(it) if it.closed && it.fill.a() > 0);
        self.painted(|painted| painted.shapes.iter().filter(is_filled).count())
    }

    /// The colour and the outline of the foremost dot within a pixel of `at`. A round one has no outline.
    pub(super) fn dot_at(&self, at: Vec2) -> Option<(Color32, Vec<IVec2>)> {
        self.painted(|painted| {
            let at = egui::pos2(at.x, at.y) / painted.zoom;
            let is_dot = |it: egui::Rect| it.center().distance(at) < 1.0 && it.height() < 10.0;
            let from_middle = |it: &egui::Pos2| vec2(it.x - at.x, it.y - at.y).round().as_ivec2();
            painted.shapes.iter().rev().find_map(|(shape, _)| match shape {
                Shape::Circle(dot) if dot.center.distance(at) < 1.0 => Some((dot.fill, Vec::new())),
                Shape::Path(dot)
                    if dot.fill.a() > 0 && is_dot(egui::Rect::from_points(&dot.points)) =>
                {
                    Some((dot.fill, dot.points.iter().map(from_middle).collect()))
                }
                _ => None,
            })
        })
    }

    /// The colour of the foremost picture at `at`.
    pub(super) fn picture_at(&self, at: Vec2) -> Option<[u8; 3]> {
        self.painted(|painted| {
            painted.shapes.iter().rev().find_map(|(shape, _)| {
                let Shape::Mesh(mesh) = shape else { return None };
                let image = painted
                    .textures
                    .get(&mesh.texture_id)
                    .filter(|_| mesh.texture_id != default())?;
                let uv = mesh.triangles().find_map(|corners| {
                    let [a, b, c] = corners.map(|index| mesh.vertices[index as usize]);
                    let [start, second, third] =
                        [a, b, c].map(|it| vec2(it.pos.x, it.pos.y) * painted.zoom);
                    let share =
                        Mat2::from_cols(second - start, third - start).inverse() * (at - start);
                    let is_inside = share.cmpge(Vec2::ZERO).all() && share.element_sum() <= 1.0;
                    is_inside.then(|| a.uv + (b.uv - a.uv) * share.x + (c.uv - a.uv) * share.y)
                })?;
                let pixel =
                    |share: f32, side: usize| ((share * side as f32) as usize).min(side - 1);
                let color = image[(pixel(uv.x, image.width()), pixel(uv.y, image.height()))];
                Some([color.r(), color.g(), color.b()])
            })
        })
    }

    pub(super) fn resize(&mut self, size: Vec2) {
        let (window, Vec2 { x: width, y: height }) = (self.window, size);
        self.app.world_mut().get_mut::<Window>(window).unwrap().resolution.set(width, height);
        self.send(bevy::window::WindowResized { window, width, height });
        self.frames(6);
    }
}
