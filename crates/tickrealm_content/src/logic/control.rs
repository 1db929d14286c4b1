//! The words that choose which effects happen, and to whom.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::prelude::*;

use crate::{ContentText, formula::Party, prelude::*};

/// Holds if a formula gives `true`, a number other than 0, or a text that is not empty, as in `Is("health < 5")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Is(Formula<f64>);

impl Condition for Is {
    fn holds_in(&self, scope: &Scope) -> bool {
        self.0.value(scope).is_true()
    }
}

/// Holds at random, this many times in a hundred, as in `Chance(25)`. The number is a formula.
#[derive(Deserialize)]
#[serde(transparent)]
struct Chance(Formula<f64>);

impl Condition for Chance {
    fn holds_in(&self, scope: &Scope) -> bool {
        f64::from(scope.dice().roll(0..=999_999_999)) < self.0.get(scope) * 1e7
    }
}

/// Carries out the first list of effects if the conditions hold, and otherwise the second, which may be left out. An
/// example is `If([Flag("met")], [Say("You again!")], [Say("Hello.")])`.
#[derive(Deserialize)]
struct If(Conditions, Effects, #[serde(default)] Effects);

impl Effect for If {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if self.0.holds_in(&plan.scope()) { self.1.stage(plan) } else { self.2.stage(plan) }
    }
}

/// Refuses with the given reason unless the conditions hold, as in `Require([Flag("met")], "Not yet.")`.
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

/// Always refuses, with the given reason, as in `Refuse("No.")`. Nothing else in its list then happens.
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

/// Carries out a list of effects whose refusal stops nothing else, as in `Try([TakeItem(item: "coins")])`. The list is
/// decided in its turn, so it sees all that earlier effects have done.
#[derive(Deserialize)]
#[serde(transparent)]
struct Try(Effects);

impl Effect for Try {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then_for_each(vec![plan.subject().id()], &self.0);
        Ok(())
    }
}

/// Picks one row at random from the rows whose `when` holds, and carries out its effects. An example is
/// `OneOf([(weight: 3, then: [Heal(1)]), (then: [Heal(5)])])`.
#[derive(Deserialize)]
#[serde(transparent)]
struct OneOf(Vec<WeightedEffects>);

/// One row of the effect `OneOf`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WeightedEffects {
    /// A formula for how likely this row is, compared with the others. Without it the weight is 1.
    weight: Option<Formula<u16>>,
    /// The row can be picked only while these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// The effects that happen if the row is picked.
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

/// Makes the party in its name, which is the source, the target or the owner, the subject of a list. So
/// `OnTarget([Heal(5)])` heals the target, and `OwnerIs([Flag("met")])` tests the owner. If there is no such party, the
/// effect does nothing and the condition does not hold.
///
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

/// Carries out a list of effects with another party as the target, and aimed at that party's tile. So
/// `Targeting(Me, [OnSource([UseVerb("combat.attack")])])` has the source attack the subject. If there is no such
/// party, nothing happens.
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
