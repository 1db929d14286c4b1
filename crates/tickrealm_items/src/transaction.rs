//! The one place where items move. A transaction works on copies, which replace the originals only if
//! every step of it succeeded.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    Holder,
    ground::{self, NewPile},
    prelude::*,
    transact::ItemSource,
};

/// Items in the middle of a transaction. It fails unless all are put somewhere or destroyed.
#[derive(Debug)]
#[must_use = "goods must be put somewhere or destroyed"]
pub struct Goods(Stack);

impl Goods {
    /// What they are.
    pub fn stack(&self) -> Stack {
        self.0
    }

    /// Splits off up to `count`.
    pub fn split(&mut self, count: u32) -> Self {
        let count = count.min(self.0.count);
        self.0.count -= count;
        Self(self.0.with_count(count))
    }

    /// The same goods as notes, or as the item itself.
    pub fn noted(self, noted: bool) -> Self {
        Self(Stack { noted, ..self.0 })
    }
}

/// The pending changes of a transaction. Applying it as a command commits them.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    copies: Vec<(Holder, Container)>,
    created: Vec<(Cause, Stack)>,
    destroyed: Vec<(Cause, Stack)>,
    piles: Vec<NewPile>,
    joined_piles: Vec<(Entity, PileOwnership)>,
    /// Goods that were taken or created, and not yet put anywhere or destroyed.
    loose_goods: BTreeMap<Id<Item>, i64>,
}

impl Draft {
    pub(crate) fn holders(&self) -> impl Iterator<Item = Holder> {
        self.copies.iter().map(|it| it.0)
    }
}

impl Command for Draft {
    type Out = ();

