//! The conditions, effects and terms about statuses.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::{Hit, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    ActiveStatus, StatusRules,
    changes::{self, Dose},
    check_kinds, rules_of,
};
use crate::prelude::*;

/// Effect: adds a status to the subject, as in `AddStatus("chilled")`. The number of stacks may follow, which is
/// otherwise 1, and then ticks to use in place of its usual time: `AddStatus("chilled", 2, 50)`. Both are formulas. If
/// the subject is immune, it does nothing, and does not refuse.
#[derive(Deserialize)]
struct AddStatus(
    Id<Status>,
    #[serde(default)] Option<Formula<u32>>,
    #[serde(default)] Option<Formula<u32>>,
);

impl Effect for AddStatus {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (scope, status) = (plan.scope(), self.0);
        let rules = scope.content().get::<StatusRules>(status).ok_or_else(Refusal::unavailable)?;
        if scope.content().get::<Status>(status).is_some_and(|it| it.harmful)
            && is_protected(&scope)
        {
            return Ok(());
        }
        let amount = |formula: Option<&Formula<u32>>| formula.map(|it| it.get(&scope));
        // A summon may be gone long before its poison is.
        let summon = scope.source().filter(|it| it.id() != scope.subject().id());
        let owner = summon.and_then(|it| it.get::<Owner>()).map(|it| it.0);
        let dose = Dose {
            status,
            stacks: amount(self.1.as_ref()).unwrap_or(1),
            ticks: amount(self.2.as_ref().or(rules.ticks.as_ref())),
            seconds: amount(rules.seconds.as_ref().filter(|_| self.2.is_none())),
            source: owner.or(scope.handed_on().source),
        };
        let bearer = scope.subject().id();
        plan.then(move |it| it.world_scope(|world| changes::add(world, bearer, dose)));
        Ok(())
    }
}

/// Whether the subject is a fighter whom the source may not hurt.
fn is_protected(scope: &Scope) -> bool {
    let victim = scope.subject();
    let source =
        scope.source().filter(|it| it.id() != victim.id() && victim.contains::<CombatState>());
    source.is_some_and(|it| {
        Hit::new(it.id(), victim.id(), 0).as_lingering().check(scope.world()).is_err()
    })
}

/// Effect: ends each of the subject's statuses that has this id or tag, as in `RemoveStatus("cold")`. If a formula
/// follows, as in `RemoveStatus("chilled", 1)`, it takes that many stacks off each instead.
#[derive(Deserialize)]
struct RemoveStatus(String, #[serde(default)] Option<Formula<u32>>);

fn of_kind(bearer: EntityRef, kind: &str, content: &Content) -> Vec<Id<Status>> {
    rules_of(bearer, content)
        .map(|it| it.0.status)
        .filter(|&it| StatusRules::is_of_kind(it, kind, content))
        .collect()
}

impl Effect for RemoveStatus {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (kind, bearer) = (self.0.clone(), plan.subject().id());
        let stacks = self.1.as_ref().map_or(u32::MAX, |it| it.get(&plan.scope()));
        plan.then(move |entity| {
            for status in of_kind(entity.as_readonly(), &kind, entity.resource()) {
                entity.world_scope(|world| changes::remove(world, bearer, status, stacks));
            }
        });
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        check_kinds(std::slice::from_ref(&self.0), check);
    }
}

/// Condition: the subject has a status with this id or tag, as in `HasStatus("cold")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct HasStatus(String);

impl Condition for HasStatus {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        !of_kind(subject, &self.0, world.resource()).is_empty()
    }

    fn check(&self, check: &mut Check) {
        check_kinds(std::slice::from_ref(&self.0), check);
    }
}

fn active<'a>(scope: &Scope<'a>, status: Id<Status>) -> Option<&'a ActiveStatus> {
    scope.subject().get::<Statuses>()?.find(status)
}

fn ticks_left(scope: &Scope, status: Id<Status>) -> u64 {
    let until = active(scope, status).and_then(|it| it.until);
    until.map_or(0, |tick| tick.saturating_sub(scope.world().resource::<CurrentTick>().0))
}

pub(super) fn plugin(app: &mut App) {
    app.declare_effect::<AddStatus>("AddStatus")
        .declare_effect::<RemoveStatus>("RemoveStatus")
        .declare_condition::<HasStatus>("HasStatus")
        // Term `stacks.STATUS`: how many stacks of a status the subject has, or 0 without the status.
        .declare_term("stacks", Term::of(|it, status| active(it, status).map_or(0, |it| it.stacks)))
        // Term `ticks_left.STATUS`: the ticks until a status of the subject ends. It is 0 without the status, and for a
        //   status that has no end.
        .declare_term("ticks_left", Term::of(ticks_left));
}
