//! The effects that change what a term gives: `Set`, `Add` and `Spend`.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, de};
use tickrealm_core::prelude::*;

use super::{Path, expression::Expression, parser};
use crate::{
    ContentText,
    prelude::*,
    shape::{Asked, hint},
};

/// A term to write to, such as `"value.kills"`.
struct Place(Path);

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        hint(Asked::TextLike("\"value.name\""));
        match parser::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)? {
            Expression::Term(path) => Ok(Self(path)),
            _ => Err(de::Error::custom("expected one term, such as \"value.kills\"")),
        }
    }
}

impl Place {
    fn write(&self, plan: &mut Plan, value: FormulaValue) -> Verdict {
        let write = self.0.definition(plan.world().resource()).and_then(|it| it.write);
        let write = write.ok_or_else(Refusal::unavailable)?;
        let subject = self.0.subject(&plan.scope()).map(|it| it.id());
        subject.map_or(Ok(()), |it| plan.about(it, |plan| write(plan, self.0.argument(), value)))
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
        if self.0.definition(check.content()).is_some_and(|it| it.write.is_none()) {
            let terms = check.content().schema.logic.terms.iter();
            let writable: Vec<_> =
                terms.filter(|it| it.1.write.is_some()).map(|it| *it.0).collect();
            check.fail("", "this term can only be read");
            check.suggest(format!("those that can be changed are {}", writable.join(", ")));
        }
    }
}

/// Gives a term the result of a formula, as in `Set("value.class", "'rogue'")`. The formula `"nothing"` removes a
/// stored value. The terms that can be changed are `value`, `world`, `instance`, `pool`, `cooldown`, `lifetime` and
/// `item`. They may be someone else's, as in `"target.value.marks"`.
#[derive(Deserialize)]
struct Set(Place, Formula<FormulaValue>);

impl Effect for Set {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        self.0.write(plan, self.1.get(&plan.scope()))
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

/// Adds the result of a formula to a term, as in `Add("world.pot", 5)`. It can change the same terms as `Set`.
#[derive(Deserialize)]
struct Add(Place, Formula<f64>);

impl Effect for Add {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        self.0.write(plan, (self.0.0.read(&scope).number() + self.1.get(&scope)).into())
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
    }
}

/// Takes the result of a formula off a term, as in `Spend("pool.mana", 5)`, and refuses if there is less than that. The
/// reason for the refusal may follow, as in `Spend("value.points", 5, "Too few.")`. It can change the same terms as
/// `Set`. An amount below 0 counts as 0.
#[derive(Deserialize)]
struct Spend(Place, Formula<f64>, #[serde(default)] Option<ContentText>);

impl Effect for Spend {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (Self(Place(path), amount, reason), scope) = (self, plan.scope());
        // A player may have typed the amount, and one below 0 would be a gain.
        let (held, amount) = (path.read(&scope).number(), amount.get(&scope).max(0.0));
        if held >= amount {
            return self.0.write(plan, (held - amount).into());
        }
        let label = path.definition(scope.content()).and_then(|it| it.label);
        Err(Refusal::from(
            match (reason, label.and_then(|it| it(scope.content(), path.argument()))) {
                (Some(reason), _) => reason.fill(&scope),
                (None, Some(what)) => {
                    phrase!("You need {amount} {what}.", amount = amount.ceil(), what = what)
                }
                (None, None) => phrase!("You do not have enough."),
            },
        ))
    }

    fn check(&self, check: &mut Check) {
        self.0.check(check);
        self.2.iter().for_each(|reason| reason.check(check));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_effect::<Set>("Set").declare_effect::<Add>("Add").declare_effect::<Spend>("Spend");
}
