//! The manual's reference, which is made from the engine's types.
//!
//! Names and types come from a running game. Meanings, defaults and ranges come from the source.

mod links;
mod pages;
mod source;
mod values;

use std::{env, fs, path::Path};

use self::{pages::Reference, source::Source};
use crate::support::*;

#[test]
fn the_reference_is_whole_and_says_what_the_source_does() {
    let game = Harness::new(|app| _ = app.add_plugins(GamePlugins::new(field(""))));
    let source = Source::read(Path::new("."));
    let mut reference = Reference::new(game.server(), &source);
    let pages = reference.pages();
    for (name, due) in &pages {
        let path = Path::new("docs/reference").join(name);
        if env::var_os("TICKREALM_WRITE_FIXTURES").is_some() {
            fs::write(&path, due).unwrap();
        }
        let page = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(
            page == *due,
            "{path:?} is stale. Run `TICKREALM_WRITE_FIXTURES=1 scripts/test the_reference`."
        );
    }
    let faults = Vec::from_iter(reference.faults);
    assert!(faults.is_empty(), "{} things need a comment:\n{}", faults.len(), faults.join("\n"));
}
