//! Conditions and effects that use a single component of their subject.

use std::sync::Arc;

use bevy::{ecs::component::Mutable, prelude::*};
use tickrealm_core::prelude::*;

use super::{Condition, Effect, Plan};

pub(super) struct ComponentCondition<C, A> {
    pub(super) holds: fn(&C, &A) -> bool,
    pub(super) argument: A,
}

impl<C: Component, A: Send + Sync + 'static> Condition for ComponentCondition<C, A> {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get().is_some_and(|component| (self.holds)(component, &self.argument))
    }
}

pub(super) struct ComponentEffect<C, A> {
    pub(super) change: fn(&mut C, &A),
    pub(super) argument: Arc<A>,
}

impl<C: Component<Mutability = Mutable>, A: Send + Sync + 'static> Effect
    for ComponentEffect<C, A>
{
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.subject().get::<C>().ok_or_else(Refusal::unavailable)?;
        let (change, argument) = (self.change, self.argument.clone());
        plan.then(move |subject| {
            if let Some(mut component) = subject.get_mut::<C>() {
                change(&mut component, &argument);
            }
        });
        Ok(())
    }
}
