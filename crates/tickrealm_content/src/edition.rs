//! Brings entities up to date with blueprints that have been edited. Only the edited fields are applied again.

use std::{
    any::TypeId,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::{blueprint::apply_sections, document::FieldMarks, prelude::*, schema::SectionSchema};

pub(crate) const KEY: &str = "content.editions";

/// What a blueprint said when it was last applied.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Edition {
    /// All that a save of format 1 knows.
    Text(u64),
    Fields {
        marks: FieldMarks,
        data: KeyValues,
    },
}

/// The entry of a blueprint that is gone stays, for when it is back.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Editions(pub(crate) BTreeMap<Id<Blueprint>, Edition>);

/// Keys of `data` that this entity has set or removed itself, and which no edit may touch.
#[derive(Component, Default, Serialize, Deserialize)]
struct OwnKeys(BTreeSet<String>);

impl Edition {
    fn of(blueprint: Id<Blueprint>, content: &Content) -> Option<Self> {
        Some(Self::Fields {
            marks: content.field_marks.get(content.id_text(blueprint))?.clone(),
            data: content.get::<KeyValues>(blueprint).cloned().unwrap_or_default(),
        })
    }

    /// Applies what has changed since this edition to an entity that was made by it.
    pub(crate) fn update(&self, entity: &mut EntityWorldMut, blueprint: Id<Blueprint>) {
        let content = entity.resource::<Content>().clone();
        let Some(marks) = content.field_marks.get(content.id_text(blueprint)) else { return };
        let no_data = KeyValues::default();
        let (old_marks, old_data) = match self {
            Self::Text(mark)
                if content.tables.row(blueprint).is_some_and(|it| it.text_mark == *mark) =>
            {
                return;
            }
            Self::Text(_) => (None, &no_data),
            Self::Fields { marks: old, .. } if old == marks => return,
            Self::Fields { marks, data } => (Some(marks), data),
        };
        let is_edited = |key: &str| old_marks.is_none_or(|old| old.get(key) != marks.get(key));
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

/// A value follows its blueprint only while the entity has not changed it.
fn update_data(entity: &mut EntityWorldMut, old: &KeyValues, new: &KeyValues) {
    if old == new {
        return;
    }
    let mut held = entity.get::<KeyValues>().cloned().unwrap_or_default();
    let OwnKeys(mut own) = entity.take().unwrap_or_default();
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
        entity.insert(OwnKeys(own));
    }
}

/// Characters are left as they are: their blueprint says only how they began.
fn apply_edits(world: &mut World) {
    let content = world.resource::<Content>().clone();
    let (mut editions, mut outdated) = (world.resource_mut::<Editions>(), BTreeMap::new());
    for (id, now) in
        content.tables.defined().filter_map(|id| Some((id, Edition::of(id, &content)?)))
    {
        if editions.0.get(&id) != Some(&now) {
            outdated.extend(editions.0.insert(id, now).map(|old| (id, old)));
        }
    }
    let mut made = world
        .query_filtered::<(&EntityId, &FromBlueprint), (Without<Player>, Without<Belonging>)>();
    let edited: BTreeMap<_, _> = made
        .iter(world)
        .filter_map(|(&id, from)| Some((id, (from.0, outdated.get(&from.0)?))))
        .collect();
    for (id, (blueprint, edition)) in edited {
        // An edit of one entity may have done away with another.
        if let Some(entity) = world.resource::<EntityIndex>().get(id) {
            edition.update(&mut world.entity_mut(entity), blueprint);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "content.apply_edits",
        "Brings entities up to date with their blueprints.",
    );
    app.init_resource::<Editions>()
        .declare_state_resource::<Editions>(KEY)
        .declare_migration(KEY, |old: BTreeMap<Id<Blueprint>, u64>| {
            Editions(old.into_iter().map(|(id, mark)| (id, Edition::Text(mark))).collect())
        })
        .declare_state::<OwnKeys>("content.own_keys")
        .declare_system(spec.and_on_reload().only_on(Role::Server).priority(-30), apply_edits);
}
