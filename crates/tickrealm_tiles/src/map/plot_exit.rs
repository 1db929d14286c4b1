//! Where a player goes from a plot.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// Where a player was before they last went into a [`Plot`]. They come back there, even after a crash.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct PlotExit {
    tile: Tile,
    /// Content may give them a home in the plot.
    home: Tile,
}

impl PlotExit {
    /// Notes where `player` is. One who is in a plot keeps the exit that they have, or else gets their home.
    pub fn note(player: &mut EntityWorldMut) {
        let outside = |tile: Tile| Plot::at(tile).is_none().then_some(tile);
        let (here, home) = (
            player.get::<Position>().and_then(|it| outside(it.tile())),
            player.get::<Home>().and_then(|it| outside(it.0)),
        );
        let before = player.get::<Self>().copied();
        if let Some(tile) = here.or(before.map(|it| it.tile)).or(home) {
            player.insert(Self { tile, home: home.or(before.map(|it| it.home)).unwrap_or(tile) });
        }
    }

    /// Moves `entity` to the exit of `player` if it is in a plot, and its home too. It is that player, or theirs.
    pub fn bring_out(world: &mut World, entity: Entity, player: Entity) {
        let Some(&Self { tile, home }) = world.get(player) else { return };
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        if entity.get::<Home>().is_some_and(|it| Plot::at(it.0).is_some()) {
            entity.insert(Home(if entity.id() == player { home } else { tile }));
        }
        if Plot::of(entity.as_readonly()).is_some() {
            entity.trigger(Interrupted::new).insert(Position::new(tile));
        }
    }

    /// Brings `player` and all their belongings out of plots.
    pub fn bring_out_all(world: &mut World, player: Entity) {
        Self::bring_out_belongings(world, player);
        Self::bring_out(world, player, player);
    }

    /// Brings out only their belongings, such as a headstone.
    pub fn bring_out_belongings(world: &mut World, player: Entity) {
        if world.get::<Self>(player).is_none() {
            return;
        }
        let owner = Owner(EntityId::of(world, player));
        let mut belongings = world.query_filtered::<(&EntityId, Entity, &Owner), With<Belonging>>();
        let mut theirs: Vec<_> =
            belongings.iter(world).filter(|it| *it.2 == owner).map(|it| (*it.0, it.1)).collect();
        theirs.sort_unstable();
        theirs.into_iter().for_each(|it| Self::bring_out(world, it.1, player));
    }
}
