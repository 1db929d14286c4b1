//! One client, and the unreliable line to its server.

use std::collections::VecDeque;

use tickrealm::net::AfterDisconnect;

use super::*;
use crate::support::views::Picture;

/// What players are told, and what it shows has happened.
const NEWS: [(&str, &str); 9] = [
    ("The trade is done.", "trades"),
    ("You have died.", "deaths"),
    ("A parcel has come", "parcels"),
    ("You have mail", "letters"),
    ("is complete.", "orders filled"),
    ("withdrew from the guild", "withdrawals from a guild's bank"),
    ("You have won your duel", "duels won"),
    ("Your duel was broken off", "stakes returned after a crash"),
    ("left an instance", "instances left"),
];

pub(super) struct Seat {
    client: TestClient,
    line: Option<Line>,
}

/// It keeps the order of frames, as a socket does.
struct Line {
    player: &'static str,
    to_client: Link,
    to_server: Link,
    most_delay: u32,
    now: u32,
    up: VecDeque<(u32, Vec<u8>)>,
    down: VecDeque<(u32, Delivery)>,
    /// What the client should have once it has taken all that it was given.
    due: Option<Picture>,
}

/// All that the server sent in one tick.
struct Delivery {
    frames: Vec<Vec<u8>>,
    view: Option<Picture>,
    farewell: Option<Farewell>,
}

impl Seat {
    pub(super) fn new(game: &mut TestGame, rules: &Game) -> Self {
        // A name that is refused leaves it with no link.
        Self { client: game.connect("", rules.clone()), line: None }
    }

    pub(super) fn player(&self) -> Option<&'static str> {
        self.line.as_ref().map(|it| it.player)
    }

    pub(super) fn log_in(&mut self, game: &mut TestGame, player: &'static str, most_delay: u32) {
        let ((near, to_client), (to_server, far)) = (Link::pair(), Link::pair());
        ConnectedAccounts::admit(game.server_mut(), far, Account::named(player).unwrap());
        game.client_mut(self.client).insert_resource(ServerLink::new(near));
        game.client_mut(self.client).insert_resource(ConnectionStatus::Connecting);
        let (up, down) = default();
        self.line =
            Some(Line { player, to_client, to_server, most_delay, now: 0, up, down, due: None });
    }

    fn status<'a>(&self, game: &'a TestGame) -> &'a ConnectionStatus {
        game.client(self.client).resource()
    }

    pub(super) fn before_tick(
        &mut self,
        game: &mut TestGame,
        dice: &mut Dice,
        tally: &mut Tally,
        follow_whim: impl Fn(&mut TestGame, TestClient, u64),
    ) {
        if self.line.take_if(|_| dice.chance(1, 120)).is_some() {
            tally.add("cut links");
        }
        let is_playing = self.status(game) == &ConnectionStatus::Playing;
        let Some(line) = &mut self.line else { return };
        if is_playing {
            follow_whim(game, self.client, dice.roll(0..=u32::MAX).into());
        }
        game.frame(self.client, Duration::from_millis(100));
        line.pass(dice, tally);
    }

    /// Returns the player and the world, if they have been sent to another.
    pub(super) fn after_tick(
        &mut self,
        game: &mut TestGame,
        dice: &mut Dice,
        tally: &mut Tally,
    ) -> Option<(&'static str, String)> {
        let status = self.status(game).clone();
        if let ConnectionStatus::Closed(farewell) = status {
            let player = self.line.take()?.player;
            let AfterDisconnect::Join { world, .. } = farewell.then else { return None };
            return Some((player, world));
        }
        let line = self.line.as_mut()?;
        if let Some(due) = line.due.take().filter(|_| status == ConnectionStatus::Playing) {
            due.assert_is_replica_in(game.client(self.client));
            checks::no_goods_of_others(game, self.client);
            tally.add("replicas checked");
        }
        line.take_from(game.server(), dice, tally);
        None
    }
}

impl Line {
    fn pass(&mut self, dice: &mut Dice, tally: &mut Tally) {
        self.now += 1;
        while let Ok(Some(frame)) = self.to_client.receive() {
            let delay = dice.roll(0..=self.most_delay);
            (0..delay.min(1)).for_each(|_| tally.add("delayed frames"));
            self.up.push_back((self.now + delay, frame));
        }
        while let Some((_, frame)) = self.up.pop_front_if(|it| it.0 <= self.now) {
            _ = self.to_server.send(frame);
        }
        while let Some((_, delivery)) = self.down.pop_front_if(|it| it.0 <= self.now) {
            delivery.frames.into_iter().for_each(|frame| _ = self.to_client.send(frame));
            delivery.farewell.into_iter().for_each(|farewell| self.to_client.close(farewell));
            self.due = delivery.view;
        }
    }

    fn take_from(&mut self, server: &World, dice: &mut Dice, tally: &mut Tally) {
        let frames: Vec<_> = std::iter::from_fn(|| self.to_server.receive().ok()?).collect();
        let holds = |text: &str| {
            frames.iter().any(|it| it.windows(text.len()).any(|it| it == text.as_bytes()))
        };
        for owner in PLAYERS.into_iter().filter(|it| holds(&Secret::of(it))) {
            assert_eq!(owner, self.player, "a secret has leaked");
            tally.add("secrets told to their owners");
        }
        for (text, what) in NEWS {
            holds(text).then(|| tally.add(what));
        }

        let (farewell, account) =
            (self.to_server.receive().err(), Account::named(self.player).unwrap());
        let body = server.resource::<EntityIndex>().by_uuid(account.id);
        let view = body.filter(|_| farewell.is_none()).map(|it| Picture::due_to(server, it));
        let due = self.now + dice.roll(0..=self.most_delay);
        self.down.push_back((due, Delivery { frames, view, farewell }));
    }
}
