//! Guards, which can refuse a particular action or verb.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::prelude::*;

pub(super) type Guard = fn(&World, GuardContext) -> Verdict;

#[derive(Resource, Default)]
pub(super) struct Guards(pub(super) BTreeMap<&'static str, Guard>);

/// Something that a player or a mob is about to do. See [`declare_guard`](DeclareAction::declare_guard).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GuardContext<'a> {
    /// Who would do it.
    pub actor: Entity,
    /// The declared name of the action or verb.
    pub name: &'a str,
    /// Whether it is an action, such as sending a line of chat, and not a verb.
    pub is_action: bool,
    /// What it would be done to.
    pub target: Option<Entity>,
    /// The inventory slot of the item that it would be done with.
    pub slot: Option<usize>,
    /// What a veto's formulas read as `event.NAME`.
    pub values: Option<&'a BTreeMap<String, DataValue>>,
}

impl<'a> GuardContext<'a> {
    /// `actor` is about to use the verb `name`.
    pub fn new(actor: Entity, name: &'a str) -> Self {
        Self { actor, name, is_action: false, target: None, slot: None, values: None }
    }

    /// Sets the [`target`](Self::target).
    #[must_use]
    pub fn with_target(self, target: impl Into<Option<Entity>>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets the [`slot`](Self::slot).
    #[must_use]
    pub fn with_slot(self, slot: impl Into<Option<usize>>) -> Self {
        Self { slot: slot.into(), ..self }
    }

    /// Asks each guard, in the order of their names, and returns the first refusal.
    pub fn check(self, world: &World) -> Verdict {
        world.resource::<Guards>().0.values().try_for_each(|guard| guard(world, self))
    }
}
