//! The background and border of each HUD window: the theme's picture, or else facets with cut corners and a rim.

use bevy_egui::egui::{
    self, Color32, Context, Mesh, Pos2, Rect, Shape, TextureHandle, Ui, pos2, vec2,
};
use tickrealm_core::Dice;

use crate::{HudContext, Palette, branding::ThemeTextures, context::stored, style::SHADOW};

const PADDING: f32 = 10.0;
const MAX_PADDING: f32 = 24.0;
const CORNER_CUT: f32 = 8.0;
/// Roughly the side of a facet.
const FACET_SIZE: f32 = 64.0;
/// Added to the border's colour to give that of the facets.
const FACET_LIGHT: Color32 = Color32::from_rgb_additive(0x36, 0x20, 0x1c);

/// Draws `contents` in the frame of the HUD's windows. The world shows through if `opacity` is under 1.
pub fn window_frame(ui: &mut Ui, opacity: f32, contents: impl FnOnce(&mut Ui)) {
    let (picture, padding) = (frame_picture(ui.ctx()), window_padding(ui.ctx()));
    let behind = ui.painter().add(Shape::Noop);
    let rect = egui::Frame::new().inner_margin(padding as i8).show(ui, contents).response.rect;
    let mut shapes = vec![Shape::from(SHADOW.as_shape(rect, CORNER_CUT))];
    match picture {
        Some((picture, corner)) => shapes.push(nine_slice(&picture, corner, rect, opacity)),
        None => shapes.extend(built_in(rect, ui.palette(), opacity)),
    }
    ui.painter().set(behind, shapes);
}

/// The theme's picture, with the size of a corner.
fn frame_picture(context: &Context) -> Option<(TextureHandle, f32)> {
    let (picture, corner) = stored::<ThemeTextures>(context)?.frame?;
    // Some of the picture must be left for the edges and the middle.
    let corner = f32::from(corner).min((picture.size_vec2().min_elem() - 1.0) / 2.0);
    Some((picture, corner))
}

/// The space between a window's edge and its contents.
pub(crate) fn window_padding(context: &Context) -> f32 {
    frame_picture(context).map_or(PADDING, |it| (0.6 * it.1).clamp(PADDING, MAX_PADDING).round())
}

/// Stretches `picture` over `rect`, except for its corners, which are `corner` pixels wide and keep their size.
fn nine_slice(picture: &TextureHandle, corner: f32, rect: Rect, opacity: f32) -> Shape {
    let cuts = |whole: Rect, corner: egui::Vec2| {
        [whole.min, whole.min + corner, whole.max - corner, whole.max]
    };
    let on_screen = cuts(rect, egui::Vec2::splat(corner.min(rect.size().min_elem() / 2.0)));
    let in_picture = cuts(
        Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
        egui::Vec2::splat(corner) / picture.size_vec2(),
    );
    let (mut mesh, tint) =
        (Mesh::with_texture(picture.id()), Color32::WHITE.gamma_multiply(opacity));
    for (x, y) in (0..3_usize).flat_map(|y| (0..3_usize).map(move |x| (x, y))) {
        let part = |cuts: [Pos2; 4]| {
            Rect::from_min_max(pos2(cuts[x].x, cuts[y].y), pos2(cuts[x + 1].x, cuts[y + 1].y))
        };
        mesh.add_rect_with_uv(part(on_screen), part(in_picture), tint);
    }
    mesh.into()
}

fn built_in(rect: Rect, palette: Palette, opacity: f32) -> Vec<Shape> {
    let mut shapes = vec![
        Shape::convex_polygon(
            octagon(rect, 0.0),
            palette.window.gamma_multiply(opacity),
            (1.5, palette.outline),
        ),
        facets(rect.shrink(CORNER_CUT / 2.0), palette.border + FACET_LIGHT),
        Shape::closed_line(octagon(rect, 2.0), (1.5, palette.border)),
    ];
    // Highlight the border at each cut corner.
    let corners = octagon(rect, 2.0);
    for at in (1..corners.len()).step_by(2) {
        let point = |index: usize| corners[index % corners.len()];
        let tail = |from: Pos2, toward: Pos2| from + (toward - from).normalized() * CORNER_CUT;
        let (start, end) = (point(at), point(at + 1));
        let cap = vec![tail(start, point(at - 1)), start, end, tail(end, point(at + 2))];
        shapes.push(Shape::line(cap, (2.0, palette.accent.lerp_to_gamma(palette.border, 0.25))));
    }
    shapes
}

/// The corners of the frame, `inset` within `rect`, clockwise from the left end of the top edge.
fn octagon(rect: Rect, inset: f32) -> Vec<Pos2> {
    let (Rect { min, max }, cut) = (rect.shrink(inset), CORNER_CUT - 0.6 * inset);
    vec![
        pos2(min.x + cut, min.y),
        pos2(max.x - cut, min.y),
        pos2(max.x, min.y + cut),
        pos2(max.x, max.y - cut),
        pos2(max.x - cut, max.y),
        pos2(min.x + cut, max.y),
        pos2(min.x, max.y - cut),
        pos2(min.x, min.y + cut),
    ]
}

/// Faint triangles, lit from above.
fn facets(rect: Rect, tint: Color32) -> Shape {
    let [columns, rows] =
        [rect.width(), rect.height()].map(|it| (it / FACET_SIZE).clamp(1.0, 24.0).ceil() as u64);
    let dice = |column: u64, row: u64| Dice::new(column << 32 | row);
    let corner = |column: u64, row: u64| {
        let mut dice = dice(column, row);
        // Vertices are jittered, but those on an edge move only along that edge.
        let mut along = |at: u64, count: u64| {
            let shift = dice.offset(28) as f32 / 100.0 * f32::from(!at.is_multiple_of(count));
            (at as f32 + shift) / count as f32
        };
        rect.lerp_inside(vec2(along(column, columns), along(row, rows)))
    };
    let mut mesh = Mesh::default();
    for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
        let quad = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| corner(column + x, row + y));
        let mut dice = dice(row + 99, column);
        let first = dice.roll(0..=1) as usize;
        for half in [[0, 1, 2], [2, 3, 0]] {
            let light = 8.0 * (1.0 - row as f32 / rows as f32) + dice.roll(0..=9) as f32;
            let color = tint.gamma_multiply(light / 255.0);
            let start = mesh.vertices.len() as u32;
            half.iter().for_each(|at| mesh.colored_vertex(quad[(first + at) % 4], color));
            mesh.add_triangle(start, start + 1, start + 2);
        }
    }
    mesh.into()
}
