use std::any::Any;

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::context::MovedItems;
use crate::{ContextItem, EffectContext, Scope};

pub(super) type Draft = (Box<dyn Any>, fn(Box<dyn Any>, &mut World));

/// A transaction of effects: changes that are validated but not yet applied.
///
/// Each [`Effect`](crate::Effect) looks at the unchanged world, and either refuses or adds steps that
/// cannot fail. Effects that compete for something, such as inventory space, share a [draft](Self::draft).
pub struct Plan<'w> {
    world: &'w World,
    subject: Entity,
    context: EffectContext,
    drafts: Vec<Draft>,
    steps: Vec<(Entity, Box<dyn FnOnce(&mut EntityWorldMut)>)>,
}

impl<'w> Plan<'w> {
    /// Applies every change that `stage` adds for `subject`, or none if it refuses.
    pub fn carry_out(
        world: &mut World,
        subject: Entity,
        stage: impl FnOnce(&mut Plan) -> Verdict,
    ) -> Verdict {
        world.get_entity(subject).map_err(|_| Refusal::unavailable())?;
        let mut plan = Plan::new(world, subject);
        stage(&mut plan)?;
        let Plan { drafts, steps, .. } = plan;
        for (draft, commit) in drafts {
            commit(draft, world);
        }
        for (subject, step) in steps {
            if let Ok(mut subject) = world.get_entity_mut(subject) {
                step(&mut subject);
            }
            world.flush();
        }
        Ok(())
    }

    /// Whether [`carry_out`](Self::carry_out) would succeed now. It changes nothing.
    pub fn dry_run(
        world: &World,
        subject: Entity,
        stage: impl FnOnce(&mut Plan) -> Verdict,
    ) -> Verdict {
        world.get_entity(subject).map_err(|_| Refusal::unavailable())?;
        stage(&mut Plan::new(world, subject))
    }

    fn new(world: &'w World, subject: Entity) -> Self {
        Self { world, subject, context: default(), drafts: Vec::new(), steps: Vec::new() }
    }

    /// What conditions and formulas see at this point of the plan.
    pub fn scope(&self) -> Scope<'_> {
        let mut scope = Scope::new(self.world, self.subject()).with_context(&self.context);
        scope.drafts = &self.drafts;
        scope
    }

    /// Runs `stage` with another context.
    pub fn with_context(
        &mut self,
        context: EffectContext,
        stage: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        let outer = std::mem::replace(&mut self.context, context);
        let verdict = stage(self);
        self.context = outer;
        verdict
    }

    /// Like [`about`](Self::about), but the present subject becomes the source, unless there is one already.
    pub fn aimed_at(&mut self, other: Entity, stage: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        self.with_context(self.scope().handed_on(), |plan| plan.about(other, stage))
    }

    /// The world, with none of the plan's changes.
    pub fn world(&self) -> &'w World {
        self.world
    }

    /// The entity that the effects apply to.
    pub fn subject(&self) -> EntityRef<'w> {
        self.world.entity(self.subject)
    }

    /// Runs `stage` with `other` as the subject.
    pub fn about(&mut self, other: Entity, stage: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        self.world.get_entity(other).map_err(|_| Refusal::unavailable())?;
        let subject = std::mem::replace(&mut self.subject, other);
        let verdict = stage(self);
        self.subject = subject;
        verdict
    }

    /// The plan's shared command of type `D`, created on first use. It is applied before any step.
    pub fn draft<D: Default + Command<Out = ()>>(&mut self) -> &mut D {
        if !self.drafts.iter().any(|(draft, _)| draft.is::<D>()) {
            self.drafts.push((Box::<D>::default(), |draft, world| {
                draft.downcast::<D>().into_iter().for_each(|draft| draft.apply(world));
            }));
        }
        let found = self.drafts.iter_mut().find_map(|(draft, _)| draft.downcast_mut());
        found.expect("it was just added")
    }

    /// Notes that the context's item is now at `place`, so that later effects keep to it.
    pub fn follow_item(&mut self, place: ContextItem) {
        let moved = self.scope().item().cloned().map(|from| (from, place));
        self.draft::<MovedItems>().0.extend(moved);
    }

    /// Adds a step, to be done to the subject.
    pub fn then(&mut self, step: impl FnOnce(&mut EntityWorldMut) + 'static) {
        self.steps.push((self.subject, Box::new(step)));
    }
}
