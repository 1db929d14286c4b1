use bevy::prelude::*;
use tickrealm_core::prelude::*;

/// Holds sends to the rate in [`Clocks`].
///
/// A tick's results always go out in the frame of the tick, by borrowing the next send.
#[derive(Default)]
pub(crate) struct Pacer {
    /// How long until the next send is earned, in the clock's own time.
    owed: std::time::Duration,
    sent_tick: CurrentTick,
}

impl Pacer {
    /// Call it once a frame. Whether something may be sent now.
    pub(crate) fn may_send(&mut self, world: &World) -> bool {
        self.owed = self.owed.saturating_sub(world.resource::<Time<Real>>().delta());
        let has_ticked = *world.resource::<Role>() == Role::Server && self.has_ticked(world);
        self.owed.is_zero() || has_ticked
    }

    pub(crate) fn has_ticked(&self, world: &World) -> bool {
        *world.resource::<CurrentTick>() != self.sent_tick
    }

    pub(crate) fn note_send(&mut self, world: &World) {
        let interval = world.resource::<Clocks>().send_interval();
        self.owed = (self.owed + interval).min(2 * interval);
        self.sent_tick = *world.resource::<CurrentTick>();
    }
}
