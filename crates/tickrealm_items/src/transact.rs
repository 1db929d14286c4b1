//! Where a transaction can run: on a `World`, in a `Plan`, or in a system.

use bevy::{
    ecs::{
        resource::IsResource,
        system::{SystemBuffer, SystemMeta, SystemParam},
        world::{DeferredWorld, EntityRefExcept, FilteredEntityRef},
    },
    prelude::*,
};
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, wire::History};
use tickrealm_tiles::prelude::*;

use crate::{Holder, ground::PileIndex, prelude::*, transaction::Draft};

/// Runs item [`Transaction`]s.
pub trait Transact {
    /// Applies everything that `moves` does, or nothing if it returns a refusal.
    fn transact<T>(&mut self, moves: impl FnOnce(&mut Transaction) -> Verdict<T>) -> Verdict<T>;

    /// Like [`transact`](Self::transact), and the history gives `why` as the reason for the moves.
    fn transact_for<T>(
        &mut self,
        why: Cause,
        moves: impl FnOnce(&mut Transaction) -> Verdict<T>,
    ) -> Verdict<T> {
        self.transact(|items| {
            items.why = Some(why);
            moves(items)
        })
    }
}

/// All that a transaction reads.
pub(crate) trait ItemSource {
    fn entity(&self, entity: Entity) -> Option<FilteredEntityRef<'_, '_>>;
    fn content(&self) -> &Content;
    fn ground(&self) -> Ground<'_>;
    fn history(&self) -> Option<&History>;

    fn container(&self, holder: Holder) -> Option<&Container> {
        (holder.read)(self.entity(holder.entity)?)
    }
}

/// What dropping items needs.
pub(crate) struct Ground<'a> {
    pub(crate) piles: &'a PileIndex,
    pub(crate) collision: &'a Collision,
    pub(crate) settings: &'a ItemSettings,
    pub(crate) now: CurrentTick,
}

impl ItemSource for World {
    fn entity(&self, entity: Entity) -> Option<FilteredEntityRef<'_, '_>> {
        self.get_entity(entity).ok().map(Into::into)
    }

    fn content(&self) -> &Content {
        self.resource()
    }

    fn history(&self) -> Option<&History> {
        self.get_resource()
    }

    fn ground(&self) -> Ground<'_> {
        Ground {
            piles: self.resource(),
            collision: self.resource(),
            settings: self.resource(),
            now: *self.resource(),
        }
    }
}

impl Transact for World {
    fn transact<T>(&mut self, moves: impl FnOnce(&mut Transaction) -> Verdict<T>) -> Verdict<T> {
        let mut draft = Draft::default();
        let outcome = Transaction::run(self, &mut draft, moves)?;
        draft.apply(self);
        Ok(outcome)
    }
}

/// All the item effects of a plan make up one transaction, which commits with the plan.
impl Transact for Plan<'_> {
    fn transact<T>(&mut self, moves: impl FnOnce(&mut Transaction) -> Verdict<T>) -> Verdict<T> {
        // A copy, so that an effect that carries on after a refusal leaves nothing half done.
        let mut draft = self.draft::<Draft>().clone();
        let outcome = Transaction::run(self.world(), &mut draft, moves)?;
        *self.draft() = draft;
        Ok(outcome)
    }
}

/// A system parameter for item [`Transaction`]s.
///
/// Each transaction sees those before it. Like `Commands`, they reach the components when the system has ended. Put
/// it before `Commands` among the parameters, so that those see the items as they are afterwards.
///
/// It may read any component, so name those that the system borrows mutably in `Mutated`:
///
/// ```
/// # use bevy::prelude::*;
/// # use tickrealm_core::prelude::*;
/// # use tickrealm_items::prelude::*;
/// fn eat(In(food): In<ItemUse>, mut items: ItemTransactions<Health>, mut bodies: Query<&mut Health>) -> Verdict {
///     let mut health = bodies.get_mut(food.player).map_err(|_| Refusal::unavailable())?;
///     let one = food.stack.with_count(1);
///     items.transact(|it| it.consume(Cause::new("eaten"), Inventory::of(food.player), one))?;
///     health.heal(5);
///     Ok(())
/// }
/// # bevy::ecs::system::assert_is_system::<_, Verdict, _>(eat);
/// ```
#[derive(SystemParam)]
pub struct ItemTransactions<'w, 's, Mutated: Bundle = ()> {
    source: SystemSource<'w, 's, Mutated>,
    pending: Deferred<'s, Pending>,
}

#[derive(SystemParam)]
struct SystemSource<'w, 's, Mutated: Bundle> {
    entities: Query<'w, 's, EntityRefExcept<'static, 'static, Mutated>, Without<IsResource>>,
    content: Res<'w, Content>,
    piles: Res<'w, PileIndex>,
    collision: Res<'w, Collision>,
    settings: Res<'w, ItemSettings>,
    now: Res<'w, CurrentTick>,
    history: Option<Res<'w, History>>,
}

impl<Mutated: Bundle> ItemSource for SystemSource<'_, '_, Mutated> {
    fn entity(&self, entity: Entity) -> Option<FilteredEntityRef<'_, '_>> {
        self.entities.get(entity).ok().map(Into::into)
    }

    fn content(&self) -> &Content {
        &self.content
    }

    fn history(&self) -> Option<&History> {
        self.history.as_deref()
    }

    fn ground(&self) -> Ground<'_> {
        Ground {
            piles: &self.piles,
            collision: &self.collision,
            settings: &self.settings,
            now: *self.now,
        }
    }
}

impl<Mutated: Bundle> Transact for ItemTransactions<'_, '_, Mutated> {
    fn transact<T>(&mut self, moves: impl FnOnce(&mut Transaction) -> Verdict<T>) -> Verdict<T> {
        let mut draft = self.pending.draft.clone().unwrap_or_default();
        let outcome = Transaction::run(&self.source, &mut draft, moves)?;
        let originals = &mut self.pending.originals;
        let added = draft.holders().skip(originals.len());
        originals.extend(added.map(|it| (it, self.source.container(it).cloned())));
        self.pending.draft = Some(draft);
        Ok(outcome)
    }
}

#[derive(Default)]
struct Pending {
    draft: Option<Draft>,
    /// Each container of the draft, as it was read.
    originals: Vec<(Holder, Option<Container>)>,
}

impl Pending {
    /// Writing over a container that something else has changed meanwhile would lose or double items.
    fn commit(self, world: &mut World) {
        if self
            .originals
            .iter()
            .all(|(holder, it)| ItemSource::container(world, *holder) == it.as_ref())
        {
            self.draft.into_iter().for_each(|draft| draft.apply(world));
        } else {
            error!(
                "a system's item transactions were dropped, since other work changed their containers first"
            );
        }
    }
}

impl SystemBuffer for Pending {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        std::mem::take(self).commit(world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let pending = std::mem::take(self);
        world.commands().queue(|world: &mut World| pending.commit(world));
    }
}
