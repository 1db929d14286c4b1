//! Keeps the frames that pass between a client of a harness and its server.

use std::sync::{Arc, Mutex};

use super::*;

#[derive(Resource, Clone, Default)]
struct Taps(Vec<Arc<Tap>>);

pub(super) struct Tap {
    to_client: Link,
    to_server: Link,
    sent: Mutex<Vec<Vec<u8>>>,
    received: Mutex<Vec<Vec<u8>>>,
}

/// A game whose clients are to be tapped needs this.
pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Taps>().add_systems(First, |taps: Res<Taps>| {
        for tap in &taps.0 {
            pass(&tap.to_client, &tap.to_server, &tap.sent);
            pass(&tap.to_server, &tap.to_client, &tap.received);
        }
    });
}

fn pass(from: &Link, to: &Link, kept: &Mutex<Vec<Vec<u8>>>) {
    while let Ok(Some(frame)) = from.receive() {
        kept.lock().unwrap().push(frame.clone());
        to.send(frame).unwrap();
    }
}

impl Tap {
    /// Has `client` log in afresh, through a tap.
    pub(super) fn on(game: &mut TestGame, client: TestClient) -> Arc<Self> {
        let account = Account::named(game.seen::<Name>(client)).unwrap();
        let ((near, to_client), (to_server, far)) = (Link::pair(), Link::pair());
        let tap = Arc::new(Self { to_client, to_server, sent: default(), received: default() });
        ConnectedAccounts::admit(game.server_mut(), far, account);
        game.settings::<Taps>().0.push(tap.clone());
        game.client_mut(client).insert_resource(Taps(vec![tap.clone()]));
        game.client_mut(client).insert_resource(ServerLink::new(near));
        game.ticks(3);
        tap
    }

    /// The frames that the client has sent since the last call.
    pub(super) fn take_sent(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }

    /// The frames that the client has got since the last call.
    pub(super) fn take_received(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.received.lock().unwrap())
    }
}
