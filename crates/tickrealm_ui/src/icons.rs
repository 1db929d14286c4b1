//! Pictures of models, drawn on the CPU when first needed. So every item has an icon with no art for it.

use std::sync::{Mutex, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Color32, ColorImage, TextureHandle, TextureId};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_presentation::{Facet, Outlines};

use crate::client_spec;

/// Twice the size at which icons are shown, which smooths their edges.
const PIXELS: usize = 80;
const PADDING: f32 = 4.0;

#[derive(Resource, Default)]
pub(crate) struct Icons(Mutex<HashMap<Look, TextureHandle>>);

impl Icons {
    /// `None` while the model is on its way.
    pub(crate) fn get(
        &self,
        look: Look,
        world: &World,
        context: &egui::Context,
    ) -> Option<TextureId> {
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !made.contains_key(&look) {
            let facets = world.get_resource::<Outlines>()?.get(look, world.resource())?;
            made.insert(look, context.load_texture("icon", draw(facets.to_vec()), default()));
        }
        Some(made[&look].id())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Icons>().declare_system(
        client_spec(Phase::Logic, "ui.forget_icons", "Drops the icons of old content."),
        |content: Res<Content>, mut icons: ResMut<Icons>| {
            if content.is_changed() {
                *icons = default();
            }
        },
    );
}

fn extent(facets: &[Facet]) -> (Vec3, Vec3) {
    let corners = facets.iter().flat_map(|facet| facet.corners);
    corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
}

fn draw(mut facets: Vec<Facet>) -> ColorImage {
    let (low, high) = extent(&facets);
    let size = high - low;
    // Something long fills a square best along its diagonal, and something flat when seen from above.
    let lean = if size.y > 1.7 * size.x.max(size.z) { -0.75 } else { 0.0 };
    let tilt = if size.y < 0.5 * size.z { 0.9 } else { 0.35 };
    let view = Quat::from_euler(EulerRot::ZXY, lean, tilt, -0.45);
    facets.iter_mut().for_each(|facet| facet.corners = facet.corners.map(|corner| view * corner));

    let (low, high) = extent(&facets);
    let scale = (PIXELS as f32 - 2.0 * PADDING) / (high - low).xy().max_element();
    let to_pixels = |corner: Vec3| {
        (corner - low.midpoint(high)) * vec3(scale, -scale, 1.0) + PIXELS as f32 / 2.0
    };
    let mut canvas = Canvas {
        colors: vec![Color32::TRANSPARENT; PIXELS * PIXELS],
        depths: vec![f32::MIN; PIXELS * PIXELS],
    };
    for facet in facets.iter().filter(|facet| facet.normal().z > 0.0) {
        let light = 0.78 + 0.42 * facet.normal().dot(vec3(-0.45, 0.7, 0.55));
        let [red, green, blue] = facet.color.0.map(|channel| (f32::from(channel) * light) as u8);
        canvas.fill(facet.corners.map(to_pixels), Color32::from_rgb(red, green, blue));
    }
    ColorImage::new([PIXELS; 2], canvas.colors)
}

struct Canvas {
    colors: Vec<Color32>,
    /// Greater is nearer.
    depths: Vec<f32>,
}

impl Canvas {
    fn fill(&mut self, [a, b, c]: [Vec3; 3], color: Color32) {
        let area = (b - a).xy().perp_dot((c - a).xy());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        for y in low.y as usize..PIXELS.min(high.y as usize + 1) {
            for x in low.x as usize..PIXELS.min(high.x as usize + 1) {
                let pixel = vec2(x as f32 + 0.5, y as f32 + 0.5);
                let share =
                    |from: Vec3, to: Vec3| (to - from).xy().perp_dot(pixel - from.xy()) / area;
                let weights = vec3(share(b, c), share(c, a), share(a, b));
                let (depth, at) = (weights.dot(vec3(a.z, b.z, c.z)), y * PIXELS + x);
                if weights.min_element() >= 0.0 && depth > self.depths[at] {
                    (self.depths[at], self.colors[at]) = (depth, color);
                }
            }
        }
    }
}
