//! The built-in conditions and effects, which need no other plugin.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::{Recipients, prelude::*};

use super::registry::LogicNode;
use crate::{ContentText, prelude::*};

#[derive(Deserialize)]
#[serde(transparent)]
struct Not(LogicNode<dyn Condition>);

impl Condition for Not {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        !self.0.0.holds(world, subject)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct AnyOf(Vec<LogicNode<dyn Condition>>);

impl Condition for AnyOf {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        self.0.iter().any(|node| node.0.holds(world, subject))
    }
}

impl Condition for Conditions {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        self.hold(world, subject.id())
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Flag(String);

impl Condition for Flag {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        let values = subject.get::<KeyValues>();
        values.and_then(|values| values.get(&self.0)) == Some(&DataValue::Bool(true))
    }
}

#[derive(Clone, Deserialize)]
struct SetFlag(String, bool);

impl Effect for SetFlag {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let Self(key, value) = self.clone();
        plan.then(move |subject| {
            let mut values = subject.entry::<KeyValues>().or_default();
            values.get_mut().insert(key, DataValue::Bool(value));
        });
        Ok(())
    }

    fn new_key(&self, subject: EntityRef) -> Option<&str> {
        let before = subject.get::<KeyValues>().and_then(|values| values.get(&self.0));
        (!matches!(before, Some(DataValue::Bool(_)))).then_some(self.0.as_str())
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Tell(ContentText);

impl Effect for Tell {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (player, text) = (plan.subject().id(), self.0.0.clone());
        plan.then(move |subject| subject.resource_mut::<Outbox>().tell(player, text));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        check.translatable(&self.0.0);
    }
}

/// Less than this percentage of its health is left.
#[derive(Deserialize)]
#[serde(transparent)]
struct HealthBelow(u8);

impl Condition for HealthBelow {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        let is_below =
            |it: &Health| u64::from(it.current) * 100 < u64::from(it.max) * u64::from(self.0);
        subject.get().is_some_and(is_below)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Say(ContentText);

impl Effect for Say {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let speaker = plan.subject().id();
        let (id, text) = (EntityId::of(plan.world(), speaker), self.0.0.clone());
        plan.then(move |subject| {
            let mut outbox = subject.resource_mut::<Outbox>();
            outbox.translated(Recipients::Viewers(speaker), text, move |it| {
                OverheadSpeech::new(id, it)
            });
        });
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        check.translatable(&self.0.0);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<Not>("Not")
        .declare_condition::<AnyOf>("AnyOf")
        .declare_condition::<Conditions>("AllOf")
        .declare_condition::<Flag>("Flag")
        .declare_condition::<HealthBelow>("HealthBelow")
        .declare_effect::<Say>("Say")
        .declare_effect::<SetFlag>("SetFlag")
        .declare_effect::<Tell>("Tell")
        .declare_review("flags", super::review::review_flags);
}
