//! Draws a dialogue or a quest as boxes and arrows.

use std::collections::VecDeque;

use tickrealm_ui::{
    egui::{self, Pos2, Rect, Stroke, Ui, pos2, vec2},
    prelude::*,
};

use super::form::{Document, Node};
use crate::{DefinitionKey, OpenDefinition};

const SIZE: egui::Vec2 = vec2(150.0, 66.0);
const GAP: egui::Vec2 = vec2(18.0, 46.0);
const MAX_LABEL_CHARS: usize = 22;
const MAX_TEXT_CHARS: usize = 70;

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

    /// The row of each box: how many arrows away it is from one that nothing leads to.
    fn rows(&self) -> Vec<usize> {
        let is_root = |number| number == 0 || self.arrows.iter().all(|it| it.1 != number);
        let mut rows: Vec<_> = (0..self.boxes.len()).map(|it| is_root(it).then_some(0)).collect();
        let mut open: VecDeque<_> = (0..rows.len()).filter(|&it| is_root(it)).collect();
        while let Some(from) = open.pop_front() {
            for &(_, to, _) in self.arrows.iter().filter(|it| it.0 == from) {
                if rows[to].is_none() {
                    rows[to] = rows[from].map(|it| it + 1);
                    open.push_back(to);
                }
            }
        }
        rows.into_iter().map(Option::unwrap_or_default).collect()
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
    let (rows, origin, colors) = (graph.rows(), ui.cursor().min, ui.palette());
    let count = |row, before: usize| rows[..before].iter().filter(|&&it| it == row).count() as f32;
    let widest = rows.iter().map(|&it| count(it, rows.len())).fold(0.0, f32::max);
    let place = |(number, &row)| {
        let column = count(row, number) + (widest - count(row, rows.len())) / 2.0;
        Rect::from_min_size(
            origin + (SIZE + GAP) * vec2(column, row as f32) + vec2(GAP.x, 0.0),
            SIZE,
        )
    };
    let places: Vec<_> = rows.iter().enumerate().map(place).collect();

    for (number, (from, to, label)) in graph.arrows.iter().enumerate() {
        let (start, end) = (places[*from].center_bottom(), places[*to].center_top());
        let bend = vec2(if end.y > start.y { 0.0 } else { SIZE.x * 0.8 }, GAP.y * 0.7);
        let points = [start, start + bend, pos2(end.x + bend.x, end.y - bend.y), end];
        let curve = egui::epaint::CubicBezierShape::from_points_stroke(
            points,
            false,
            egui::Color32::TRANSPARENT,
            Stroke::new(1.5, colors.dim_text),
        );
        let twins = graph.arrows[..number].iter().filter(|it| (it.0, it.1) == (*from, *to)).count();
        let at: Pos2 = curve.sample(0.7) - vec2(0.0, 12.0 * twins as f32);
        ui.painter().add(curve);
        ui.painter().add(egui::Shape::convex_polygon(
            vec![end, end + vec2(-4.0, -7.0), end + vec2(4.0, -7.0)],
            colors.dim_text,
            Stroke::NONE,
        ));
        tickrealm_ui::widgets::outlined_text(
            ui.painter(),
            at,
            egui::Align2::CENTER_BOTTOM,
            shortened(label, MAX_LABEL_CHARS),
            11.0,
            colors.on_black().accent,
        );
    }
    let mut clicked = None;
    for ((title, text, target), rect) in graph.boxes.into_iter().zip(places) {
        let response = ui.allocate_rect(rect, egui::Sense::click()).on_hover_text(&text);
        let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
        painter.rect(
            rect,
            4,
            colors.raised,
            (1.0, if response.hovered() { colors.accent } else { colors.border }),
            egui::StrokeKind::Inside,
        );
        painter.text(
            rect.min + vec2(6.0, 4.0),
            egui::Align2::LEFT_TOP,
            title,
            egui::FontId::proportional(13.0),
            colors.accent,
        );
        let text = painter.layout(
            shortened(&text, MAX_TEXT_CHARS),
            egui::FontId::proportional(11.0),
            colors.text,
            SIZE.x - 12.0,
        );
        painter.galley(rect.min + vec2(6.0, 22.0), text, colors.text);
        clicked = clicked.or(response.clicked().then_some(target));
    }
    clicked
}
