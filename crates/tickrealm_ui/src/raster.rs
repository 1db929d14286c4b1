//! A small CPU rasterizer for the triangles of a model.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, ColorImage};
use tickrealm_presentation::ModelTriangle;

const PADDING: f32 = 4.0;
const OUTLINE: Color32 = Color32::from_rgb(0x14, 0x0e, 0x0a);

pub(crate) fn extent(facets: &[ModelTriangle]) -> (Vec3, Vec3) {
    let corners = facets.iter().flat_map(|facet| facet.corners);
    corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
}

/// Renders `facets` rotated by `view`, scaled to fit a square of `side` pixels.
pub(crate) fn draw(mut facets: Vec<ModelTriangle>, view: Quat, side: usize) -> ColorImage {
    facets.iter_mut().for_each(|facet| facet.corners = facet.corners.map(|corner| view * corner));

    let (low, high) = extent(&facets);
    let scale = (side as f32 - 2.0 * PADDING) / (high - low).xy().max_element();
    let to_pixels =
        |corner: Vec3| (corner - low.midpoint(high)) * vec3(scale, -scale, 1.0) + side as f32 / 2.0;
    let mut canvas = Canvas {
        side,
        colors: vec![Color32::TRANSPARENT; side * side],
        depths: vec![f32::MIN; side * side],
    };
    for facet in facets.iter().filter(|facet| facet.normal().z > 0.0) {
        let light = 0.78 + 0.42 * facet.normal().dot(vec3(-0.45, 0.7, 0.55));
        let [red, green, blue] = facet.color.0.map(|channel| (f32::from(channel) * light) as u8);
        canvas.fill(facet.corners.map(to_pixels), Color32::from_rgb(red, green, blue));
    }
    ColorImage::new([side; 2], canvas.colors)
}

/// Adds a dark line of `width` pixels around what is drawn, which sets it off from any background.
pub(crate) fn outlined(mut image: ColorImage, width: usize) -> ColorImage {
    let (side, plain) = (image.width(), image.pixels.clone());
    let around = |at: usize| [at.saturating_sub(width), at, (at + width).min(side - 1)];
    for (at, pixel) in image.pixels.iter_mut().enumerate().filter(|it| it.1.a() == 0) {
        let is_drawn = |y: usize| around(at % side).iter().any(|x| plain[y * side + x].a() > 0);
        if around(at / side).into_iter().any(is_drawn) {
            *pixel = OUTLINE;
        }
    }
    image
}

struct Canvas {
    side: usize,
    colors: Vec<Color32>,
    /// Greater is nearer.
    depths: Vec<f32>,
}

impl Canvas {
    fn fill(&mut self, [a, b, c]: [Vec3; 3], color: Color32) {
        let side = self.side;
        let area = (b - a).xy().perp_dot((c - a).xy());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        for y in low.y as usize..side.min((high.y as usize).saturating_add(1)) {
            for x in low.x as usize..side.min((high.x as usize).saturating_add(1)) {
                let pixel = vec2(x as f32 + 0.5, y as f32 + 0.5);
                let fraction =
                    |from: Vec3, to: Vec3| (to - from).xy().perp_dot(pixel - from.xy()) / area;
                let weights = vec3(fraction(b, c), fraction(c, a), fraction(a, b));
                let (depth, at) = (weights.dot(vec3(a.z, b.z, c.z)), y * side + x);
                if weights.min_element() >= 0.0 && depth > self.depths[at] {
                    (self.depths[at], self.colors[at]) = (depth, color);
                }
            }
        }
    }
}
