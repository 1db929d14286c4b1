//! The effects that hurt and heal.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    Hit,
    attack::{AttackOptions, launch_attack, no_ammunition},
    fighter::Fighter,
    gear::ammunition_slot,
    prelude::*,
};

/// Effect: restores health.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Heal(pub(crate) Formula<u32>);

impl Effect for Heal {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let points = scope.scaled("healing_taken", self.0.get(&scope));
        let healer = scope.source().map(|it| it.id());
        plan.then(move |subject| {
            let Some(mut health) = subject.get_mut::<Health>().filter(|it| !it.is_dead()) else {
                return;
            };
            let gain = points.min(health.max.saturating_sub(health.current));
            health.heal(points);
            if let Some(healer) = healer.filter(|_| gain > 0) {
                let patient = subject.get().copied();
                subject.world_scope(|world| {
                    GameEvent::announce(world, healer, "heal", |_| {
                        EffectContext::targeting(patient).with_number("amount", gain)
                    });
                });
            }
        });
        Ok(())
    }
}

/// Effect: a hit on the subject, for which the source is credited. Where the rules forbid the hit, it does nothing.
#[derive(Deserialize)]
#[serde(transparent)]
struct Damage<const PROVOKES: bool>(Formula<u32>);

impl<const PROVOKES: bool> Effect for Damage<PROVOKES> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let victim = scope.subject().id();
        let hit = Hit::new(scope.source().map_or(victim, |it| it.id()), victim, self.0.get(&scope));
        let hit = if PROVOKES { hit.as_effect() } else { hit.as_lingering() };
        plan.then(move |victim| victim.world_scope(|world| hit.apply(world)));
        Ok(())
    }
}

/// Effect: the source makes an attack on the subject, which is rolled as its usual ones are.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Strike {
    /// Without it, that of the source's weapon.
    hits: Option<DamageKind>,
    /// A percentage that is added to the attack roll.
    accuracy: Formula<i32>,
    /// A percentage that is added to the most damage.
    damage: Formula<i32>,
    max_hit: Option<Formula<u32>>,
    projectile: Option<Id<Model>>,
    /// Effects on the subject, if the attack does not miss.
    then: Effects,
}

impl Effect for Strike {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (scope, world) = (plan.scope(), plan.world());
        let attacker = scope.source().filter(|it| it.contains::<CombatState>());
        let (attacker, victim) = (attacker.ok_or_else(Refusal::unavailable)?, scope.subject().id());
        if attacker.id() == victim {
            return Err(Refusal::new("You cannot do that to yourself."));
        }
        Hit::new(attacker.id(), victim, 0).as_effect().check(world)?;
        let shoots = self.hits.is_none()
            && Fighter::new(attacker, world).weapon_profile().kind == DamageKind::Ranged;
        if let Some(worn) = attacker.get::<Equipment>().filter(|_| shoots) {
            ammunition_slot(worn, scope.content()).ok_or_else(no_ammunition)?;
        }
        let options = AttackOptions {
            kind: self.hits,
            accuracy: self.accuracy.get(&scope),
            damage: self.damage.get(&scope),
            max_hit: self.max_hit.as_ref().map(|it| it.get(&scope)),
            projectile: self.projectile,
        };
        let (attacker, effects, context) = (attacker.id(), self.then.clone(), scope.handed_on());
        plan.then(move |subject| {
            subject.world_scope(|world| {
                if let Ok(Some(damage)) = launch_attack(world, attacker, victim, Some(options)) {
                    _ = effects.run(world, victim, &context.with_number("damage", damage));
                }
            });
        });
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        if self.hits == Some(DamageKind::Magic) && self.max_hit.is_none() {
            check.fail("Magic", "a `Strike` of magic needs a `max_hit`");
            check.suggest("add one, such as `max_hit: 8`");
        }
    }
}

/// Condition: the rules of zones and fights let the source hurt the subject.
#[derive(Deserialize)]
struct IsEnemy;

impl Condition for IsEnemy {
    fn holds_in(&self, scope: &Scope) -> bool {
        let victim = scope.subject().id();
        let source = scope.source().map(|it| it.id()).filter(|&it| it != victim);
        source.is_some_and(|it| Hit::new(it, victim, 0).as_effect().check(scope.world()).is_ok())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_effect::<Heal>("Heal")
        .declare_effect::<Damage<true>>("Damage")
        .declare_effect::<Damage<false>>("LoseHealth")
        .declare_effect::<Strike>("Strike")
        .declare_condition::<IsEnemy>("IsEnemy")
        .declare_event("heal", &["amount"])
        .declare_term(
            "attacks_with",
            Term::new(|it| format!("{:?}", Fighter::new(it.subject(), it.world()).profile().kind)),
        )
        .declare_term(
            "is_praying",
            Term::new(|it| it.subject().get().is_some_and(|it: &ActivePrayers| *it != default())),
        )
        .declare_term(
            "combat_level",
            Term::new(|it| it.subject().get().map(|it: &CombatLevel| it.0)),
        );
}
