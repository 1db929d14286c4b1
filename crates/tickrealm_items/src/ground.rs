use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{container::holds, prelude::*};

const SPILL_RADIUS: u8 = 8;

/// One stack on the ground.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[require(GroundItem)]
pub struct Pile(Container);
holds!(Pile, 0);

impl Pile {
    /// What lies there.
    pub fn stack(&self) -> Option<Stack> {
        self.0.get(0)
    }

    pub(crate) const fn empty() -> Self {
        Self(Container::stacking(1))
    }
}

/// Whose something on the ground is, and how long it stays.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// Only this player sees it at first, or ever if it cannot be traded.
    pub owner: Option<EntityId>,
    /// The ticks until it is gone.
    pub lasts: u32,
}

/// Where a pile is counted, and the ticks on which it changes.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Lying {
    tile: Tile,
    public_on: Option<u64>,
    gone_on: u64,
}

#[derive(Resource, Default)]
pub(crate) struct PileCounts {
    by_tile: HashMap<Tile, u32>,
    total: u32,
}

impl PileCounts {
    /// How many more piles `tile` takes, after those that are `planned`.
    pub(crate) fn room(&self, tile: Tile, planned: &[NewPile], limits: &ItemSettings) -> u32 {
        let here = self.by_tile.get(&tile).copied().unwrap_or(0);
        let planned_here = planned.iter().filter(|pile| pile.tile == tile).count() as u32;
        let on_tile = limits.piles_per_tile.saturating_sub(here + planned_here);
        on_tile.min(limits.piles_per_world.saturating_sub(self.total + planned.len() as u32))
    }
}

/// The walkable tiles onto which things spill from `centre`, nearest first.
pub(crate) fn tiles_about(collision: &Collision, centre: Tile) -> Vec<Tile> {
    let mut tiles = Area::around(centre, SPILL_RADIUS).tiles_from(centre);
    tiles.retain(|&tile| collision.is_walkable(tile));
    tiles
}

#[derive(Clone)]
pub(crate) struct NewPile {
    pub(crate) stack: Stack,
    pub(crate) tile: Tile,
    pub(crate) terms: Terms,
}

impl NewPile {
    pub(crate) fn spawn(self, world: &mut World) {
        let Self { stack, tile, terms } = self;
        let (now, content) = (*world.resource::<CurrentTick>(), world.resource::<Content>());
        let private_ticks = world.resource::<ItemSettings>().private_ticks;
        let lying = Lying {
            tile,
            public_on: stack.is_tradeable(content).then(|| now.after(private_ticks)),
            gone_on: now.after(terms.lasts),
        };
        let name = Name::new(Item::name_of(stack.item, content).to_owned());
        let mut pile = Pile::empty();
        pile.0.set(0, stack);

        let mut pile = world.spawn((pile, name, Position::new(tile), lying));
        if let Some(owner) = terms.owner {
            pile.insert((Owner(owner), Private));
        }
        pile.trigger(|entity| Spawned { entity });
    }
}

pub(crate) fn plugin(app: &mut App) {
    let take = Verb::new("items.take", "Picks something up.", |it| {
        it.target.contains::<Pile>().then_some("Take")
    });
    let drop = ItemVerb::new("items.drop", "Puts an item on the ground.", |_, _| Some("Drop"));
    app.init_resource::<PileCounts>()
        .declare_container::<Pile>("items.pile", Audience::Everyone)
        .declare_state::<Lying>("items.lying")
        .declare_verb(take.reach(|_| Reach::Upon), take_pile)
        .declare_item_verb(drop.priority(100), drop_item)
        .add_observer(count_pile)
        .add_observer(uncount_pile)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.age_piles",
                "Makes ground items public, then removes them.",
            )
            .skip_when_empty::<With<Lying>>(),
            age_piles,
        );
}

fn count_pile(added: On<Add, Lying>, piles: Query<&Lying>, mut counts: ResMut<PileCounts>) {
    if let Ok(lying) = piles.get(added.entity) {
        *counts.by_tile.entry(lying.tile).or_default() += 1;
        counts.total += 1;
    }
}

fn uncount_pile(removed: On<Remove, Lying>, piles: Query<&Lying>, mut counts: ResMut<PileCounts>) {
    if let Ok(lying) = piles.get(removed.entity) {
        counts.total -= 1;
        if let Some(count @ 2..) = counts.by_tile.remove(&lying.tile) {
            counts.by_tile.insert(lying.tile, count - 1);
        }
    }
}

fn take_pile(
    In(Attempt { actor, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    world.transact(|items| items.transfer_all(Pile::of(target), Inventory::of(actor), false))?;
    Ok(Progress::Done)
}

fn drop_item(In(ItemUse { player, slot, .. }): In<ItemUse>, world: &mut World) -> Verdict {
    let at = world.get::<Position>(player).ok_or_else(Refusal::unavailable)?.tile();
    let terms = Terms {
        owner: world.get(player).copied(),
        lasts: world.resource::<ItemSettings>().dropped_ticks,
    };
    world.transact(|items| {
        let goods = items.take_slot(Inventory::of(player), slot, u32::MAX)?;
        items.lay_down(goods, at, terms)
    })
}

fn age_piles(
    mut commands: Commands,
    piles: Query<(Entity, &Lying, Has<Private>)>,
    now: Res<CurrentTick>,
) {
    for (pile, lying, is_private) in &piles {
        if lying.gone_on <= now.0 {
            commands.queue(move |world: &mut World| {
                // An emptied pile is retired, and this one holds its one stack.
                _ = world.transact(|items| {
                    let goods = items.take_slot(Pile::of(pile), 0, u32::MAX)?;
                    items.destroy(Cause::new("expired"), goods);
                    Ok(())
                });
            });
        } else if is_private && lying.public_on.is_some_and(|tick| tick <= now.0) {
            commands.entity(pile).remove::<Private>();
        }
    }
}
