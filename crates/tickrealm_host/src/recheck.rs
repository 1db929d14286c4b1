//! Reads the accounts of online players again at intervals. The message about a ban or a lost role can go missing while
//! the database is unreachable.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use tickrealm_core::phrase;
use tickrealm_store::{AccountRecord, prelude::*};

use super::{Shared, lock, recording::Recorder, runner::WorldRequest};
use crate::accounts::account_of;
use tickrealm_online::{Account, ConnectedAccounts, WorldBus, wire::BusMessage};

/// Its thread ends by itself when the host is gone.
pub(super) fn start(shared: &Arc<Shared>) {
    let (period, shared) = (
        Duration::from_secs(shared.options.logins.recheck_seconds.max(1).into()),
        Arc::downgrade(shared),
    );
    thread::spawn(move || {
        loop {
            thread::sleep(period);
            let Some(shared) = Weak::upgrade(&shared) else { return };
            // If the database is down, saving reports it.
            _ = recheck(&shared);
        }
    });
}

fn recheck(shared: &Shared) -> Result<(), StoreError> {
    let names: Vec<_> = lock(&shared.running).iter().map(|it| it.name.clone()).collect();
    for name in names {
        let read_at = Instant::now();
        let mut accounts = lock(&shared.store).accounts_in(&name)?;
        if let Some(runner) = lock(&shared.running).iter().find(|it| it.name == name) {
            // If a bus message about the account has arrived since the read, it is newer and wins.
            accounts.retain(|it| shared.relay.recent_messages_about(&it.name, read_at).is_empty());
            runner.send(WorldRequest::Run(Box::new(move |world| enforce(world, accounts))));
        }
    }
    Ok(())
}

fn enforce(world: &mut World, accounts: Vec<AccountRecord>) {
    // The end of a mute is read by the database's clock, and differs a little each time.
    let rights = |it: &Account| {
        (it.is_operator, it.muted_until.is_some(), it.name.clone(), it.notices.clone())
    };
    let known: BTreeMap<_, _> = world
        .resource::<ConnectedAccounts>()
        .accounts()
        .filter(|it| !it.is_local)
        .map(|it| (it.id, rights(it)))
        .collect();
    for account in accounts {
        let (is_banned, account) = (account.banned_until.is_some(), account_of(account));
        let message = match known.get(&account.id) {
            Some(_) if is_banned => {
                BusMessage::Kick { name: account.name, reason: phrase!("You have been banned.") }
            }
            Some(known) if *known != rights(&account) => BusMessage::Changed(account),
            _ => continue,
        };
        Recorder::record_bus_message(world, &message);
        world.resource_mut::<WorldBus>().receive(message);
    }
}
