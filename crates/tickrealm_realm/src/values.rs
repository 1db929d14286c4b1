//! The values that content and scripts share between worlds: the term `realm`, and the effect `ChangeRealm`.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{AwaitedEvents, prelude::*};
use tickrealm_core::{prelude::*, wire::encode_into};

use crate::{RECEIVE, prelude::*};

const EVENT: &str = "realm_change";
const LIST: &str = "changed";
const MAX_KEYS: usize = 4_096;
const MAX_VALUE_BYTES: usize = 4_096;
const PAGE: u32 = 500;

/// One that is removed stays as `None`, so that other worlds learn of that.
#[derive(Serialize, Deserialize)]
struct Value {
    value: Option<DataValue>,
    /// The realm's number at its last change.
    changed: u64,
}

impl Stored for Value {
    const KIND: &str = "realm.value";
}

impl Record for Value {
    fn place(&self) -> Option<ListPlace> {
        Some(ListPlace { list: LIST.to_owned(), rank: self.changed.cast_signed(), tie: 0 })
    }
}

/// This world's copy.
#[derive(Resource, Default, Serialize, Deserialize)]
struct RealmValues {
    values: KeyValues,
    /// It has all the changes up to this number.
    seen: u64,
}

impl RealmValues {
    fn set(&mut self, key: String, value: Option<DataValue>) {
        match value {
            Some(value) => self.values.insert(key, value),
            None => self.values.remove(&key),
        };
    }
}

#[derive(Resource, Default)]
struct Fetching {
    /// The realm's counter when changes were last asked for.
    asked_at: u64,
}

/// Changes a value that all worlds of the realm share, as in `ChangeRealm(key: "fund", add: 10)`. The change is made
/// when the world is next saved, and the event `realm_change` then gives the result. It refuses if the realm would have
/// over 4,096 values, the value over 4,096 bytes, or too many tasks are waiting for the realm.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ChangeRealm {
    /// The value's name, of 1 to 64 characters. The term `realm.NAME` reads it.
    key: String,
    /// A formula for the new value. `"nothing"` removes the value. Give either this or `add`.
    #[serde(default)]
    set: Option<Formula<FormulaValue>>,
    /// A formula for what to add to the value. Give either this or `set`.
    #[serde(default)]
    add: Option<Formula<f64>>,
    /// A formula. The value changes only if it equals this beforehand.
    #[serde(default)]
    if_it_is: Option<Formula<FormulaValue>>,
    /// A formula. The value changes only if the result is no lower than this.
    #[serde(default)]
    at_least: Option<Formula<f64>>,
}

impl Effect for ChangeRealm {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (scope, key) = (plan.scope(), plain_text(&self.key, 64)?.to_owned());
        let [set, expected] =
            [&self.set, &self.if_it_is].map(|it| it.as_ref().map(|it| it.get(&scope).into_data()));
        let [add, least] =
            [&self.add, &self.at_least].map(|it| it.as_ref().map(|it| it.get(&scope)));
        let (known, mut bytes) = (&plan.world().resource::<RealmValues>().values, Vec::new());
        encode_into(&set, &mut bytes);
        if set.is_some() == add.is_some()
            || bytes.len() > MAX_VALUE_BYTES
            || (known.len() >= MAX_KEYS && !known.contains_key(&key))
        {
            error!(
                key,
                "`ChangeRealm` needs `set` or `add`, and a realm has at most {MAX_KEYS} values of {MAX_VALUE_BYTES} bytes"
            );
            return Err(Refusal::unavailable());
        }
        let subject = plan
            .subject()
            .get::<EntityUuid>()
            .copied()
            .filter(|_| plan.world().resource::<AwaitedEvents>().contains(EVENT));
        let is_player = plan.subject().contains::<Player>();

