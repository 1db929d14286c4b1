use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::prelude::*;

/// An entity was built from its definition, or came into a client's view, and has all its components.
///
/// For a single component, observe Bevy's `On<Add, C>` and `On<Remove, C>`.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Spawned {
    /// The new entity.
    pub entity: Entity,
}

impl Spawned {
    /// For `entity`.
    pub fn new(entity: Entity) -> Self {
        Self { entity }
    }
}

/// An entity is gone from the game, or from a client's view.
///
/// To read its components one last time, observe `On<Remove, EntityId>` instead.
#[derive(Event, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Despawned {
    /// The `Entity` that it had in this `World`.
    pub entity: Entity,
    /// Its id.
    pub id: EntityId,
}

/// Trigger this to make an actor stop whatever it is doing.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Interrupted {
    /// The actor.
    pub entity: Entity,
}

impl Interrupted {
    /// For `entity`.
    pub fn new(entity: Entity) -> Self {
        Self { entity }
    }
}

/// Trigger this to close whatever a player has open, such as a bank or a conversation. It does not stop
/// them walking or fighting. [`Interrupted`] triggers this too.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct CloseScreens {
    /// The player.
    pub entity: Entity,
}

impl CloseScreens {
    /// For `entity`.
    pub fn new(entity: Entity) -> Self {
        Self { entity }
    }
}

/// Takes an entity out of the game.
pub trait Retire {
    /// Removes its components and children, so that no query, index or client finds it. The `Entity`
    /// itself is freed last in the frame, so commands already queued for it do no harm.
    fn retire(&mut self);
}

impl Retire for EntityWorldMut<'_> {
    fn retire(&mut self) {
        self.despawn_children().clear().insert((Retired, Disabled));
    }
}

impl Retire for EntityCommands<'_> {
    fn retire(&mut self) {
        self.queue_silenced(|mut entity: EntityWorldMut| entity.retire());
    }
}

#[derive(Component)]
struct Retired;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|event: On<Interrupted>, mut commands: Commands| {
        commands.trigger(CloseScreens::new(event.entity));
    })
    .declare_system(
        SystemSpec::frame(Phase::PostRender, "core.cleanup", "Frees retired entities.")
            .last_of_all(),
        free_retired,
    );
}

fn free_retired(mut commands: Commands, retired: Query<Entity, (With<Retired>, With<Disabled>)>) {
    for entity in &retired {
        commands.entity(entity).despawn();
    }
}
