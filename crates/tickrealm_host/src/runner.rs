//! One world's thread. If the world panics or loses its lease, it is loaded again from its last commit.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::{log::info_span, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::{AfterDisconnect, prelude::*};
use tickrealm_store::{WorldStatus, prelude::*};

use super::{
    HostError, Worlds, admission::AdmissionQueue, commands, lock, metrics, notices,
    recording::Recorder,
};
use tickrealm_online::{
    Account, ConnectedAccounts, Game, LoggedIn, OnlinePlugin, WorldBus,
    wire::{BusMessage, QueuePlace, encode, log_out_everyone},
};

pub(super) const PAUSED: &str = translatable("An operator has paused the world.");
const RELOAD_WAITS: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(250)..=Duration::from_secs(8);

pub(super) enum WorldRequest {
    Admit(Link, Account),
    Deliver(BusMessage),
    Run(Box<dyn FnOnce(&mut World) + Send>),
    Stop(Farewell),
}

pub(super) struct Runner {
    pub(super) name: String,
    requests: Sender<WorldRequest>,
    thread: JoinHandle<Result<(), HostError>>,
}

struct WorldThread {
    worlds: Worlds,
    game: Game,
    lease_request: LeaseRequest,
    requests: Receiver<WorldRequest>,
    is_stopping: Cell<bool>,
}

impl Runner {
    /// Returns once the world has loaded.
    pub(super) fn start(worlds: &Worlds, name: &str, game: Game) -> Result<Self, HostError> {
        let (options, mut lease_request) = (&worlds.shared.options, LeaseRequest::new(name));
        (lease_request.server, lease_request.options) =
            (options.public_address.clone(), options.saves);
        let ((requests, waiting), (report, launched)) = (mpsc::channel(), mpsc::channel());
        let world_thread = WorldThread {
            worlds: worlds.clone(),
            game,
            lease_request,
            requests: waiting,
            is_stopping: Cell::new(false),
        };
        let thread = thread::Builder::new()
            .name(format!("world {name}"))
            .spawn(move || world_thread.run_with_reloads(&report));
        let panicked = || HostError::Panicked(name.to_owned());
        let thread = thread.map_err(|_| panicked())?;
        launched.recv().map_err(|_| panicked())??;
        Ok(Self { name: name.to_owned(), requests, thread })
    }

    pub(super) fn send(&self, request: WorldRequest) {
        // If the thread has ended, the request is dropped, which closes any link or channel in it.
        _ = self.requests.send(request);
    }

    /// Waits for the thread, which must have been asked to stop.
    pub(super) fn join(self) -> Result<(), HostError> {
        self.thread.join().map_err(|_| HostError::Panicked(self.name))?
    }
}

