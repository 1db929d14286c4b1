//! Connects a new `App` to its world in the database, and loads that world at launch.

use std::{
    collections::BTreeMap,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use tickrealm_content::{
    LOAD_CONTENT,
    wire::{SavedGameInfo, SavedNames},
};
use tickrealm_core::{
    LaunchError,
    prelude::*,
    wire::{DeclaredState, EntityNames, History, RealmLink},
};
use uuid::Uuid;

use super::{
    Saves, WorkerHandle,
    codec::{Codec, insert_decoded},
    recorder::Recorder,
    tape::{InitialState, SaveRecording},
    worker::SaveWorker,
};
use crate::{
    NewWorldOptions, Result, Store, StoreError, WorldRecord, lease::Lease, rows::StateRow,
};

/// The limit for a saved tick. Deadlines are computed by adding to the tick, which must not overflow.
const TICK_LIMIT: u64 = 1 << 62;

/// The timing of saving.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaveOptions {
    /// The time between commits. Default 2 s.
    pub interval: Duration,
    /// How long a world keeps running without a successful commit before it pauses. Default 30 s.
    pub pause_after: Duration,
    /// How long after a world's last commit another server may take the world over. Default 15 s.
    pub lease: Duration,
    /// How long the final commit is retried if it fails. If it is only slow, it gets six times as long. Default 10
    /// s.
    pub last_try: Duration,
    /// A commit of more changes than this goes to the world's journal. Default 10,000.
    pub journal_above: usize,
    /// Whether moves of items and earlier states of characters are kept, for operators. Default false.
    pub history: bool,
    /// Whether to commit on the world's own thread, which is useful in tests. Default false.
    pub inline: bool,
}

impl Default for SaveOptions {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self {
            interval: seconds(2),
            pause_after: seconds(30),
            lease: seconds(15),
            last_try: seconds(10),
            journal_above: 10_000,
            history: false,
            inline: false,
        }
    }
}

/// Which world a server is to run, and how it saves that world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeaseRequest {
    /// The world's name.
    pub world: String,
    /// The address at which players reach this server, for other servers to send them to.
    pub server: Option<String>,
    /// The timing of saving.
    pub options: SaveOptions,
    /// Identifies the lease's holder. A clone shares it, so it can take the world back without waiting for expiry.
    pub(crate) holder: Uuid,
}

impl LeaseRequest {
    /// Settings to run `world`, as a new lease holder with the default options.
    pub fn new(world: impl Into<String>) -> Self {
        Self { world: world.into(), server: None, options: default(), holder: Uuid::new_v4() }
    }
}

/// Lists saved data that the running game does not recognise. That data stays in the save.
#[derive(Resource)]
pub struct LoadReport {
    unknown: BTreeMap<String, usize>,
    content: Arc<SavedNames>,
}

impl LoadReport {
    /// Each state key that no plugin declares, with the number of rows that had it.
    pub fn unknown_keys(&self) -> &BTreeMap<String, usize> {
        &self.unknown
    }

    /// The kind and id of each content definition that the save refers to but the game no longer has.
    pub fn missing_content(&self) -> Vec<(&'static str, String)> {
        self.content.missing()
    }

    pub(super) fn add_unknown(&mut self, unknown: BTreeMap<String, usize>) {
        for (key, rows) in unknown {
            if !self.unknown.contains_key(&key) {
                warn!(?key, "the save holds state that no plugin declares; it is kept as it is");
            }
            *self.unknown.entry(key).or_default() += rows;
        }
    }
}

impl Saves {
    /// Takes a world's lease. When `app` launches it loads that world, and it saves to it from then on. Call this
    /// after the game's plugins are added.
    pub fn attach(
        app: &mut App,
        mut store: Store,
        lease_request: &LeaseRequest,
    ) -> Result<WorldRecord> {
        let (mut lease, rows) = Lease::take(&mut store, lease_request)?;
        let (record, options) = (lease.world.clone(), lease_request.options);
        let (name, realm) = (record.name.clone(), record.realm.clone());
        let origin = InitialState { world: record.id, name, realm, seed: record.seed, rows };
        if let Some(mut tape) = app.world_mut().get_resource_mut::<SaveRecording>() {
            tape.origin = Some(origin.clone());
        }
        app.insert_resource(History { keeps_moves: options.history, ..default() });
        declare_restore(app, origin, move |world, codec| {
            lease.exempt = world.resource::<DeclaredState>().exempt_keys();
            let (is_recording, (reports, received)) =
                (world.contains_resource::<SaveRecording>(), mpsc::channel());
            let worker = SaveWorker { store, lease, codec, reports, is_recording, job: None };
            Saves::new(start_worker(worker, options)?, received, options).install(world);
            Ok(())
        });
        let saving = SystemSpec::frame(
            Phase::PostRender,
            "store.save",
            "Sends changed state to the database.",
        );
        app.declare_system(saving.priority(10).essential(), super::save);
        Ok(record)
    }

