//! The wait before an ability can be used again.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{FromFormula, prelude::*};
use tickrealm_core::prelude::*;

use super::AbilityRules;
use crate::prelude::*;

/// The wait for one ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct Cooldown {
    /// The first tick on which it can be used again.
    #[serde(with = "deadline")]
    pub until: u64,
    /// How long the whole wait is.
    pub ticks: u32,
}

/// The abilities that an actor has lately used. Some of the waits may be over.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct Cooldowns(BTreeMap<Id<Ability>, Cooldown>);

pub(super) fn ticks_left(world: &World, user: EntityRef, ability: Id<Ability>) -> u64 {
    let cooldown = user.get::<Cooldowns>().and_then(|it| it.get(&ability));
    cooldown.map_or(0, |it| it.until.saturating_sub(world.resource::<CurrentTick>().0))
}

/// Effect: starts the wait for an ability, and for those of its `cooldown_group`. It shortens none.
#[derive(Clone, Copy)]
pub(super) struct Start(pub(super) Id<Ability>, pub(super) u32);

impl Effect for Start {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (Self(ability, ticks), world, user) = (*self, plan.world(), plan.subject());
        let content = world.resource::<Content>();
        let group = content.get::<AbilityRules>(ability).and_then(|it| it.cooldown_group.as_ref());
        for (id, rules) in content.iter::<AbilityRules>() {
            let is_affected =
                id == ability || (group.is_some() && rules.cooldown_group.as_ref() == group);
            if is_affected && ticks_left(world, user, id) < u64::from(ticks) {
                set(plan, id, ticks);
            }
        }
        Ok(())
    }
}

fn set(plan: &mut Plan, ability: Id<Ability>, ticks: u32) {
    let now = *plan.world().resource::<CurrentTick>();
    plan.then(move |user| {
        let mut all = user.entry::<Cooldowns>().or_default().into_mut();
        all.0.insert(ability, Cooldown { until: now.after(ticks), ticks });
        all.0.retain(|_, it| it.until > now.0);
    });
}

pub(super) fn plugin(app: &mut App) {
    let term = Term::of(|it, ability| ticks_left(it.world(), it.subject(), ability)).writable(
        |plan, id, ticks| {
            set(plan, plan.world().resource::<Content>().find(id)?, u32::from_formula(ticks));
            Ok(())
        },
    );
    app.declare_shared_state::<Cooldowns>("abilities.cooldowns", Audience::Owner)
        // Term `cooldown.ABILITY`: the ticks until the subject can use an ability again. `Set` and `Add` can change it.
        .declare_term("cooldown", term);
}
