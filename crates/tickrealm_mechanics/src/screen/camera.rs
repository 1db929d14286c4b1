//! The effects that direct a player's camera and fade their picture. Each lasts a given time, so that content can never
//! leave a player in the dark for good.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

const MAX_TICKS: u32 = 1_000;

/// A player whose camera is directed. What is `None` stays as the player had it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct CameraShot {
    /// The tile that it looks at.
    pub at: Tile,
    /// The compass direction in which it looks, in degrees from north.
    pub heading: Option<f32>,
    /// How steeply it looks down, in degrees.
    pub pitch: Option<f32>,
    /// How far away it is, in tiles.
    pub distance: Option<f32>,
    #[serde(with = "deadline")]
    until: u64,
}

/// A player whose picture is faded to black.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct ScreenFade {
    #[serde(with = "deadline")]
    until: u64,
}

/// Effect: points the player's camera at a tile for a while, as in
/// `Camera(ticks: 20, at: (6, 0), heading: 90, pitch: 20, distance: 7)`. It does not stop the player from acting.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Camera {
    /// The ticks until the player has their own view back.
    ticks: u32,
    /// The tile to look at. Without it, the camera looks at the tile that was aimed at, or else at the target, or else
    /// at the player.
    #[serde(default)]
    at: Option<Tile>,
    /// The direction in which it looks, in degrees from north, from -360 to 360. Without it, the player's own is kept.
    #[serde(default)]
    heading: Option<f32>,
    /// How steeply it looks down, from 5 to 89 degrees. Without it, the player's own is kept.
    #[serde(default)]
    pitch: Option<f32>,
    /// How far it is from the tile, from 2 to 40 tiles. Without it, the player's own is kept.
    #[serde(default)]
    distance: Option<f32>,
}

impl Effect for Camera {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let aim = scope.context().tile.or_else(|| scope.target()?.get().copied()).or(scope.tile());
        let shot = CameraShot {
            at: self
                .at
                .map(|it| Plot::translate_for(it, &scope))
                .or(aim.map(Tile::from))
                .ok_or_else(Refusal::unavailable)?,
            heading: self.heading,
            pitch: self.pitch.map(|it| it.clamp(5.0, 89.0)),
            distance: self.distance.map(|it| it.clamp(2.0, 40.0)),
            until: plan.world().resource::<CurrentTick>().after(self.ticks.min(MAX_TICKS)),
        };
        plan.then(move |player| _ = player.insert(shot));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        check.within("ticks", self.ticks, 0..=MAX_TICKS);
        check.within("heading", self.heading.unwrap_or(0.0), -360.0..=360.0);
        check.within("pitch", self.pitch.unwrap_or(5.0), 5.0..=89.0);
        check.within("distance", self.distance.unwrap_or(2.0), 2.0..=40.0);
    }
}

/// Effect: fades the player's picture to black for a number of ticks, at most 1,000, as in `Fade(3)`. It does not stop
/// the player from acting.
#[derive(Deserialize)]
#[serde(transparent)]
struct Fade(u32);

impl Effect for Fade {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let until = plan.world().resource::<CurrentTick>().after(self.0.min(MAX_TICKS));
        plan.then(move |player| _ = player.insert(ScreenFade { until }));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        check.within("Fade", self.0, 0..=MAX_TICKS);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_shared_state::<CameraShot>("screens.camera", Audience::Owner)
        .declare_shared_state::<ScreenFade>("screens.fade", Audience::Owner)
        .declare_effect::<Camera>("Camera")
        .declare_effect::<Fade>("Fade")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "screens.end_direction",
                "Gives players their camera and their picture back.",
            )
            .priority(100),
            end_direction,
        );
}

fn end_direction(
    mut commands: Commands,
    shots: Query<(Entity, &CameraShot)>,
    fades: Query<(Entity, &ScreenFade)>,
    now: Res<CurrentTick>,
) {
    for (player, _) in shots.iter().filter(|it| it.1.until <= now.0) {
        commands.entity(player).remove::<CameraShot>();
    }
    for (player, _) in fades.iter().filter(|it| it.1.until <= now.0) {
        commands.entity(player).remove::<ScreenFade>();
    }
}
