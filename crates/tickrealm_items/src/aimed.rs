//! The words and terms about one particular item: the one that was used, aimed at or picked out.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::{ContextItem, ItemMarks, prelude::*};
use tickrealm_core::prelude::*;

use crate::{Holder, ItemProperty, conditions_and_effects::CAUSE, prelude::*, transaction::Draft};

/// The item in an inventory slot of `holder`, for an [`EffectContext`].
pub fn carried_item(world: &World, holder: Entity, slot: usize) -> Option<ContextItem> {
    context_item(world.get_entity(holder).ok()?, false, slot, world.resource())
}

pub(crate) fn context_item(
    holder: EntityRef,
    is_worn: bool,
    slot: usize,
    content: &Content,
) -> Option<ContextItem> {
    let id = content.id_text(container(holder, is_worn)?.get(slot)?.item).to_owned();
    Some(ContextItem { holder: *holder.get()?, is_worn, slot, id, mark: None })
}

/// The context of an event about some items. Its item is the first of them that `player` carries with no data.
pub fn stack_context(world: &World, player: Entity, stack: Stack) -> EffectContext {
    let slot = world.get::<Inventory>(player).and_then(|bag| bag.find(stack));
    EffectContext::default()
        .with_item(slot.and_then(|slot| carried_item(world, player, slot)))
        .with_text("item", world.resource::<Content>().id_text(stack.item))
        .with_number("count", stack.count)
}

/// Announces the event `name`, in which `player` did something with `stack`.
pub(crate) fn announcement(
    player: Entity,
    name: &'static str,
    stack: Stack,
) -> impl Command<Out = ()> {
    GameEvent::command(player, name, move |world| stack_context(world, player, stack))
}

fn container(holder: EntityRef<'_>, is_worn: bool) -> Option<&Container> {
    if is_worn {
        holder.get().map(Equipment::container)
    } else {
        holder.get().map(Inventory::container)
    }
}

fn marks(world: &World, item: &ContextItem) -> Vec<(usize, u32)> {
    let holder = world.resource::<EntityIndex>().get(item.holder);
    let Some(container) = holder.and_then(|it| container(world.entity(it), item.is_worn)) else {
        return Vec::new();
    };
    let content = world.resource::<Content>();
    let alike = container.iter().filter(|it| content.id_text(it.1.item) == item.id);
    alike
        .map(|(slot, _)| (slot, container.data(slot).map_or(0, |it| it.lasting_hash(content))))
        .collect()
}

/// Where the context's item was, and what it is.
fn place(scope: &Scope) -> Option<(Holder, usize, Id<Item>)> {
    let item = scope.item()?;
    let holder = scope.world().resource::<EntityIndex>().get(item.holder)?;
    let holder = if item.is_worn { Equipment::of(holder) } else { Inventory::of(holder) };
    Some((holder, item.slot, scope.content().id(&item.id)?))
}

/// The context's item with the plan's changes. Once the plan has used it up, it is read as it was.
fn current<'a>(scope: &Scope<'a>) -> Option<(Stack, Option<&'a ItemData>)> {
    let (holder, slot, item) = place(scope)?;
    let planned = scope.draft::<Draft>().and_then(|it| it.copy_of(holder));
    let stored = (holder.read)(scope.world().entity(holder.entity).into());
    let read =
        |it: &'a Container| Some((it.get(slot).filter(|it| it.item == item)?, it.data(slot)));
    planned.and_then(read).or_else(|| read(stored?))
}

/// Runs `change` on one of the context's item, and refuses if that is gone.
fn change_item<T>(
    plan: &mut Plan,
    change: impl FnOnce(&mut Transaction, Holder, usize) -> Verdict<T>,
) -> Verdict<T> {
    let gone = || Refusal::new("You no longer have that.");
    let (holder, slot, item) = place(&plan.scope()).ok_or_else(gone)?;
    plan.transact(|items| {
        items.view(holder)?.get(slot).filter(|it| it.item == item).ok_or_else(gone)?;
        change(items, holder, slot)
    })
}

fn read_property(scope: &Scope, property: Id<ItemProperty>) -> Option<FormulaValue> {
    let (stack, data) = current(scope)?;
    Some(data.unwrap_or(&default()).get(stack.item, property, scope.content()))
}

