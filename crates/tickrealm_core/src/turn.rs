use bevy::{platform::collections::HashSet, prelude::*};
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// An entity that takes a turn in each tick, from the tick after it appears.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[require(EntityId)]
pub struct Actor;

/// The two halves of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Every actor that is no player.
    Mobs,
    /// The players.
    Players,
}

/// The order in which tick systems visit actors. Query order must never decide a result; this may.
///
/// Mobs go oldest first. Players are shuffled every so often, so that none keeps an edge.
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
pub struct TurnOrder {
    mobs: Vec<Turn>,
    players: Vec<Turn>,
    next_shuffle: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct Turn {
    id: EntityId,
    #[serde(skip)]
    entity: Option<Entity>,
}

impl TurnOrder {
    /// The actors of one side. One that has gone during this tick is still listed.
    pub fn of(&self, side: Side) -> impl Iterator<Item = Entity> {
        let turns = match side {
            Side::Mobs => &self.mobs,
            Side::Players => &self.players,
        };
        turns.iter().filter_map(|turn| turn.entity)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TurnOrder>()
        .declare_state::<Actor>("core.actor")
        .declare_state_resource::<TurnOrder>("core.turns")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "core.order_turns",
                "Keeps the order in which actors take their turns.",
            )
            .priority(i32::MIN)
            .even_when_paused(),
            order_turns,
        );
}

fn order_turns(
    mut order: ResMut<TurnOrder>,
    mut random: ResMut<Random>,
    limits: Res<ActionLimits>,
    now: Res<CurrentTick>,
    index: Res<EntityIndex>,
    actors: Query<Ref<Actor>>,
    newcomers: Query<(Entity, &EntityId, Has<Player>), Added<Actor>>,
) {
    let order = &mut *order;
    // An actor from a save is new to this `World`, but has its place already.
    let mut placed = HashSet::new();
    for turns in [&mut order.mobs, &mut order.players] {
        turns.retain_mut(|turn| {
            turn.entity = index.get(turn.id);
            let actor = turn.entity.and_then(|entity| actors.get(entity).ok());
            placed.extend(actor.filter(Ref::is_added).map(|_| turn.id));
            actor.is_some()
        });
    }
    // A query's own `sort` judges `Added` by the frame, and so would miss earlier frames.
    let mut newcomers: Vec<_> =
        newcomers.iter().filter(|(_, id, _)| !placed.contains(*id)).collect();
    newcomers.sort_by_key(|&(_, id, _)| id);
    for (entity, &id, is_player) in newcomers {
        let turns = if is_player { &mut order.players } else { &mut order.mobs };
        let entity = Some(entity);
        turns.push(Turn { id, entity });
    }
    if now.0 >= order.next_shuffle {
        let dice = random.stream("core.turns");
        dice.shuffle(&mut order.players);
        let (least, most) = limits.reshuffle_ticks;
        order.next_shuffle = now.after(dice.roll(least..=most));
    }
}
