use include_dir::{Dir, include_dir};

use crate::prelude::*;

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// The starter game, as `assets/` held it when the program was built.
pub fn starter_content() -> ContentSource {
    add_folder(ContentSource::default(), &ASSETS)
}

fn add_folder(source: ContentSource, folder: &Dir) -> ContentSource {
    let source = folder
        .files()
        .filter(|file| {
            file.path().extension().is_some_and(|it| it == "ron" || it == "rhai" || it == "po")
        })
        .fold(source, |source, file| {
            source.with_file(file.path().to_string_lossy(), file.contents())
        });
    folder.dirs().fold(source, add_folder)
}
