//! Effects that follow from a happening, from the clock, or from using an object.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Happening, dialogue::carry_out_anchored, reachable::Reachable};

#[derive(Deserialize)]
struct Trigger {
    on: Option<Happening>,
    /// Fires for every player, on each tick whose number is a multiple of this.
    every: Option<u32>,
    #[serde(default)]
    when: Conditions,
    then: Effects,
    /// At most once for each character.
    #[serde(default)]
    once: bool,
}

impl ContentKind for Trigger {
    const NAME: &str = "trigger";
}

impl Section for Trigger {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least("every", self.every.unwrap_or(1), 1);
        if self.on.is_some() == self.every.is_some() {
            check.fail("then", "a trigger needs either `on` or `every`");
        }
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
struct FiredOnce(BTreeSet<Id<Trigger>>);

pub(crate) fn fire_on(world: &mut World, player: Entity, happening: &Happening, content: &Content) {
    fire(world, player, content, |trigger| trigger.on.as_ref() == Some(happening));
}

pub(crate) fn fire_periodic(world: &mut World, player: Entity, content: &Content) {
    let now = world.resource::<CurrentTick>().0;
    fire(world, player, content, |trigger| {
        trigger.every.is_some_and(|ticks| now.is_multiple_of(ticks.into()))
    });
}

fn fire(world: &mut World, player: Entity, content: &Content, is_due: impl Fn(&Trigger) -> bool) {
    for (id, trigger) in content.iter::<Trigger>().filter(|(_, trigger)| is_due(trigger)) {
        let has_fired = world.get::<FiredOnce>(player).is_some_and(|fired| fired.0.contains(&id));
        if has_fired || !trigger.when.hold(world, player) {
            continue;
        }
        // The player did not ask for this, so they are not told of a refusal.
        _ = Plan::carry_out(world, player, |plan| {
            if trigger.once {
                plan.then(move |player| {
                    _ = player.entry::<FiredOnce>().or_default().get_mut().0.insert(id)
                });
            }
            trigger.then.stage(plan)
        });
    }
}

/// The happenings that triggers wait for.
pub(crate) fn awaited(content: &Content) -> impl Iterator<Item = &Happening> {
    content.iter::<Trigger>().filter_map(|it| it.1.on.as_ref())
}

/// The ids of the triggers that `happening` sets off.
pub(crate) fn listeners<'a>(happening: &Happening, content: &'a Content) -> Vec<&'a str> {
    let triggers = content.iter::<Trigger>().filter(|(_, it)| it.on.as_ref() == Some(happening));
    triggers.map(|(id, _)| content.id_text(id)).collect()
}

fn review_triggers(review: &mut Review) {
    let (content, possible) = (review.content(), Reachable::new(review));
    for (id, trigger) in content.iter::<Trigger>() {
        if let Some((why, help)) =
            trigger.on.as_ref().and_then(|on| possible.why_impossible(review, on, None))
        {
            let message = format!("trigger `{}` never fires: {why}", content.id_text(id));
            review.report(review.place(id, &["on"]), message, help);
        }
    }
}

/// Effect: reports the happening `Timer(label)` after some ticks.
#[derive(Clone, Deserialize)]
struct StartTimer(String, u32);

impl Effect for StartTimer {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (Self(label, ticks), now) = (self.clone(), *plan.world().resource::<CurrentTick>());
        plan.then(move |subject| {
            subject.entry::<Timers>().or_default().get_mut().start(label, now, ticks)
        });
        Ok(())
    }

    fn new_key(&self, subject: EntityRef) -> Option<&str> {
        let mut labels = subject.get::<Timers>().into_iter().flat_map(Timers::labels);
        labels.all(|label| label != self.0).then_some(self.0.as_str())
    }
}

/// The menu label of an object that has `on_use`.
#[derive(Deserialize)]
#[serde(transparent)]
struct UseVerb(String);

impl Section for UseVerb {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.0));
    }
}

/// What using an object does. The first outcome whose conditions hold is run.
#[derive(Deserialize)]
#[serde(transparent)]
struct OnUse(Vec<Outcome>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Outcome {
    #[serde(default)]
    when: Conditions,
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
    app.declare_content::<Trigger>("triggers")
        .declare_fields::<Trigger>()
        .declare_review("triggers", review_triggers)
        .declare_section::<UseVerb>("use_verb")
        .declare_section::<OnUse>("on_use")
        .declare_state::<FiredOnce>("story.fired_once")
        .declare_effect::<StartTimer>("StartTimer")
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
        let outcome = outcomes.iter().find(|outcome| outcome.when.hold(world, actor));
        let outcome = outcome.ok_or(Refusal::new("Nothing happens."))?;
        let anchor = world.get(target).copied();
        carry_out_anchored(world, actor, anchor, |plan| outcome.then.stage(plan))?;
    }
    Ok(Progress::Done)
}
