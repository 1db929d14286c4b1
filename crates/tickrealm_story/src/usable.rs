//! Objects that do something when they are used.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::dialogue::{carry_out_anchored, hold_at};

/// A word for its menu, such as `"Search"`. Choosing it carries out `on_use`.
#[derive(Deserialize)]
#[serde(transparent)]
struct UseVerb(String);

impl Section for UseVerb {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.0));
    }
}

/// What using it does: the first outcome whose conditions hold. If none holds, the player is told "Nothing happens.",
/// and it does not count as an `Interact`. It needs a `use_verb`.
#[derive(Deserialize)]
#[serde(transparent)]
struct OnUse(Vec<Outcome>);

/// One thing that can happen when a player uses an object.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Outcome {
    /// The outcome is chosen only if these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// Its effects. The player is the subject, and the object is the target.
    then: Effects,
}

impl Section for OnUse {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        if check.sibling::<UseVerb>().is_none() {
            check.fail("then", "`on_use` needs a `use_verb` beside it, for the menu");
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let verb =
        Verb::new("story.use_object", "Uses an object, running its `on_use` effects.", |it| {
            Some(&it.section::<UseVerb>()?.0)
        });
    app.declare_section::<UseVerb>("use_verb")
        .declare_section::<OnUse>("on_use")
        .declare_verb(verb, use_object);
}

fn use_object(
    In(Attempt { actor, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    let content = world.resource::<Content>().clone();
    // An object with no `on_use` exists for triggers and goals. Using it must succeed, since a refused use is not
    // reported to them.
    if let Some(OnUse(outcomes)) = content.of_entity::<OnUse>(world.entity(target)) {
        let anchor = world.get(target).copied();
        let outcome = outcomes.iter().find(|outcome| hold_at(&outcome.when, world, actor, anchor));
        let outcome = outcome.ok_or(Refusal::new("Nothing happens."))?;
        carry_out_anchored(world, actor, anchor, |plan| outcome.then.stage(plan))?;
    }
    Ok(Progress::Done)
}
