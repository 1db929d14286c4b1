use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, wire::encode_into};
use tickrealm_net::Wiretap;
use tickrealm_store::SaveTape;

use super::{Event, Recording};
use crate::{Account, social::Bulletin};

/// A hash costs about as much as a few ticks.
const TICKS_PER_HASH: u64 = 100;
/// A paused world has no ticks at which to write.
const MOST_FRAMES_IN_A_BLOCK: u32 = 100;

/// Records one run of one world. Its functions do nothing to a world that has none.
#[derive(Resource)]
pub(crate) struct Tape {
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

impl Tape {
    /// Call it before the save is attached.
    pub(crate) fn prepare(app: &mut App) {
        app.init_resource::<SaveTape>().init_resource::<Wiretap>();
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
        Self::note(world, |world| Event::Opened {
            world: name.to_owned(),
            game,
            content,
            save: take(world),
        });
        Self::note(world, |world| Event::Hashed(state_hash(world)));
        Self::write(world);
    }

    pub(crate) fn note_admission(world: &mut World, account: &Account) {
        Self::note(world, |_| Event::Admitted {
            account: account.clone(),
            is_local: account.is_local,
        });
    }

    pub(crate) fn note_bulletin(world: &mut World, bulletin: &Bulletin) {
        Self::note(world, |_| Event::Heard(bulletin.clone()));
    }

    pub(crate) fn before_frame(world: &mut World) {
        let paused = world.get_resource::<Paused>().cloned();
        if let Some(mut tape) = world.get_resource_mut::<Self>()
            && std::mem::replace(&mut tape.paused, paused.clone()) != paused
        {
            Self::note(world, |_| Event::Paused(paused.map(|it| it.0)));
        }
    }

    /// A frame that panicked is the one that is most worth having.
    pub(crate) fn after_frame(world: &mut World, has_panicked: bool) {
        let content = world.get_resource().map(Content::fingerprint);
        let Some(mut tape) = world.get_resource_mut::<Self>() else { return };
        if content.is_some_and(|it| it != tape.content) {
            Self::write(world);
            return Self::end(world, "the content has been reloaded");
        }
        tape.frames += 1;
        Self::note(world, |world| Event::Frame {
            time: world.resource::<Time<Real>>().delta(),
            links: take(world),
            save: take(world),
        });
        if has_panicked {
            return Self::write(world);
        }

        let (tick, tape) = (now(world), world.resource::<Self>());
        if tape.recording.is_nearly_full() {
            warn!("the recording ends here, since the file is nearly at its limit");
            Self::close(world);
        } else if tick != tape.tick || tape.frames >= MOST_FRAMES_IN_A_BLOCK {
            if tick / TICKS_PER_HASH != tape.tick / TICKS_PER_HASH {
                Self::note(world, |world| Event::Hashed(state_hash(world)));
            }
            Self::write(world);
        }
    }

    pub(crate) fn close(world: &mut World) {
        Self::note(world, |world| {
            let hash = state_hash(world);
            info!(tick = now(world), hash = format!("{hash:016x}"), "the run is recorded");
            Event::Hashed(hash)
        });
        Self::note(world, |_| Event::Closed);
        Self::write(world);
        Self::remove(world);
    }

    fn note(world: &mut World, event: impl FnOnce(&mut World) -> Event) {
        world.try_resource_scope(|world, tape: Mut<Self>| {
            let Self { block, run, .. } = tape.into_inner();
            if block.is_empty() {
                encode_into(run, block);
            }
            encode_into(&event(world), block);
        });
    }

    fn write(world: &mut World) {
        let tick = now(world);
        let Some(mut tape) = world.get_resource_mut::<Self>() else { return };
        (tape.tick, tape.frames) = (tick, 0);
        let block = std::mem::take(&mut tape.block);
        if !block.is_empty()
            && let Err(why) = tape.recording.add(block)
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
        world.remove_resource::<SaveTape>();
        world.remove_resource::<Wiretap>();
    }
}

fn now(world: &World) -> u64 {
    world.resource::<CurrentTick>().0
}
