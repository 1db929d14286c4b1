//! Finds `InState` conditions that name an unknown state, and `Goto` nodes whose tile is not walkable.

use std::collections::BTreeSet;

use tickrealm_content::Review;
use tickrealm_tiles::prelude::*;

use crate::{machine::Machine, tree::Tree};

pub(crate) fn review_behaviors(review: &mut Review) {
    let machines = review.content().iter::<Machine>();
    let states: BTreeSet<_> =
        machines.flat_map(|it| it.1.states.keys()).map(String::as_str).collect();
    let known: Vec<_> = states.iter().copied().collect();
    for test in review.mentions("InState") {
        if let Some(name) = test.string.filter(|it| !states.contains(it)) {
            let help = review.suggestion(name, &known, "add it to the `states` of a machine");
            review.report(test.place, format!("no machine has the state `{name}`"), help);
        }
    }

    let collision = review.world().resource::<Collision>();
    for walk in review.mentions("Goto").iter().filter(|it| it.owner::<Tree>().is_some()) {
        if Tile::from_numbers(&walk.numbers).is_some_and(|it| !collision.is_walkable(it)) {
            review.report(walk.place, "nobody can stand where this leads", "name a walkable tile");
        }
    }
}
