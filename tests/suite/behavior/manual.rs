//! The examples of the manual are content that loads.

use super::*;

const PAGES: [&str; 3] = [
    include_str!("../../../docs/content/behavior.md"),
    include_str!("../../../docs/scripting.md"),
    include_str!("../../../docs/content/physics.md"),
];

fn examples<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn the_manuals_trees_machines_scripts_and_bodies_load() {
    for page in PAGES {
        let [ron] = examples(page, "ron").collect::<Vec<_>>()[..] else { panic!("one was due") };
        let content = examples(page, "rhai").fold(field(ron), |all, script| {
            all.with_file(script.split_whitespace().nth(1).unwrap(), script)
        });
        let mut game =
            Harness::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
        game.join("Ada");
    }
}
