use std::any::TypeId;

use bevy::{ecs::world::FilteredEntityRef, prelude::*};
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// One container of one entity. Make it with [`Holds::of`].
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub(crate) entity: Entity,
    pub(crate) component: TypeId,
    pub(crate) read: for<'w> fn(FilteredEntityRef<'w, '_>) -> Option<&'w Container>,
    pub(crate) write: fn(EntityWorldMut, Container),
    pub(crate) permits: fn(FilteredEntityRef, &Container) -> Verdict,
    pub(crate) no_room: fn() -> Refusal,
}

impl PartialEq for Holder {
    fn eq(&self, other: &Self) -> bool {
        (self.entity, self.component) == (other.entity, other.component)
    }
}

impl Holder {
    pub(crate) fn new<C: Holds>(entity: Entity) -> Self {
        Self {
            entity,
            component: TypeId::of::<C>(),
            read: |owner| Some(owner.get::<C>()?.container()),
            write: |mut owner, container| {
                if let Some(mut holder) = owner.get_mut::<C>() {
                    *holder.container_mut() = container;
                    C::after_change(owner);
                }
            },
            permits: C::permits,
            no_room: C::no_room,
        }
    }

    pub(crate) fn no_room(self) -> Refusal {
        (self.no_room)()
    }
}
