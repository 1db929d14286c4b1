//! Items that are used up for their effects: food, potions, bones.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{carried_item, prelude::*, stack_context};

use crate::{effects::Heal, prelude::*};

/// Lets a player use up an item, as by eating or drinking it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Consumable {
    /// The word in the menu, such as `"Eat"`.
    verb: String,
    /// The health that it restores. An item that heals also delays the player's pending attack.
    #[serde(default)]
    heals: u32,
    /// Effects on the player. If they refuse, the item is not used up.
    #[serde(default)]
    effects: Effects,
    /// The ticks before another item can be consumed. The default is the setting `combat.eating_ticks`.
    ticks: Option<u32>,
}

impl Section for Consumable {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        check.translatable(phrase!("verb" => &self.verb));
    }
}

/// The first tick on which a player may consume something again.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct ConsumeCooldown(#[serde(with = "deadline")] u64);

pub(crate) fn plugin(app: &mut App) {
    let verb =
        ItemVerb::new("combat.consume", "Eats, drinks or buries an item.", |stack, content| {
            Some(&content.get::<Consumable>(stack.item)?.verb)
        });
    app.declare_section::<Consumable>("consume")
        .declare_state::<ConsumeCooldown>("combat.next_bite")
        // Event `consume`: the subject used up an item that has `consume`.
        .declare_event("consume", &["item", "count"])
        .declare_item_verb(verb.priority(-1), consume);
}

fn consume(In(ItemUse { player, slot, stack, .. }): In<ItemUse>, world: &mut World) -> Verdict {
    let (content, now) = (world.resource::<Content>().clone(), *world.resource::<CurrentTick>());
    let consumable = content.get::<Consumable>(stack.item).ok_or_else(Refusal::unavailable)?;
    if world.get::<ConsumeCooldown>(player).is_some_and(|next| next.0 > now.0) {
        return Err(Refusal::new("Not so fast."));
    }
    Plan::carry_out(world, player, |plan| {
        plan.transact(|items| {
            let portion = items.take_slot(Inventory::of(player), slot, 1)?;
            items.destroy(Cause::new("consumed"), portion);
            Ok(())
        })?;
        Heal(consumable.heals.into()).stage(plan)?;
        let context = EffectContext::default().with_item(carried_item(plan.world(), player, slot));
        plan.with_context(context, |plan| consumable.effects.stage(plan))
    })?;
    GameEvent::announce(world, player, "consume", |world| {
        stack_context(world, player, stack.with_count(1)).with_item(None)
    });

    let eating_ticks = world.resource::<CombatSettings>().eating_ticks;
    let mut player = world.entity_mut(player);
    player.insert(ConsumeCooldown(now.after(consumable.ticks.unwrap_or(eating_ticks))));
    if let Some(mut state) = player.get_mut::<CombatState>()
        && consumable.heals > 0
        && state.next_attack > now.0
    {
        state.next_attack = state.next_attack.saturating_add(eating_ticks.into());
    }
    Ok(())
}
