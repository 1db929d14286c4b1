//! Values that are kept on an entity or on the world.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// `Set`, `Add` and `Spend` add no name to a holder that has this many.
const MAX_KEYS: usize = 4_096;

/// The values that belong to the world as a whole. Formulas read them as `world.NAME`.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct WorldValues(pub KeyValues);

/// What a stored value is kept on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueHolder {
    /// The resource [`WorldValues`].
    World,
    /// The entity's `KeyValues`.
    Entity(Entity),
}

impl ValueHolder {
    /// Its values, without the changes of any plan.
    pub fn values(self, world: &World) -> Option<&KeyValues> {
        match self {
            Self::World => Some(world.resource::<WorldValues>()),
            Self::Entity(entity) => world.get(entity),
        }
    }
}

/// The [draft](Plan::draft) of the stored values that a plan changes. `None` removes one.
#[derive(Clone, Default, Deref, DerefMut)]
pub struct PendingValues(BTreeMap<ValueHolder, BTreeMap<String, Option<DataValue>>>);

impl Command for PendingValues {
    type Out = ();

    fn apply(self, world: &mut World) {
        for (holder, changes) in self.0 {
            let before = holder.values(world);
            if changes.iter().all(|(key, new)| before.and_then(|it| it.get(key)) == new.as_ref()) {
                continue;
            }
            let change = |values: &mut KeyValues| {
                for (key, value) in changes {
                    match value {
                        Some(value) => values.insert(key, value),
                        None => values.remove(&key),
                    };
                }
            };
            match holder {
                ValueHolder::World => change(&mut world.resource_mut::<WorldValues>()),
                ValueHolder::Entity(entity) => {
                    if let Ok(mut entity) = world.get_entity_mut(entity) {
                        change(&mut entity.entry().or_default().into_mut());
                    }
                }
            }
        }
    }
}

impl<'a> Scope<'a> {
    /// A stored value, with the changes of the plan that is being made.
    pub fn stored(&self, holder: ValueHolder, key: &str) -> Option<&'a DataValue> {
        match self.draft::<PendingValues>().and_then(|it| it.get(&holder)?.get(key)) {
            Some(changed) => changed.as_ref(),
            None => holder.values(self.world())?.get(key),
        }
    }
}

impl Plan<'_> {
    /// Stores a value, or removes it.
    pub fn store(&mut self, holder: ValueHolder, key: &str, value: Option<DataValue>) {
        self.draft::<PendingValues>().entry(holder).or_default().insert(key.to_owned(), value);
    }
}

fn write(plan: &mut Plan, holder: ValueHolder, key: &str, value: FormulaValue) -> Verdict {
    if holder.values(plan.world()).is_some_and(|it| it.len() >= MAX_KEYS && !it.contains_key(key)) {
        error!("the value {key:?} is not stored, since its holder has {MAX_KEYS} already");
        return Err(Refusal::unavailable());
    }
    plan.store(holder, key, value.into_data());
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    let own =
        Term::keyed(|it, key| it.stored(ValueHolder::Entity(it.subject().id()), key).cloned())
            .writable(|plan, key, value| {
                write(plan, ValueHolder::Entity(plan.subject().id()), key, value)
            });
    let shared = Term::keyed(|it, key| it.stored(ValueHolder::World, key).cloned())
        .writable(|plan, key, value| write(plan, ValueHolder::World, key, value));
    app.init_resource::<WorldValues>()
        .declare_state_resource::<WorldValues>("content.world_values")
        // Term `value.NAME`: a value that is stored on the subject and saved with it. `Set`, `Add` and `Spend` change
        //   it. It is `nothing` until it is set.
        .declare_term("value", own)
        // Term `world.NAME`: a value that is stored on this world and saved with it. `Set`, `Add` and `Spend` change
        //   it. It is `nothing` until it is set.
        .declare_term("world", shared);
}
