//! The words that choose which effects happen, and to whom.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::prelude::*;

use crate::{ContentText, formula::Party, prelude::*};

#[derive(Deserialize)]
#[serde(transparent)]
struct Is(Formula<f64>);

impl Condition for Is {
    fn holds_in(&self, scope: &Scope) -> bool {
        self.0.value(scope).is_true()
    }
}

/// Holds this many times in a hundred.
#[derive(Deserialize)]
#[serde(transparent)]
struct Chance(Formula<f64>);

impl Condition for Chance {
    fn holds_in(&self, scope: &Scope) -> bool {
        f64::from(scope.dice().roll(0..=999_999_999)) < self.0.get(scope) * 1e7
    }
}

#[derive(Deserialize)]
struct If(Conditions, Effects, #[serde(default)] Effects);

impl Effect for If {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if self.0.holds_in(&plan.scope()) { self.1.stage(plan) } else { self.2.stage(plan) }
    }
}

#[derive(Deserialize)]
struct Require(Conditions, ContentText);

impl Effect for Require {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        if self.0.holds_in(&scope) { Ok(()) } else { Err(self.1.fill(&scope).into()) }
    }

    fn check(&self, check: &mut Check) {
        self.1.check(check);
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Refuse(ContentText);

impl Effect for Refuse {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        Err(self.0.fill(&plan.scope()).into())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Try(Effects);

impl Effect for Try {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then_for_each(vec![plan.subject().id()], &self.0);
        Ok(())
    }
}

/// One row, picked by weight from those whose conditions hold.
#[derive(Deserialize)]
#[serde(transparent)]
struct OneOf(Vec<WeightedEffects>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WeightedEffects {
    weight: Option<Formula<u16>>,
    #[serde(default)]
    when: Conditions,
    then: Effects,
}

impl Effect for OneOf {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let weigh = |row: &WeightedEffects| row.weight.as_ref().map_or(1, |it| it.get(&scope));
        let open = self.0.iter().filter(|row| row.when.holds_in(&scope));
        let rows: Vec<_> = open.map(|row| (u32::from(weigh(row)), &row.then)).collect();
        let mut left =
            scope.dice().roll(1..=rows.iter().map(|it| it.0).fold(0, u32::saturating_add));
        let picked = rows.into_iter().find(|&(weight, _)| {
            left = left.saturating_sub(weight);
            left == 0
        });
        picked.map_or(Ok(()), |(_, effects)| effects.stage(plan))
    }
}

/// Conditions or effects about the [`Party`] with this number, and not about the subject.
#[derive(Deserialize)]
#[serde(transparent)]
struct About<const PARTY: usize, T>(T);

impl<const PARTY: usize> Condition for About<PARTY, Conditions> {
    fn holds_in(&self, scope: &Scope) -> bool {
        Party::ALL[PARTY].find(scope).is_some_and(|other| self.0.holds_in(&scope.about(other)))
    }
}

impl<const PARTY: usize> Effect for About<PARTY, Effects> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let other = Party::ALL[PARTY].find(&plan.scope()).map(|it| it.id());
        other.map_or(Ok(()), |other| plan.aimed_at(other, |plan| self.0.stage(plan)))
    }
}

/// Effects with another party as their target.
#[derive(Deserialize)]
struct Targeting(Party, Effects);

impl Effect for Targeting {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let Some(target) = self.0.find(&scope) else { return Ok(()) };
        let context = EffectContext {
            target: target.get().copied(),
            tile: target.get().copied(),
            ..scope.context().clone()
        };
        plan.with_context(context, |plan| self.1.stage(plan))
    }
}

pub(super) fn plugin(app: &mut App) {
    const SOURCE: usize = Party::Source as usize;
    const TARGET: usize = Party::Target as usize;
    const OWNER: usize = Party::Owner as usize;
    app.declare_condition::<Is>("Is")
        .declare_condition::<Chance>("Chance")
        .declare_condition::<About<SOURCE, Conditions>>("SourceIs")
        .declare_condition::<About<TARGET, Conditions>>("TargetIs")
        .declare_condition::<About<OWNER, Conditions>>("OwnerIs")
        .declare_effect::<If>("If")
        .declare_effect::<Targeting>("Targeting")
        .declare_effect::<Require>("Require")
        .declare_effect::<Refuse>("Refuse")
        .declare_effect::<Try>("Try")
        .declare_effect::<OneOf>("OneOf")
        .declare_effect::<About<SOURCE, Effects>>("OnSource")
        .declare_effect::<About<TARGET, Effects>>("OnTarget")
        .declare_effect::<About<OWNER, Effects>>("OnOwner");
}
