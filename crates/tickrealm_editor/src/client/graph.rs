//! Draws a dialogue or a quest as boxes and arrows.

use tickrealm_ui::{
    egui::{
        self, Align2, Color32, FontId, Rect, Stroke, Ui, Vec2, epaint::CubicBezierShape, pos2, vec2,
    },
    prelude::*,
};

use super::form::{Document, Node};
use crate::{DefinitionKey, OpenDefinition};

const SIZE: Vec2 = vec2(250.0, 50.0);
const GAP: f32 = 22.0;
const INDENT: f32 = 22.0;
const MAX_LABEL_CHARS: usize = 44;
const MAX_TEXT_CHARS: usize = 84;

/// What a click on a box leads to.
#[derive(Clone)]
pub(super) enum Target {
    /// A byte of the definition's text.
    Part(usize),
    Definition(DefinitionKey),
}

#[derive(Default)]
struct Graph {
    /// Each with its title and its text.
    boxes: Vec<(String, String, Target)>,
    /// From which box to which, with a label.
    arrows: Vec<(usize, usize, String)>,
}

pub(super) fn has_graph(group: &str) -> bool {
    matches!(group, "dialogues" | "quests")
}

impl Graph {
    fn add(&mut self, title: impl Into<String>, text: String, target: Target) -> usize {
        self.boxes.push((title.into(), text, target));
        self.boxes.len() - 1
    }

    fn of_dialogue(document: &Document) -> Self {
        let (mut graph, root) = (Self::default(), &document.root);
        let start = graph.add(
            "Start",
            String::new(),
            Target::Part(document.field(root, "start").map_or(0, |it| it.key.start)),
        );
        let nodes = document.list(root, "nodes");
        for node in nodes {
            graph.add(
                document.string_at(&node.key),
                document.string(node, "says"),
                Target::Part(node.key.start),
            );
        }
        let mut link = |from, holder: &Node, field, label| {
            let to = nodes
                .iter()
                .position(|it| document.string_at(&it.key) == document.string(holder, field));
            graph.arrows.extend(to.map(|it| (from, it + 1, label)));
        };
        for opening in document.list(root, "start") {
            link(
                start,
                opening,
                "node",
                document
                    .list(opening, "when")
                    .first()
                    .map_or("otherwise", |it| document.text_of(it))
                    .to_owned(),
            );
        }
        for (node, from) in nodes.iter().zip(1..) {
            document
                .list(node, "responses")
                .iter()
                .for_each(|it| link(from, it, "next", document.string(it, "says")));
            link(from, node, "next", String::new());
        }
        graph
    }

    fn of_quest(definition: &OpenDefinition, document: &Document) -> Self {
        let (mut graph, root) = (Self::default(), &document.root);
        let users = |graph: &mut Self, effect: &str| -> Vec<_> {
            let keys = definition
                .uses
                .iter()
                .filter(|it| it.within == effect)
                .filter_map(|it| it.key.clone());
            keys.map(|key| {
                graph.add(key.id.clone(), format!("In the {}", key.group), Target::Definition(key))
            })
            .collect()
        };
        let (mut before, mut label) = (users(&mut graph, "StartQuest"), "StartQuest".to_owned());
        let mut chain = |graph: &mut Self, next: Vec<usize>, next_label: String| {
            if !next.is_empty() {
                graph.arrows.extend(
                    before
                        .iter()
                        .flat_map(|&from| next.iter().map(move |&to| (from, to)))
                        .map(|(from, to)| (from, to, label.clone())),
                );
                (before, label) = (next, next_label);
            }
        };
        for (stage, number) in document.list(root, "stages").iter().zip(1..) {
            let goals: Vec<_> = document
                .list(stage, "goals")
                .iter()
                .map(|it| document.string(it, "text"))
                .collect();
            let stage = graph.add(
                format!("Stage {number}"),
                document.string(stage, "journal"),
                Target::Part(stage.key.start),
            );
            chain(&mut graph, vec![stage], goals.join(", "));
        }
        let finishers = users(&mut graph, "CompleteQuest");
        chain(&mut graph, finishers, "CompleteQuest".to_owned());
        let rewards: Vec<_> =
            document.list(root, "rewards").iter().map(|it| document.text_of(it)).collect();
        let done = graph.add(
            "Completed",
            rewards.join(", "),
            Target::Part(document.field(root, "rewards").map_or(0, |it| it.key.start)),
        );
        chain(&mut graph, vec![done], String::new());
        graph
    }

