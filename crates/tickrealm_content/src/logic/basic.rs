//! The built-in conditions and effects, which need no other plugin.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::{Recipients, prelude::*};

use super::registry::LogicNode;
use crate::{ContentText, ValueHolder, prelude::*};

/// Holds if the condition inside does not, as in `Not(Flag("met"))`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Not(LogicNode<dyn Condition>);

impl Condition for Not {
    fn holds_in(&self, scope: &Scope) -> bool {
        !self.0.0.holds_in(scope)
    }
}

/// Holds if at least one condition of the list does, as in `AnyOf([Flag("met"), Wears("cap")])`.
#[derive(Deserialize)]
#[serde(transparent)]
struct AnyOf(Vec<LogicNode<dyn Condition>>);

impl Condition for AnyOf {
    fn holds_in(&self, scope: &Scope) -> bool {
        self.0.iter().any(|node| node.0.holds_in(scope))
    }
}

/// Holds if `SetFlag` has set the subject's flag with this name, as in `Flag("met")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Flag(String);

impl Condition for Flag {
    fn holds_in(&self, scope: &Scope) -> bool {
        scope.stored(ValueHolder::Entity(scope.subject().id()), &self.0)
            == Some(&DataValue::Bool(true))
    }
}

/// Sets a flag of the subject, as in `SetFlag("met", true)`, or clears it with `false`. Flags are saved, and the
/// condition `Flag` tests them.
#[derive(Deserialize)]
struct SetFlag(String, bool);

impl Effect for SetFlag {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.store(
            ValueHolder::Entity(plan.subject().id()),
            &self.0,
            Some(DataValue::Bool(self.1)),
        );
        Ok(())
    }

    fn new_key(&self, subject: EntityRef) -> Option<&str> {
        let before = subject.get::<KeyValues>().and_then(|values| values.get(&self.0));
        (!matches!(before, Some(DataValue::Bool(_)))).then_some(self.0.as_str())
    }
}

/// Adds a line to the subject's message log, as in `Tell("Hello, {name}.")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Tell(ContentText);

impl Effect for Tell {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (player, text) = (plan.subject().id(), self.0.fill(&plan.scope()));
        plan.then(move |subject| subject.resource_mut::<Outbox>().tell(player, text));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

/// Adds a line to the message log of every player in the world, as in `Announce("The gates open.")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Announce(ContentText);

impl Effect for Announce {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let text = self.0.fill(&plan.scope());
        plan.then(move |subject| subject.resource_mut::<Outbox>().tell_everyone(text));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

/// Has the subject's model play a gesture, as in `Animate("cast")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Animate(String);

impl Effect for Animate {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let actor = plan.subject().id();
        let gesture = Gesture::new(EntityId::of(plan.world(), actor), self.0.clone());
        plan.then(move |subject| subject.resource_mut::<Outbox>().to_viewers(actor, gesture));
        Ok(())
    }
}

/// Changes the model with which the subject is drawn, as in `SetModel("wolf")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct SetModel(Id<Model>);

impl Effect for SetModel {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let visual = Visual(self.0);
        plan.then(move |subject| _ = subject.insert(visual));
        Ok(())
    }
}

/// Changes what the subject is called, as in `SetName("{owner.name}'s wolf")`. It refuses for a player.
#[derive(Deserialize)]
#[serde(transparent)]
struct SetName(ContentText);

impl Effect for SetName {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if plan.subject().contains::<Player>() {
            return Err(Refusal::unavailable());
        }
        let name = self.0.fill(&plan.scope());
        plan.then(move |subject| {
            _ = subject.insert((Name::new(name.untranslated()), NamePhrase(name)))
        });
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

/// Holds if less than this percentage of the subject's health is left, as in `HealthBelow(50)`.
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

/// Shows words over the subject's head, to all who see it, as in `Say("Halt!")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Say(ContentText);

impl Effect for Say {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let speaker = plan.subject().id();
        let (id, text) = (EntityId::of(plan.world(), speaker), self.0.fill(&plan.scope()));
        plan.then(move |subject| {
            let mut outbox = subject.resource_mut::<Outbox>();
            outbox.translated(Recipients::Viewers(speaker), text, move |it| {
                OverheadSpeech::new(id, it)
            });
        });
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_condition::<Not>("Not")
        .declare_condition::<AnyOf>("AnyOf")
        .declare_condition::<Conditions>("AllOf")
        .declare_condition::<Flag>("Flag")
        .declare_condition::<HealthBelow>("HealthBelow")
        .declare_effect::<Say>("Say")
        .declare_effect::<SetFlag>("SetFlag")
        .declare_effect::<Tell>("Tell")
        .declare_effect::<SetModel>("SetModel")
        .declare_effect::<SetName>("SetName")
        .declare_effect::<Announce>("Announce")
        .declare_effect::<Animate>("Animate")
        .declare_review("flags", super::review::review_flags);
}
