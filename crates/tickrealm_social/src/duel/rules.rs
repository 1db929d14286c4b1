//! The rules that two players can choose from.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::HARM;
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_mechanics::{Restriction, context_of};

use tickrealm_tiles::MOVE;

use super::Dueling;

/// The definition of a rule for duels.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct DuelRule {
    /// What players see it called.
    pub name: String,
    /// The rules that it cannot be combined with.
    #[serde(default)]
    pub excludes: Vec<Id<Self>>,
}

impl ContentKind for DuelRule {
    const NAME: &str = "duel rule";
}

impl Section for DuelRule {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    /// The verbs and actions that neither player may use in the fight, named as in a veto. `"tiles.move"` holds both in
    /// place.
    forbids: Restriction,
    /// `forbids` applies only while these conditions hold, as in a veto.
    when: Conditions,
    /// Conditions that must hold for both players as they accept.
    needs: Conditions,
}

impl Section for Limits {
    type Of = DuelRule;
    const SECRET: bool = true;
}

pub(super) fn plugin(app: &mut App) {
    app.declare_content::<DuelRule>("duel_rules")
        .declare_fields::<DuelRule>()
        .declare_fields::<Limits>()
        .declare_guard("duel.rules", guard)
        .declare_review("duel_rules", |review: &mut Review| {
            let all = review
                .content()
                .iter::<Limits>()
                .map(|(id, it)| (review.place(id, &["forbids"]), &it.forbids));
            Restriction::review(all.collect(), review);
        });
}

fn name_of(rule: Id<DuelRule>, content: &Content) -> Phrase {
    phrase!(content.get::<DuelRule>(rule).map_or("", |it| &it.name))
}

pub(super) fn set(
    content: &Content,
    rules: &mut Vec<Id<DuelRule>>,
    rule: Id<DuelRule>,
    is_on: bool,
) -> Verdict {
    let excludes =
        |one, other| content.get::<DuelRule>(one).is_some_and(|it| it.excludes.contains(&other));
    if content.get::<DuelRule>(rule).is_none() || rules.contains(&rule) == is_on {
        return Err(Refusal::new("That would not change the terms."));
    } else if let Some(&other) =
        rules.iter().find(|&&it| is_on && (excludes(it, rule) || excludes(rule, it)))
    {
        return Err(phrase!(
            "That does not go with the rule “{rule}”.",
            rule = name_of(other, content)
        )
        .into());
    }
    rules.retain(|&it| it != rule);
    rules.extend(is_on.then_some(rule));
    Ok(())
}

pub(super) fn check_needs(world: &World, player: Entity, rules: &[Id<DuelRule>]) -> Verdict {
    let content = world.resource::<Content>();
    let unmet = rules
        .iter()
        .find(|&&it| content.get::<Limits>(it).is_some_and(|it| !it.needs.hold(world, player)));
    unmet.map_or(Ok(()), |&rule| {
        Err(phrase!(
            "{player} does not meet the rule “{rule}”.",
            player = Phrase::name_of(world.entity(player)),
            rule = name_of(rule, content)
        )
        .into())
    })
}

/// Whether one of `rules` forbids it always.
pub(super) fn forbid_moving(rules: &[Id<DuelRule>], content: &Content) -> bool {
    rules
        .iter()
        .filter_map(|&it| content.get::<Limits>(it))
        .any(|it| it.when.is_empty() && it.forbids.covers(MOVE, false))
}

fn guard(world: &World, deed: GuardContext) -> Verdict {
    let Some(duel) = world.get::<Dueling>(deed.actor) else { return Ok(()) };
    if deed.name == HARM && world.resource::<CurrentTick>().0 < duel.starts_on {
        return Err(Refusal::new("The duel has not begun yet."));
    }
    let content = world.resource::<Content>();
    let is_broken = |limits: &Limits| {
        limits.forbids.covers(deed.name, deed.is_action)
            && limits.when.holds_in(
                &Scope::new(world, world.entity(deed.actor)).with_context(&context_of(world, deed)),
            )
    };
    let broken = duel.rules.iter().find(|&&it| content.get(it).is_some_and(is_broken));
    broken.map_or(Ok(()), |&rule| {
        Err(phrase!("That is against the rule “{rule}”.", rule = name_of(rule, content)).into())
    })
}
