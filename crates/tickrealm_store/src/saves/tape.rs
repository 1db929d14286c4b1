//! Lets a world be run again with no database, from a copy of what the database told it.

use std::sync::mpsc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use uuid::Uuid;

use super::{Saves, Worker, launch::declare_restore, recorder::Recorder, reply::Reply};
use crate::rows::StateRow;

/// If an app has this before [`Saves::attach`], all that the database tells its world is added to it.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct SaveTape {
    pub(super) origin: Option<Origin>,
    pub(super) replies: Vec<Reply>,
}

/// What a world is loaded from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    pub(super) world: Uuid,
    pub(super) seed: Option<u64>,
    pub(super) rows: Vec<StateRow>,
}

impl SaveTape {
    /// Stands in for [`Saves::attach`], given what was taped up to the launch. Nothing is saved.
    pub fn attach(self, app: &mut App) {
        declare_restore(app, self.origin.unwrap_or_default(), |world, codec| {
            let worker = Worker::Tape(Box::new(codec));
            world.insert_resource(Saves::new(worker, mpsc::channel().1, default()));
            Ok(())
        });
        let spec = SystemSpec::tick(TickStage::Expiry, "store.forget", "Drops what has changed.");
        app.declare_system(spec.every(100).essential(), |world: &mut World| {
            world.resource_scope(|world, mut recorder: Mut<Recorder>| _ = recorder.capture(world))
        });
    }

    /// Tells an [attached](Self::attach) world what was taped in one frame. Call it after that frame.
    pub fn play(self, world: &mut World) {
        if let Some(Saves { worker, loaded, .. }) = world.get_resource_mut().map(Mut::into_inner)
            && let Worker::Tape(codec) = worker.get()
        {
            loaded.extend(self.replies.into_iter().map(|it| (it.account, it.decode(codec))));
        }
    }
}
