//! Takes an entity out of the world with all its state, to put it back later.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{
    prelude::*,
    wire::{DeclaredState, SerdeContext, Storage},
};

use crate::names::SavedNames;
use crate::{
    blueprint_version::{BlueprintVersion, BlueprintVersions},
    prelude::*,
};

/// The declared state of an entity that is out of the world. Keep it in state of your own.
///
/// It is stored in the same form as in a save, so renames and migrations apply to it. Its timers are paused.
#[derive(Clone, Serialize, Deserialize)]
pub struct StashedEntity {
    id: EntityId,
    since: u64,
    edition: Option<BlueprintVersion>,
    /// The version and the text under each key.
    parts: BTreeMap<String, (u32, String)>,
}

fn spelling(world: &World, tick_shift: i64) -> SerdeContext {
    SerdeContext {
        content: Some(Arc::new(SavedNames::new(world))),
        entities: Some(world.resource::<EntityIndex>().names().clone()),
        tick_shift,
    }
}

impl StashedEntity {
    /// Stores the state of `entity` and retires it. If some state cannot be serialized, the entity stays in
    /// the world and the error says which.
    pub fn take(world: &mut World, entity: Entity) -> Result<Self, String> {
        let (spelling, mut parts) = (spelling(world, 0), BTreeMap::new());
        for (&key, part) in world.resource::<DeclaredState>().iter() {
            if let Storage::Component { get, .. } = part.storage
                && let Some(bytes) = get(world.entity(entity))
            {
                let text = spelling.scope(|| part.to_text(&bytes));
                let text = text.map_err(|why| format!("`{key}` cannot be written: {why}"))?;
                parts.insert(key.to_owned(), (part.version(), text));
            }
        }
        let blueprint = world.get::<FromBlueprint>(entity);
        let edition =
            blueprint.and_then(|it| world.resource::<BlueprintVersions>().0.get(&it.0)).cloned();
        let (id, since) = (EntityId::of(world, entity), world.resource::<CurrentTick>().0);
        world.entity_mut(entity).insert(InTransit).retire();
        Ok(Self { id, since, edition, parts })
    }

    /// The tick on which it was taken.
    pub fn since(&self) -> u64 {
        self.since
    }

    /// Spawns it again under its old id, up to date with its blueprint. As for an entity that comes from a
    /// save, [`Spawned`] is not triggered. If some of its state cannot be read, nothing is spawned.
    pub fn put_back(&self, world: &mut World) -> Result<Entity, String> {
        let away = world.resource::<CurrentTick>().0.saturating_sub(self.since);
        let (spelling, mut parts) = (spelling(world, away.cast_signed()), Vec::new());
        for (key, (version, text)) in &self.parts {
            let part = world.resource::<DeclaredState>().get(&**key);
            let part = part.ok_or_else(|| format!("no plugin declares `{key}`"))?;
            let bytes = SavedNames::new(world).read(&spelling, part, *version, text);
            if let Storage::Component { insert, .. } = part.storage {
                parts
                    .push((insert, bytes.map_err(|why| format!("`{key}` cannot be read: {why}"))?));
            }
        }

        let mut entity = world.spawn((self.id, InTransit));
        for (insert, bytes) in parts {
            insert(&mut entity, &bytes).expect("state decodes from its own encoding");
        }
        entity.remove::<InTransit>();
        if let (Some(edition), Some(&FromBlueprint(blueprint))) = (&self.edition, entity.get()) {
            edition.update(&mut entity, blueprint);
        }
        Ok(entity.id())
    }
}
