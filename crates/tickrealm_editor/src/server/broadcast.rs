//! Sends each player the cells that they have yet to get, no faster than a slow link can take them.

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::LoggedIn;

use super::session::Session;
use crate::live::{DraftSettings, MapPatch};

/// A cell is about 15 bytes.
const CELLS_PER_SECOND: f32 = 8_000.0;
const MAX_BURST: f32 = 2_000.0;

/// How far a player's client has got. It goes when the client does.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(super) struct SentCells {
    rebuilds: u64,
    count: usize,
}

#[derive(Default)]
pub(super) struct Broadcaster {
    /// How many cells each player may be sent now.
    allowance: f32,
}

impl Broadcaster {
    pub(super) fn send(&mut self, session: &Session, world: &mut World) {
        let earned = CELLS_PER_SECOND * world.resource::<Time<Real>>().delta_secs();
        self.allowance = MAX_BURST.min(self.allowance + earned);
        if session.live.is_empty() {
            return;
        }
        let (edition, mut most) = (world.resource::<DraftSettings>().edition, 0);
        let mut players = world.query_filtered::<(Entity, Option<&SentCells>), With<LoggedIn>>();
        let starts = players.iter(world).map(|(player, sent)| {
            (player, sent.filter(|it| it.rebuilds == session.rebuilds).map_or(0, |it| it.count))
        });
        for (player, start) in starts.filter(|it| it.1 < session.live.len()).collect::<Vec<_>>() {
            let cells: Vec<_> =
                session.live[start..].iter().take(self.allowance as usize).copied().collect();
            most = most.max(cells.len());
            world
                .entity_mut(player)
                .insert(SentCells { rebuilds: session.rebuilds, count: start + cells.len() });
            if !cells.is_empty() {
                world.resource_mut::<Outbox>().to_player(player, MapPatch { edition, cells });
            }
        }
        self.allowance -= most as f32;
    }
}
