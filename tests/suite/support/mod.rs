//! A [`Harness`] with the words that tests are written in.

mod arrange;
pub(crate) mod fuzz;
mod mechanics;
pub(crate) mod parts;
mod play;
#[expect(dead_code, reason = "the command's tests use the rest")]
pub(crate) mod recount;
pub(crate) mod served;
pub(crate) mod sources;
pub(crate) mod views;

pub(crate) use bevy::prelude::*;
pub(crate) use serde::{Deserialize, Serialize};
use tickrealm::core::Dice;
pub(crate) use tickrealm::{
    online::{Account, ConnectedAccounts},
    prelude::*,
};

/// Tiles in the regions of `world.ron`.
pub(crate) const SANCTUARY: Tile = tile(-25, -25);
pub(crate) const ARENA: Tile = tile(25, 0);
pub(crate) const WILDS: Tile = tile(0, 25);

pub(crate) const fn tile(x: i32, z: i32) -> Tile {
    Tile::new(x, z)
}

/// The test world, and a test's own `ron`.
pub(crate) fn field(ron: &str) -> ContentSource {
    ContentSource::default()
        .with_file("world.ron", include_str!("world.ron"))
        .with_file("test.ron", ron)
}

/// The rules of the game, without the physics that none of them needs.
pub(crate) fn rules(content: ContentSource) -> bevy::app::PluginGroupBuilder {
    GamePlugins::new(content).build().disable::<PhysicsPlugin>()
}

/// What keeps a game of `content` from starting.
pub(crate) fn content_errors(content: ContentSource) -> Vec<tickrealm::content::ContentError> {
    let launched = Harness::try_new(move |app| _ = app.add_plugins(rules(content.clone())));
    launched.err().expect("the content is refused").causes().cloned().collect()
}

/// The ticks from each of `events` to the next.
pub(crate) fn gaps<T>(events: &[(u32, T)]) -> Vec<u32> {
    events.windows(2).map(|pair| pair[1].0 - pair[0].0).collect()
}

#[derive(Deref, DerefMut)]
pub(crate) struct TestGame(pub(crate) Harness);

impl TestGame {
    /// The test world with `ron` added, and a player at (0, 0).
    #[track_caller]
    pub(crate) fn start(ron: &str) -> (Self, TestClient) {
        Self::start_with(ron, |_| {})
    }

    /// The game of `content`, and a player.
    #[track_caller]
    pub(crate) fn start_from(content: ContentSource) -> (Self, TestClient) {
        let mut game = Self(Harness::new(move |app| _ = app.add_plugins(rules(content.clone()))));
        let ada = game.join("Ada");
        (game, ada)
    }

    /// Like [`start`](Self::start), with a plugin of the test's own.
    #[track_caller]
    pub(crate) fn start_with(ron: &str, plugin: fn(&mut App)) -> (Self, TestClient) {
        let content = field(ron);
        let mut game =
            Self(Harness::new(move |app| _ = app.add_plugins((rules(content.clone()), plugin))));
        let ada = game.join("Ada");
        (game, ada)
    }

    /// Ticks until `is_done`, and returns how many ticks that took.
    #[track_caller]
    pub(crate) fn until(&mut self, most: u32, is_done: impl Fn(&Self) -> bool) -> u32 {
        for ticks in 0..=most {
            if is_done(self) {
                return ticks;
            }
            self.tick();
        }
        panic!("still not done after {most} ticks");
    }

    /// Runs `ticks`, and returns each `M` that `client` got with its tick, counted from 1.
    pub(crate) fn record<M: Message + Clone>(
        &mut self,
        client: TestClient,
        ticks: u32,
    ) -> Vec<(u32, M)> {
        let mut heard = Vec::new();
        for tick in 1..=ticks {
            self.tick();
            heard.extend(self.messages(client).into_iter().map(|message| (tick, message)));
        }
        heard
    }

    /// Runs `ticks`, and returns the tick and damage of each hit that `client` saw land on `victim`.
    pub(crate) fn hits_on(
        &mut self,
        client: TestClient,
        victim: EntityId,
        ticks: u32,
    ) -> Vec<(u32, u32)> {
        let hits = self.record::<HitLanded>(client, ticks).into_iter();
        hits.filter(|(_, hit)| hit.victim == victim).map(|(tick, hit)| (tick, hit.damage)).collect()
    }
}
