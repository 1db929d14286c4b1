use bevy::prelude::*;
use tickrealm_core::prelude::*;

/// Limits sends to the rate in [`Clocks`].
///
/// A tick's results always go out in the frame of the tick. That send may be early, and delays the next one.
#[derive(Default)]
pub(crate) struct Pacer {
    /// How long until the next send is allowed, measured in `Time<Real>`.
    cooldown: std::time::Duration,
    sent_tick: CurrentTick,
}

impl Pacer {
    /// Whether something may be sent now. Call it exactly once a frame.
    pub(crate) fn may_send(&mut self, world: &World) -> bool {
        self.cooldown = self.cooldown.saturating_sub(world.resource::<Time<Real>>().delta());
        let has_ticked = *world.resource::<Role>() == Role::Server && self.has_ticked(world);
        self.cooldown.is_zero() || has_ticked
    }

    pub(crate) fn has_ticked(&self, world: &World) -> bool {
        *world.resource::<CurrentTick>() != self.sent_tick
    }

    pub(crate) fn record_send(&mut self, world: &World) {
        let interval = world.resource::<Clocks>().send_interval();
        self.cooldown = (self.cooldown + interval).min(2 * interval);
        self.sent_tick = *world.resource::<CurrentTick>();
    }
}
