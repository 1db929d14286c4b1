//! Rows as each format has them, for each key of state. `tests/fixtures/format-1/README.md` says what a failure means.

use std::{
    collections::BTreeSet,
    fs,
    sync::{Arc, Mutex},
};

use tickrealm::core::wire::{ContentNames, DeclaredState, SerdeContext};

use super::{format_1::fixture, *};

/// Knows whatever name it is asked for.
#[derive(Default)]
struct AnyContent(Mutex<Vec<String>>);

impl ContentNames for AnyContent {
    fn index(&self, _: &'static str, name: &str) -> Option<u32> {
        let mut names = self.0.lock().unwrap();
        if !names.iter().any(|it| it == name) {
            names.push(name.to_owned());
        }
        names.iter().position(|it| it == name).map(|at| at as u32)
    }

    fn name(&self, _: &'static str, index: u32) -> Option<String> {
        self.0.lock().unwrap().get(index as usize).cloned()
    }
}

/// Its names and values, in any order.
fn words(text: &str) -> BTreeSet<&str> {
    text.split(|it| "()[]{},:".contains(it)).filter(|it| !it.is_empty()).collect()
}

#[test]
fn a_frozen_row_of_each_key_is_read_whole() {
    let game = Harness::new(|app| _ = app.add_plugins(GamePlugins::new(field(""))));
    let parts = game.server().resource::<DeclaredState>();
    let spelling = SerdeContext {
        content: Some(Arc::new(AnyContent::default())),
        entities: Some(game.server().resource::<EntityIndex>().names().clone()),
        tick_shift: 0,
    };

    let files = ["rows.txt", "../format-2/rows.txt", "../format-4/rows.txt"];
    let rows = files.map(|it| fs::read_to_string(fixture(it)).unwrap()).concat();
    let mut unseen: BTreeSet<_> = parts.keys().copied().collect();
    for row in rows.lines() {
        let [key, version, text] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}: a key, a version and a text were due")
        };
        let part = parts.get(key).unwrap_or_else(|| panic!("`{key}` is no longer declared"));
        let version = version.parse().unwrap();
        let again = spelling.scope(|| part.to_text(&part.from_text(version, text)?));
        let again = again.unwrap_or_else(|why| panic!("{row}: {why}"));
        // Serde passes over a field that it does not know, so a rename would go unnoticed.
        if version == part.version() {
            assert!(words(text).is_subset(&words(&again)), "{row} became {again}");
            unseen.remove(key);
        }
    }
    assert!(unseen.is_empty(), "add a row of the latest version for each of {unseen:?}");
}