    /// Like [`attach`](Self::attach), but it saves on the calling thread, and makes the world if there is none.
    #[doc(hidden)]
    pub fn attach_inline(
        app: &mut App,
        mut store: Store,
        mut lease_request: LeaseRequest,
    ) -> Result<()> {
        if let Err(StoreError::Missing(_)) = store.world(&lease_request.world) {
            store.create_world(&NewWorldOptions::new(&lease_request.world))?;
        }
        lease_request.options.inline = true;
        Self::attach(app, store, &lease_request).map(drop)
    }
}

/// Declares a launch system that loads the world from `origin` and then calls `then`.
pub(super) fn declare_restore(
    app: &mut App,
    mut origin: InitialState,
    then: impl FnOnce(&mut World, Codec) -> Result + Send + 'static,
) {
    if let Some(seed) = origin.seed {
        app.insert_resource(Random::new(seed));
    }
    app.insert_resource(RealmLink { realm: origin.realm, world: origin.name, ..default() });
    let mut once = SyncCell::new(Some(move |world: &mut World| {
        restore_world(world, origin.world, &mut origin.rows).and_then(|codec| then(world, codec))
    }));
    let spec = SystemSpec::once("store.restore", "Loads the world's last commit.").essential();
    app.declare_system(
        spec.requires(LOAD_CONTENT).in_stage(LaunchStage::Restore),
        move |world: &mut World| {
            if let Some(Err(error)) = once.get().take().map(|restore| restore(world)) {
                LaunchError::raise(world, error);
            }
        },
    );
}

fn start_worker(worker: SaveWorker, options: SaveOptions) -> Result<WorkerHandle> {
    if options.inline {
        return Ok(WorkerHandle::Inline(Box::new(worker)));
    }
    let (jobs, waiting) = mpsc::channel();
    thread::Builder::new()
        .name("saves".to_owned())
        .spawn(move || worker.run(&waiting))
        .map_err(|error| StoreError::Database(error.to_string()))?;
    Ok(WorkerHandle::Thread(jobs))
}

fn restore_world(world: &mut World, own_id: Uuid, rows: &mut Vec<StateRow>) -> Result<Codec> {
    if world.resource::<EntityIndex>().iter().len() > 0 {
        return Err(StoreError::Invalid("a plugin spawned an entity with an id before the save was loaded; spawn it from a system".to_owned()));
    }
    let resource = |key: &str| rows.iter().find(|it| it.entity.is_nil() && it.key == key);
    SavedGameInfo::recall(world, |key| resource(key).map(|it| &*it.data))
        .map_err(StoreError::Invalid)?;
    // A new world has at most the provenance of its realm.
    let is_resumed = rows.iter().any(|it| it.key != SavedGameInfo::KEY);
    let codec = Codec::new(world, own_id, rows)?;
    // Do not spawn the belongings that a character has left in other worlds.
    rows.retain(|row| {
        row.keeper == own_id
            || row.keeper == row.entity
            || EntityNames::is_native(EntityUuid(row.entity), own_id)
    });
    let (mut report, mut unknown) =
        (LoadReport { unknown: default(), content: codec.content.clone() }, default());
    let decoded = codec.decode(rows, |_| 0, &mut unknown)?;
    report.add_unknown(unknown);

    world.insert_resource(report);
    world.insert_resource(EntityIndex::new(codec.entities.clone()));
    Recorder::install(world);
    let id = |uuid| codec.entities.id(EntityUuid(uuid));
    let mut recorder = world.resource_mut::<Recorder>();
    for row in rows.iter().filter(|row| !row.entity.is_nil()) {
        recorder
            .track(id(row.entity), if row.keeper == own_id { default() } else { id(row.keeper) });
    }
    for (&id, parts) in &decoded {
        insert_decoded(world, id, parts);
    }
    if let &CurrentTick(tick @ TICK_LIMIT..) = world.resource() {
        return Err(StoreError::Damaged(format!("no world can have run to tick {tick}")));
    }
    if is_resumed {
        world.insert_resource(Resumed);
    }
    Ok(codec)
}
