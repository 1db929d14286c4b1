//! Measures the link to the server.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::systems::SEND;
use tickrealm_net::{Traffic, prelude::*};

use super::{LastRun, tool_spec};

/// The tool that fills [`NetworkStats`].
pub const NETWORK: &str = "debug.network";

/// Rates are taken over this long, which is several ticks.
const RATE_WINDOW: Duration = Duration::from_secs(3);
/// Prompt actions never get an answer, so only this many of the latest sends are remembered.
const MAX_AWAITED: usize = 256;

/// Statistics of the server link, while [`NETWORK`] is on. Rates are per second, averaged over three seconds.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct NetworkStats {
    /// All that the link has carried.
    pub traffic: Traffic,
    /// Bytes from the server.
    pub bytes_in: f32,
    /// Bytes to the server.
    pub bytes_out: f32,
    /// Frames from the server.
    pub frames_in: f32,
    /// Frames to the server.
    pub frames_out: f32,
    /// From the sending of an action to its answer, which includes the wait for a tick.
    pub answer_time: Option<Duration>,
    /// The server's latest tick.
    pub tick: u64,
    /// How many of the server's entities the client has.
    pub entities: usize,
}

#[derive(Default)]
struct History {
    samples: VecDeque<(Duration, Traffic)>,
    /// The serial of the last action of each send, and when that was.
    awaited: VecDeque<(u32, Duration)>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<NetworkStats>().declare_system(
        tool_spec(NETWORK, "Measures the traffic and the delay of the link.").after(SEND),
        measure,
    );
}

fn measure(
    mut stats: ResMut<NetworkStats>,
    mut history: Local<History>,
    mut answers: MessageReader<ActionAnswered>,
    link: If<Res<ServerLink>>,
    (index, tick): (Res<EntityIndex>, Res<CurrentTick>),
    (mut last_run, time): (Local<LastRun>, Res<Time<Real>>),
) {
    let (now, traffic) = (time.elapsed(), link.traffic());
    if last_run.was_interrupted(&time) || link.is_added() {
        (*history, *stats) = (default(), NetworkStats { traffic, ..default() });
    }

    for answer in answers.read() {
        if let Some(&(_, sent)) = history.awaited.iter().find(|it| it.0 == answer.serial) {
            stats.answer_time = Some(now - sent);
        }
    }
    if traffic.last_action != stats.traffic.last_action {
        history.awaited.push_front((traffic.last_action, now));
        history.awaited.truncate(MAX_AWAITED);
    }

    history.samples.push_back((now, traffic));
    while history.samples.get(1).is_some_and(|&(then, _)| now - then >= RATE_WINDOW) {
        history.samples.pop_front();
    }
    let (then, before) = history.samples[0];
    let seconds = (now - then).as_secs_f32().max(1.0);
    let rate = |of: fn(Traffic) -> u64| of(traffic).saturating_sub(of(before)) as f32 / seconds;
    *stats = NetworkStats {
        traffic,
        bytes_in: rate(|it| it.bytes_in),
        bytes_out: rate(|it| it.bytes_out),
        frames_in: rate(|it| it.frames_in),
        frames_out: rate(|it| it.frames_out),
        answer_time: stats.answer_time,
        tick: tick.0,
        entities: index.iter().len(),
    };
}