impl WorldThread {
    fn run_with_reloads(self, report: &Sender<Result<(), HostError>>) -> Result<(), HostError> {
        let name = &self.lease_request.world;
        let _span = info_span!("world", name).entered();
        let panicked = || HostError::Panicked(name.clone());
        let mut app = match catch_unwind(AssertUnwindSafe(|| self.load()))
            .unwrap_or_else(|_| Err(panicked()))
        {
            Ok(app) => Some(app),
            Err(error) => {
                self.release();
                _ = report.send(Err(error));
                return Ok(());
            }
        };
        _ = report.send(Ok(()));

        let (mut wait, mut was_taken) = (*RELOAD_WAITS.start(), false);
        loop {
            let started = Instant::now();
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                app.take().map_or_else(|| self.load(), Ok).and_then(|app| self.run(app))
            }));
            let is_taken = matches!(outcome, Ok(Err(HostError::Store(StoreError::InUse(_)))));
            match outcome {
                Ok(Ok(stopped)) => {
                    return stopped.map_err(|error| HostError::Unsaved(name.clone(), error));
                }
                Err(_) if self.is_stopping.get() => {
                    self.release();
                    return Err(panicked());
                }
                _ if is_taken && was_taken => {}
                _ if is_taken => warn!("another server has the world; standing by"),
                Ok(Err(error)) => error!(%error, "the world is down; loading its last commit"),
                Err(_) => error!("the world panicked, and is not saved; loading its last commit"),
            }
            if !is_taken {
                self.worlds.shared.metrics.of(&self.lease_request.world).mark_down();
            }
            was_taken = is_taken;
            wait = if started.elapsed() > 4 * *RELOAD_WAITS.end() {
                *RELOAD_WAITS.start()
            } else {
                (2 * wait).min(*RELOAD_WAITS.end())
            };
            if self.refuse_logins(wait, &self.reason_while_down(is_taken)) {
                self.release();
                return Ok(());
            }
        }
    }

    /// If this fails, the lease expires by itself.
    fn release(&self) {
        _ = lock(&self.worlds.shared.store).release_world(&self.lease_request);
    }

    /// What clients that try to join are told while the world is down.
    fn reason_while_down(&self, is_taken: bool) -> Farewell {
        let world = self.lease_request.world.clone();
        let server = is_taken.then(|| lock(&self.worlds.shared.store).world(&world).ok()?.server);
        match server.flatten().filter(|it| Some(it) != self.lease_request.server.as_ref()) {
            None => Farewell::retry("The world is starting again."),
            address => Farewell::new(
                phrase!("The world {world} is on another server.", world = &world),
                AfterDisconnect::join(world, address),
            ),
        }
    }

    /// Refuses logins for the time `wait`. Returns true if the world was asked to stop.
    fn refuse_logins(&self, wait: Duration, farewell: &Farewell) -> bool {
        let until = Instant::now() + wait;
        loop {
            match self.requests.recv_timeout(until.saturating_duration_since(Instant::now())) {
                Ok(WorldRequest::Admit(link, _)) => link.close(farewell.clone()),
                Ok(WorldRequest::Stop(_)) | Err(RecvTimeoutError::Disconnected) => return true,
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => return false,
            }
        }
    }

    fn load(&self) -> Result<App, HostError> {
        let (shared, name) = (&self.worlds.shared, &self.lease_request.world);
        let store = lock(&shared.store).reconnect()?;
        let mut game = String::new();
        let app = self.game.headless_app_with(Role::Server, |app| {
            if !app.is_plugin_added::<OnlinePlugin>() {
                return Err(HostError::NotOnline);
            }
            shared.recording.iter().for_each(|_| Recorder::prepare(app));
            let record = Saves::attach(app, store, &self.lease_request)?;
            game = record.game;
            if record.status == WorldStatus::Paused {
                app.insert_resource(Paused(PAUSED.to_owned()));
            }
            app.world_mut().resource_mut::<WorldBus>().attach();
            commands::declare(app, self.worlds.clone());
            notices::declare(app, shared, name.clone());
            metrics::declare(app, Arc::new(shared.metrics.of(name)));
            Ok(())
        });
        let mut app = app.inspect_err(|_| self.release())?;
        if let Some(recording) = &shared.recording {
            Recorder::start(app.world_mut(), recording, name, game);
        }
        shared.published.update(name, app.world());
        info!(tick = app.world().resource::<CurrentTick>().0, "the world is open");
        Ok(app)
    }

    /// Runs the world. An outer error means that it must be loaded again. Otherwise it was stopped, and the inner
    /// result says whether it was saved.
    fn run(&self, mut app: App) -> Result<Result<(), StoreError>, HostError> {
        let (shared, name) = (&self.worlds.shared, &self.lease_request.world);
        let changed_at = |app: &App| app.world().resource_ref::<Content>().last_changed();
        let mut published_at = changed_at(&app);
        let (mut queue, opened) = (AdmissionQueue::new(shared.options.logins), Instant::now());
        let metrics = shared.metrics.of(name);
        loop {
            let started = Instant::now();
            run_frame(&mut app);
            if std::mem::replace(&mut published_at, changed_at(&app)) != published_at {
                shared.published.update(name, app.world());
            }
            let world = app.world_mut();
            for message in world.resource_mut::<WorldBus>().take_outgoing() {
                shared.broadcast(message, Some(name));
            }
            if let Some(error) = world.resource::<Saves>().status().fatal_error() {
                let error = error.clone();
                Recorder::close(world);
                return Err(error.into());
            }

            if queue.len() > 0 {
                while let Some((link, account)) =
                    queue.next(opened.elapsed(), metrics.occupancy(world))
                {
                    admit(world, link, account);
                }
                queue.tell_places(opened.elapsed());
            }
            metrics.waiting.set(queue.len() as i64);

            // Requests are handled until the next step is due, and for at least a millisecond even if it is overdue.
            let fixed = world.resource::<Time<Fixed>>();
            let due = (started + fixed.timestep().saturating_sub(fixed.overstep()))
                .max(Instant::now() + Duration::from_millis(1));
            while let Some(left) = due.checked_duration_since(Instant::now()) {
                match self.requests.recv_timeout(left) {
                    Ok(WorldRequest::Admit(link, account)) if skips_queue(world, &account) => {
                        admit(world, link, account);
                    }
                    Ok(WorldRequest::Admit(link, account)) => {
                        if !queue.join(opened.elapsed(), link, account, metrics.occupancy(world)) {
                            metrics.refused.inc();
                        }
                    }
                    Ok(WorldRequest::Deliver(message)) => {
                        queue.receive(&message);
                        Recorder::record_bus_message(world, &message);
                        world.resource_mut::<WorldBus>().receive(message)
                    }
                    Ok(WorldRequest::Run(work)) => work(world),
                    Ok(WorldRequest::Stop(farewell)) => {
                        self.is_stopping.set(true);
                        Recorder::close(world);
                        queue.close_all(&farewell);
                        log_out_everyone(world, &farewell);
                        shared.broadcast(BusMessage::Closed { world: name.clone() }, Some(name));
                        return Ok(Saves::finish(world)
                            .inspect(|()| info!("the world is saved and closed")));
                    }
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return Ok(Saves::finish(world)),
                }
            }
        }
    }
}

/// Operators do, and so does whoever comes back to a character that is still in play, perhaps in a fight.
fn skips_queue(world: &World, account: &Account) -> bool {
    let character = world.resource::<EntityIndex>().by_uuid(account.id);
    account.is_operator
        || account.is_local
        || character.is_some_and(|it| world.get::<LoggedIn>(it).is_some())
}

fn admit(world: &mut World, link: Link, account: Account) {
    if link.send(encode(&QueuePlace::ENTER)).is_ok() {
        Recorder::record_admission(world, &account);
        ConnectedAccounts::admit(world, link, account);
    }
}

fn run_frame(app: &mut App) {
    Recorder::before_frame(app.world_mut());
    let outcome = catch_unwind(AssertUnwindSafe(|| app.update()));
    Recorder::after_frame(app.world_mut(), outcome.is_err());
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}
