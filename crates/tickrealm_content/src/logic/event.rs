//! Named events, which any plugin can announce and content can react to.

use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::prelude::*;

/// On a server, something happened that content waits for. Declare its name with
/// [`declare_event`](DeclareWord::declare_event).
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct GameEvent {
    /// Its subject.
    pub entity: Entity,
    /// Its declared name.
    pub name: &'static str,
    /// The other party, the item and the values that go with it.
    pub context: EffectContext,
}

/// The names of the events that something waits for. Only those are triggered as a [`GameEvent`].
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub struct AwaitedEvents(BTreeSet<String>);

impl GameEvent {
    /// Triggers the event `name` about `subject`. If nothing waits for it, `context` is not even called.
    pub fn announce(
        world: &mut World,
        subject: Entity,
        name: &'static str,
        context: impl FnOnce(&World) -> EffectContext,
    ) {
        if world.resource::<AwaitedEvents>().contains(name) && world.get_entity(subject).is_ok() {
            let context = context(world);
            world.trigger(Self { entity: subject, name, context });
            world.flush();
        }
    }

    /// [`announce`](Self::announce), as a command.
    pub fn command(
        subject: Entity,
        name: &'static str,
        context: impl FnOnce(&World) -> EffectContext + Send + 'static,
    ) -> impl Command<Out = ()> {
        move |world: &mut World| Self::announce(world, subject, name, context)
    }
}

impl Content {
    /// The names of the events that plugins have declared.
    pub fn event_names(&self) -> impl Iterator<Item = &'static str> {
        self.schema.logic.events.keys().copied()
    }

    /// The names of the values that come with `event`.
    pub fn event_values(&self, event: &str) -> &'static [&'static str] {
        self.schema.logic.events.get(event).copied().unwrap_or_default()
    }
}
