//! Takes over the worlds of a server that has died or frozen, and tells clients which servers would.

use std::{
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use bevy::log::{error, warn};
use tickrealm_core::prelude::*;
use tickrealm_online::wire::{Standby, Standbys};
use tickrealm_store::{
    prelude::*,
    wire::{Reading, Stamp},
};

use crate::{Shared, Worlds, lock, runner::WorldRequest};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A standby says that it is there this often, and is forgotten when it has not for the second time.
const ROLL_CALL: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));
const READING: &str = "standby";

/// Its thread ends by itself when the host is gone.
pub(super) fn start(worlds: &Worlds) -> Result<(), StoreError> {
    let (mut store, shared) =
        (lock(&worlds.shared.store).reconnect()?, Arc::downgrade(&worlds.shared));
    let lease = worlds.shared.options.saves.lease;
    thread::spawn(move || {
        let (mut answered, mut quiet_until, mut next_call) =
            (Instant::now(), Instant::now(), Instant::now());
        while let Some(shared) = Weak::upgrade(&shared) {
            if Instant::now() >= next_call && call_roll(&mut store, &shared).is_ok() {
                next_call = Instant::now() + ROLL_CALL.0;
            }
            if shared.options.standby
                && let Ok(abandoned) = store.abandoned_worlds()
            {
                // After an outage of the database, a server that is alive needs time to renew its leases. It has progress
                // that is not saved.
                if answered.elapsed() > lease / 4 {
                    quiet_until = Instant::now() + lease;
                }
                if Instant::now() >= quiet_until {
                    abandoned.iter().for_each(|name| take_over(&Worlds::new(shared.clone()), name));
                }
                answered = Instant::now();
            }
            drop(shared);
            thread::sleep(POLL_INTERVAL);
        }
    });
    Ok(())
}

fn take_over(worlds: &Worlds, name: &str) {
    // A world that this server has lost is tried again by its own thread.
    if !worlds.running().iter().any(|it| it == name) {
        warn!(world = name, "taking over a world whose server does not answer");
        _ = worlds
            .start(name)
            .inspect_err(|error| error!(world = name, "it cannot be taken over: {error}"));
    }
}

fn call_roll(store: &mut Store, shared: &Shared) -> Result<(), StoreError> {
    let (now, fingerprint) = (Stamp::now(), shared.fingerprint.get().cloned());
    // Until its port is open, no client could reach it.
    if let Some((address, fingerprint)) =
        shared.options.public_address.clone().zip(fingerprint).filter(|_| shared.options.standby)
    {
        let data = serde_json::to_string(&(
            now.second(),
            Standby { address: address.clone(), fingerprint },
        ))
        .unwrap_or_default();
        store.put_reading(READING, &Reading { name: address, second: 0, data })?;
    }
    let heard = store
        .readings(READING, 0)?
        .into_iter()
        .filter_map(|it| serde_json::from_str::<(u64, Standby)>(&it.data).ok());
    let standbys = Standbys(
        heard.filter(|it| it.0 >= now.before(ROLL_CALL.1).second()).map(|it| it.1).collect(),
    );
    if std::mem::replace(&mut *lock(&shared.standbys), standbys.clone()) != standbys {
        for runner in lock(&shared.running).iter() {
            let standbys = standbys.clone();
            runner.send(WorldRequest::Run(Box::new(|world| {
                world.resource_mut::<Outbox>().to_everyone(standbys)
            })));
        }
    }
    Ok(())
}