        let task = RealmTask::new(move |realm| {
            let old = realm.get::<Value>(&key)?.and_then(|it| it.value);
            let number = |value: &Option<DataValue>| FormulaValue::from(value.clone()).number();
            let wanted = set.clone().unwrap_or_else(|| {
                FormulaValue::from(number(&old) + add.unwrap_or(0.0)).into_data()
            });
            let is_done = expected.as_ref().is_none_or(|it| *it == old)
                && least.is_none_or(|it| number(&wanted) >= it);
            let new = if is_done { wanted } else { old.clone() };
            if new != old {
                let changed = realm.next_number();
                realm.put(&key, &Value { value: new.clone(), changed })?;
            }
            if let Some(subject) = subject {
                let outcome = Outcome { subject, key: key.clone(), old, new: new.clone(), is_done };
                if is_player {
                    realm.post(subject, &outcome, default())
                } else {
                    realm.post_to_own_world(&outcome)
                }?;
            }
            Ok((key.clone(), new))
        });
        task.then(|world, _, (key, value)| world.resource_mut::<RealmValues>().set(key, value))
            .stage(plan)
    }

    fn check(&self, check: &mut Check) {
        if self.set.is_some() == self.add.is_some() {
            check.fail("ChangeRealm", "`ChangeRealm` needs either `set` or `add`");
        }
        if plain_text(&self.key, 64).is_err() {
            check.fail("key", "`key` must be 1 to 64 printable characters");
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    subject: EntityUuid,
    key: String,
    old: Option<DataValue>,
    new: Option<DataValue>,
    is_done: bool,
}

impl Stored for Outcome {
    const KIND: &str = "realm.outcome";
}

impl Parcel for Outcome {
    fn arrive(self, world: &mut World, _: Option<Entity>) {
        let Some(subject) = world.resource::<EntityIndex>().by_uuid(self.subject) else { return };
        GameEvent::announce(world, subject, EVENT, |_| {
            let mut context = EffectContext::default()
                .with_text("key", &self.key)
                .with_number("done", self.is_done);
            context.values.extend(
                [("old", self.old), ("new", self.new)]
                    .into_iter()
                    .filter_map(|it| Some((it.0.to_owned(), it.1?))),
            );
            context
        });
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::World,
        "realm.fetch_values",
        "Fetches the realm's values when they may have changed.",
    );
    app.init_resource::<RealmValues>()
        .init_resource::<Fetching>()
        .declare_state_resource::<RealmValues>("realm.values")
        .declare_parcel::<Outcome>()
        .declare_effect::<ChangeRealm>("ChangeRealm")
        // Event `realm_change`: a `ChangeRealm` that the subject carried out has been decided. A player gets it even
        //   after a logout or a crash. `done` is 0 if `if_it_is` or `at_least` stopped the change.
        .declare_event(EVENT, &["key", "old", "new", "done"])
        // Term `realm.NAME`: this world's copy of a value that all worlds of the realm share. Only `ChangeRealm`
        //   changes it.
        .declare_term(
            "realm",
            Term::keyed(|it, key| it.world().resource::<RealmValues>().values.get(key).cloned()),
        )
        .declare_system(spec.after(RECEIVE), fetch);
}

fn fetch(world: &mut World) {
    let counter = world.resource::<Realm>().counter();
    if std::mem::replace(&mut world.resource_mut::<Fetching>().asked_at, counter) == counter {
        return;
    }
    let after = world.resource::<RealmValues>().seen.cast_signed();
    let task = RealmTask::new(move |realm| {
        realm.list::<Value>(LIST, after.saturating_add(1)..=i64::MAX, PAGE)
    });
    let task = task.then(|world, _, changes| {
        if changes.len() == PAGE as usize {
            world.resource_mut::<Fetching>().asked_at = 0;
        }
        for (key, Value { value, changed }) in changes {
            let mut values = world.resource_mut::<RealmValues>();
            values.set(key, value);
            values.seen = values.seen.max(changed);
        }
    });
    task.unhurried().queue(world);
}
