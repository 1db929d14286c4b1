use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::{Then, prelude::*};
use tickrealm_store::{WorldRecord, WorldStatus, prelude::*};

use super::{
    HostError, Shared, lock,
    runner::{Order, PAUSED, Runner},
};

/// The worlds of a [`Host`](super::Host). Its methods wait for the database and for the worlds, so do not
/// call them from a world's own systems.
#[derive(Clone)]
pub struct Worlds {
    pub(super) shared: Arc<Shared>,
    /// Held while a world starts or stops. False once the host has shut down.
    is_open: Arc<Mutex<bool>>,
}

impl Worlds {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, is_open: Arc::new(Mutex::new(true)) }
    }

    /// Every world and save in the database, whichever server runs it.
    pub fn list(&self) -> Result<Vec<WorldRecord>, HostError> {
        Ok(lock(&self.shared.store).worlds()?)
    }

    /// The names of those that this host runs. Players go to the first unless they choose.
    pub fn running(&self) -> Vec<String> {
        lock(&self.shared.running).iter().map(|it| it.name.clone()).collect()
    }

    /// Makes a world, and runs it.
    pub fn create(&self, world: &NewWorld) -> Result<(), HostError> {
        lock(&self.shared.games)
            .get(&world.game)
            .ok_or_else(|| HostError::NoGame(world.game.clone()))?;
        lock(&self.shared.store).create_world(world)?;
        self.start(&world.name)
    }

    /// Runs a world from its last commit, making it if there is none. If a server that has died still has
    /// its lease, this waits for that to expire.
    pub fn start(&self, name: &str) -> Result<(), HostError> {
        let is_open = lock(&self.is_open);
        if !*is_open {
            return Err(HostError::NotRunning(name.to_owned()));
        } else if self.running().iter().any(|it| it == name) {
            return Ok(());
        }
        let mut store = lock(&self.shared.store).reconnect()?;
        let record = match store.create_world(&NewWorld::new(name)) {
            Err(StoreError::Taken(_)) => store.world(name),
            created => created,
        }?;
        let game = lock(&self.shared.games)
            .get(&record.game)
            .cloned()
            .ok_or_else(|| HostError::NoGame(record.game.clone()))?;

        // A new commit shows that the holder is alive, and then there is no point in waiting.
        let started = Instant::now();
        while store.world(name).map(|now| now.is_live && now.commits == record.commits)?
            && started.elapsed() < self.shared.options.saves.lease
        {
            thread::sleep(Duration::from_millis(200));
        }
        let runner = Runner::start(self, name, game)?;
        lock(&self.shared.running).push(runner);
        Ok(())
    }

    /// Saves a world and stops running it. Its players keep trying to come back.
    pub fn stop(&self, name: &str) -> Result<(), HostError> {
        self.stop_with(name, Farewell::retry("The world has closed."))
    }

    fn stop_with(&self, name: &str, farewell: Farewell) -> Result<(), HostError> {
        let _turn = lock(&self.is_open);
        let runner = lock(&self.shared.running).extract_if(.., |it| it.name == name).next();
        let runner = runner.ok_or_else(|| HostError::NotRunning(name.to_owned()))?;
        runner.order(Order::Stop(farewell));
        runner.join()
    }

    pub(super) fn stop_all(&self) -> Result<(), HostError> {
        *lock(&self.is_open) = false;
        let runners = std::mem::take(&mut *lock(&self.shared.running));
        runners.iter().for_each(|it| {
            it.order(Order::Stop(Farewell::retry("The server is restarting, or has closed.")))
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
        let order = Order::Run(Box::new(move |world| _ = answer.send(work(world))));
        match lock(&self.shared.running).iter().find(|it| it.name == name) {
            Some(runner) => runner.order(order),
            None => drop(order),
        }
        answered.recv().map_err(|_| HostError::NotRunning(name.to_owned()))
    }

    /// Stops a world's ticks, until it is resumed even if it restarts. Operators can still log in and act.
    pub fn pause(&self, name: &str) -> Result<(), HostError> {
        self.with(name, |world| {
            world.insert_resource(Paused(PAUSED.to_owned()));
            world.resource_mut::<Outbox>().to_everyone(Notice(PAUSED.to_owned()));
        })?;
        Ok(lock(&self.shared.store).set_paused(name, true)?)
    }

    /// Lets a paused world go on.
    pub fn resume(&self, name: &str) -> Result<(), HostError> {
        self.with(name, |world| {
            if world.remove_resource::<Paused>().is_some() {
                world.resource_mut::<Outbox>().to_everyone(Notice("The world goes on.".to_owned()));
            }
        })?;
        Ok(lock(&self.shared.store).set_paused(name, false)?)
    }

    /// Starts a world anew. Characters keep what they have, and get back what their headstones there held.
    pub fn reset(&self, name: &str) -> Result<(), HostError> {
        let place = self.running().iter().position(|it| it == name);
        place
            .iter()
            .try_for_each(|_| self.stop_with(name, Farewell::retry("The world is being reset.")))?;
        let reset = lock(&self.shared.store).reset_world(name);
        if let Some(place) = place {
            self.start(name)?;
            let mut running = lock(&self.shared.running);
            running
                .get_mut(place..)
                .filter(|it| !it.is_empty())
                .into_iter()
                .for_each(|later| later.rotate_right(1));
        }
        Ok(reset?)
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
        lock(&self.shared.store).copy_world(save, name, WorldStatus::Active)?;
        self.start(name)
    }

    /// Removes a world or a save. Its players are sent to another of this host's worlds.
    pub fn delete(&self, name: &str) -> Result<(), HostError> {
        let (this, others): (Vec<_>, Vec<_>) =
            self.running().into_iter().partition(|it| it == name);
        let then = others.into_iter().next().map_or(Then::Stop, |world| Then::join(world, None));
        if !this.is_empty() {
            self.stop_with(name, Farewell::new("The world has been deleted.", then))?;
        }
        Ok(lock(&self.shared.store).delete_world(name)?)
    }
}
