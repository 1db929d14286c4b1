//! Brings entities up to date with blueprints that have been edited. Only the edited fields are applied again.

use std::{
    any::TypeId,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::{blueprint::apply_sections, document::FieldHashes, prelude::*, schema::SectionSchema};

pub(crate) const KEY: &str = "content.editions";

/// A snapshot of a blueprint as it was last applied to entities.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum BlueprintVersion {
    /// A hash of the whole text, which is all that a save of format 1 stores.
    Text(u64),
    Fields {
        marks: FieldHashes,
        data: KeyValues,
    },
}

/// The last applied version of each blueprint. A removed blueprint keeps its entry, in case it comes back.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct BlueprintVersions(pub(crate) BTreeMap<Id<Blueprint>, BlueprintVersion>);

/// Keys of `data` that this entity has set or removed itself, and which no edit may touch.
#[derive(Component, Default, Serialize, Deserialize)]
struct OverriddenKeys(BTreeSet<String>);

impl BlueprintVersion {
    fn of(blueprint: Id<Blueprint>, content: &Content) -> Option<Self> {
        Some(Self::Fields {
            marks: content.field_hashes.get(content.id_text(blueprint))?.clone(),
            data: content.get::<KeyValues>(blueprint).cloned().unwrap_or_default(),
        })
    }

    /// Updates an entity that was made from this version of the blueprint, by applying the fields edited since.
    pub(crate) fn update(&self, entity: &mut EntityWorldMut, blueprint: Id<Blueprint>) {
        let content = entity.resource::<Content>().clone();
        let Some(hashes) = content.field_hashes.get(content.id_text(blueprint)) else { return };
        let no_data = KeyValues::default();
        let (old_hashes, old_data) = match self {
            Self::Text(hash)
                if content.tables.row(blueprint).is_some_and(|it| it.text_hash == *hash) =>
            {
                return;
            }
            Self::Text(_) => (None, &no_data),
            Self::Fields { marks: old, .. } if old == hashes => return,
            Self::Fields { marks, data } => (Some(marks), data),
        };
        let is_edited = |key: &str| old_hashes.is_none_or(|old| old.get(key) != hashes.get(key));
        let is_due = |section: &SectionSchema| {
            section.type_id != TypeId::of::<KeyValues>()
                && section.keys.iter().any(|it| is_edited(it))
        };

        entity.insert(FromBlueprint(blueprint));
        if is_edited("name") {
            entity.insert(Name::default());
        }
        let sections = content.schema.sections_of(Blueprint::NAME);
        sections.filter(|it| is_due(it)).for_each(|it| (it.strip)(entity));
        update_data(entity, old_data, content.get(blueprint).unwrap_or(&no_data));
        apply_sections(entity, blueprint, is_due);
    }
}

/// Applies edits of the blueprint's `data`, except to values that the entity has changed itself.
fn update_data(entity: &mut EntityWorldMut, old: &KeyValues, new: &KeyValues) {
    if old == new {
        return;
    }
    let mut held = entity.get::<KeyValues>().cloned().unwrap_or_default();
    let OverriddenKeys(mut own) = entity.take().unwrap_or_default();
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    for key in keys {
        if own.contains(key) || held.get(key) != old.get(key) {
            own.insert(key.clone());
        } else if let Some(value) = new.get(key) {
            held.insert(key.clone(), value.clone());
        } else {
            held.remove(key);
        }
    }
    entity.insert(held);
    if !own.is_empty() {
        entity.insert(OverriddenKeys(own));
    }
}

/// Updates the entities of edited blueprints. Players and their belongings are skipped, since their
/// blueprint gives only their starting state.
fn apply_edits(world: &mut World) {
    let content = world.resource::<Content>().clone();
    let (mut versions, mut outdated) = (world.resource_mut::<BlueprintVersions>(), BTreeMap::new());
    for (id, now) in
        content.tables.defined().filter_map(|id| Some((id, BlueprintVersion::of(id, &content)?)))
    {
        if versions.0.get(&id) != Some(&now) {
            outdated.extend(versions.0.insert(id, now).map(|old| (id, old)));
        }
    }
    let mut made = world
        .query_filtered::<(&EntityId, &FromBlueprint), (Without<Player>, Without<Belonging>)>();
    let edited: BTreeMap<_, _> = made
        .iter(world)
        .filter_map(|(&id, from)| Some((id, (from.0, outdated.get(&from.0)?))))
        .collect();
    for (id, (blueprint, version)) in edited {
        // Updating one entity may have despawned another.
        if let Some(entity) = world.resource::<EntityIndex>().get(id) {
            version.update(&mut world.entity_mut(entity), blueprint);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "content.apply_edits",
        "Brings entities up to date with their blueprints.",
    );
    app.init_resource::<BlueprintVersions>()
        .declare_state_resource::<BlueprintVersions>(KEY)
        .declare_migration(KEY, |old: BTreeMap<Id<Blueprint>, u64>| {
            BlueprintVersions(
                old.into_iter().map(|(id, hash)| (id, BlueprintVersion::Text(hash))).collect(),
            )
        })
        .declare_state::<OverriddenKeys>("content.own_keys")
        .declare_system(
            spec.and_on_reload().only_on(Role::Server).in_stage(LaunchStage::Migrate),
            apply_edits,
        );
}
