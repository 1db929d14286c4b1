use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::prelude::*;

use crate::{Game, Login};

const POLL_INTERVAL: Duration = Duration::from_millis(15);

/// A whole client with no window. It dereferences to its `World`, which holds the replica and sends actions.
pub struct HeadlessClient(App);

impl std::ops::Deref for HeadlessClient {
    type Target = World;

    fn deref(&self) -> &World {
        self.0.world()
    }
}

impl std::ops::DerefMut for HeadlessClient {
    fn deref_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}

/// Why a [`HeadlessClient`] stopped waiting.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The link has ended for good.
    #[error(transparent)]
    Closed(Farewell),
    /// The time ran out.
    #[error("The server did not answer in time.")]
    TimedOut,
    /// The time ran out in a queue, or between two attempts to log in. It holds [`HeadlessClient::progress`].
    #[error("The time ran out while waiting to enter. {0}")]
    StillWaiting(String),
}

impl HeadlessClient {
    /// A client of `game` that starts to log in.
    pub fn new(game: &Game, login: Login) -> Result<Self, LaunchError> {
        let mut app = game.headless_app(Role::Client)?;
        app.insert_resource(login);
        Ok(Self(app))
    }

    /// Sends and receives, once.
    pub fn update(&mut self) -> Result<(), Farewell> {
        self.0.update();
        match self.resource::<ConnectionStatus>() {
            ConnectionStatus::Closed(farewell) => Err(farewell.clone()),
            _ => Ok(()),
        }
    }

    /// Keeps updating until `found` gives something.
    pub fn wait_for<T>(
        &mut self,
        timeout: Duration,
        mut found: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, ClientError> {
        let started = Instant::now();
        loop {
            let updated = self.update();
            if let Some(found) = found(self) {
                return Ok(found);
            }
            updated.map_err(ClientError::Closed)?;
            if started.elapsed() > timeout {
                return Err(self
                    .progress()
                    .map_or(ClientError::TimedOut, ClientError::StillWaiting));
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Keeps updating until it has a character.
    pub fn wait_for_character(&mut self, timeout: Duration) -> Result<(), ClientError> {
        self.wait_for(timeout, |client| client.character().map(drop))
    }

    /// What keeps it out of the world, in English: its place in the queue, or why it is trying again.
    pub fn progress(&self) -> Option<String> {
        Some(self.get_resource::<Login>()?.progress()?.untranslated())
    }

    /// Its character, while it is playing.
    pub fn character(&self) -> Option<EntityRef<'_>> {
        let entity = self.try_query_filtered::<Entity, With<LocalPlayer>>()?.single(self).ok()?;
        (self.resource::<ConnectionStatus>() == &ConnectionStatus::Playing)
            .then(|| self.entity(entity))
    }
}
