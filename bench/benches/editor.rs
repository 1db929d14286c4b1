//! What a stroke in the editor costs on a large map, beside a small one.

use std::{fs, time::Duration};

use bevy::prelude::*;
use tickrealm::{
    editor::{Change, Cover, Edit, EditorRequest, Sculpt, height_column},
    prelude::*,
    tiles::MapCursor,
};
use tickrealm_bench::{Report, Samples, timed};

const SIDES: [usize; 2] = [128, 1_024];
const STROKES: u32 = 600;
const RADIUS: u8 = 4;
/// One tile in this many has a tree.
const TREE_SPACING: usize = 97;

struct Site {
    game: Harness,
    builder: TestClient,
    cursor: MapCursor,
    _folder: tempfile::TempDir,
}

impl Site {
    /// One drawn map, with heights, in one file.
    fn new(side: usize) -> Self {
        let row =
            |north: usize| {
                (0..side)
                    .map(|east| {
                        if (east * 7 + north * 31).is_multiple_of(TREE_SPACING) { 'T' } else { ',' }
                    })
                    .collect::<String>()
            };
        let rows: String = (0..side).rev().map(|north| format!("{:?},\n", row(north))).collect();
        let heights = format!("{:?},\n", height_column(Some(0.0)).repeat(side)).repeat(side);
        let text = format!(
            r#"(
            grounds: {{"grass": (), "sand": ()}}, props: {{"tree": (name: "Tree")}}, players: {{"player": (name: "Ada", start: (1, 0))}},
            legends: {{"land": (tiles: {{
                ',': (ground: "grass"), ':': (ground: "sand"), 'T': (ground: "grass", spawn: "tree"), 't': (ground: "sand", spawn: "tree"),
            }})}},
            maps: {{"land": (legend: "land", rows: [{rows}], heights: [{heights}])}})"#
        );
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("game.ron"), text).unwrap();
        let source = ContentSource::folder(folder.path());
        let mut game = Harness::new(move |app| {
            _ = app.add_plugins(GamePlugins::new(source.clone())).insert_resource(AllowEditing)
        });
        let builder = game.join("Ada");
        game.character(builder).insert(Operator);
        game.act(builder, EditorRequest::Look(Tile::new(64, 64)));
        game.ticks(5);
        let mut site = Self { game, builder, cursor: default(), _folder: folder };
        site.has_changed();
        site
    }

    fn has_changed(&mut self) -> bool {
        !self.game.client(self.builder).resource::<WorldMap>().changes(&mut self.cursor).is_empty()
    }

    /// Every frame of the client and the server, from the builder's action until their map shows it. Also the bytes sent.
    fn stroke(&mut self, number: u32, kind: &str) -> (Duration, u64) {
        let centre = Tile::new(10 + (number % 12 * 9) as i32, 10 + (number / 12 % 12 * 9) as i32);
        let (cover, map) = (
            Cover::Brush { centres: vec![centre], radius: RADIUS },
            self.game.server().resource::<WorldMap>(),
        );
        let is_grass = map.surface(centre).unwrap().ground == self.game.id("grass");
        let change = match kind {
            "paint" => {
                Change::Paint(cover, Some(self.game.id(if is_grass { "sand" } else { "grass" })))
            }
            "sculpt" => Change::Sculpt(cover, Sculpt::Raise(0.3)),
            _ => {
                let tree =
                    tickrealm::tiles::Placement { blueprint: self.game.id("tree"), facing: None };
                Change::Place(centre, map.placed(centre).is_none().then_some(tree))
            }
        };
        let received =
            |it: &Self| it.game.client(it.builder).resource::<ServerLink>().traffic().bytes_in;
        let before = received(self);
        let (time, frames) = timed(|| {
            self.game.act(self.builder, Edit { gesture: number, change });
            (1..=60).find(|_| {
                self.game.step();
                self.has_changed()
            })
        });
        assert!(frames.is_some(), "the stroke never came back");
        (time, received(self) - before)
    }
}

fn main() {
    let (mut sites, mut report) = (SIDES.map(Site::new), Report::new("editor"));
    for kind in ["paint", "sculpt", "place"] {
        let (mut times, mut bytes) = (SIDES.map(|_| Samples::default()), [0; 2]);
        for number in 0..STROKES {
            for side in [number as usize % 2, (number as usize + 1) % 2] {
                let (time, sent) = sites[side].stroke(number, kind);
                times[side].push(time);
                bytes[side] += sent;
            }
        }
        for (side, name) in ["small", "large"].into_iter().enumerate() {
            report = report
                .micros(&format!("{kind}_{name}_us"), times[side].median())
                .with(&format!("{kind}_{name}_bytes"), bytes[side] / u64::from(STROKES));
        }
        report = report
            .ratio(&format!("{kind}_ratio"), times[1].median(), times[0].median())
            .ratio(&format!("{kind}_ratio_of_means"), times[1].mean(), times[0].mean());
    }
    report.print();
}