    fn apply(self, world: &mut World) {
        let mut ledger = world.resource_mut::<Ledger>();
        for (cause, stack) in self.created {
            ledger.record_created(cause, stack);
        }
        for (cause, stack) in self.destroyed {
            ledger.record_destroyed(cause, stack);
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
        let mut transaction = Self { source, draft };
        let outcome = moves(&mut transaction)?;
        transaction.validate()?;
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
        self.draft.created.push((cause, stack));
        self.track_goods(stack)
    }

    /// Destroys items.
    pub fn destroy(&mut self, cause: Cause, goods: Goods) {
        let stack = self.untrack_goods(goods);
        self.draft.destroyed.push((cause, stack));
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

    /// Takes exactly `stack` out of `holder`, from its earliest slots.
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
        let mut wanted = stack.count;
        for (slot, held) in copy.clone().iter().filter(|(_, held)| held.is_like(stack)) {
            let part = wanted.min(held.count);
            copy.set(slot, held.with_count(held.count - part));
            wanted -= part;
        }
        Ok(self.track_goods(stack))
    }

    /// Takes up to `most` out of one slot, which must not be empty.
    pub fn take_slot(&mut self, holder: Holder, slot: usize, most: u32) -> Verdict<Goods> {
        let copy = self.copy(holder)?;
        let held = copy.get(slot).ok_or(Refusal::new("There is nothing there."))?;
        let count = most.min(held.count);
        copy.set(slot, held.with_count(held.count - count));
        Ok(self.track_goods(held.with_count(count)))
    }

    /// Puts all of `goods` in `holder`.
    pub fn put(&mut self, holder: Holder, mut goods: Goods) -> Verdict {
        let (sample, content) = (goods.0, self.content());
        if self.room(holder, sample)? < sample.count {
            return Err(holder.no_room());
        }
        while goods.0.count > 0 {
            let copy = self.copy(holder)?;
            let (slot, count) = match copy.would_stack(sample, content) {
                true => (copy.find(sample), sample.count),
                false => (None, 1),
            };
            let slot = slot.unwrap_or(copy.first_free());
            self.put_slot(holder, slot, goods.split(count))?;
        }
        Ok(())
    }

    /// Puts `goods` in one slot, which must be empty or hold a stack that they can join.
    pub fn put_slot(&mut self, holder: Holder, slot: usize, goods: Goods) -> Verdict {
        let (stack, content) = (goods.0, self.content());
        let copy = self.copy(holder)?;
        let most = if copy.would_stack(stack, content) { Stack::MAX } else { 1 };
        let held = copy.get(slot).unwrap_or(stack.with_count(0));
        let total = held.count.saturating_add(stack.count);
        if slot >= copy.capacity() || !held.is_like(stack) || total > most {
            return Err(holder.no_room());
        }
        copy.set(slot, stack.with_count(total));
        self.untrack_goods(goods);
        Ok(())
    }

    /// Moves up to `wanted` from one holder to another, as many as there are and as fit, turning them
    /// into notes or back as `noted` says. Refuses if that is none.
    pub fn transfer(&mut self, from: Holder, to: Holder, wanted: Stack, noted: bool) -> Verdict {
        let held = self.view(from)?.count_like(wanted).min(wanted.count);
        if held == 0 {
            return Err(Refusal::new("There is nothing there."));
        }
        // Try to move at least one, so that a full container gives the "no room" refusal.
        let count = held.min(self.room(to, Stack { noted, ..wanted })?.max(1));
        let goods = self.take(from, wanted.with_count(count))?;
        self.put(to, goods.noted(noted))
    }

    /// Moves as much as fits from one holder to another, with notes turned back into items if `unnote`.
    /// Refuses if that is nothing.
    pub fn transfer_all(&mut self, from: Holder, to: Holder, unnote: bool) -> Verdict {
        let mut outcome = Err(Refusal::new("There is nothing there."));
        for stack in self.view(from)?.clone().stacks() {
            let noted = stack.noted && !unnote;
            if self.room(to, Stack { noted, ..stack })? > 0 {
                outcome = Ok(self.transfer(from, to, stack, noted)?);
            } else if outcome.is_err() {
                outcome = Err(to.no_room());
            }
        }
        outcome
    }

    /// Gives `goods` to a player. What the inventory has no room for waits in their [`ItemOverflow`].
    pub fn give(&mut self, player: Entity, mut goods: Goods) -> Verdict {
        let fitting = goods.split(self.room(Inventory::of(player), goods.0)?);
        self.put(Inventory::of(player), fitting)?;
        self.put(ItemOverflow::of(player), goods)
    }

    /// Drops `goods` on one tile, or refuses if the ground there is full.
    pub fn drop_on_tile(&mut self, mut goods: Goods, tile: Tile, terms: PileOwnership) -> Verdict {
        self.drop_what_fits(&mut goods, tile, terms);
        match goods.0.count {
            0 => Ok(()),
            _ => Err(Refusal::new("There is no room on the ground here.")),
        }
    }

    /// Drops `goods` on `tile` and, when that is full, on nearby tiles. Returns what is left over.
    pub fn drop_near(&mut self, mut goods: Goods, tile: Tile, terms: PileOwnership) -> Goods {
        self.drop_what_fits(&mut goods, tile, terms);
        if goods.0.count > 0 {
            for tile in ground::spill_tiles(self.source.ground().collision, tile) {
                self.drop_what_fits(&mut goods, tile, terms);
            }
        }
        goods
    }

    fn drop_what_fits(&mut self, goods: &mut Goods, tile: Tile, terms: PileOwnership) {
        if goods.0.stacks(self.content()) {
            self.join_piles(goods, tile, terms);
        }
        let ground = self.source.ground();
        let room = ground.piles.room(tile, &self.draft.piles, ground.settings);
        let per_pile = if goods.0.stacks(self.content()) { Stack::MAX } else { 1 };
        for _ in 0..room.min(goods.0.count.div_ceil(per_pile)) {
            let stack = self.untrack_goods(goods.split(per_pile));
            self.draft.piles.push(NewPile { stack, tile, terms });
        }
    }

    /// Merges as much of `goods` as possible into piles of the same item and owner, including those that this
    /// transaction is about to spawn.
    fn join_piles(&mut self, goods: &mut Goods, tile: Tile, terms: PileOwnership) {
        for pile in ground::piles_to_join(self.source, tile, goods.0, terms) {
            let Ok(copy) = self.copy(Pile::of(pile)) else { continue };
            let held = copy.count_like(goods.0);
            let part = goods.split(Stack::MAX.saturating_sub(held));
            if part.0.count > 0 {
                copy.set(0, part.0.with_count(held + part.0.count));
                self.untrack_goods(part);
                self.draft.joined_piles.push((pile, terms));
            }
        }
        let sample = goods.0;
        let planned = self.draft.piles.iter_mut().find(|it| {
            (it.tile, it.terms.owner) == (tile, terms.owner)
                && it.stack.is_like(sample)
                && it.stack.count < Stack::MAX
        });
        if let Some(pile) = planned.filter(|_| sample.count > 0) {
            let part = goods.split(Stack::MAX - pile.stack.count);
            pile.stack.count += part.0.count;
            pile.terms.lasts = pile.terms.lasts.max(terms.lasts);
            self.untrack_goods(part);
        }
    }

    fn copy(&mut self, holder: Holder) -> Verdict<&mut Container> {
        let copies = &mut self.draft.copies;
        if let Some(at) = copies.iter().position(|(other, _)| other.is_same(holder)) {
            return Ok(&mut copies[at].1);
        }
        let original = self.source.container(holder);
        let original = original.ok_or(Refusal::new("That is no longer there."))?;
        Ok(&mut copies.push_mut((holder, original.clone())).1)
    }

    fn track_goods(&mut self, stack: Stack) -> Goods {
        *self.draft.loose_goods.entry(stack.item).or_default() += i64::from(stack.count);
        Goods(stack)
    }

    fn untrack_goods(&mut self, Goods(stack): Goods) -> Stack {
        *self.draft.loose_goods.entry(stack.item).or_default() -= i64::from(stack.count);
        stack
    }
}
