//! Lists of what a status or a veto forbids.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::{HARM, RETALIATE};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::DeclaredActions;
use tickrealm_items::prelude::*;
use tickrealm_tiles::{MOVE, prelude::*};

use crate::{Ability, status::StatusRules, veto::Veto};

/// Names of verbs and actions. One that ends in `*` stands for all that start with the rest. `"*"` alone stands for
/// every verb and for moving, but for no action, so that it never keeps a player from chatting or leaving.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Restriction(Vec<String>);

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

impl Restriction {
    /// Whether it forbids the verb or action `name`.
    pub fn covers(&self, name: &str, is_action: bool) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name) && !(is_action && pattern == "*"))
    }

    /// Reports the names that stand for nothing. Each list comes with its [place](Review::place).
    pub fn review<'a>(lists: Vec<(&'a str, &Self)>, review: &mut Review<'a>) {
        let (world, content) = (review.world(), review.content());
        let abilities: Vec<_> =
            content.iter::<Ability>().flat_map(|(id, it)| it.guard_names(id, content)).collect();
        let actions = world.resource::<DeclaredActions>();
        let known: Vec<&str> = (actions.names().chain(actions.guarded_names()))
            .chain(world.resource::<Verbs>().names())
            .chain(world.get_resource::<ItemVerbs>().into_iter().flat_map(ItemVerbs::names))
            .chain([HARM, MOVE, RETALIATE])
            .map(|it| it as &str)
            .chain(abilities.iter().map(String::as_str))
            .collect();
        for (place, restriction) in lists {
            for pattern in
                restriction.0.iter().filter(|&it| !known.iter().any(|name| matches(it, name)))
            {
                let at =
                    place.find(pattern.as_str()).map_or(place, |at| &place[at..at + pattern.len()]);
                review.one_of(at, "verb or action", pattern, &known);
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_review("restrictions", review_restrictions);
}

fn review_restrictions(review: &mut Review) {
    let content = review.content();
    let statuses =
        content.iter::<StatusRules>().map(|(id, it)| (review.place(id, &["forbids"]), &it.forbids));
    let vetoes =
        content.iter::<Veto>().map(|(id, it)| (review.place(id, &["forbids"]), &it.forbids));
    Restriction::review(statuses.chain(vetoes).collect(), review);
}
