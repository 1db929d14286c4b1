//! The one place where items move. A transaction works on copies, which replace the originals only if
//! every step of it succeeded.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Flows, Goods, Holder, Transfer,
    ground::{self, NewPile},
    history::{self, End},
    ledger::NetImports,
    prelude::*,
    transact::ItemSource,
};

/// The pending changes of a transaction. Applying it as a command commits them.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    copies: Vec<(Holder, Container)>,
    created: Vec<(Cause, Stack)>,
    destroyed: Vec<(Cause, Stack)>,
    /// What comes into the world as cargo, with 1, or leaves it, with -1.
    imported: Vec<(Stack, i128)>,
    piles: Vec<NewPile>,
    joined_piles: Vec<(Entity, PileOwnership)>,
    /// Goods that were taken or created, and not yet put anywhere or destroyed.
    loose_goods: BTreeMap<Id<Item>, i64>,
    /// For the history.
    transfers: Vec<(Transfer<End>, Option<Cause>)>,
}

impl Draft {
    pub(crate) fn holders(&self) -> impl Iterator<Item = Holder> {
        self.copies.iter().map(|it| it.0)
    }

    /// What `holder` will hold, if the draft has touched it.
    pub(crate) fn copy_of(&self, holder: Holder) -> Option<&Container> {
        self.copies.iter().find(|it| it.0 == holder).map(|it| &it.1)
    }
}

impl Command for Draft {
    type Out = ();

    fn apply(self, world: &mut World) {
        for (transfer, why) in self.transfers {
            history::record(world, transfer, why);
        }
        let mut ledger = world.resource_mut::<Ledger>();
        for (cause, stack) in self.created {
            ledger.record_created(cause, stack);
        }
        for (cause, stack) in self.destroyed {
            ledger.record_destroyed(cause, stack);
        }
        for (stack, sign) in self.imported {
            world.resource_mut::<NetImports>().add_stack(stack, sign);
        }
        for (holder, container) in self.copies {
            if let Ok(owner) = world.get_entity_mut(holder.entity) {
                (holder.write)(owner, container);
            }
        }
        for (pile, terms) in self.joined_piles {
            ground::extend_timers(world, pile, terms);
        }
        for pile in self.piles {
            pile.spawn(world);
        }
    }
}

/// A set of item moves. See [`Transact`].
pub struct Transaction<'a> {
    source: &'a dyn ItemSource,
    draft: &'a mut Draft,
    /// `None` if no history is kept.
    flows: Option<Flows<End>>,
    pub(crate) why: Option<Cause>,
}

impl<'a> Transaction<'a> {
    /// A dry run: returns the result of `moves` without changing anything.
    pub fn dry_run<T>(
        world: &World,
        moves: impl FnOnce(&mut Transaction) -> Verdict<T>,
    ) -> Verdict<T> {
        Transaction::run(world, &mut Draft::default(), moves)
    }

    pub(crate) fn run<T>(
        source: &'a dyn ItemSource,
        draft: &'a mut Draft,
        moves: impl FnOnce(&mut Transaction) -> Verdict<T>,
    ) -> Verdict<T> {
        let flows = history::keeps_moves(source.history()).then(Flows::default);
        let mut transaction = Self { source, draft, flows, why: None };
        let outcome = moves(&mut transaction)?;
        transaction.validate()?;
        let Self { draft, flows, why, .. } = transaction;
        let transfers = flows.into_iter().flat_map(Flows::into_transfers);
        draft.transfers.extend(transfers.map(|it| (it, why.clone())));
        Ok(outcome)
    }

    fn validate(&self) -> Verdict {
        if let Some((item, _)) = self.draft.loose_goods.iter().find(|(_, count)| **count != 0) {
            let item = self.content().id_text(*item);
            error!("a transaction did not put or destroy all its `{item}`, and was undone");
            return Err(Refusal::unavailable());
        }
        self.draft.copies.iter().try_for_each(|(holder, copy)| {
            self.source.entity(holder.entity).map_or(Ok(()), |owner| (holder.permits)(owner, copy))
        })
    }

