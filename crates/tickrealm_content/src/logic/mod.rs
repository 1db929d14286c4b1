//! Conditions and effects, with which content tests a character and changes the world.

mod arguments;
mod basic;
mod context;
mod control;
mod event;
mod follow_up;
mod on_component;
mod plan;
mod procedure;
mod registry;
mod review;
mod schedule;
mod scope;

use std::sync::Arc;

use bevy::{
    ecs::{component::Mutable, query::ReadOnlyQueryData},
    prelude::*,
};
use serde::{Deserialize, de::DeserializeOwned};
use tickrealm_core::prelude::*;

pub use self::{
    arguments::WordError,
    context::{ContextItem, EffectContext, ItemMarks},
    event::{AwaitedEvents, GameEvent},
    plan::Plan,
    schedule::After,
    scope::{DefaultTarget, Scope},
};
pub(crate) use self::{
    arguments::is_reading_arguments,
    registry::{LogicRegistry, LogicUse, record_check, take_uses, to_serde_error},
};
use self::{
    on_component::{ComponentCondition, ComponentEffect},
    registry::{LogicNode, Reader},
};
use crate::schema::{report_duplicate_key, schema};
use crate::{Check, Term};

/// A question about a subject, such as `HasItem(item: "coins", count: 5)`.
///
/// Implement either `holds` or `holds_in`.
pub trait Condition: Send + Sync + 'static {
    /// Whether it is true of `subject`.
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        self.holds_in(&Scope::new(world, subject))
    }

    /// The same, for a condition that needs more than its subject, such as one with a formula.
    fn holds_in(&self, scope: &Scope) -> bool {
        self.holds(scope.world(), scope.subject())
    }

    /// Removes from `subjects` some or all of those of which it is false. Behavior trees call this in each tick with
    /// many mobs at once, and skip those for which nothing in their tree could happen.
    fn narrow(&self, _world: &World, _subjects: &mut Vec<Entity>) {}

    /// Reports what its types cannot rule out, wherever content writes it. It runs when all content is parsed.
    fn check(&self, _check: &mut Check) {}
}

/// A change, such as `GiveItem(item: "coins", count: 5)`.
pub trait Effect: Send + Sync + 'static {
    /// Adds the change to `plan`, or refuses. Nothing happens unless every effect of the plan agrees.
    fn stage(&self, plan: &mut Plan) -> Verdict;

    /// Reports what its types cannot rule out, and marks its [texts](Check::translatable), wherever content writes
    /// it. It runs when all content is parsed.
    fn check(&self, _check: &mut Check) {}

    /// Removes from `subjects` some or all of those to which it would do nothing. See [`Condition::narrow`].
    fn narrow(&self, _world: &World, _subjects: &mut Vec<Entity>) {}

    /// How many entities it spawns. This counts toward a script's limit.
    fn spawns(&self) -> u32 {
        0
    }

    /// The name of the flag or timer that it adds to `subject`, unless the subject has it already. This
    /// counts toward a script's limit.
    fn new_key(&self, _subject: EntityRef) -> Option<&str> {
        None
    }
}

/// Keeps those of `subjects` that have the components `D` and pass `test`. It suits [`Condition::narrow`].
pub fn retain_matching<D: ReadOnlyQueryData>(
    world: &World,
    subjects: &mut Vec<Entity>,
    mut test: impl FnMut(D::Item<'_, '_>) -> bool,
) {
    // There is no query for a component that no entity has ever had, even if it is optional.
    if let Some(query) = world.try_query::<D>() {
        let query = query.query_manual(world);
        subjects.retain(|&it| query.get_inner(it).is_ok_and(&mut test));
    }
}

/// A list of conditions, which holds if all of them do.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Conditions(Vec<LogicNode<dyn Condition>>);

impl Conditions {
    /// Adds `condition` to the list.
    #[must_use]
    pub fn and(mut self, condition: impl Condition) -> Self {
        self.0.push(LogicNode(Arc::new(condition)));
        self
    }

    /// Whether the list is empty, and so always holds.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether all are true of `subject`.
    pub fn hold(&self, world: &World, subject: Entity) -> bool {
        let subject = world.get_entity(subject);
        subject.is_ok_and(|subject| self.holds(world, subject))
    }
}

impl Condition for Conditions {
    fn holds_in(&self, scope: &Scope) -> bool {
        self.0.iter().all(|node| node.0.holds_in(scope))
    }

    fn narrow(&self, world: &World, subjects: &mut Vec<Entity>) {
        self.0.iter().for_each(|node| node.0.narrow(world, subjects));
    }
}

