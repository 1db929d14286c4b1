use bevy::{platform::collections::HashSet, prelude::*};
use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::systems::ORDER_TURNS;

/// An entity that takes a turn in each tick, from the tick after it appears.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId)]
pub struct Actor;

/// The two groups of actors. In each tick, mobs act before players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Every actor that is not a player.
    Mobs,
    /// The players.
    Players,
}

/// The order in which tick systems visit actors. Use it wherever order affects the result, since query
/// order is not deterministic.
///
/// Mobs go oldest first, and [dormant](Dormancy) ones are left out. Players are shuffled every 100 to 150
/// ticks, so that none keeps the advantage of going first.
#[derive(Resource, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct TurnOrder {
    #[serde(skip)]
    mobs: Vec<Turn>,
    players: Vec<Turn>,
    next_shuffle: u64,
    /// By the index of an `Entity`, its place on its side. An entry counts only if that turn names the entity.
    #[serde(skip)]
    places: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
#[serde(transparent)]
struct Turn {
    id: EntityId,
    #[serde(skip)]
    entity: Option<Entity>,
}

impl TurnOrder {
    /// The actors of one side. An actor that was removed during this tick is still listed.
    pub fn of(&self, side: Side) -> impl Iterator<Item = Entity> {
        self.turns(side).iter().filter_map(|turn| turn.entity)
    }

    /// Those of `actors` that have a turn on this side, in order and each once.
    ///
    /// Where few actors have something to do, it is much quicker to find them with a query and sort them than to look
    /// at each actor in turn.
    pub fn sort(&self, side: Side, actors: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
        let mut places = FixedBitSet::with_capacity(self.turns(side).len());
        actors.into_iter().filter_map(|it| self.place(side, it)).for_each(|it| places.insert(it));
        places.ones().filter_map(|place| self.turns(side)[place].entity).collect()
    }

    /// Whether `actor` has a turn on this side.
    #[inline]
    pub fn contains(&self, side: Side, actor: Entity) -> bool {
        self.place(side, actor).is_some()
    }

    #[inline]
    fn turns(&self, side: Side) -> &[Turn] {
        match side {
            Side::Mobs => &self.mobs,
            Side::Players => &self.players,
        }
    }

    #[inline]
    fn place(&self, side: Side, actor: Entity) -> Option<usize> {
        let place = *self.places.get(actor.index_u32() as usize)? as usize;
        (self.turns(side).get(place)?.entity == Some(actor)).then_some(place)
    }

    fn note_places(&mut self) {
        for (place, turn) in (0..).zip(&self.mobs).chain((0..).zip(&self.players)) {
            let index = turn.entity.map_or(0, Entity::index_u32) as usize;
            if self.places.len() <= index {
                self.places.resize(index + 1, 0);
            }
            self.places[index] = place;
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TurnOrder>()
        .declare_state::<Actor>("core.actor")
        .declare_state_resource::<TurnOrder>("core.turns")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                ORDER_TURNS,
                "Keeps the order in which actors take their turns.",
            )
            .essential()
            .priority(i32::MIN)
            .even_when_paused(),
            order_turns,
        );
}

fn order_turns(
    mut order: ResMut<TurnOrder>,
    mut random: ResMut<Random>,
    now: Res<CurrentTick>,
    index: Res<EntityIndex>,
    limits: Res<ActionLimits>,
    near: Res<NearPlayers>,
    players: Query<(Entity, &EntityId), With<Player>>,
    mobs: Query<
        (Entity, &EntityId, Option<&Location>, Has<InCombat>, Has<AlwaysAwake>),
        (With<Actor>, Without<Player>),
    >,
) {
    let turn = |entity, &id| Turn { id, entity: Some(entity) };
    let awake = mobs.iter().filter(|&(_, _, place, is_fighting, is_tireless)| {
        is_fighting || is_tireless || place.is_none_or(|&place| near.contains(place))
    });
    // Most were awake in the last tick too, and a list that is nearly in order sorts quickly.
    let (mut is_still_awake, mut woken) = (vec![false; order.mobs.len()], Vec::new());
    awake.for_each(|(entity, id, ..)| match order.place(Side::Mobs, entity) {
        Some(place) => is_still_awake[place] = true,
        None => woken.push(turn(entity, id)),
    });
    let mut is_still_awake = is_still_awake.into_iter();
    order.mobs.retain(|_| is_still_awake.next() == Some(true));
    order.mobs.append(&mut woken);
    order.mobs.sort_by_key(|turn| turn.id);

    order.players.retain_mut(|turn| {
        turn.entity = index.get(turn.id).filter(|&entity| players.contains(entity));
        turn.entity.is_some()
    });
    let placed = order.players.len();
    if placed < players.count() {
        let known: HashSet<_> = order.players.iter().map(|turn| turn.id).collect();
        let newcomers = players.iter().filter(|(_, id)| !known.contains(*id));
        order.players.extend(newcomers.map(|(entity, id)| turn(entity, id)));
        order.players[placed..].sort_by_key(|turn| turn.id);
    }
    if now.0 >= order.next_shuffle {
        let dice = random.stream("core.turns");
        dice.shuffle(&mut order.players);
        let (least, most) = limits.reshuffle_ticks;
        order.next_shuffle = now.after(dice.roll(least..=most));
    }
    order.note_places();
}
