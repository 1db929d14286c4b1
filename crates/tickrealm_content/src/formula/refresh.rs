//! Finds the players for whom formulas may give new results, so that what is shown to them need not be worked out in
//! every tick.

use std::sync::Arc;

use bevy::{ecs::system::SystemState, prelude::*};
use tickrealm_core::prelude::*;

/// Every player counts as stale once in this many ticks, since a formula may read anything, such as the time.
const PERIOD: usize = 16;

type Watcher = Box<dyn FnMut(&World, &mut Vec<(EntityId, Entity)>) + Send + Sync>;

/// The players for whom formulas should be worked out again.
#[derive(Resource, Default)]
pub struct StalePlayers {
    watchers: Vec<Watcher>,
    found: Option<(CurrentTick, Arc<[Entity]>)>,
}

impl StalePlayers {
    /// Those with a [watched component](FormulaInputs) that has changed, and a share of the others. The first call
    /// in a tick decides, so call it late in `TickStage::Expiry`.
    pub fn find(world: &mut World) -> Arc<[Entity]> {
        world.resource_scope(|world, mut stale: Mut<Self>| {
            let now = *world.resource::<CurrentTick>();
            if let Some((_, found)) = stale.found.as_ref().filter(|it| it.0 == now) {
                return found.clone();
            }
            let players = world.resource::<TurnOrder>().of(Side::Players);
            let share = players.skip((now.0 % PERIOD as u64) as usize).step_by(PERIOD);
            let mut found: Vec<_> = share.filter_map(|it| Some((*world.get(it)?, it))).collect();
            stale.watchers.iter_mut().for_each(|watcher| watcher(world, &mut found));
            found.sort_unstable();
            found.dedup();
            stale.found.insert((now, found.into_iter().map(|it| it.1).collect())).1.clone()
        })
    }
}

/// Declares what formulas read.
pub trait FormulaInputs {
    /// When a player's `C` changes, the stats, abilities and pools that they are shown are worked out again in that
    /// tick. Without this, that takes up to 16 ticks.
    fn refresh_formulas_on<C: Component>(&mut self) -> &mut Self;
}

impl FormulaInputs for App {
    fn refresh_formulas_on<C: Component>(&mut self) -> &mut Self {
        let mut changed =
            SystemState::<Query<(&EntityId, Entity), (With<Player>, Changed<C>)>>::new(
                self.world_mut(),
            );
        let watcher: Watcher = Box::new(move |world, found| {
            if let Ok(changed) = changed.get(world) {
                changed.iter().for_each(|(&id, player)| found.push((id, player)));
            }
        });
        self.world_mut().get_resource_or_init::<StalePlayers>().watchers.push(watcher);
        self
    }
}
