//! The conditions, effects and terms about instances.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::InstanceTemplate;

use crate::prelude::*;

const MAX_VALUES: usize = 256;
const MAX_OWNER_CHARS: usize = 100;

/// Moves a player into their own copy of an instance, and opens the copy if need be, as in `EnterInstance("cellar")`. A
/// formula may follow, as in `EnterInstance("cellar", "guild")`. All players for whom it gives the same name share a
/// copy, and if it gives `nothing` the copy is the player's own. It refuses if the subject is not a player, or the
/// world has no room for another instance.
#[derive(Deserialize)]
struct EnterInstance(Id<InstanceTemplate>, #[serde(default)] Option<Formula<FormulaValue>>);

impl Effect for EnterInstance {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (template, subject) = (self.0, plan.subject());
        let &id = subject
            .get::<EntityId>()
            .filter(|_| subject.contains::<Player>())
            .ok_or_else(Refusal::unavailable)?;
        let owner = match self.1.as_ref().map(|it| it.get(&plan.scope())).unwrap_or_default() {
            FormulaValue::Nothing => InstanceOwner::Player(id),
            name => InstanceOwner::Named(
                plain_text(&name.text().unwrap_or(name.number().to_string()), MAX_OWNER_CHARS)?
                    .to_owned(),
            ),
        };
        Instances::check_open(plan.world(), template, &owner)?;
        let player = subject.id();
        plan.then(move |it| {
            it.world_scope(|world| {
                _ = Instances::open(world, template, owner)
                    .map(|id| Instances::enter(world, id, player))
            })
        });
        Ok(())
    }
}

/// Moves the subject out of their instance, back to where they were before they came in. It works even in a fight.
#[derive(Deserialize)]
struct Leave;

impl Effect for Leave {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let player = plan.subject().id();
        plan.then(move |it| it.world_scope(|world| Instances::leave(world, player)));
        Ok(())
    }
}

/// Closes the instance that the subject is in, at the end of the tick.
#[derive(Deserialize)]
struct CloseInstance;

impl Effect for CloseInstance {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if let Some(id) = around(&plan.scope()) {
            plan.then(move |it| it.resource_mut::<Instances>().close(id));
        }
        Ok(())
    }
}

/// Holds if the subject is in a copy of this instance, as in `InInstance("cellar")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct IsIn(Id<InstanceTemplate>);

impl Condition for IsIn {
    fn holds_in(&self, scope: &Scope) -> bool {
        around(scope)
            .and_then(|id| scope.world().resource::<Instances>().get(id))
            .is_some_and(|it| it.template == self.0)
    }
}

fn around(scope: &Scope) -> Option<InstanceId> {
    scope.world().resource::<Instances>().around(scope.subject())
}

/// The values of instances that a plan changes.
#[derive(Default)]
struct PendingValues(BTreeMap<(InstanceId, String), Option<DataValue>>);

impl Command for PendingValues {
    type Out = ();

    fn apply(self, world: &mut World) {
        let mut all = world.resource_mut::<Instances>();
        for ((id, key), value) in self.0 {
            let Some(instance) = all.get_mut(id) else { continue };
            instance.values.remove(&key);
            instance.values.extend(value.map(|it| (key, it)));
        }
    }
}

fn read_value(scope: &Scope, key: &str) -> Option<DataValue> {
    let id = around(scope)?;
    let pending = scope.draft::<PendingValues>().and_then(|it| it.0.get(&(id, key.to_owned())));
    pending
        .cloned()
        .unwrap_or_else(|| scope.world().resource::<Instances>().get(id)?.values.get(key).cloned())
}

fn write_value(plan: &mut Plan, key: &str, value: FormulaValue) -> Verdict {
    let all = plan.world().resource::<Instances>();
    let has_room = |id: &InstanceId| {
        all.open[id].values.len() < MAX_VALUES || all.open[id].values.contains_key(key)
    };
    let id = around(&plan.scope()).filter(has_room).ok_or_else(Refusal::unavailable)?;
    plan.draft::<PendingValues>().0.insert((id, key.to_owned()), value.into_data());
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.declare_effect::<EnterInstance>("EnterInstance")
        .declare_effect::<Leave>("LeaveInstance")
        .declare_effect::<CloseInstance>("CloseInstance")
        .declare_condition::<IsIn>("InInstance")
        // Term `instance.NAME`: a value that is stored on the subject's instance until it closes. `Set`, `Add` and
        //   `Spend` change it, and refuse outside an instance. Each copy stores at most 256 values.
        .declare_term("instance", Term::keyed(read_value).writable(write_value));
}
