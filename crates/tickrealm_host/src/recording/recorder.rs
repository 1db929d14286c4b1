use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, wire::encode_into};
use tickrealm_net::wire::IncomingTap;
use tickrealm_store::wire::SaveRecording;

use super::{Event, Recording};
use tickrealm_online::{Account, wire::BusMessage};

/// A hash costs about as much as a few ticks.
const TICKS_PER_HASH: u64 = 100;
/// A block is normally written each tick. A paused world has no ticks, so it writes after this many frames.
const MAX_FRAMES_PER_BLOCK: u32 = 100;

/// Records one run of one world. Its functions do nothing in a world that lacks this resource.
#[derive(Resource)]
pub(crate) struct Recorder {
    recording: Recording,
    run: u32,
    block: Vec<u8>,
    frames: u32,
    tick: u64,
    paused: Option<Paused>,
    content: u64,
}

fn take<R: Resource<Mutability = bevy::ecs::component::Mutable> + Default>(world: &mut World) -> R {
    world.get_resource_mut::<R>().map(|mut it| std::mem::take(&mut *it)).unwrap_or_default()
}

impl Recorder {
    /// Call it before the save is attached.
    pub(crate) fn prepare(app: &mut App) {
        app.init_resource::<SaveRecording>().init_resource::<IncomingTap>();
    }

    /// Call it once the world has launched.
    pub(crate) fn start(world: &mut World, recording: &Recording, name: &str, game: String) {
        let (content, tick) = (world.resource::<Content>().fingerprint(), now(world));
        let (recording, run) = (recording.clone(), recording.next_run());
        let block = Vec::new();
        world.insert_resource(Self {
            recording,
            run,
            block,
            frames: 0,
            tick,
            paused: None,
            content,
        });
        Self::record(world, |world| Event::Opened {
            world: name.to_owned(),
            game,
            content,
            save: take(world),
        });
        Self::record(world, |world| Event::Hashed(state_hash(world)));
        Self::write(world);
    }

    pub(crate) fn record_admission(world: &mut World, account: &Account) {
        Self::record(world, |_| Event::Admitted {
            account: account.clone(),
            is_local: account.is_local,
        });
    }

    pub(crate) fn record_bus_message(world: &mut World, message: &BusMessage) {
        Self::record(world, |_| Event::Heard(message.clone()));
    }

    pub(crate) fn before_frame(world: &mut World) {
        let paused = world.get_resource::<Paused>().cloned();
        if let Some(mut recorder) = world.get_resource_mut::<Self>()
            && std::mem::replace(&mut recorder.paused, paused.clone()) != paused
        {
            Self::record(world, |_| Event::Paused(paused.map(|it| it.0)));
        }
    }

    /// Call it even after a panic, since that frame is the one most worth replaying.
    pub(crate) fn after_frame(world: &mut World, has_panicked: bool) {
        let content = world.get_resource().map(Content::fingerprint);
        let Some(mut recorder) = world.get_resource_mut::<Self>() else { return };
        if content.is_some_and(|it| it != recorder.content) {
            Self::write(world);
            return Self::end(world, "the content has been reloaded");
        }
        recorder.frames += 1;
        Self::record(world, |world| Event::Frame {
            time: world.resource::<Time<Real>>().delta(),
            clock: world.resource::<WallClock>().seconds(),
            links: take(world),
            save: take(world),
        });
        if has_panicked {
            return Self::write(world);
        }

        let (tick, recorder) = (now(world), world.resource::<Self>());
        if recorder.recording.is_nearly_full() {
            warn!("the recording ends here, since the file is nearly at its limit");
            Self::close(world);
        } else if tick != recorder.tick || recorder.frames >= MAX_FRAMES_PER_BLOCK {
            if tick / TICKS_PER_HASH != recorder.tick / TICKS_PER_HASH {
                Self::record(world, |world| Event::Hashed(state_hash(world)));
            }
            Self::write(world);
        }
    }

    pub(crate) fn close(world: &mut World) {
        Self::record(world, |world| {
            let hash = state_hash(world);
            info!(tick = now(world), hash = format!("{hash:016x}"), "the run is recorded");
            Event::Hashed(hash)
        });
        Self::record(world, |_| Event::Closed);
        Self::write(world);
        Self::remove(world);
    }

    fn record(world: &mut World, event: impl FnOnce(&mut World) -> Event) {
        world.try_resource_scope(|world, recorder: Mut<Self>| {
            let Self { block, run, .. } = recorder.into_inner();
            if block.is_empty() {
                encode_into(run, block);
            }
            encode_into(&event(world), block);
        });
    }

    fn write(world: &mut World) {
        let tick = now(world);
        let Some(mut recorder) = world.get_resource_mut::<Self>() else { return };
        (recorder.tick, recorder.frames) = (tick, 0);
        let block = std::mem::take(&mut recorder.block);
        if !block.is_empty()
            && let Err(why) = recorder.recording.add(block)
        {
            Self::end(world, why);
        }
    }

    fn end(world: &mut World, why: &str) {
        warn!("the recording ends here, since {why}");
        Self::remove(world);
    }

    fn remove(world: &mut World) {
        world.remove_resource::<Self>();
        world.remove_resource::<SaveRecording>();
        world.remove_resource::<IncomingTap>();
    }
}

fn now(world: &World) -> u64 {
    world.resource::<CurrentTick>().0
}
