use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use tickrealm_content::prelude::*;
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::{ConnectionId, prelude::*};

use super::{
    Event,
    file::{HEADING, RELEASE, read_block},
};
use tickrealm_online::{ConnectedAccounts, Game, WorldBus};

/// Runs what a [`Host`](crate::Host) [recorded](crate::HostOptions::record) again, as fast as it can.
pub struct Replay {
    games: BTreeMap<String, Game>,
}

/// One run of one world, from its launch, that was replayed with no difference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replayed {
    /// The world's name.
    pub world: String,
    /// The tick at which it was launched.
    pub first_tick: u64,
    /// The last tick of which the recording has a hash.
    pub last_tick: u64,
    /// The [`state_hash`] at that tick.
    pub hash: u64,
    /// False if the recording breaks off, as after a crash.
    pub is_whole: bool,
}

/// Why a recording could not be replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file is missing or damaged, or is not a recording.
    #[error("the recording cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    /// It was made by this other release, and only that release can replay it.
    #[error("the recording was made by the release {0:?}, and only that can repeat it")]
    OtherRelease(String),
    /// The recording needs a game of this name.
    #[error("the recording needs the game {0:?}")]
    NoGame(String),
    /// The game has faults.
    #[error(transparent)]
    Launch(#[from] LaunchError),
    /// The game's files are not those that this world had.
    #[error("the world {0:?} was recorded with other content")]
    OtherContent(String),
    /// The same inputs led to another state.
    #[error("the world {world:?} was the same at tick {same_at}, and differs at tick {tick}")]
    #[non_exhaustive]
    Diverged {
        /// Its name.
        world: String,
        /// The last tick at which the hashes agreed, or else that of its launch.
        same_at: u64,
        /// The first at which they did not.
        tick: u64,
    },
}

struct Run {
    app: App,
    /// The clients' ends.
    links: BTreeMap<ConnectionId, Link>,
    outcome: Replayed,
}

fn unreadable(why: &str) -> ReplayError {
    io::Error::other(why).into()
}

fn check_first_line(file: &mut BufReader<File>) -> Result<(), ReplayError> {
    const LONGEST_LINE: u64 = 128;
    let mut line = Vec::new();
    file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    let line = String::from_utf8_lossy(&line);
    match line.strip_prefix(HEADING).and_then(|it| it.strip_suffix('\n')) {
        Some(RELEASE) => Ok(()),
        Some(other) => Err(ReplayError::OtherRelease(other.to_owned())),
        None => Err(unreadable("it is no recording")),
    }
}

impl Replay {
    /// `game` is the one called `"main"`.
    pub fn new(game: Game) -> Self {
        Self { games: [(tickrealm_store::NewWorldOptions::new("").game, game)].into() }
    }

    /// Adds a game that the host was given with [`add_game`](crate::Host::add_game).
    #[must_use]
    pub fn with_game(mut self, name: impl Into<String>, game: Game) -> Self {
        self.games.insert(name.into(), game);
        self
    }

    /// Replays every run in the file, and compares each hash on the way. A recorded panic happens again.
    pub fn run(&self, path: &Path) -> Result<Vec<Replayed>, ReplayError> {
        let mut file = BufReader::new(File::open(path)?);
        check_first_line(&mut file)?;
        let garbled = || unreadable("it holds something out of place");
        let (mut running, mut ended) = (BTreeMap::<u32, Run>::new(), BTreeMap::new());
        while let Some(block) = read_block(&mut file)? {
            let (number, mut rest) = postcard::take_from_bytes(&block).map_err(|_| garbled())?;
            while !rest.is_empty() {
                let event;
                (event, rest) = postcard::take_from_bytes(rest).map_err(|_| garbled())?;
                match event {
                    Event::Opened { world, game, content, save } => {
                        _ = running.insert(number, self.open(world, &game, content, save)?)
                    }
                    Event::Closed => {
                        let Run { outcome, .. } = running.remove(&number).ok_or_else(garbled)?;
                        ended.insert(number, Replayed { is_whole: true, ..outcome });
                    }
                    event => running.get_mut(&number).ok_or_else(garbled)?.apply(event)?,
                }
            }
        }
        ended.extend(running.into_iter().map(|(number, run)| (number, run.outcome)));
        Ok(ended.into_values().collect())
    }

    fn open(
        &self,
        world: String,
        game: &str,
        content: u64,
        save: tickrealm_store::wire::SaveRecording,
    ) -> Result<Run, ReplayError> {
        let game = self.games.get(game).ok_or_else(|| ReplayError::NoGame(game.to_owned()))?;
        let app = game.headless_app_with(Role::Server, |app| {
            save.attach(app);
            Ok::<_, ReplayError>(())
        })?;
        if app.world().get_resource().map(Content::fingerprint) != Some(content) {
            return Err(ReplayError::OtherContent(world));
        }
        let tick = app.world().resource::<CurrentTick>().0;
        let outcome =
            Replayed { world, first_tick: tick, last_tick: tick, hash: 0, is_whole: false };
        Ok(Run { app, links: default(), outcome })
    }
}

impl Run {
    fn apply(&mut self, event: Event) -> Result<(), ReplayError> {
        let world = self.app.world_mut();
        let tick = world.resource::<CurrentTick>().0;
        match event {
            Event::Admitted { mut account, is_local } => {
                account.is_local = is_local;
                let (near, far) = Link::pair();
                self.links.insert(ConnectedAccounts::admit(world, far, account), near);
            }
            Event::Heard(message) => world.resource_mut::<WorldBus>().receive(message),
            Event::Paused(Some(reason)) => world.insert_resource(Paused(reason)),
            Event::Paused(None) => _ = world.remove_resource::<Paused>(),
            Event::Frame { time, clock, links, save } => {
                world.insert_resource(WallClock::Fixed(clock));
                for (id, frame) in links.frames {
                    // The world may have closed the link.
                    _ = self.links.get(&id).map(|link| link.send(frame));
                }
                links.ended.iter().for_each(|id| _ = self.links.remove(id));
                self.app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
                save.play(self.app.world_mut());
                if self.app.world().resource::<CurrentTick>().0 != tick {
                    self.links.retain(|_, link| drain(link).is_ok());
                }
            }
            Event::Hashed(hash) if hash == state_hash(world) => {
                (self.outcome.last_tick, self.outcome.hash) = (tick, hash)
            }
            Event::Hashed(_) => {
                let (world, same_at) = (self.outcome.world.clone(), self.outcome.last_tick);
                return Err(ReplayError::Diverged { world, same_at, tick });
            }
            Event::Opened { .. } | Event::Closed => {}
        }
        Ok(())
    }
}

fn drain(link: &Link) -> Result<(), Farewell> {
    while link.receive()?.is_some() {}
    Ok(())
}
