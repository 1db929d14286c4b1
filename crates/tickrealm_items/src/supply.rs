//! Items that lie at a fixed place, and come back some time after they are taken.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Unplaced, prelude::*};

use crate::{ground::destroy_pile, prelude::*};

const CAUSE: Cause = Cause::new("supply");

/// The section `lays`: what lies on the entity's tile, for anyone to take.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lays {
    item: Id<Item>,
    count: Option<u32>,
    respawn: u32,
}

impl Section for Lays {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("count", self.count.unwrap_or(1), 1..=Stack::MAX);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(Supply::DueOn(0));
    }

    fn strip(entity: &mut EntityWorldMut) {
        let supply = entity.take::<Supply>();
        entity.world_scope(|world| withdraw(world, supply));
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
enum Supply {
    Laid(EntityId),
    DueOn(u64),
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Lays>("lays").declare_state::<Supply>("items.supply").declare_system(
        SystemSpec::tick(
            TickStage::Expiry,
            "items.resupply",
            "Puts back items that the map lays out.",
        )
        .skip_when_empty::<With<Supply>>(),
        resupply,
    );
    app.add_observer(withdraw_unplaced);
}

fn withdraw_unplaced(
    gone: On<Unplaced>,
    mut commands: Commands,
    mut sources: Query<(&Home, &FromBlueprint, &mut Supply)>,
) {
    for (home, from, mut source) in &mut sources {
        if (from.0, home.0) == (gone.blueprint, gone.home)
            && let supply @ Supply::Laid(_) = *source
        {
            // The source may only be moving.
            *source = Supply::DueOn(0);
            commands.queue(move |world: &mut World| withdraw(world, Some(supply)));
        }
    }
}

fn withdraw(world: &mut World, supply: Option<Supply>) {
    if let Some(Supply::Laid(pile)) = supply
        && let Some(pile) = world.resource::<EntityIndex>().get(pile)
    {
        destroy_pile(world, pile, CAUSE);
    }
}

fn resupply(
    mut commands: Commands,
    mut sources: Query<(Entity, &EntityId, &FromBlueprint, &Position, &mut Supply)>,
    content: Res<Content>,
    index: Res<EntityIndex>,
    now: Res<CurrentTick>,
) {
    for (source, _, blueprint, &at, mut supply) in sources.iter_mut().sort::<&EntityId>() {
        let Some(&lays) = content.get::<Lays>(blueprint.0) else { continue };
        match *supply {
            Supply::Laid(pile) if index.get(pile).is_none() => {
                *supply = Supply::DueOn(now.after(lays.respawn));
            }
            Supply::DueOn(tick) if tick <= now.0 => commands.queue(move |world: &mut World| {
                let pile = lay(world, Stack::new(lays.item, lays.count.unwrap_or(1)), at);
                world.entity_mut(source).insert(Supply::Laid(pile));
            }),
            _ => {}
        }
    }
}

/// The pile does not age, and the limits of the ground do not count it: the map bounds their number.
fn lay(world: &mut World, stack: Stack, at: Position) -> EntityId {
    let name = Name::new(Item::name_of(stack.item, world.resource()).to_owned());
    let entity = world.spawn((Pile::empty(), name, at)).id();
    // An empty pile takes any one stack.
    _ = world.transact(|items| items.produce(CAUSE, Pile::of(entity), stack));
    world.trigger(Spawned::new(entity));
    EntityId::of(world, entity)
}
