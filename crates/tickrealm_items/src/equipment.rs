use std::{borrow::Cow, collections::BTreeMap};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{DeclareStats, StatModifiers, StatSource, prelude::*};
use tickrealm_core::{Redact, prelude::*};

use crate::{
    aimed::{announcement, context_item},
    container::holds,
    ledger,
    prelude::*,
};

/// What a character wears and wields. Everyone in view is sent it, without its items' data. Their wearer gets that as
/// [`WornItemData`].
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Equipment(Container);
holds!(Equipment, 0);

impl Redact for Equipment {
    fn redacted(&self) -> Cow<'_, Self> {
        if self.0.all_data().is_empty() {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(Self(self.0.without_data()))
        }
    }
}

/// The data of what a player wears, by [index](EquipmentSlot::index). Only they are sent it.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct WornItemData(BTreeMap<usize, ItemData>);

/// What an item adds to stats while it is worn, so it needs `equip`. The amounts are formulas, which can read the
/// item's properties.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct ItemStats(pub StatModifiers);

impl Section for ItemStats {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        if check.sibling::<Equippable>().is_none() {
            check.fail("", "`stats` count only while an item is worn, and this has no `equip`");
            check.suggest("give it `equip`, or have it add a status");
        }
    }
}

impl StatSource for ItemStats {
    fn modifiers(&self) -> &StatModifiers {
        &self.0
    }

    fn total(scope: &Scope, stat: Id<Stat>) -> f64 {
        let (wearer, content) = (scope.subject(), scope.content());
        let amounts = wearer.get::<Equipment>().into_iter().flat_map(|it| it.iter()).filter_map(
            |(slot, stack)| {
                let stats = content.get::<Self>(stack.item).filter(|it| it.0.has(stat))?;
                let context =
                    scope.context().clone().with_item(context_item(wearer, true, slot, content));
                Some(stats.0.get(stat, &scope.with_context(&context)))
            },
        );
        amounts.sum()
    }
}

impl Default for Equipment {
    fn default() -> Self {
        Self(Container::new(EquipmentSlot::STANDARD_COUNT as u16))
    }
}

impl Equipment {
    /// What is in `slot`.
    pub fn worn(&self, slot: EquipmentSlot) -> Option<Stack> {
        self.0.get(slot.index())
    }

    /// Makes room for every slot that content defines.
    pub(crate) fn make_room(wearer: &mut EntityWorldMut, content: &Content) {
        let slots = EquipmentSlot::shown(content).into_iter().map(|it| it.0.index() + 1).max();
        let slots = u16::try_from(slots.unwrap_or(0)).unwrap_or(u16::MAX);
        if let Some(mut worn) = wearer.get_mut::<Self>().filter(|it| it.capacity() < slots.into()) {
            worn.0.grow(slots);
        }
    }
}

/// Lets an item be worn or wielded.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Equippable {
    /// The slot that it is worn in.
    pub slot: EquipmentSlot,
    /// Whether it takes both hands, and so cannot be used with a shield. Only for the slot `Weapon`.
    #[serde(default)]
    pub two_handed: bool,
    /// The base level needed in each skill, such as `{"attack": 10}`.
    #[serde(default)]
    pub requires: BTreeMap<Id<Skill>, u32>,
}

impl Section for Equippable {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        self.slot.check(check);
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
    ledger::track_container::<Equipment>(app, "items.equipment");
    app.declare_section::<Equippable>("equip")
        .declare_section::<ItemStats>("stats")
        .declare_stat_source::<ItemStats>()
        .declare_state::<Equipment>("items.equipment")
        .replicate_redacted::<Equipment>("items.equipment", Audience::Everyone)
        .replicate::<WornItemData>("items.worn_data", Audience::Owner)
        .refresh_formulas_on::<Equipment>()
        // Event `equip`: the subject put on an item.
        .declare_event("equip", &["item", "count"])
        // Event `unequip`: the subject took off an item, or replaced it with another.
        .declare_event("unequip", &["item", "count"])
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.show_worn_data",
                "Shows players the data of what they wear.",
            )
            .priority(110),
            show_worn_data,
        )
        .declare_item_verb(verb, equip)
        .declare_action("items.unequip", "Takes something off.", unequip);
}

fn show_worn_data(
    mut commands: Commands,
    wearers: Query<(Entity, &Equipment, Option<&WornItemData>), Changed<Equipment>>,
) {
    for (wearer, worn, shown) in &wearers {
        if shown.map_or(!worn.all_data().is_empty(), |it| it.0 != *worn.all_data()) {
            commands.entity(wearer).insert(WornItemData(worn.all_data().clone()));
        }
    }
}

fn equip(
    In(ItemUse { player, slot, stack }): In<ItemUse>,
    mut items: ItemTransactions,
    mut commands: Commands,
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
    let taken_off = items.transact_for(Cause::new("equipped"), |items| {
        let mut taken_off = Vec::new();
        let worn = items.view(body)?.clone();
        let wields_two_hander = (worn.get(EquipmentSlot::Weapon.index()))
            .and_then(|weapon| content.get::<Equippable>(weapon.item))
            .is_some_and(|weapon| weapon.two_handed);
        let excluded = match equippable.slot {
            EquipmentSlot::Weapon if equippable.two_handed => Some(EquipmentSlot::Shield),
            EquipmentSlot::Shield if wields_two_hander => Some(EquipmentSlot::Weapon),
            _ => None,
        };
        let new = items.take_slot(bag, slot, u32::MAX)?;
        let is_plain = new.data().next().is_none() && worn.data(equippable.slot.index()).is_none();
        let joins_stack = |held: Stack| is_plain && held.is_like(stack) && stack.stacks(&content);
        for place in [equippable.slot].into_iter().chain(excluded) {
            let Some(old) = worn.get(place.index()).filter(|&old| !joins_stack(old)) else {
                continue;
            };
            taken_off.push(old);
            let displaced = items.take_slot(body, place.index(), u32::MAX)?;
            // The unequipped item goes to the slot that the new one left, unless it is stackable.
            if items.view(bag)?.get(slot).is_none() && !old.stacks(&content) {
                items.put_slot(bag, slot, displaced)?;
            } else {
                items.put(bag, displaced)?;
            }
        }
        items.put_slot(body, equippable.slot.index(), new).map(|()| taken_off)
    })?;
    taken_off.into_iter().for_each(|old| commands.queue(announcement(player, "unequip", old)));
    let place = equippable.slot.index();
    commands.queue(GameEvent::command(player, "equip", move |world| {
        let item = context_item(world.entity(player), true, place, world.resource());
        crate::stack_context(world, player, stack).with_item(item)
    }));
    Ok(())
}

fn unequip(
    In(Request { player, action, .. }): In<Request<Unequip>>,
    mut items: ItemTransactions,
    mut commands: Commands,
) -> Verdict {
    let stack = items.transact_for(Cause::new("unequipped"), |items| {
        let worn = items.take_slot(Equipment::of(player), action.0.index(), u32::MAX)?;
        let stack = worn.stack();
        items.put(Inventory::of(player), worn).map(|()| stack)
    })?;
    commands.queue(announcement(player, "unequip", stack));
    Ok(())
}
