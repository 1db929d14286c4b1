//! Rules with which content refuses a player's verb or action, or anyone's harm to another.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::HARM;
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::carried_item;

use crate::restriction::Restriction;

#[derive(Deserialize)]
pub(crate) struct Veto {
    /// The names of the verbs and actions that it refuses, such as `"items.drop"`, `"story.talk"` or
    /// `"combat.set_prayer"`. `"tiles.move"` is walking. `"combat.attack"` is a plain attack and `"combat.retaliate"`
    /// is only hitting back, and neither stops an ability. `"combat.harm"` is hurting the target by any means, or
    /// adding a `harmful` status to it. `"ability.meteor"` is each ability with that id or tag. A name that ends in
    /// `*`, such as `"items.*"`, stands for all that start the same way. `"*"` alone stands for every verb, every
    /// ability and moving, but never for an action such as chatting, logging out or pressing a screen's button.
    pub(crate) forbids: Restriction,
    /// It refuses only while these conditions hold, and always if there are none. The player is the subject, and the
    /// verb's target or item is available too. If the forbidden name has values, they are read as `event.NAME`. A veto
    /// applies only to players, except that `"combat.harm"` applies to mobs too, and counts a summon as its owner.
    #[serde(default)]
    when: Conditions,
    /// The reason that the player is given.
    says: ContentText,
}

impl ContentKind for Veto {
    const NAME: &str = "veto";
}

impl Section for Veto {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        self.says.check(check);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Veto>("vetoes")
        .declare_fields::<Veto>()
        .declare_guard("vetoes.content", guard);
}

fn guard(world: &World, deed: GuardContext) -> Verdict {
    let vetoes = world.resource::<Content>().iter::<Veto>().map(|it| it.1);
    for veto in vetoes.filter(|it| it.forbids.covers(deed.name, deed.is_action)) {
        let actor = world.get_entity(deed.actor).ok();
        let Some(actor) = actor.filter(|it| it.contains::<Player>() || deed.name == HARM) else {
            break;
        };
        let context = context_of(world, deed);
        let scope = Scope::new(world, actor).with_context(&context);
        if veto.when.holds_in(&scope) {
            return Err(veto.says.fill(&scope).into());
        }
    }
    Ok(())
}

/// The target, item and values of something that a guard is asked about, for conditions.
pub fn context_of(world: &World, deed: GuardContext) -> EffectContext {
    let mut context = EffectContext::targeting(deed.target.and_then(|it| world.get(it).copied()))
        .with_item(deed.slot.and_then(|slot| carried_item(world, deed.actor, slot)));
    context.values = deed.values.cloned().unwrap_or_default();
    context
}