fn write_property(plan: &mut Plan, property: &str, value: FormulaValue) -> Verdict {
    let new_slot = change_item(plan, |items, holder, slot| {
        let content = items.content();
        let (property, one) = (content.find(property)?, items.take_slot(holder, slot, 1)?);
        if one.stack().noted {
            return Err(Refusal::new("That is only a note."));
        }
        let mut data = one.data().next().cloned().unwrap_or_default();
        data.set(one.stack().item, property, value, content);
        let one = one.with_data(data);
        if items.view(holder)?.get(slot).is_none() || one.data().next().is_none() {
            return items.put_slot(holder, slot, one).map(|()| None);
        }
        // It was one of a stack, and needs a slot of its own.
        let bag = Inventory::of(holder.entity);
        let free = items.view(bag)?.first_free();
        items.put_slot(bag, free, one).map(|()| Some(free))
    })?;
    if let Some((slot, item)) = new_slot.zip(plan.scope().item().cloned()) {
        plan.follow_item(ContextItem { is_worn: false, slot, ..item });
    }
    Ok(())
}

/// Effect: destroys the current item, or one of its stack. That is the item that was used, aimed at or picked with
/// `OnItem`. It refuses if the item is gone.
#[derive(Deserialize)]
struct UseUpItem;

impl Effect for UseUpItem {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        change_item(plan, |items, holder, slot| {
            items.take_slot(holder, slot, 1).map(|one| items.destroy(CAUSE, one))
        })
    }
}

/// Which of the subject's items is meant.
#[derive(Deserialize)]
enum Pick {
    /// What the subject wears in this slot, as in `Slot(Weapon)`.
    Slot(EquipmentSlot),
    /// An item of this kind that the subject wears, or else the first that they carry, as in `Item("cap")`.
    Item(Id<Item>),
}

impl Pick {
    fn context(&self, scope: &Scope) -> Option<EffectContext> {
        let at = |is_worn, slot| context_item(scope.subject(), is_worn, slot, scope.content());
        let item = match *self {
            Self::Slot(slot) => at(true, slot.index()),
            Self::Item(item) => [true, false].into_iter().find_map(|is_worn| {
                let mut slots = container(scope.subject(), is_worn)?.iter();
                at(is_worn, slots.find(|it| it.1.item == item && !it.1.noted)?.0)
            }),
        };
        Some(scope.context().clone().with_item(item?))
    }
}

/// Picks one of the subject's items as the current item for a list, as in `OnItem(Slot(Weapon), [UseUpItem])`. The
/// effect `OnItem` carries out its effects, and does nothing if there is no such item. The condition `ItemIs` holds if
/// the item is there and its conditions hold.
#[derive(Deserialize)]
struct WithItem<T>(Pick, T);

impl Condition for WithItem<Conditions> {
    fn holds_in(&self, scope: &Scope) -> bool {
        self.0.context(scope).is_some_and(|context| self.1.holds_in(&scope.with_context(&context)))
    }
}

impl Effect for WithItem<Effects> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let context = self.0.context(&plan.scope());
        context.map_or(Ok(()), |context| plan.with_context(context, |plan| self.1.stage(plan)))
    }
}

fn definition<'a>(scope: &Scope<'a>) -> Option<&'a Item> {
    scope.content().get(scope.content().id(&scope.context().item.as_ref()?.id)?)
}

fn count_carried(scope: &Scope, item: Id<Item>) -> Option<u32> {
    let planned =
        scope.draft::<Draft>().and_then(|it| it.copy_of(Inventory::of(scope.subject().id())));
    Some(planned.or(container(scope.subject(), false))?.count(item))
}

pub(crate) fn plugin(app: &mut App) {
    let property = Term::of(read_property)
        .writable(write_property)
        .labelled(|content, id| Some(phrase!(&content.get::<ItemProperty>(content.id(id)?)?.name)));
    let free_slots = Term::new(|it| container(it.subject(), false).map(Container::free_slots));
    app.insert_resource(ItemMarks(marks))
        .declare_effect::<UseUpItem>("UseUpItem")
        .declare_effect::<WithItem<Effects>>("OnItem")
        .declare_condition::<WithItem<Conditions>>("ItemIs")
        // Term `item.PROPERTY`: a property of the current item, which is the item that was used, aimed at or picked
        //   with `OnItem`. `Set`, `Add` and `Spend` can change it.
        .declare_term("item", property)
        // Term `item_id`: the id of the current item's definition, as a text.
        .declare_term("item_id", Term::new(|it| it.context().item.as_ref().map(|it| it.id.clone())))
        // Term `item_name`: the name of the current item.
        .declare_term("item_name", Term::new(|it| definition(it).map(|it| phrase!(&it.name))))
        // Term `item_value`: the `value` in the current item's definition.
        .declare_term("item_value", Term::new(|it| definition(it).map(|it| it.value)))
        // Term `item_tradeable`: whether the current item is `tradeable`.
        .declare_term("item_tradeable", Term::new(|it| definition(it).map(|it| it.tradeable)))
        // Term `carried.ITEM`: how many of an item are in its inventory.
        .declare_term("carried", Term::of(count_carried))
        // Term `free_slots`: how many slots of its inventory are empty.
        .declare_term("free_slots", free_slots);
}
