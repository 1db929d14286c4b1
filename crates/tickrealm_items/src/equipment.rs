use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{container::holds, prelude::*};

/// Where on the body something is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum EquipmentSlot {
    Head,
    Cape,
    Neck,
    Weapon,
    Body,
    Shield,
    Legs,
    Hands,
    Feet,
    Ring,
    Ammunition,
}

/// What a character wears and wields. Everyone in view is sent it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Equipment(Container);
holds!(Equipment, 0);

impl Default for Equipment {
    fn default() -> Self {
        Self(Container::new(EquipmentSlot::Ammunition as u16 + 1))
    }
}

impl Equipment {
    /// What is in `slot`.
    pub fn worn(&self, slot: EquipmentSlot) -> Option<Stack> {
        self.0.get(slot as usize)
    }
}

/// The section `equip` of an item that can be worn.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Equippable {
    /// The slot that it is worn in.
    pub slot: EquipmentSlot,
    /// Whether the weapon takes both hands, and so cannot be used with a shield.
    #[serde(default)]
    pub two_handed: bool,
    /// The base levels needed.
    #[serde(default)]
    pub requires: BTreeMap<Id<Skill>, u32>,
}

impl Section for Equippable {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        if self.two_handed && self.slot != EquipmentSlot::Weapon {
            check.fail("two_handed", "only something in the `Weapon` slot can be two-handed");
        }
    }
}

/// Action: put what is in a slot back in the inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unequip(pub EquipmentSlot);

pub(crate) fn plugin(app: &mut App) {
    let verb = ItemVerb::new("items.equip", "Wears or wields an item.", |stack, content| {
        Some(match content.get::<Equippable>(stack.item)?.slot {
            EquipmentSlot::Weapon | EquipmentSlot::Shield | EquipmentSlot::Ammunition => {
                translatable_verb("Wield")
            }
            _ => translatable_verb("Wear"),
        })
    });
    app.declare_section::<Equippable>("equip")
        .declare_container::<Equipment>("items.equipment", Audience::Everyone)
        .declare_item_verb(verb, equip)
        .declare_action("items.unequip", "Takes something off.", unequip);
}

fn equip(
    In(ItemUse { player, slot, stack }): In<ItemUse>,
    mut items: ItemTransactions,
    players: Query<&Levels>,
    content: Res<Content>,
) -> Verdict {
    let equippable = content.get::<Equippable>(stack.item).ok_or_else(Refusal::unavailable)?;
    for (&skill, &level) in &equippable.requires {
        if players.get(player).map_or(1, |levels| levels.get(skill).base) < level {
            return Err(SkillInfo::refusal(skill, level, &content));
        }
    }

    let (bag, body) = (Inventory::of(player), Equipment::of(player));
    items.transact(|items| {
        let worn = items.view(body)?.clone();
        let wields_two_hander = (worn.get(EquipmentSlot::Weapon as usize))
            .and_then(|weapon| content.get::<Equippable>(weapon.item))
            .is_some_and(|weapon| weapon.two_handed);
        let excluded = match equippable.slot {
            EquipmentSlot::Weapon if equippable.two_handed => Some(EquipmentSlot::Shield),
            EquipmentSlot::Shield if wields_two_hander => Some(EquipmentSlot::Weapon),
            _ => None,
        };
        let joins_stack = |held: Stack| held.is_like(stack) && stack.stacks(&content);
        let new = items.take_slot(bag, slot, u32::MAX)?;
        for place in [equippable.slot].into_iter().chain(excluded) {
            let Some(old) = worn.get(place as usize).filter(|&old| !joins_stack(old)) else {
                continue;
            };
            let displaced = items.take_slot(body, place as usize, u32::MAX)?;
            // The unequipped item goes to the slot that the new one left, unless it is stackable.
            if items.view(bag)?.get(slot).is_none() && !old.stacks(&content) {
                items.put_slot(bag, slot, displaced)?;
            } else {
                items.put(bag, displaced)?;
            }
        }
        items.put_slot(body, equippable.slot as usize, new)
    })
}

fn unequip(
    In(Request { player, action, .. }): In<Request<Unequip>>,
    mut items: ItemTransactions,
) -> Verdict {
    items.transact(|items| {
        let worn = items.take_slot(Equipment::of(player), action.0 as usize, u32::MAX)?;
        items.put(Inventory::of(player), worn)
    })
}
