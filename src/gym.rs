//! Tasks for reinforcement learning, as content. `tickrealm gym` runs them; a server only loads them.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::Deserialize;

use crate::{content::Review, prelude::*};

/// Lets content define `gym_tasks`. It adds no system.
#[derive(Debug, Default)]
pub struct GymPlugin;

impl Plugin for GymPlugin {
    fn build(&self, app: &mut App) {
        app.declare_content::<GymTask>("gym_tasks")
            .declare_fields::<GymTask>()
            .declare_review("gym_tasks", review_verbs);
    }
}

/// Something for a new character to learn. Its conditions, effects and formulas are about that character.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct GymTask {
    /// What it asks for, in a sentence.
    #[serde(default)]
    pub description: String,
    /// Applied before an episode's first observation.
    #[serde(default)]
    pub setup: Effects,
    /// What the learner chooses from, by place in this list.
    pub actions: Vec<GymAction>,
    /// What the learner is shown, in this order.
    pub observations: Vec<GymObservation>,
    /// Each step is paid the amount by which this has risen.
    #[serde(default)]
    pub score: Formula<f64>,
    /// Each step is also paid this.
    #[serde(default)]
    pub reward: Formula<f64>,
    /// Ends the episode. If it is empty, only `tick_limit` does.
    #[serde(default)]
    pub done: Conditions,
    /// The ticks after which an episode is cut short.
    pub tick_limit: u32,
    /// How many ticks follow each action.
    #[serde(default = "one")]
    pub ticks_per_step: u32,
    /// Whether fixed steps keep the game's rate, as physics needs. Otherwise there is about one to a tick.
    #[serde(default)]
    pub fixed_steps: bool,
}

fn one() -> u32 {
    1
}

/// One of a task's choices.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GymAction {
    /// What the learner's program calls it.
    pub name: String,
    /// What the character does.
    pub does: GymMove,
    /// It is masked unless these hold.
    #[serde(default)]
    pub when: Conditions,
}

/// What a [`GymAction`] asks of the server, as a player could.
#[derive(Clone, Debug, Deserialize)]
pub enum GymMove {
    /// Nothing, so the character goes on with what it is doing.
    Wait,
    /// Walks so many tiles east and north.
    Step(i8, i8),
    /// Walks to a tile.
    WalkTo(Tile),
    /// Uses a verb on the nearest thing that offers it.
    Verb(String),
    /// The same, among the things of one blueprint.
    VerbOn(String, Id<Blueprint>),
    /// Uses a verb on a carried item.
    ItemVerb(String, Id<Item>),
    /// Uses one carried item on another.
    Combine(Id<Item>, Id<Item>),
    /// Uses a carried item on the nearest thing of a blueprint.
    UseItemOn(Id<Item>, Id<Blueprint>),
    /// Takes the choice with this label in whatever is open, or the untargeted ability of this name.
    Choose(String),
}

/// A part of what a learner is shown.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GymObservation {
    /// What the learner's program calls it.
    pub name: String,
    /// Where its numbers come from.
    pub reads: GymReading,
}

/// The source of a [`GymObservation`].
#[derive(Clone, Deserialize)]
pub enum GymReading {
    /// A formula, held between a least and a most.
    Number(Formula<f64>, f32, f32),
    /// 1 if the conditions hold, or else 0.
    Holds(Conditions),
    /// 1 while the character is walking, working, fighting or has something open, or else 0.
    Busy,
    /// Three numbers for the nearest thing of a blueprint: 1 if there is one, and how far east and north it is.
    Nearest(Id<Blueprint>),
}

impl ContentKind for GymTask {
    const NAME: &str = "gym task";
}

impl Section for GymTask {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("tick_limit", self.tick_limit, 1..=1_000_000);
        check.within("ticks_per_step", self.ticks_per_step, 1..=1_000);
        check_names(check, "actions", self.actions.iter().map(|it| &it.name));
        check_names(check, "observations", self.observations.iter().map(|it| &it.name));
        let never_waits = |it: &GymAction| !matches!(it.does, GymMove::Wait) || !it.when.is_empty();
        if self.actions.iter().all(never_waits) {
            check.fail("actions", "a task needs an action that is never masked");
            check.suggest(r#"add `(name: "wait", does: Wait)`"#);
        }
        if self.score.fixed().is_some() && self.reward.fixed() == Some(0.0) {
            check.fail("", "this task never pays anything");
            check.suggest("give it a `reward`, or a `score` that is a formula");
        }
        for GymObservation { name, reads } in &self.observations {
            if let GymReading::Number(_, least, most) = reads
                && !(least.is_finite() && most.is_finite() && least < most)
            {
                let message = format!("the bounds of `{name}` must be finite, and the least first");
                check.fail(&format!("{name:?}"), message);
            }
        }
    }
}

fn check_names<'a>(
    check: &mut Check,
    field: &str,
    names: impl ExactSizeIterator<Item = &'a String>,
) {
    const MOST: usize = 1_000;
    if !(1..=MOST).contains(&names.len()) {
        check.fail(field, format!("a task has 1 to {MOST} `{field}`"));
    }
    let mut seen = BTreeSet::new();
    for name in names.filter(|&it| !seen.insert(it)) {
        check.fail(&format!("{name:?}"), format!("two `{field}` have the name `{name}`"));
    }
}

/// Verbs are not content, so only a launched world knows them.
fn review_verbs(review: &mut Review) {
    let world = review.world();
    let of_things: Vec<_> = world.get_resource().into_iter().flat_map(Verbs::names).collect();
    let of_items: Vec<_> = world.get_resource().into_iter().flat_map(ItemVerbs::names).collect();
    for (id, task) in review.content().iter::<GymTask>() {
        for (index, action) in task.actions.iter().enumerate() {
            let (sort, verb, known) = match &action.does {
                GymMove::Verb(verb) | GymMove::VerbOn(verb, _) => ("verb", verb, &of_things),
                GymMove::ItemVerb(verb, _) => ("item verb", verb, &of_items),
                _ => continue,
            };
            let place = review.place(id, &["actions", &index.to_string(), "does"]);
            review.one_of(place, sort, verb, known);
        }
    }
}
