//! Ties a new `App` to its world's rows, and fills it from them.

use std::{
    collections::BTreeMap,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use tickrealm_content::{LOAD_CONTENT, Provenance, SavedNames};
use tickrealm_core::{LaunchError, prelude::*, wire::EntityNames};
use uuid::Uuid;

use super::{
    Saves, Worker,
    codec::{Codec, materialise},
    keeper::Keeper,
    recorder::Recorder,
    tape::{Origin, SaveTape},
};
use crate::{Result, Store, StoreError, WorldRecord, lease::Lease, rows::StateRow};

/// Deadlines are counted on from the tick, so it must leave them room.
const LAST_TICK: u64 = 1 << 62;

/// The timing of saving.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaveOptions {
    /// From one commit to the next. Default 2 s.
    pub interval: Duration,
    /// How long a world goes on with no commit before it pauses. Default 30 s.
    pub pause_after: Duration,
    /// How long after its last commit a world can be taken from its server. Default 15 s.
    pub lease: Duration,
    /// How long a last commit that fails is tried for. One that is only slow has six times this. Default 10 s.
    pub last_try: Duration,
    /// A commit of more changes than this goes to the world's journal. Default 10,000.
    pub journal_above: usize,
    /// Commits on the world's own thread, as a test wants. Default false.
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
            inline: false,
        }
    }
}

/// Who runs which world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tenancy {
    /// The world's name.
    pub world: String,
    /// The address at which players reach this server, for other servers to send them to.
    pub server: Option<String>,
    /// The timing.
    pub options: SaveOptions,
    /// A clone can take the world back at once, with no wait for the lease.
    pub(crate) holder: Uuid,
}

impl Tenancy {
    /// A new tenant of `world`.
    pub fn new(world: impl Into<String>) -> Self {
        Self { world: world.into(), server: None, options: default(), holder: Uuid::new_v4() }
    }
}

/// What a world's save holds that its game does not know. All of it is kept.
#[derive(Resource)]
pub struct LoadReport {
    unknown: BTreeMap<String, usize>,
    content: Arc<SavedNames>,
}

impl LoadReport {
    /// Each key that no plugin declares, with how many times it was met.
    pub fn unknown_keys(&self) -> &BTreeMap<String, usize> {
        &self.unknown
    }

    /// The kind and id of each definition that is gone.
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
    /// Takes the lease of a world, which `app` is loaded from when it launches and saved to from then on.
    /// Call it after the game's plugins are added.
    pub fn attach(app: &mut App, mut store: Store, tenancy: &Tenancy) -> Result<WorldRecord> {
        let (lease, rows) = Lease::take(&mut store, tenancy)?;
        let (record, options) = (lease.world.clone(), tenancy.options);
        let origin = Origin { world: record.id, seed: record.seed, rows };
        if let Some(mut tape) = app.world_mut().get_resource_mut::<SaveTape>() {
            tape.origin = Some(origin.clone());
        }
        declare_restore(app, origin, move |world, codec| {
            let (is_taped, (reports, received)) =
                (world.contains_resource::<SaveTape>(), mpsc::channel());
            let keeper = Keeper { store, lease, codec, reports, is_taped, job: None };
            world.insert_resource(Saves::new(employ(keeper, options)?, received, options));
            Ok(())
        });
        let saving = SystemSpec::frame(
            Phase::PostRender,
            "store.save",
            "Hands what has changed to the database.",
        );
        app.declare_system(saving.priority(10).essential(), super::save);
        Ok(record)
    }
}

/// Has the launch fill the world from `origin`, and `then` go on.
pub(super) fn declare_restore(
    app: &mut App,
    mut origin: Origin,
    then: impl FnOnce(&mut World, Codec) -> Result + Send + 'static,
) {
    if let Some(seed) = origin.seed {
        app.insert_resource(Random::new(seed));
    }
    let mut once = SyncCell::new(Some(move |world: &mut World| {
        fill(world, origin.world, &mut origin.rows).and_then(|codec| then(world, codec))
    }));
    let spec = SystemSpec::once("store.restore", "Loads the world's last commit.").essential();
    app.declare_system(spec.requires(LOAD_CONTENT).priority(-50), move |world: &mut World| {
        if let Some(Err(error)) = once.get().take().map(|restore| restore(world)) {
            LaunchError::raise(world, error);
        }
    });
}

fn employ(keeper: Keeper, options: SaveOptions) -> Result<Worker> {
    if options.inline {
        return Ok(Worker::Inline(Box::new(keeper)));
    }
    let (jobs, waiting) = mpsc::channel();
    thread::Builder::new()
        .name("saves".to_owned())
        .spawn(move || keeper.run(&waiting))
        .map_err(|error| StoreError::Database(error.to_string()))?;
    Ok(Worker::Thread(jobs))
}

fn fill(world: &mut World, own_id: Uuid, rows: &mut Vec<StateRow>) -> Result<Codec> {
    if world.resource::<EntityIndex>().iter().len() > 0 {
        return Err(StoreError::Invalid("a plugin spawned an entity with an id before the save was loaded; spawn it from a system".to_owned()));
    }
    let resource = |key: &str| rows.iter().find(|it| it.entity.is_nil() && it.key == key);
    Provenance::recall(world, |key| resource(key).map(|it| &*it.data))
        .map_err(StoreError::Invalid)?;
    // A new world has at most the provenance of its realm.
    let is_resumed = rows.iter().any(|it| it.key != Provenance::KEY);
    let codec = Codec::new(world, own_id, rows)?;
    // A character's belongings in other worlds are not this one's to show.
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
            .adopt(id(row.entity), if row.keeper == own_id { default() } else { id(row.keeper) });
    }
    for (&id, parts) in &decoded {
        materialise(world, id, parts);
    }
    if let &CurrentTick(tick @ LAST_TICK..) = world.resource() {
        return Err(StoreError::Damaged(format!("no world can have run to tick {tick}")));
    }
    if is_resumed {
        world.insert_resource(Resumed);
    }
    Ok(codec)
}
