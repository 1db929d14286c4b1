//! The primitives that content builds mechanics from.

mod abilities;
mod effects;
mod events;
mod extending;
mod formulas;
mod item_data;
mod manual;
mod screens;
mod scripts;
mod slips;
mod stats;
mod statuses;

use crate::support::*;

/// The field with `groups`, and for each of `deeds` an ability that carries it out: `"0"`, `"1"` and so on. Those
/// that mention a target are aimed at any entity.
pub(crate) fn with_deeds(groups: &str, deeds: &[&str]) -> ContentSource {
    let ability = |(number, deed): (usize, &&str)| {
        let aim = if deed.to_lowercase().contains("target") { "Thing" } else { "Me" };
        format!(r#""{number}": (name: "Deed", on_bar: [], aim: {aim}, range: 20, then: [{deed}]),"#)
    };
    let abilities: String = deeds.iter().enumerate().map(ability).collect();
    field(&format!("({groups})")).with_file("deeds.ron", format!("(abilities: {{{abilities}}})"))
}

#[track_caller]
fn start(groups: &str, deeds: &[&str]) -> (TestGame, TestClient) {
    TestGame::start_from(with_deeds(groups, deeds))
}
