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
    /// What it asks for, in a sentence. `tickrealm gym` lists it.
    #[serde(default)]
    pub description: String,
    /// Effects before an episode's first observation. If they refuse, the reset fails.
    #[serde(default)]
    pub setup: Effects,
    /// The 1 to 1,000 actions that the learner chooses from, by their place in this list. One must be a `Wait` with no
    /// `when`.
    pub actions: Vec<GymAction>,
    /// The 1 to 1,000 observations that the learner is shown, in this order.
    pub observations: Vec<GymObservation>,
    /// A formula. Each step is paid the amount by which it has risen. The default is 0.
    #[serde(default)]
    pub score: Formula<f64>,
    /// A formula. Each step is also paid its value. The default is 0, and a task needs this or a `score`.
    #[serde(default)]
    pub reward: Formula<f64>,
    /// Conditions that end the episode, tested after each tick. With none, only `tick_limit` ends it.
    #[serde(default)]
    pub done: Conditions,
    /// The ticks after which an episode is cut short.
    pub tick_limit: u32,
    /// How many ticks follow each action.
    #[serde(default = "one")]
    pub ticks_per_step: u32,
    /// Whether to keep the game's `clocks.step_hz`, which physics needs. Otherwise there is about one fixed step to a
    /// tick.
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
    /// Conditions. The action is masked, which means unavailable, unless they hold.
    #[serde(default)]
    pub when: Conditions,
}

/// What an action has the character do, as a player could. An action is masked while what it needs is missing.
/// "Nearest" is among the things within `view.actors` tiles.
#[derive(Clone, Debug, Deserialize)]
pub enum GymMove {
    /// Nothing, so the character goes on with what it is doing.
    Wait,
    /// Walks so many tiles east and north, each from -128 to 127, as in `Step(1, -1)`. It needs a walkable tile there.
    Step(i8, i8),
    /// Walks to a tile, as in `WalkTo(2, 3)`. The tile must be walkable, and on the character's floor.
    WalkTo(Tile),
    /// Uses a verb on the nearest thing that offers it, as in `Verb("items.take")`. It needs such a thing.
    Verb(String),
    /// Uses a verb on the nearest thing of a blueprint that offers it, as in `VerbOn("combat.attack", "goblin")`. It
    /// needs such a thing.
    VerbOn(String, Id<Blueprint>),
    /// Uses a verb on a carried item, as in `ItemVerb("combat.consume", "bread")`. It needs the item, which must offer
    /// the verb.
    ItemVerb(String, Id<Item>),
    /// Uses one carried item on another, as in `Combine("tinderbox", "logs")`. It needs both.
    Combine(Id<Item>, Id<Item>),
    /// Uses a carried item on the nearest thing of a blueprint, as in `UseItemOn("raw_minnow", "campfire")`. It needs
    /// both.
    UseItemOn(Id<Item>, Id<Blueprint>),
    /// Takes the offer with this label, as in `Choose("Show me the ropes.")`: an answer, a recipe, a button, a
    /// purchase, or an ability that needs no target. It needs such an offer.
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

/// Where the numbers of an observation come from.
#[derive(Clone, Deserialize)]
pub enum GymReading {
    /// A formula, clamped between a least and a most, as in `Number("health / max_health", 0, 1)`.
    Number(Formula<f64>, f32, f32),
    /// 1 if the conditions hold, or else 0, as in `Holds([Wears("cap")])`.
    Holds(Conditions),
    /// 1 while the character is walking, working, fighting or has something open, or else 0.
    Busy,
    /// Three numbers for the nearest thing of a blueprint that is neither used up nor dead, as in `Nearest("goblin")`.
    /// `NAME.seen` is 1, and `NAME.east` and `NAME.north` say how far away it is. All are 0 if there is none.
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
