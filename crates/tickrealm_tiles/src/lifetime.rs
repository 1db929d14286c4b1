//! The term `lifetime`: how long an entity has until it goes by itself.

use bevy::{ecs::component::Mutable, prelude::*};
use tickrealm_content::{FromFormula, prelude::*};
use tickrealm_core::prelude::*;

/// A component that ends its entity on some tick.
pub trait Expires: Component<Mutability = Mutable> {
    /// That tick, unless the entity stays for good.
    fn end(&self) -> Option<u64>;

    /// Moves that tick.
    fn set_end(&mut self, tick: u64);
}

type Read = fn(EntityRef) -> Option<Option<u64>>;
type Write = fn(&mut EntityWorldMut, u64);

/// The components that the term `lifetime` reads and changes.
#[derive(Resource, Default)]
pub struct Lifetimes(Vec<(Read, Write)>);

impl Lifetimes {
    /// Adds `C` to them.
    pub fn add<C: Expires>(app: &mut App) {
        let read: Read = |entity| entity.get().map(C::end);
        let write: Write = |entity, tick| _ = entity.get_mut::<C>().map(|mut it| it.set_end(tick));
        app.world_mut().get_resource_or_init::<Self>().0.push((read, write));
    }

    fn find(scope: &Scope) -> Option<(Option<u64>, Write)> {
        let mut all = scope.world().resource::<Self>().0.iter();
        all.find_map(|&(read, write)| Some((read(scope.subject())?, write)))
    }
}

fn ticks_left(scope: &Scope) -> Option<u64> {
    Some(Lifetimes::find(scope)?.0?.saturating_sub(scope.world().resource::<CurrentTick>().0))
}

fn set_ticks_left(plan: &mut Plan, _: &str, ticks: FormulaValue) -> Verdict {
    let (_, write) = Lifetimes::find(&plan.scope()).ok_or_else(Refusal::unavailable)?;
    let end = plan.world().resource::<CurrentTick>().after(u32::from_formula(ticks));
    plan.then(move |entity| write(entity, end));
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Lifetimes>()
        // Term `lifetime`: the ticks until a summon or a headstone is removed. `Set`, `Add` and `Spend` can change it.
        .declare_term("lifetime", Term::new(ticks_left).writable(set_ticks_left));
}