    /// The game's definitions.
    pub fn content(&self) -> &'a Content {
        self.source.content()
    }

    /// What `holder` holds at this point of the transaction.
    pub fn view(&mut self, holder: Holder) -> Verdict<&Container> {
        self.copy(holder).map(|copy| &*copy)
    }

    /// How many more like `sample` would fit in `holder`.
    pub fn room(&mut self, holder: Holder, sample: Stack) -> Verdict<u32> {
        let content = self.content();
        Ok(self.copy(holder)?.room_for(sample, content))
    }

    /// Creates new items.
    pub fn create(&mut self, cause: Cause, stack: impl Into<Stack>) -> Goods {
        let stack = stack.into();
        self.draft.created.push((cause.clone(), stack));
        self.track_goods(End::Nowhere(cause), stack, Vec::new())
    }

    /// Destroys items.
    pub fn destroy(&mut self, cause: Cause, goods: Goods) {
        let (stack, _) = self.untrack_goods(End::Nowhere(cause.clone()), goods);
        self.draft.destroyed.push((cause, stack));
    }

    /// Takes `goods` out of the world. They are lost unless the cargo reaches the realm in the same commit, so leave
    /// this to a realm task.
    pub fn export(&mut self, goods: Goods) -> Cargo {
        let (stack, _) =
            self.untrack_goods(End::Cargo, Goods { stack: goods.stack, data: goods.data.clone() });
        self.draft.imported.push((stack, -1));
        Cargo::from_goods(goods)
    }

    /// Brings `cargo` into the world. It is doubled unless it leaves the realm in the same commit, so leave this to
    /// the delivery of a parcel.
    pub fn import(&mut self, cargo: &Cargo) -> Vec<Goods> {
        let import = |(stack, data): (Stack, Option<&ItemData>)| {
            self.draft.imported.push((stack, 1));
            self.track_goods(End::Cargo, stack, data.cloned().into_iter().collect())
        };
        cargo.iter().map(import).collect()
    }

    /// Creates `stack` in `holder`.
    pub fn produce(&mut self, cause: Cause, holder: Holder, stack: impl Into<Stack>) -> Verdict {
        let goods = self.create(cause, stack);
        self.put(holder, goods)
    }

    /// Destroys exactly `stack` out of `holder`.
    pub fn consume(&mut self, cause: Cause, holder: Holder, stack: impl Into<Stack>) -> Verdict {
        self.take(holder, stack).map(|goods| self.destroy(cause, goods))
    }

    /// Takes exactly `stack` out of `holder`, from its earliest slots. Items with data go last.
    pub fn take(&mut self, holder: Holder, stack: impl Into<Stack>) -> Verdict<Goods> {
        let (stack, content) = (stack.into(), self.content());
        let copy = self.copy(holder)?;
        if copy.count_like(stack) < stack.count {
            let name = Item::name_of(stack.item, content);
            return Err(phrase!(
                "You need {count} × {item}.",
                count = stack.count,
                item = phrase!(name)
            )
            .into());
        }
        let mut slots: Vec<_> = copy.iter().filter(|(_, held)| held.is_like(stack)).collect();
        slots.sort_by_key(|&(slot, _)| copy.data(slot).is_some());
        let (mut wanted, mut all_data) = (stack.count, Vec::new());
        for (slot, held) in slots {
            let (count, data) = copy.take(slot, held, wanted);
            wanted -= count;
            all_data.extend(data);
        }
        Ok(self.track_goods(End::Holder(holder), stack, all_data))
    }

    /// Takes up to `most` out of one slot, which must not be empty.
    pub fn take_slot(&mut self, holder: Holder, slot: usize, most: u32) -> Verdict<Goods> {
        let copy = self.copy(holder)?;
        let held = copy.get(slot).ok_or_else(nothing_there)?;
        let (count, data) = copy.take(slot, held, most);
        Ok(self.track_goods(
            End::Holder(holder),
            held.with_count(count),
            data.into_iter().collect(),
        ))
    }

    /// Takes up to `most` of what is in `slot`: that slot first, and then others that hold the same with no data. An
    /// item with data is taken alone.
    pub fn take_like(&mut self, holder: Holder, slot: usize, most: u32) -> Verdict<Goods> {
        let mut goods = self.take_slot(holder, slot, most)?;
        if goods.data.is_empty() {
            let more = self
                .view(holder)?
                .count_plain(goods.stack)
                .min(most.min(Stack::MAX).saturating_sub(goods.stack.count));
            goods.stack.count += self.take(holder, goods.stack.with_count(more))?.stack.count;
        }
        if goods.stack.count == 0 { Err(nothing_there()) } else { Ok(goods) }
    }

    /// Takes out all that `holder` holds.
    pub fn take_all(&mut self, holder: Holder) -> Verdict<Vec<Goods>> {
        let slots: Vec<_> = self.view(holder)?.iter().map(|it| it.0).collect();
        slots.into_iter().map(|slot| self.take_slot(holder, slot, u32::MAX)).collect()
    }

    /// Puts all of `goods` in `holder`.
    pub fn put(&mut self, holder: Holder, mut goods: Goods) -> Verdict {
        self.put_what_fits(holder, &mut goods)?;
        if goods.stack.count == 0 { Ok(()) } else { Err(holder.no_room()) }
    }

    /// Puts as many of `goods` in `holder` as fit, and returns how many those were.
    pub fn put_what_fits(&mut self, holder: Holder, goods: &mut Goods) -> Verdict<u32> {
        let (sample, content) = (goods.stack, self.content());
        let mut plain = goods.split(self.room(holder, sample)?.min(goods.plain_count()));
        while plain.stack.count > 0 {
            let copy = self.copy(holder)?;
            let (slot, count) = match copy.would_stack(sample, content) {
                true => (copy.find(sample), sample.count),
                false => (None, 1),
            };
            let slot = slot.unwrap_or(copy.first_free());
            self.put_slot(holder, slot, plain.split(count))?;
        }
        while goods.plain_count() == 0
            && goods.stack.count > 0
            && self.copy(holder)?.free_slots() > 0
        {
            let slot = self.copy(holder)?.first_free();
            self.put_slot(holder, slot, goods.split(1))?;
        }
        Ok(sample.count - goods.stack.count)
    }

    /// Puts `goods` in one slot, which must be empty or hold a stack that they can join.
    pub fn put_slot(&mut self, holder: Holder, slot: usize, goods: Goods) -> Verdict {
        let (stack, content) = (goods.stack, self.content());
        let copy = self.copy(holder)?;
        let stacks =
            copy.would_stack(stack, content) && goods.data.is_empty() && copy.data(slot).is_none();
        let held = copy.get(slot).unwrap_or(stack.with_count(0));
        let total = held.count.saturating_add(stack.count);
        if slot >= copy.capacity()
            || !held.is_like(stack)
            || total > if stacks { Stack::MAX } else { 1 }
        {
            return Err(holder.no_room());
        }
        match self.untrack_goods(End::Holder(holder), goods).1 {
            Some(data) => self.copy(holder)?.set_unique(slot, stack.item, data),
            None => self.copy(holder)?.set(slot, stack.with_count(total)),
        }
        Ok(())
    }

    /// Moves up to `wanted` from one holder to another, as many as there are and as fit, turning them
    /// into notes or back as `noted` says. Items with data go last, and as they are. Refuses if none moves.
    pub fn transfer(&mut self, from: Holder, to: Holder, wanted: Stack, noted: bool) -> Verdict {
        let source = self.view(from)?;
        if source.count_like(wanted).min(wanted.count) == 0 {
            return Err(nothing_there());
        }
        let unique = source.unique_items().filter(|(_, it)| it.stack().is_like(wanted));
        let (slots, plain): (Vec<_>, _) =
            (unique.map(|it| it.0).collect(), source.count_plain(wanted));
        let mut moved = plain.min(wanted.count).min(self.room(to, Stack { noted, ..wanted })?);
        let goods = self.take(from, wanted.with_count(moved))?;
        self.put(to, goods.noted(noted))?;
        for slot in slots {
            if moved < wanted.count && self.view(to)?.free_slots() > 0 {
                self.transfer_slot(from, slot, to)?;
                moved += 1;
            }
        }
        if moved > 0 { Ok(()) } else { Err(to.no_room()) }
    }

    /// Moves all that is in one slot to another holder, or refuses.
    pub fn transfer_slot(&mut self, from: Holder, slot: usize, to: Holder) -> Verdict {
        let goods = self.take_slot(from, slot, u32::MAX)?;
        self.put(to, goods)
    }

    /// Moves as much as fits from one holder to another, with notes turned back into items if `unnote`.
    /// Refuses if that is nothing.
    pub fn transfer_all(&mut self, from: Holder, to: Holder, unnote: bool) -> Verdict {
        self.transfer_where(from, to, unnote, |_| true).unwrap_or_else(|| Err(nothing_there()))
    }

    /// Like [`transfer_all`](Self::transfer_all), for the stacks that `is_wanted` accepts. `None` if there are none.
    pub(crate) fn transfer_where(
        &mut self,
        from: Holder,
        to: Holder,
        unnote: bool,
        is_wanted: impl Fn(Stack) -> bool,
    ) -> Option<Verdict> {
        let stacks: Vec<_> = match self.view(from) {
            Ok(source) => source.stacks().filter(|&it| is_wanted(it)).collect(),
            Err(refusal) => return Some(Err(refusal)),
        };
        // A transfer that refuses has moved nothing, so the others can go on.
        let outcomes =
            stacks.into_iter().map(|it| self.transfer(from, to, it, it.noted && !unnote));
        outcomes.reduce(|sum, outcome| outcome.or(sum))
    }

    /// Gives `goods` to a player. What the inventory has no room for waits in their [`ItemOverflow`].
    pub fn give(&mut self, player: Entity, mut goods: Goods) -> Verdict {
        self.put_what_fits(Inventory::of(player), &mut goods)?;
        self.put(ItemOverflow::of(player), goods)
    }

    /// Drops `goods` on one tile, or refuses if the ground there is full.
    pub fn drop_on_tile(&mut self, mut goods: Goods, tile: Tile, terms: PileOwnership) -> Verdict {
        self.drop_what_fits(&mut goods, tile, terms);
        match goods.stack.count {
            0 => Ok(()),
            _ => Err(Refusal::new("There is no room on the ground here.")),
        }
    }

    /// Drops `goods` on `tile` and, when that is full, on nearby tiles. Returns what is left over.
    pub fn drop_near(&mut self, mut goods: Goods, tile: Tile, terms: PileOwnership) -> Goods {
        self.drop_what_fits(&mut goods, tile, terms);
        if goods.stack.count > 0 {
            for tile in ground::spill_tiles(self.source.ground().collision, tile) {
                self.drop_what_fits(&mut goods, tile, terms);
            }
        }
        goods
    }

    fn drop_what_fits(&mut self, goods: &mut Goods, tile: Tile, terms: PileOwnership) {
        if goods.stack.stacks(self.content()) {
            self.join_piles(goods, tile, terms);
        }
        let ground = self.source.ground();
        let room = ground.piles.room(tile, &self.draft.piles, ground.settings);
        let per_pile = if goods.stack.stacks(self.content()) { Stack::MAX } else { 1 };
        for _ in 0..room {
            let count = if goods.plain_count() > 0 { per_pile.min(goods.plain_count()) } else { 1 };
            if goods.stack.count == 0 {
                break;
            }
            let (stack, data) =
                self.untrack_goods(End::Ground(tile, terms.owner), goods.split(count));
            self.draft.piles.push(NewPile { stack, data, tile, terms });
        }
    }

    /// Merges as much of `goods` as possible into piles of the same item and owner, including those that this
    /// transaction is about to spawn.
    fn join_piles(&mut self, goods: &mut Goods, tile: Tile, terms: PileOwnership) {
        for pile in ground::piles_to_join(self.source, tile, goods.stack, terms) {
            let Ok(copy) = self.copy(Pile::of(pile)) else { continue };
            let held = copy.count_like(goods.stack);
            let part = goods.split(Stack::MAX.saturating_sub(held).min(goods.plain_count()));
            if part.stack.count > 0 {
                copy.set(0, part.stack.with_count(held + part.stack.count));
                self.untrack_goods(End::Ground(tile, terms.owner), part);
                self.draft.joined_piles.push((pile, terms));
            }
        }
        let sample = goods.stack;
        let planned = self.draft.piles.iter_mut().find(|it| {
            (it.tile, it.terms.owner) == (tile, terms.owner)
                && it.stack.is_like(sample)
                && it.stack.count < Stack::MAX
                && it.data.is_none()
        });
        if let Some(pile) = planned.filter(|_| sample.count > 0) {
            let part = goods.split((Stack::MAX - pile.stack.count).min(goods.plain_count()));
            pile.stack.count += part.stack.count;
            pile.terms.lasts = pile.terms.lasts.max(terms.lasts);
            self.untrack_goods(End::Ground(tile, terms.owner), part);
        }
    }

    fn copy(&mut self, holder: Holder) -> Verdict<&mut Container> {
        let copies = &mut self.draft.copies;
        if let Some(at) = copies.iter().position(|(other, _)| *other == holder) {
            return Ok(&mut copies[at].1);
        }
        let original = self.source.container(holder);
        let original = original.ok_or(Refusal::new("That is no longer there."))?;
        Ok(&mut copies.push_mut((holder, original.clone())).1)
    }

    fn track_goods(&mut self, from: End, stack: Stack, data: Vec<ItemData>) -> Goods {
        let goods = Goods { stack, data };
        self.count(&from, &goods, -1);
        goods
    }

    /// Returns what the goods were, and the data of the last that has any.
    fn untrack_goods(&mut self, to: End, mut goods: Goods) -> (Stack, Option<ItemData>) {
        self.count(&to, &goods, 1);
        (goods.stack, goods.data.pop())
    }

    /// Notes that `end` has gained `goods`, or with a `sign` of -1 lost them.
    fn count(&mut self, end: &End, goods: &Goods, sign: i64) {
        let stack = goods.stack;
        *self.draft.loose_goods.entry(stack.item).or_default() -= sign * i64::from(stack.count);
        if let Some(flows) = &mut self.flows {
            flows.add(end, (stack.with_count(goods.plain_count()), None), sign);
            goods.data.iter().for_each(|it| flows.add(end, (stack.with_count(1), Some(it)), sign));
        }
    }
}

fn nothing_there() -> Refusal {
    Refusal::new("There is nothing there.")
}
