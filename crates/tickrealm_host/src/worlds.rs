use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::{AfterDisconnect, prelude::*};
use tickrealm_store::{WorldRecord, WorldStatus, prelude::*};

use super::{
    HostError, Shared, WorldHealth, lock,
    runner::{PAUSED, Runner, WorldRequest},
};

/// The worlds of a [`Host`](super::Host). Its methods wait for the database and for the worlds, so do not
/// call them from a world's own systems.
#[derive(Clone)]
pub struct Worlds {
    pub(super) shared: Arc<Shared>,
}

#[derive(Default)]
pub(super) struct Roster {
    is_closed: bool,
    /// A world that is stopped and started again gets its old place back.
    order: Vec<String>,
}

impl Roster {
    fn place_of(&mut self, name: &str) -> usize {
        self.order.iter().position(|it| it == name).unwrap_or_else(|| {
            self.order.push(name.to_owned());
            self.order.len() - 1
        })
    }
}

/// Whether a world may be closed when it is the only one that runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LastWorld {
    MayClose,
    StaysOpen,
}

impl Worlds {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared }
    }

    /// Every world and save in the database, whichever server runs it.
    pub fn list(&self) -> Result<Vec<WorldRecord>, HostError> {
        Ok(lock(&self.shared.store).worlds()?)
    }

    /// The names of the worlds that this host runs. Players go to the first unless they choose.
    pub fn running(&self) -> Vec<String> {
        lock(&self.shared.running).iter().map(|it| it.name.clone()).collect()
    }

    /// How each world that this host runs is doing. It does not wait for them.
    pub fn health(&self) -> Vec<WorldHealth> {
        self.running()
            .into_iter()
            .map(|name| self.shared.metrics.of(&name).health(&self.shared.options.saves))
            .collect()
    }

    /// Makes a world, and runs it.
    pub fn create(&self, world: &NewWorldOptions) -> Result<(), HostError> {
        lock(&self.shared.games)
            .get(&world.game)
            .ok_or_else(|| HostError::NoGame(world.game.clone()))?;
        lock(&self.shared.store).create_world(world)?;
        self.start(&world.name)
    }

    /// Runs a world from its last commit, making it if there is none. If a server that has died still has
    /// its lease, this waits for that to expire.
    pub fn start(&self, name: &str) -> Result<(), HostError> {
        let mut roster = lock(&self.shared.roster);
        if roster.is_closed {
            return Err(HostError::NotRunning(name.to_owned()));
        } else if self.running().iter().any(|it| it == name) {
            return Ok(());
        }
        let mut store = lock(&self.shared.store).reconnect()?;
        let (record, is_new) = match store.create_world(&NewWorldOptions::new(name)) {
            Err(StoreError::Taken(_)) => (store.world(name)?, false),
            created => (created?, true),
        };
        let game = lock(&self.shared.games)
            .get(&record.game)
            .cloned()
            .ok_or_else(|| HostError::NoGame(record.game.clone()))?;

        // A new commit shows that the lease's holder is alive, and then there is no point in waiting.
        let started = Instant::now();
        while store.world(name).map(|now| now.is_live && now.commits == record.commits)?
            && started.elapsed() < self.shared.options.saves.lease
        {
            thread::sleep(Duration::from_millis(200));
        }
        let runner = Runner::start(self, name, game).inspect_err(|_| {
            if is_new {
                _ = store.delete_world(name);
            }
        })?;
        roster.place_of(name);
        let mut running = lock(&self.shared.running);
        running.push(runner);
        running.sort_by_cached_key(|it| roster.place_of(&it.name));
        drop(running);
        self.shared.published.sort(|it| roster.place_of(it));
        Ok(store.mark_started(name)?)
    }

    /// Runs the worlds that this server ran before, in the order in which they first ran, except those that were
    /// stopped. If all were stopped it runs the first, and if there are none it makes `"main"`.
    ///
    /// It fails only if the first cannot start. Any other that cannot is logged, and left out. A
    /// [standby](crate::HostOptions::standby) needs no world, and makes none.
    pub fn start_previous(&self) -> Result<(), HostError> {
        let options = &self.shared.options;
        let mut worlds = self.list()?;
        worlds.retain(|it| {
            it.status != WorldStatus::Saved
                && (!options.database.is_shared() || it.server == options.public_address)
        });
        worlds.sort_by_key(|it| (it.place.unwrap_or(u64::MAX), it.name != "main"));
        worlds.iter().for_each(|it| _ = lock(&self.shared.roster).place_of(&it.name));

        let mut wanted = worlds.iter().filter(|it| !it.is_stopped);
        if !options.standby {
            self.start(wanted.next().or(worlds.first()).map_or("main", |it| &it.name))?;
        }
        for world in wanted {
            if let Err(error) = self.start(&world.name) {
                error!(world = world.name, "this world is left out: {error}");
            }
        }
        Ok(())
    }

    /// Saves a world and stops running it, until it is started by name. Its players keep trying to come back.
    pub fn stop(&self, name: &str) -> Result<(), HostError> {
        self.stop_unless(LastWorld::MayClose, name)
    }

    pub(super) fn stop_unless(&self, last: LastWorld, name: &str) -> Result<(), HostError> {
        self.close(last, name, Farewell::retry("The world has closed."))?;
        Ok(lock(&self.shared.store).mark_stopped(name)?)
    }

    fn close(&self, last: LastWorld, name: &str, farewell: Farewell) -> Result<(), HostError> {
        let _turn = lock(&self.shared.roster);
        if last == LastWorld::StaysOpen && self.running() == [name] {
            return Err(HostError::OnlyWorld(name.to_owned()));
        }
        let runner = lock(&self.shared.running).extract_if(.., |it| it.name == name).next();
        let runner = runner.ok_or_else(|| HostError::NotRunning(name.to_owned()))?;
        runner.send(WorldRequest::Stop(farewell));
        let stopped = runner.join();
        self.shared.published.remove(name);
        stopped
    }

    pub(super) fn stop_all(&self) -> Result<(), HostError> {
        lock(&self.shared.roster).is_closed = true;
        let runners = std::mem::take(&mut *lock(&self.shared.running));
        runners.iter().for_each(|it| {
            it.send(WorldRequest::Stop(Farewell::retry("The server is restarting, or has closed.")))
        });
        runners.into_iter().map(Runner::join).fold(Ok(()), Result::and)
    }

    /// Runs `work` on a world's own thread, between ticks, and waits for it.
    pub fn with<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> Result<T, HostError> {
        let (answer, answered) = mpsc::channel();
        let request = WorldRequest::Run(Box::new(move |world| _ = answer.send(work(world))));
        match lock(&self.shared.running).iter().find(|it| it.name == name) {
            Some(runner) => runner.send(request),
            None => drop(request),
        }
        answered.recv().map_err(|_| HostError::NotRunning(name.to_owned()))
    }

    /// Stops a world's ticks until it is resumed, even across restarts. Operators can still log in and act.
    pub fn pause(&self, name: &str) -> Result<(), HostError> {
        self.with(name, |world| {
            world.insert_resource(Paused(PAUSED.to_owned()));
            world.resource_mut::<Outbox>().tell_everyone(PAUSED);
        })?;
        Ok(lock(&self.shared.store).set_paused(name, true)?)
    }

    /// Lets a paused world go on.
    pub fn resume(&self, name: &str) -> Result<(), HostError> {
        self.with(name, |world| {
            if world.remove_resource::<Paused>().is_some() {
                world.resource_mut::<Outbox>().tell_everyone("The world goes on.");
            }
        })?;
        Ok(lock(&self.shared.store).set_paused(name, false)?)
    }

    /// Starts a world anew. Characters keep what they have, and get back what their headstones there held.
    /// First it [keeps a copy](Store::back_up_beside) of the save, and logs where.
    pub fn reset(&self, name: &str) -> Result<(), HostError> {
        self.reset_keeping_copy(name).map(drop)
    }

    pub(super) fn reset_keeping_copy(&self, name: &str) -> Result<Option<PathBuf>, HostError> {
        let farewell = Farewell::retry("The world is being reset.");
        let was_running = self.running().iter().any(|it| it == name);
        if was_running {
            self.close(LastWorld::MayClose, name, farewell)?;
        }
        let reset = self.destroy(name, "reset", Store::reset_world);
        if was_running {
            self.start(name)?;
        }
        reset
    }

    /// Keeps a copy of the save, and then resets or deletes the world, which must not be running.
    fn destroy(
        &self,
        name: &str,
        verb: &str,
        destroy: fn(&mut Store, &str) -> Result<(), StoreError>,
    ) -> Result<Option<PathBuf>, HostError> {
        // A connection of its own, since the copy of a large save takes a while.
        let mut store = lock(&self.shared.store).reconnect()?;
        let why = format!("before-{verb}-{}", store.world(name)?.name);
        let copy = store.back_up_beside(&why)?;
        destroy(&mut store, name).inspect_err(|_| _ = copy.as_ref().map(std::fs::remove_file))?;
        if let Some(copy) = &copy {
            info!(copy = %copy.display(), "kept the save as it was before the {verb} of {name}");
        }
        Ok(copy)
    }

    /// Copies a world as it is now, with its realm's characters, to a save that never changes.
    pub fn save_as(&self, name: &str, save: &str) -> Result<(), HostError> {
        if self.running().iter().any(|it| it == name) {
            self.await_commit(name)?;
        }
        lock(&self.shared.store).copy_world(name, save, WorldStatus::Saved)?;
        Ok(())
    }

    /// The waiting is done on this thread, so the world ticks on.
    fn await_commit(&self, name: &str) -> Result<(), HostError> {
        let wanted = self.with(name, |world| world.resource_mut::<Saves>().hurry())?;
        let started = Instant::now();
        loop {
            let status = self.with(name, |world| world.resource::<Saves>().status().clone())?;
            if status.commits >= wanted {
                return Ok(());
            } else if started.elapsed() > self.shared.options.saves.last_try {
                return Err(status
                    .error
                    .unwrap_or(StoreError::Database("it does not answer".to_owned()))
                    .into());
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Runs a copy of a save as the new world `name`, in a realm of its own.
    pub fn load(&self, save: &str, name: &str) -> Result<(), HostError> {
        let mut store = lock(&self.shared.store).reconnect()?;
        store.copy_world(save, name, WorldStatus::Active)?;
        // Marked as stopped first, so that it stays stopped if it cannot start.
        store.mark_stopped(name)?;
        self.start(name)
    }

    /// Removes a world or a save. Its players are sent to another of this host's worlds. First it
    /// [keeps a copy](Store::back_up_beside) of the whole database, and logs where.
    pub fn delete(&self, name: &str) -> Result<(), HostError> {
        self.delete_unless(LastWorld::MayClose, name).map(drop)
    }

    pub(super) fn delete_unless(
        &self,
        last: LastWorld,
        name: &str,
    ) -> Result<Option<PathBuf>, HostError> {
        let (this, others): (Vec<_>, Vec<_>) =
            self.running().into_iter().partition(|it| it == name);
        let then = others
            .into_iter()
            .next()
            .map_or(AfterDisconnect::Stop, |world| AfterDisconnect::join(world, None));
        if !this.is_empty() {
            self.close(last, name, Farewell::new("The world has been deleted.", then))?;
        }
        let deleted = self.destroy(name, "delete", Store::delete_world);
        match deleted {
            Ok(_) => lock(&self.shared.roster).order.retain(|it| it != name),
            Err(_) => this.iter().try_for_each(|it| self.start(it))?,
        }
        deleted
    }
}