/// A list of effects, which happen all together or not at all. Use it as a field of a section.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Effects(Vec<LogicNode<dyn Effect>>);

impl Effects {
    /// Adds `effect` to the list.
    #[must_use]
    pub fn and(mut self, effect: impl Effect) -> Self {
        self.0.push(LogicNode(Arc::new(effect)));
        self
    }

    /// Whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Effect for Effects {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        self.0.iter().try_for_each(|node| node.0.stage(plan))
    }

    fn narrow(&self, world: &World, subjects: &mut Vec<Entity>) {
        if let [only] = &self.0[..] {
            only.0.narrow(world, subjects);
        }
    }
}

/// Declares conditions and effects. Content writes each like an enum variant.
pub trait DeclareWord {
    /// Lets content write the condition `C` as `name`.
    fn declare_condition<C: Condition + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// Lets content write the effect `E` as `name`.
    fn declare_effect<E: Effect + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;

    /// Declares the condition `name`, with an argument `A`. It is true if the subject has a `C` and `holds`
    /// returns true. If `A` is `()`, content writes just the name.
    fn declare_condition_on<C: Component, A: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        holds: fn(&C, &A) -> bool,
    ) -> &mut Self;

    /// Declares the effect `name`, with an argument `A`. It calls `change` on the subject's `C`, and
    /// refuses if the subject has none. If `A` is `()`, content writes just the name.
    fn declare_effect_on<
        C: Component<Mutability = Mutable>,
        A: DeserializeOwned + Send + Sync + 'static,
    >(
        &mut self,
        name: &'static str,
        change: fn(&mut C, &A),
    ) -> &mut Self;

    /// Lets formulas read `term` as `name`. Scripts get it as a method of entities.
    fn declare_term(&mut self, name: &'static str, term: Term) -> &mut Self;

    /// Lets content wait for the [`GameEvent`] `name`. `values` are the names that formulas can read from `event`.
    fn declare_event(&mut self, name: &'static str, values: &'static [&'static str]) -> &mut Self;
}

impl DeclareWord for App {
    fn declare_condition<C: Condition + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        add_condition(self, name, Reader::new(|node: C| Arc::new(node) as Arc<dyn Condition>))
    }

    fn declare_effect<E: Effect + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        add_effect(self, name, Reader::new(|node: E| Arc::new(node) as Arc<dyn Effect>))
    }

    fn declare_condition_on<C: Component, A: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        holds: fn(&C, &A) -> bool,
    ) -> &mut Self {
        let make = move |argument: A| {
            Arc::new(ComponentCondition { holds, argument }) as Arc<dyn Condition>
        };
        add_condition(self, name, Reader::new(make))
    }

    fn declare_effect_on<
        C: Component<Mutability = Mutable>,
        A: DeserializeOwned + Send + Sync + 'static,
    >(
        &mut self,
        name: &'static str,
        change: fn(&mut C, &A),
    ) -> &mut Self {
        let make = move |it: A| {
            Arc::new(ComponentEffect { change, argument: Arc::new(it) }) as Arc<dyn Effect>
        };
        add_effect(self, name, Reader::new(make))
    }

    fn declare_term(&mut self, name: &'static str, term: Term) -> &mut Self {
        if schema(self).logic.terms.insert(name, term).is_some() {
            report_duplicate_key(self, name, "terms".to_owned());
        }
        self
    }

    fn declare_event(&mut self, name: &'static str, values: &'static [&'static str]) -> &mut Self {
        if schema(self).logic.events.insert(name, values).is_some() {
            report_duplicate_key(self, name, "events".to_owned());
        }
        self
    }
}

fn add_condition<'a>(
    app: &'a mut App,
    name: &'static str,
    reader: Reader<dyn Condition>,
) -> &'a mut App {
    if schema(app).logic.conditions.insert(name, reader).is_some() {
        report_duplicate_key(app, name, "conditions".to_owned());
    }
    app
}

fn add_effect<'a>(app: &'a mut App, name: &'static str, reader: Reader<dyn Effect>) -> &'a mut App {
    if schema(app).logic.effects.insert(name, reader).is_some() {
        report_duplicate_key(app, name, "effects".to_owned());
    }
    app
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<scope::DiceCount>()
        .init_resource::<follow_up::Nesting>()
        .init_resource::<AwaitedEvents>()
        .add_plugins((basic::plugin, control::plugin, procedure::plugin, schedule::plugin));
}
