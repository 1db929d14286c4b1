//! `import map`, `import model` and `map`.

mod bridges;
mod classes;
mod edits;
mod figures;
mod heightmaps;
mod large_tiles;
mod layers;
mod lines;
mod models;
mod objects;
mod picture;
mod refusals;
mod samples;
mod worlds;

use std::{fs, path::PathBuf};

use serde_json::Value;
use tickrealm::prelude::*;

use crate::{release_1::assert_keeps_its_fields, support::Home};

impl Home {
    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn put(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), contents).unwrap();
    }

    fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    #[track_caller]
    fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.text_of(path);
        assert!(text.contains(old), "{text}");
        self.put(path, text.replace(old, new));
    }

    /// Imports into the folder `game`, and returns the report.
    #[track_caller]
    fn import(&self, kind: &str, file: &str) -> Value {
        let report = self.run(&["import", kind, file, "game", "--json"]);
        let report = serde_json::from_str(&report).unwrap();
        assert_keeps_its_fields(kind, &report);
        report
    }

    /// The message and the help of each problem that `check` finds in the folder `game`.
    fn problems(&self) -> Vec<String> {
        let report = self.command(&["check", "game", "--json"]).output().unwrap().stdout;
        let report: Value = serde_json::from_slice(&report).unwrap();
        let problems = report["problems"].as_array().unwrap().iter();
        problems.map(|it| format!("{} {}", it["message"], it["help"])).collect()
    }

    /// Loads the folder `game`, and joins it.
    #[track_caller]
    fn enter(&self) -> (Harness, TestClient) {
        let folder = self.at("game");
        let mut game = Harness::new(move |app| {
            app.add_plugins(GamePlugins::new(ContentSource::folder(&folder)));
        });
        let ada = game.join("Ada");
        (game, ada)
    }
}

/// A map of 4 by 3 tiles of 16 pixels, with a floor. Its tile 2 blocks by a property.
fn tmx(body: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="4" height="3" tilewidth="16" tileheight="16">
 <tileset firstgid="1" tilewidth="16" tileheight="16">
  <tile id="1"><properties><property name="Solid" type="bool" value="true"/></properties></tile>
 </tileset>
 {}{body}
</map>"#,
        layer(r#"name="Floor""#, "1,1,1,1,1,1,1,1,1,1,1,1")
    )
}

fn layer(attributes: &str, cells: &str) -> String {
    format!(
        r#"<layer {attributes} width="4" height="3"><data encoding="csv">{cells}</data></layer>"#
    )
}

/// The south-west corner of the world, with `#` for what cannot be walked on.
fn plan(game: &Harness, width: i32, height: i32) -> Vec<String> {
    let collision = game.server().resource::<Collision>();
    let key = |x, z| if collision.is_walkable(Tile::new(x, z)) { '.' } else { '#' };
    (0..height).rev().map(|z| (0..width).map(|x| key(x, z)).collect()).collect()
}

/// The plan and the report of [`tmx`] with this `body`.
#[track_caller]
fn plan_of(body: &str) -> (Vec<String>, Value) {
    let home = Home::new();
    home.put("yard.tmx", tmx(body));
    let report = home.import("map", "yard.tmx");
    (plan(&home.enter().0, 4, 3), report)
}

#[track_caller]
fn walk(game: &mut Harness, ada: TestClient, to: Tile, ends_on: Tile) {
    game.act(ada, Walk(to));
    game.tick_until(80, |it| it.seen::<Position>(ada).tile() == ends_on);
}

fn ignored(report: &Value) -> String {
    report["ignored"].to_string()
}

fn guessed(report: &Value) -> String {
    report["guessed"].to_string()
}