    /// The boxes from top to bottom, each after the one that first leads to it. Each comes with that arrow, and with how
    /// often the way to it has branched.
    fn order(&self) -> Vec<(usize, Option<usize>, usize)> {
        let (mut order, mut is_placed) = (Vec::new(), vec![false; self.boxes.len()]);
        let mut roots: Vec<_> = (0..self.boxes.len()).collect();
        roots.sort_by_key(|&number| self.arrows.iter().any(|it| it.1 == number));
        for root in roots {
            let mut open = Vec::from_iter(
                (!std::mem::replace(&mut is_placed[root], true)).then_some((root, None, 0)),
            );
            while let Some(place @ (from, _, depth)) = open.pop() {
                order.push(place);
                let leaving = self.arrows.iter().enumerate().filter(|it| it.1.0 == from);
                let next: Vec<_> =
                    leaving.filter(|it| !std::mem::replace(&mut is_placed[it.1.1], true)).collect();
                let depth = depth + usize::from(next.len() > 1);
                open.extend(next.iter().rev().map(|&(arrow, it)| (it.1, Some(arrow), depth)));
            }
        }
        order
    }
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub(super) fn show(
    ui: &mut Ui,
    definition: &OpenDefinition,
    document: &Document,
) -> Option<Target> {
    let graph = if definition.key.group == "quests" {
        Graph::of_quest(definition, document)
    } else {
        Graph::of_dialogue(document)
    };
    let (order, origin, colors) = (graph.order(), ui.cursor().min, ui.palette());
    let mut places = vec![Rect::ZERO; order.len()];
    for (row, &(number, _, depth)) in order.iter().enumerate() {
        places[number] = Rect::from_min_size(
            origin + vec2(INDENT * depth as f32, (SIZE.y + GAP) * row as f32),
            SIZE,
        );
    }

    let (painter, mut aside) = (ui.painter().clone(), vec![0.0; order.len()]);
    for (number, (from, to, label)) in graph.arrows.iter().enumerate() {
        let (start, end, stroke) = (places[*from], places[*to], Stroke::new(1.5, colors.dim_text));
        let (tip, toward, label_at) = if !order.iter().any(|it| it.1 == Some(number)) {
            // An arrow to a box that has its place already goes around on the right.
            let (from_side, tip) = (
                start.right_top() + vec2(0.0, 12.0 + aside[*from]),
                end.right_bottom() - vec2(0.0, 8.0),
            );
            let bend = vec2(24.0 + (tip.y - from_side.y).abs().sqrt() * 3.0, 0.0);
            let points = [from_side, from_side + bend, tip + bend, tip];
            painter.add(CubicBezierShape::from_points_stroke(
                points,
                false,
                Color32::TRANSPARENT,
                stroke,
            ));
            aside[*from] += 12.0;
            (tip, -Vec2::X, from_side + vec2(6.0, 0.0))
        } else {
            let (foot, is_indented) =
                (start.left_bottom() + vec2(INDENT / 2.0, 0.0), end.left() > start.left());
            let (tip, toward) = if is_indented {
                (end.left_center(), Vec2::X)
            } else {
                (pos2(foot.x, end.top()), Vec2::Y)
            };
            painter.line(vec![foot, pos2(foot.x, tip.y), tip], stroke);
            (tip, toward, end.left_top() + vec2(INDENT, -2.0))
        };
        let (back, side) = (tip - toward * 7.0, toward.rot90() * 4.0);
        painter.add(egui::Shape::convex_polygon(
            vec![tip, back + side, back - side],
            colors.dim_text,
            Stroke::NONE,
        ));
        painter.text(
            label_at,
            Align2::LEFT_BOTTOM,
            shortened(label, MAX_LABEL_CHARS),
            FontId::proportional(11.0),
            colors.accent,
        );
    }

    let mut clicked = None;
    for ((title, text, target), rect) in graph.boxes.into_iter().zip(places) {
        let response = ui.allocate_rect(rect, egui::Sense::click()).on_hover_text(&text);
        let (painter, rim) = (
            painter.with_clip_rect(rect),
            if response.hovered() { colors.accent } else { colors.border },
        );
        painter.rect(rect, 4, colors.raised, (1.0, rim), egui::StrokeKind::Inside);
        painter.text(
            rect.min + vec2(6.0, 3.0),
            Align2::LEFT_TOP,
            title,
            FontId::proportional(13.0),
            colors.strong_text(),
        );
        let text = painter.layout(
            shortened(&text, MAX_TEXT_CHARS),
            FontId::proportional(11.0),
            colors.text,
            SIZE.x - 12.0,
        );
        painter.galley(rect.min + vec2(6.0, 19.0), text, colors.text);
        clicked = clicked.or(response.clicked().then_some(target));
    }
    clicked
}
