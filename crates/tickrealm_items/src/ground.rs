use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::transact::ItemSource;
use crate::{aimed::announcement, displaced::move_invalid_items, prelude::*};
use bevy::ecs::world::FilteredEntityRef;

const SPILL_RADIUS: u8 = 8;

/// One stack on the ground.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(GroundItem)]
pub struct Pile(Container);

impl Holds for Pile {
    const PLACE: Option<&'static str> = Some("ground");

    fn container(&self) -> &Container {
        &self.0
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.0
    }

    fn after_change(mut pile: EntityWorldMut) {
        if pile.get::<Self>().is_some_and(|it| it.0.is_empty()) {
            pile.retire();
        }
    }
}

impl Pile {
    /// What lies there.
    pub fn stack(&self) -> Option<Stack> {
        self.0.get(0)
    }

    /// The data of what lies there, if it has any.
    pub fn data(&self) -> Option<&ItemData> {
        self.0.data(0)
    }

    pub(crate) const fn empty() -> Self {
        Self(Container::stacking(1))
    }
}

/// Who owns a pile on the ground, and how long it stays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PileOwnership {
    /// Only this player sees it at first. If the item is untradeable, nobody else ever does.
    pub owner: Option<EntityId>,
    /// The ticks until it is gone.
    pub lasts: u32,
}

impl PileOwnership {
    /// For `owner` or for anyone, and gone after `lasts` ticks.
    pub const fn new(owner: Option<EntityId>, lasts: u32) -> Self {
        Self { owner, lasts }
    }
}

/// The tile that a pile is indexed under, and the ticks on which it becomes public and expires.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct PileState {
    tile: Tile,
    public_on: Option<u64>,
    gone_on: u64,
}

#[derive(Resource, Default)]
pub(crate) struct PileIndex {
    by_tile: HashMap<Tile, Vec<Entity>>,
    total: u32,
}

impl PileIndex {
    fn on(&self, tile: Tile) -> &[Entity] {
        self.by_tile.get(&tile).map_or(&[][..], Vec::as_slice)
    }

    /// How many more piles fit on `tile`, counting those that are `planned`.
    pub(crate) fn room(&self, tile: Tile, planned: &[NewPile], limits: &ItemSettings) -> u32 {
        let here = self.on(tile).len() as u32;
        let planned_here = planned.iter().filter(|pile| pile.tile == tile).count() as u32;
        let on_tile = limits.piles_per_tile.saturating_sub(here + planned_here);
        on_tile.min(limits.piles_per_world.saturating_sub(self.total + planned.len() as u32))
    }
}

/// The piles on `tile` that more like `sample` may join, oldest first.
pub(crate) fn piles_to_join(
    source: &dyn ItemSource,
    tile: Tile,
    sample: Stack,
    terms: PileOwnership,
) -> Vec<Entity> {
    let ground = source.ground();
    let (now, needs_privacy) =
        (ground.now.0, terms.owner.is_some() && ground.settings.private_ticks > 0);
    let may_join = |pile: &FilteredEntityRef| {
        // An expired pile may be about to be removed, and a public one would expose private items added to it.
        let is_fresh = |state: &PileState| {
            state.gone_on > now && (!needs_privacy || state.public_on.is_none_or(|tick| tick > now))
        };
        pile.get::<Pile>().is_some_and(|it| it.0.find(sample).is_some())
            && pile.get::<Owner>().map(|owner| owner.0) == terms.owner
            && pile.get::<PileState>().is_some_and(is_fresh)
    };
    let piles = ground.piles.on(tile).iter().filter_map(|&it| source.entity(it)).filter(may_join);
    let mut piles: Vec<_> = piles.map(|it| (it.get::<EntityId>().copied(), it.id())).collect();
    piles.sort_unstable();
    piles.into_iter().map(|it| it.1).collect()
}

/// Extends a pile's timers, so that items merged into it last at least as long as they would in a new pile.
pub(crate) fn extend_timers(world: &mut World, pile: Entity, terms: PileOwnership) {
    let now = *world.resource::<CurrentTick>();
    let public_on = now.after(world.resource::<ItemSettings>().private_ticks);
    if let Some(mut state) = world.get_mut::<PileState>(pile) {
        state.public_on = state.public_on.map(|tick| tick.max(public_on));
        state.gone_on = state.gone_on.max(now.after(terms.lasts));
    }
}

/// The walkable tiles onto which things spill from `centre`, nearest first.
pub(crate) fn spill_tiles(collision: &Collision, centre: Tile) -> Vec<Tile> {
    collision.walkable_near(centre, SPILL_RADIUS)
}

#[derive(Clone)]
pub(crate) struct NewPile {
    pub(crate) stack: Stack,
    pub(crate) data: Option<ItemData>,
    pub(crate) tile: Tile,
    pub(crate) terms: PileOwnership,
}

