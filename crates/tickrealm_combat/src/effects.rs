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

/// Effect: restores the subject's health, as in `Heal(5)`. The amount is a formula, and the stat `healing_taken` scales
/// it. It does nothing for the dead.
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

/// Effect: a hit on the subject that cannot miss, as in `Damage(5)`. The amount is a formula, and the source is
/// credited with it. After `Damage` the subject hits back. `LoseHealth` starts no fight and closes no screen, so it
/// suits poison. Both do nothing where the source may not hurt the subject, as in a `safe` region. The hit lands in the
/// subject's next turn.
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

/// Effect: the source attacks the subject, as in `Strike(accuracy: 20)`. The attack is rolled, and gives experience, as
/// the source's usual attacks do. It refuses if the source may not hurt the subject, is the subject itself, or lacks
/// the ammunition.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Strike {
    /// The damage kind. With it, no ammunition is used. The default is that of the source's weapon.
    hits: Option<DamageKind>,
    /// A percentage that is added to the attack roll, as a formula. The default is 0.
    accuracy: Formula<i32>,
    /// A percentage that is added to the most damage, as a formula. The default is 0.
    damage: Formula<i32>,
    /// Replaces the source's usual most damage, as a formula. `hits: Magic` needs it.
    max_hit: Option<Formula<u32>>,
    /// The model that flies to the subject.
    projectile: Option<Id<Model>>,
    /// Effects on the subject, unless the attack misses. They can read `event.damage`.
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

/// Condition: the source may hurt the subject, by the rules of regions and fights and any veto on `"combat.harm"`.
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
        // Event `heal`: the subject restored someone's health with `Heal` or with food. The target is who was healed.
        .declare_event("heal", &["amount"])
        // Term `attacks_with`: the damage kind of its plain attack, with its weapon or its chosen spell, such as
        //   `'Ranged'`.
        .declare_term(
            "attacks_with",
            Term::new(|it| format!("{:?}", Fighter::new(it.subject(), it.world()).profile().kind)),
        )
        // Term `is_praying`: whether it has a prayer on.
        .declare_term(
            "is_praying",
            Term::new(|it| it.subject().get().is_some_and(|it: &ActivePrayers| *it != default())),
        )
        // Term `combat_level`: its combat level.
        .declare_term(
            "combat_level",
            Term::new(|it| it.subject().get().map(|it: &CombatLevel| it.0)),
        );
}
