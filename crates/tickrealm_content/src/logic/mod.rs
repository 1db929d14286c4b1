//! Conditions and effects: the words with which content asks about a character and changes the world.

mod arguments;
mod basic;
mod on_component;
mod plan;
mod review;
mod words;

use std::sync::Arc;

use bevy::{ecs::component::Mutable, prelude::*};
use serde::{Deserialize, de::DeserializeOwned};
use tickrealm_core::prelude::*;

pub use self::{arguments::WordError, plan::Plan};
pub(crate) use self::{basic::plugin, words::Vocabulary};
use self::{
    on_component::{Change, Test},
    words::{Reader, Word},
};
use crate::schema::{schema, taken};

/// A question about a subject, such as `HasItem(item: "coins", count: 5)`.
pub trait Condition: Send + Sync + 'static {
    /// Whether it is true of `subject`.
    fn holds(&self, world: &World, subject: EntityRef) -> bool;
}

/// A change, such as `GiveItem(item: "coins", count: 5)`.
pub trait Effect: Send + Sync + 'static {
    /// Adds the change to `plan`, or refuses. Nothing happens unless every effect of the plan agrees.
    fn stage(&self, plan: &mut Plan) -> Verdict;

    /// How many entities it spawns. Scripts are held to a limit.
    fn spawns(&self) -> u32 {
        0
    }

    /// The name of the flag or timer that it adds to `subject`, unless that has it already. Scripts are
    /// held to a limit.
    fn new_key(&self, _subject: EntityRef) -> Option<&str> {
        None
    }
}

/// A list of conditions, all of which must hold. Use it as a field of a section.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Conditions(Vec<Word<dyn Condition>>);

impl Conditions {
    /// Adds `condition` to the list.
    #[must_use]
    pub fn and(mut self, condition: impl Condition) -> Self {
        self.0.push(Word(Arc::new(condition)));
        self
    }

    /// Whether the list is empty, and so always holds.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether all are true of `subject`.
    pub fn hold(&self, world: &World, subject: Entity) -> bool {
        let subject = world.get_entity(subject);
        subject.is_ok_and(|subject| self.0.iter().all(|word| word.0.holds(world, subject)))
    }
}

/// A list of effects, which happen all together or not at all. Use it as a field of a section.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Effects(Vec<Word<dyn Effect>>);

impl Effects {
    /// Adds `effect` to the list.
    #[must_use]
    pub fn and(mut self, effect: impl Effect) -> Self {
        self.0.push(Word(Arc::new(effect)));
        self
    }

    /// Whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Effect for Effects {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        self.0.iter().try_for_each(|word| word.0.stage(plan))
    }
}

/// Adds words to the language of content. Content writes a word as it would a variant of an enum.
pub trait DeclareWord {
    /// Lets content write the condition `C` as `name`.
    fn declare_condition<C: Condition + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// Lets content write the effect `E` as `name`.
    fn declare_effect<E: Effect + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;

    /// Lets content write `name` with an argument `A`, for a condition that holds when the subject has a `C`
    /// and `holds` says so. With `()` for `A` it is written alone.
    fn declare_condition_on<C: Component, A: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        holds: fn(&C, &A) -> bool,
    ) -> &mut Self;

    /// Lets content write `name` with an argument `A`, for an effect that does `change` to the subject's `C`,
    /// and refuses if it has none. With `()` for `A` it is written alone.
    fn declare_effect_on<
        C: Component<Mutability = Mutable>,
        A: DeserializeOwned + Send + Sync + 'static,
    >(
        &mut self,
        name: &'static str,
        change: fn(&mut C, &A),
    ) -> &mut Self;
}

impl DeclareWord for App {
    fn declare_condition<C: Condition + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        add_condition(self, name, Reader::new(|word: C| Arc::new(word) as Arc<dyn Condition>))
    }

    fn declare_effect<E: Effect + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        add_effect(self, name, Reader::new(|word: E| Arc::new(word) as Arc<dyn Effect>))
    }

    fn declare_condition_on<C: Component, A: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        holds: fn(&C, &A) -> bool,
    ) -> &mut Self {
        let make = move |argument: A| Arc::new(Test { holds, argument }) as Arc<dyn Condition>;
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
        let make =
            move |it: A| Arc::new(Change { change, argument: Arc::new(it) }) as Arc<dyn Effect>;
        add_effect(self, name, Reader::new(make))
    }
}

fn add_condition<'a>(
    app: &'a mut App,
    name: &'static str,
    reader: Reader<dyn Condition>,
) -> &'a mut App {
    if schema(app).vocabulary.conditions.insert(name, reader).is_some() {
        taken(app, name, "conditions".to_owned());
    }
    app
}

fn add_effect<'a>(app: &'a mut App, name: &'static str, reader: Reader<dyn Effect>) -> &'a mut App {
    if schema(app).vocabulary.effects.insert(name, reader).is_some() {
        taken(app, name, "effects".to_owned());
    }
    app
}