impl NewPile {
    pub(crate) fn spawn(self, world: &mut World) {
        let Self { stack, data, tile, terms } = self;
        let (now, content) = (*world.resource::<CurrentTick>(), world.resource::<Content>());
        let private_ticks = world.resource::<ItemSettings>().private_ticks;
        let state = PileState {
            tile,
            public_on: stack.is_tradeable(content).then(|| now.after(private_ticks)),
            gone_on: now.after(terms.lasts),
        };
        let name = Name::new(Item::name_of(stack.item, content).to_owned());
        let mut pile = Pile::empty();
        match data {
            Some(data) => pile.0.set_unique(0, stack.item, data),
            None => pile.0.set(0, stack),
        }

        let mut pile = world.spawn((pile, name, Position::new(tile), state));
        if let Some(owner) = terms.owner {
            pile.insert((Owner(owner), Private));
        }
        pile.trigger(Spawned::new);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let take = Verb::new("items.take", "Picks something up.", |it| {
        it.target.contains::<Pile>().then_some("Take")
    });
    let drop = ItemVerb::new("items.drop", "Puts an item on the ground.", |_, _| {
        Some(translatable_verb("Drop"))
    });
    app.init_resource::<PileIndex>()
        .declare_container::<Pile>("items.pile", Audience::Everyone)
        .declare_state::<PileState>("items.lying")
        .declare_verb(take.reach(|_| Reach::Upon), take_pile)
        .declare_item_verb(drop.priority(100), drop_item)
        // Event `take`: the subject picked up items from the ground.
        .declare_event("take", &["item", "count"])
        // Event `drop`: the subject dropped items.
        .declare_event("drop", &["item", "count"])
        .add_observer(index_pile)
        .add_observer(unindex_pile)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.age_piles",
                "Makes ground items public, then removes them.",
            )
            .skip_when_empty::<With<PileState>>(),
            age_piles,
        );
}

fn index_pile(added: On<Add, PileState>, piles: Query<&PileState>, mut index: ResMut<PileIndex>) {
    if let Ok(state) = piles.get(added.entity) {
        index.by_tile.entry(state.tile).or_default().push(added.entity);
        index.total += 1;
    }
}

fn unindex_pile(
    removed: On<Remove, PileState>,
    piles: Query<&PileState>,
    mut index: ResMut<PileIndex>,
) {
    if let Ok(state) = piles.get(removed.entity) {
        index.total -= 1;
        let mut others = index.by_tile.remove(&state.tile).unwrap_or_default();
        others.retain(|&pile| pile != removed.entity);
        if !others.is_empty() {
            index.by_tile.insert(state.tile, others);
        }
    }
}

fn take_pile(
    In(Attempt { actor, target, .. }): In<Attempt>,
    mut items: ItemTransactions,
    mut commands: Commands,
) -> Verdict<Progress> {
    let taken = items.transact_for(Cause::new("picked up"), |items| {
        let before = items.view(Pile::of(target))?.get(0);
        items.transfer_all(Pile::of(target), Inventory::of(actor), false)?;
        let left = items.view(Pile::of(target))?.get(0).map_or(0, |it| it.count);
        Ok(before.map(|it| it.with_count(it.count - left)))
    })?;
    taken.inspect(|&stack| commands.queue(announcement(actor, "take", stack)));
    commands.queue(move |world: &mut World| move_invalid_items(world, actor));
    Ok(Progress::Done)
}

fn drop_item(
    In(ItemUse { player, slot, stack }): In<ItemUse>,
    mut items: ItemTransactions,
    mut commands: Commands,
    players: Query<(&Position, Option<&EntityId>)>,
    settings: Res<ItemSettings>,
) -> Verdict {
    let (at, owner) = players.get(player).map_err(|_| Refusal::unavailable())?;
    let terms = PileOwnership { owner: owner.copied(), lasts: settings.dropped_ticks };
    items.transact_for(Cause::new("dropped"), |items| {
        let goods = items.take_slot(Inventory::of(player), slot, u32::MAX)?;
        items.drop_on_tile(goods, at.tile(), terms)
    })?;
    commands.queue(announcement(player, "drop", stack));
    Ok(())
}

pub(crate) fn destroy_pile(world: &mut World, pile: Entity, cause: Cause) {
    // A pile holds one stack, and the transaction removes the pile once that is taken.
    _ = world.transact(|items| {
        let goods = items.take_slot(Pile::of(pile), 0, u32::MAX)?;
        items.destroy(cause, goods);
        Ok(())
    });
}

fn age_piles(
    mut commands: Commands,
    piles: Query<(Entity, &PileState, Has<Private>)>,
    now: Res<CurrentTick>,
) {
    for (pile, state, is_private) in &piles {
        if state.gone_on <= now.0 {
            commands
                .queue(move |world: &mut World| destroy_pile(world, pile, Cause::new("expired")));
        } else if is_private && state.public_on.is_some_and(|tick| tick <= now.0) {
            commands.entity(pile).remove::<Private>();
        }
    }
}
