//! Records what a world reads from its database, so that it can be replayed without one.

use std::sync::mpsc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{
    prelude::*,
    wire::{RealmLink, RealmReplies},
};
use uuid::Uuid;

use super::{Saves, WorkerHandle, launch::declare_restore, recorder::Recorder, reply::LoadReply};
use crate::rows::StateRow;

/// A recording of everything that a world reads from its database. Insert it before [`Saves::attach`] to record.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct SaveRecording {
    pub(super) origin: Option<InitialState>,
    pub(super) replies: Vec<LoadReply>,
    pub(super) from_realm: RealmReplies,
}

/// What a world is loaded from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct InitialState {
    pub(super) world: Uuid,
    pub(super) name: String,
    pub(super) realm: String,
    pub(super) seed: Option<u64>,
    pub(super) rows: Vec<StateRow>,
}

impl SaveRecording {
    /// Replaces [`Saves::attach`] in a replay. `self` is what was recorded up to the launch. Nothing is saved.
    pub fn attach(self, app: &mut App) {
        declare_restore(app, self.origin.unwrap_or_default(), |world, codec| {
            let worker = WorkerHandle::Tape(Box::new(codec));
            Saves::new(worker, mpsc::channel().1, default()).install(world);
            Ok(())
        });
        let spec = SystemSpec::tick(
            TickStage::Expiry,
            "store.forget",
            "Discards tracked changes, since a replay saves nothing.",
        );
        app.declare_system(spec.every(100).essential(), |world: &mut World| {
            world.resource_mut::<RealmLink>().requests = default();
            world.resource_scope(|world, mut recorder: Mut<Recorder>| _ = recorder.capture(world))
        });
    }

    /// Gives an [attached](Self::attach) world the replies recorded in one frame. Call it after that frame.
    pub fn play(self, world: &mut World) {
        if let Some(Saves { worker, loaded, .. }) = world.get_resource_mut().map(Mut::into_inner)
            && let WorkerHandle::Tape(codec) = worker.get()
        {
            loaded.extend(self.replies.into_iter().map(|it| (it.account, it.decode(codec))));
            world.resource_mut::<RealmLink>().replies.append(self.from_realm);
        }
    }
}
