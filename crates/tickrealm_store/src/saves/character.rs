//! Loading characters into a world, and unloading them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{Arrival, CharacterStore, DeclaredState, EntityNames, LoadFailure, LoadedCharacter},
};
use uuid::Uuid;

use super::{
    LoadReport, Saves,
    codec::{Decoded, insert_decoded},
    recorder::Recorder,
};
use crate::{StoreError, lease::LEFT_BEHIND};

/// A loaded character that a world has claimed. No other world can claim it until it is
/// [unloaded](Saves::unload_character).
#[must_use = "the character stays claimed, so it must be given a body"]
pub(crate) struct SavedCharacter {
    pub(super) id: EntityId,
    pub(super) world: Uuid,
    pub(super) entities: Decoded,
    pub(super) unknown: BTreeMap<String, usize>,
}

impl SavedCharacter {
    /// Spawns the character and its belongings.
    fn spawn(mut self, world: &mut World, arrival: Arrival) -> Entity {
        world.resource_mut::<LoadReport>().add_unknown(self.unknown);
        let mut recorder = world.resource_mut::<Recorder>();
        recorder.next.arrived.push(self.id);
        for &entity in self.entities.keys().chain([&self.id]) {
            recorder.track(entity, self.id);
            recorder.next.push_change(self.id, entity, LEFT_BEHIND, None);
        }

        let saved =
            self.entities.remove(&self.id).and_then(|parts| insert_decoded(world, self.id, &parts));
        let is_login = matches!(arrival, Arrival::Login(_));
        let owner = saved.unwrap_or_else(|| match arrival {
            Arrival::Login(make_new) => make_new(world),
            Arrival::Visit => world.spawn(self.id).id(),
        });
        for (id, parts) in self.entities {
            let uuid = world.resource::<EntityIndex>().names().uuid(id);
            if let Some(entity) = insert_decoded(world, id, &parts)
                .filter(|_| is_login && !EntityNames::is_native(uuid, self.world))
            {
                world.trigger(Orphaned::new(entity, owner));
                world.flush();
                world.entity_mut(entity).retire();
            }
        }
        if let Some(entity) = saved.filter(|_| is_login) {
            // The character may come from a world that crashed while it was in the middle of an action.
            world.entity_mut(entity).trigger(Interrupted::new).trigger(Spawned::new);
        }
        world.flush();
        owner
    }
}

impl Saves {
    /// Starts saving `world`, and lets its logins load characters.
    pub(super) fn install(self, world: &mut World) {
        world.insert_resource(self);
        world.insert_resource(CharacterStore {
            load: |world, account| world.resource_mut::<Self>().to_load.push(account),
            take_loaded: Self::take_loaded,
            has_character: Self::has_character,
            unload: Self::unload_character,
        });
    }

    fn take_loaded(world: &mut World) -> Vec<(EntityUuid, Result<LoadedCharacter, LoadFailure>)> {
        let convert = |loaded: crate::Result<SavedCharacter>| match loaded {
            Ok(character) => {
                Ok(Box::new(|world: &mut World, arrival: Arrival| character.spawn(world, arrival))
                    as LoadedCharacter)
            }
            Err(StoreError::Elsewhere(world)) => Err(LoadFailure::Elsewhere(world)),
            Err(StoreError::Stalled(_)) => Err(LoadFailure::Stalled),
            Err(error @ (StoreError::Damaged(_) | StoreError::NewerState { .. })) => {
                Err(LoadFailure::Unreadable(error.to_string()))
            }
            Err(_) => Err(LoadFailure::Unavailable),
        };
        let loaded = std::mem::take(&mut world.resource_mut::<Self>().loaded);
        loaded.into_iter().map(|(account, it)| (account, convert(it))).collect()
    }

    /// Unloads a character and its belongings from the world. The next commit, which starts at once, saves them and
    /// lets other worlds claim them.
    fn unload_character(world: &mut World, character: Entity) {
        let (id, now) = (EntityId::of(world, character), world.resource::<CurrentTick>().0);
        let mut belongings = world.query_filtered::<(Entity, &Owner), With<Belonging>>();
        let mut entities: Vec<_> = belongings
            .iter(world)
            .filter(|(_, owner)| owner.0 == id)
            .map(|(entity, _)| entity)
            .collect();
        entities.push(character);
        world.resource_scope(|world, mut recorder: Mut<Recorder>| {
            entities.iter().for_each(|&entity| {
                recorder.unload(world.entity(entity), id, world.resource::<DeclaredState>())
            });
            recorder.next.departed.push((id, now));
        });
        for entity in entities {
            world.entity_mut(entity).insert(InTransit).retire();
        }
    }

    /// Whether `entity` is a character that this world has claimed.
    fn has_character(world: &World, entity: Entity) -> bool {
        world
            .get_resource::<Recorder>()
            .is_some_and(|it| it.has_character(EntityId::of(world, entity)))
    }
}
