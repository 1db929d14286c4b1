//! Mobs lose interest in a player who stays in one place long enough.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::CombatSettings;

/// The centres of the last two square areas that a player has been in, and the tick on which they entered the newer.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub(super) struct AggressionTolerance {
    centres: [Tile; 2],
    #[serde(with = "deadline")]
    pub(super) since: u64,
}

pub(super) fn plugin(app: &mut App) {
    app.declare_state::<AggressionTolerance>("combat.lingering").declare_system(
        SystemSpec::tick(
            TickStage::World,
            "combat.tolerance",
            "Tracks how long each player has stayed in one area.",
        ),
        track,
    );
}

fn track(
    mut commands: Commands,
    players: Query<
        (Entity, &Position, Option<&AggressionTolerance>),
        (With<Player>, Changed<Position>),
    >,
    settings: Res<CombatSettings>,
    now: Res<CurrentTick>,
) {
    let radius = u32::from(settings.tolerance_radius);
    for (player, at, tolerance) in &players {
        let older = match tolerance.map(|it| it.centres) {
            Some(centres) if centres.iter().any(|&centre| at.distance(centre) <= radius) => {
                continue;
            }
            Some([_, newer]) => newer,
            None => at.tile(),
        };
        commands
            .entity(player)
            .insert(AggressionTolerance { centres: [older, at.tile()], since: now.0 });
    }
}
