use std::{collections::VecDeque, time::Duration};

use crate::prelude::*;

/// Stands in the middle of a link, and holds each frame for a while.
pub(super) struct SlowLink {
    ends: [Link; 2],
    /// What came from each end, and when it is due at the other.
    held: [VecDeque<(Duration, Vec<u8>)>; 2],
    delay: Duration,
}

impl SlowLink {
    /// Puts itself between `end` and whoever has that.
    pub(super) fn before(end: &mut Link, delay: Duration) -> Self {
        let (inner, outer) = Link::pair();
        Self { ends: [std::mem::replace(end, outer), inner], held: Default::default(), delay }
    }

    pub(super) fn pass(&mut self, now: Duration) -> Result<(), Farewell> {
        for (from, held) in self.held.iter_mut().enumerate() {
            while let Some(frame) = self.ends[from].receive()? {
                held.push_back((now + self.delay, frame));
            }
            while let Some((_, frame)) = held.pop_front_if(|(due, _)| *due <= now) {
                self.ends[1 - from].send(frame)?;
            }
        }
        Ok(())
    }
}
