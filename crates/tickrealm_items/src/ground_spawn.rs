//! Items that spawn on the ground at a fixed place, and respawn some time after they are taken.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{PlacementRemoved, prelude::*};

use crate::{ground::destroy_pile, prelude::*};

const CAUSE: Cause = Cause::new("supply");

/// An item that lies on the entity's tile for anyone to take, and returns after it is taken.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct GroundSpawn {
    /// Which item.
    item: Id<Item>,
    /// How many. The default is 1.
    count: Option<u32>,
    /// The ticks until it returns.
    respawn: u32,
}

impl Section for GroundSpawn {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("count", self.count.unwrap_or(1), 1..=Stack::MAX);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(GroundSpawnState::DueOn(0));
    }

    fn strip(entity: &mut EntityWorldMut) {
        let state = entity.take::<GroundSpawnState>();
        entity.world_scope(|world| remove_pile(world, state));
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
enum GroundSpawnState {
    Laid(EntityId),
    DueOn(u64),
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<GroundSpawn>("lays")
        .declare_state::<GroundSpawnState>("items.supply")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.resupply",
                "Respawns the ground items that the map places.",
            )
            .skip_when_empty::<With<GroundSpawnState>>(),
            respawn_piles,
        );
    app.add_observer(remove_unplaced_piles);
}

fn remove_unplaced_piles(
    gone: On<PlacementRemoved>,
    mut commands: Commands,
    mut sources: Query<(&Home, &FromBlueprint, &mut GroundSpawnState)>,
) {
    for (home, from, mut source) in &mut sources {
        if (from.0, home.0) == (gone.blueprint, gone.home)
            && let state @ GroundSpawnState::Laid(_) = *source
        {
            // The map edit may only have moved the spawn point, so it must be ready to spawn again.
            *source = GroundSpawnState::DueOn(0);
            commands.queue(move |world: &mut World| remove_pile(world, Some(state)));
        }
    }
}

fn remove_pile(world: &mut World, state: Option<GroundSpawnState>) {
    if let Some(GroundSpawnState::Laid(pile)) = state
        && let Some(pile) = world.resource::<EntityIndex>().get(pile)
    {
        destroy_pile(world, pile, CAUSE);
    }
}

fn respawn_piles(
    mut commands: Commands,
    mut sources: Query<(Entity, &EntityId, &FromBlueprint, &Position, &mut GroundSpawnState)>,
    content: Res<Content>,
    index: Res<EntityIndex>,
    now: Res<CurrentTick>,
) {
    for (source, _, blueprint, &at, mut state) in sources.iter_mut().sort::<&EntityId>() {
        let Some(&spawn) = content.get::<GroundSpawn>(blueprint.0) else { continue };
        match *state {
            GroundSpawnState::Laid(pile) if index.get(pile).is_none() => {
                *state = GroundSpawnState::DueOn(now.after(spawn.respawn));
            }
            GroundSpawnState::DueOn(tick) if tick <= now.0 => {
                commands.queue(move |world: &mut World| {
                    let pile =
                        spawn_pile(world, Stack::new(spawn.item, spawn.count.unwrap_or(1)), at);
                    world.entity_mut(source).insert(GroundSpawnState::Laid(pile));
                })
            }
            _ => {}
        }
    }
}

/// The pile never expires and does not count toward the pile limits, since the map bounds the number of such piles.
fn spawn_pile(world: &mut World, stack: Stack, at: Position) -> EntityId {
    let name = Name::new(Item::name_of(stack.item, world.resource()).to_owned());
    let entity = world.spawn((Pile::empty(), name, at)).id();
    // An empty pile takes any one stack.
    _ = world.transact(|items| items.produce(CAUSE, Pile::of(entity), stack));
    world.trigger(Spawned::new(entity));
    EntityId::of(world, entity)
}
