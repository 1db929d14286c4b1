//! The background and border of each HUD window: faceted wood with cut corners and a brass rim.

use bevy_egui::egui::{self, Color32, Mesh, Pos2, Rect, Shape, Ui, pos2, vec2};
use tickrealm_core::Dice;

use crate::theme::*;

const PADDING: i8 = 10;
const CORNER_CUT: f32 = 8.0;
/// Roughly the side of a facet.
const FACET_SIZE: f32 = 64.0;

/// Draws `contents` in a window frame. The world shows through if `opacity` is under 1.
pub(crate) fn window_frame(ui: &mut Ui, opacity: f32, contents: impl FnOnce(&mut Ui)) {
    let behind = ui.painter().add(Shape::Noop);
    let rect = egui::Frame::new().inner_margin(PADDING).show(ui, contents).response.rect;
    let mut shapes = vec![
        SHADOW.as_shape(rect, CORNER_CUT).into(),
        Shape::convex_polygon(
            octagon(rect, 0.0),
            WINDOW_FILL.gamma_multiply(opacity),
            (1.5, OUTLINE),
        ),
        facets(rect.shrink(CORNER_CUT / 2.0)),
        Shape::closed_line(octagon(rect, 2.0), (1.5, BORDER)),
    ];
    // Highlight the border at each cut corner.
    let corners = octagon(rect, 2.0);
    for at in (1..corners.len()).step_by(2) {
        let point = |index: usize| corners[index % corners.len()];
        let tail = |from: Pos2, toward: Pos2| from + (toward - from).normalized() * CORNER_CUT;
        let (start, end) = (point(at), point(at + 1));
        let cap = vec![tail(start, point(at - 1)), start, end, tail(end, point(at + 2))];
        shapes.push(Shape::line(cap, (2.0, ACCENT.lerp_to_gamma(BORDER, 0.25))));
    }
    ui.painter().set(behind, shapes);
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
fn facets(rect: Rect) -> Shape {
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
            let color = Color32::from_rgb(0xc0, 0x8c, 0x58).gamma_multiply(light / 255.0);
            let start = mesh.vertices.len() as u32;
            half.iter().for_each(|at| mesh.colored_vertex(quad[(first + at) % 4], color));
            mesh.add_triangle(start, start + 1, start + 2);
        }
    }
    mesh.into()
}
