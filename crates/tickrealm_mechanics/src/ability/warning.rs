//! Marks on the ground that show where something is about to land.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::MAX_RANGE;

/// An entity that marks the square of tiles around its `Position`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct GroundWarning {
    /// How many tiles it reaches on each side.
    pub radius: u8,
    /// The tick on which it goes.
    pub until: u64,
    /// How long it lasts in all.
    pub ticks: u32,
}

pub(super) fn spawn(world: &mut World, tile: Tile, radius: u8, ticks: u32) -> EntityId {
    let until = world.resource::<CurrentTick>().after(ticks);
    let warning = world
        .spawn((GroundWarning { radius, until, ticks }, Position::new(tile)))
        .trigger(Spawned::new)
        .id();
    EntityId::of(world, warning)
}

/// Effect: marks a square around the aimed tile, for everyone to see. It takes the radius in tiles, at most 32, and
/// then the ticks that the mark lasts, as in `WarnGround(1, 4)`. Both are formulas.
#[derive(Deserialize)]
struct WarnGround(Formula<u8>, Formula<u32>);

impl Effect for WarnGround {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let tile = scope.tile().ok_or_else(Refusal::unavailable)?;
        let (radius, ticks) = (self.0.get(&scope).min(MAX_RANGE), self.1.get(&scope));
        plan.then(move |it| _ = it.world_scope(|world| spawn(world, tile.into(), radius, ticks)));
        Ok(())
    }

    fn spawns(&self) -> u32 {
        1
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_shared_state::<GroundWarning>("abilities.warning", Audience::Everyone)
        .declare_effect::<WarnGround>("WarnGround")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "abilities.end_warnings",
                "Removes warnings whose time is up.",
            )
            .skip_when_empty::<With<GroundWarning>>(),
            |mut commands: Commands,
             warnings: Query<(Entity, &GroundWarning)>,
             now: Res<CurrentTick>| {
                warnings
                    .iter()
                    .filter(|it| it.1.until <= now.0)
                    .for_each(|it| commands.entity(it.0).retire());
            },
        );
}
