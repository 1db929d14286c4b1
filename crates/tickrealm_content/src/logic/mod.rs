//! Conditions and effects: the words with which content asks about a character and changes the world.

mod arguments;
mod basic;
mod plan;
mod words;

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};
use tickrealm_core::prelude::*;

use self::words::{Reader, Word, read_word};
pub use self::{arguments::WordError, plan::Plan};
pub(crate) use self::{basic::plugin, words::Vocabulary};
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
}

impl DeclareWord for App {
    fn declare_condition<C: Condition + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let words = &mut schema(self).vocabulary.conditions;
        let reader = Reader::<dyn Condition> {
            text: |text| Ok(Arc::new(read_word::<C>(text)?)),
            values: |values| Ok(Arc::new(arguments::read::<C>(values)?)),
        };
        if words.insert(name, reader).is_some() {
            taken(self, name, "conditions".to_owned());
        }
        self
    }

    fn declare_effect<E: Effect + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        let words = &mut schema(self).vocabulary.effects;
        let reader = Reader::<dyn Effect> {
            text: |text| Ok(Arc::new(read_word::<E>(text)?)),
            values: |values| Ok(Arc::new(arguments::read::<E>(values)?)),
        };
        if words.insert(name, reader).is_some() {
            taken(self, name, "effects".to_owned());
        }
        self
    }
}
