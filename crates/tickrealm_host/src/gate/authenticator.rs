//! Handles one login: checks its credentials, and hands it to a world.

use std::{
    net::IpAddr,
    time::{Duration, Instant, SystemTime},
};

use bevy::log::{error, info};
use tickrealm_core::prelude::*;
use tickrealm_net::{AfterDisconnect, prelude::*};
use tickrealm_store::{AccountChange, AccountRecord, prelude::*};

use super::{
    LoginRequest,
    limits::{ThrottleKey, Throttles},
    refused,
};
use crate::{
    Shared,
    accounts::{self, account_of, hash_address, hash_password, hash_token, is_password_of},
    lock,
    runner::WorldRequest,
};
use tickrealm_online::{
    Credentials, Secret,
    wire::{self, Grant, Greeting},
};

pub(super) fn unavailable(error: StoreError) -> Farewell {
    error!(%error, "a login failed");
    Farewell::retry("The server cannot reach its database just now.")
}

pub(super) struct Authenticator<'a> {
    pub(super) store: &'a mut Store,
    pub(super) throttles: &'a Throttles,
    pub(super) shared: &'a Shared,
}

impl Authenticator<'_> {
    pub(super) fn log_in(mut self, LoginRequest { link, greeting, network }: LoginRequest) {
        // An empty send tests the link, so that no password is hashed for a client that has disconnected.
        if link.send(Vec::new()).is_err() {
            return;
        }
        if let Credentials::LogOut(token) = &greeting.credentials {
            let revoked = self.store.revoke_token(&hash_token(token));
            return link.close(
                revoked.map_or_else(unavailable, |()| Farewell::stop("You have logged out.")),
            );
        }
        let mut verified_at = Instant::now();
        let granted = self.authenticate(&greeting, network).and_then(|mut account| {
            // In single player nobody else could lift a ban.
            if let Some(until) = network.and(account.banned_until) {
                return Err(Farewell::stop(describe_ban(until)));
            }
            if network.is_some() {
                self.throttles
                    .spend(&ThrottleKey::Logins(account.name.clone()))
                    .map_err(Farewell::retry)?;
            }
            let world = self.choose_world(greeting.world, &account)?;
            // Only after the world is chosen, since a redirected client logs in again with its old password.
            if let Credentials::ChangePassword(_, new) = &greeting.credentials {
                account = self.change_password(&account.name, new)?;
                verified_at = Instant::now();
            }
            let token = self.issue_token(&greeting.credentials, &account)?;
            Ok((Grant { token, world, standbys: lock(&self.shared.standbys).clone() }, account))
        });
        match granted {
            Ok((grant, account)) => {
                _ = link.send(wire::encode(&grant));
                let running = lock(&self.shared.running);
                if let Some(runner) = running.iter().find(|it| it.name == grant.world) {
                    let missed =
                        self.shared.relay.recent_messages_about(&account.name, verified_at);
                    let mut account = account_of(account);
                    account.is_local = network.is_none();
                    runner.send(WorldRequest::Admit(link, account));
                    missed
                        .into_iter()
                        .for_each(|message| runner.send(WorldRequest::Deliver(message)));
                }
            }
            Err(farewell) => {
                info!(
                    name = greeting.name,
                    network = network.map(|it| it.to_string()),
                    reason = farewell.reason,
                    "login refused"
                );
                link.close(farewell);
            }
        }
    }

    fn authenticate(
        &mut self,
        Greeting { name, credentials, .. }: &Greeting,
        network: Option<IpAddr>,
    ) -> Result<AccountRecord, Farewell> {
        let account = match credentials {
            Credentials::Token(token) => self.store.account_by_token(&hash_token(token)),
            _ => self.store.account(name),
        };
        match (credentials, account.map_err(unavailable)?) {
            (Credentials::Local | Credentials::Token(_), Some(account)) => Ok(account),
            (Credentials::Local, None) => self
                .store
                .create_account(name, None)
                .map_err(|error| self.not_registered(name, error)),
            (Credentials::Token(_), None) => {
                network
                    .iter()
                    .try_for_each(|&it| self.throttles.spend(&ThrottleKey::GuessesFrom(it)))?;
                Err(Farewell::stop("Your login has expired. Please log in again."))
            }
            (Credentials::Register(password), None) => self.register(name, password, network),
            (Credentials::Register(password), account) => {
                self.verify(account, password, network, translatable("That name is taken."))
            }
            (Credentials::Password(old) | Credentials::ChangePassword(old, _), account) => {
                self.verify(account, old, network, translatable("Wrong name or password."))
            }
            _ => Err(Farewell::stop("This server does not know that way of logging in.")),
        }
    }

    fn change_password(&mut self, name: &str, new: &Secret) -> Result<AccountRecord, Farewell> {
        let change = AccountChange::PasswordHash(hash_password(new).map_err(refused)?);
        let (account, message) = accounts::change(self.store, name, change).map_err(unavailable)?;
        self.shared.broadcast(message, None);
        Ok(account)
    }

    fn register(
        &mut self,
        name: &str,
        password: &Secret,
        network: Option<IpAddr>,
    ) -> Result<AccountRecord, Farewell> {
        network
            .iter()
            .filter(|it| !it.is_loopback())
            .try_for_each(|&it| self.throttles.spend(&ThrottleKey::Registrations(it)))?;
        match self.store.create_account(name, Some(&hash_password(password).map_err(refused)?)) {
            // Another thread registered the name first, perhaps for the same person.
            Err(StoreError::Taken(_)) => {
                let account = self.store.account(name).map_err(unavailable)?;
                self.verify(account, password, network, translatable("That name is taken."))
            }
            created => {
                let account = created.map_err(|error| self.not_registered(name, error))?;
                info!(name, "registered");
                self.record_address(&account, network);
                Ok(account)
            }
        }
    }

    fn not_registered(&mut self, name: &str, error: StoreError) -> Farewell {
        let why = match error {
            StoreError::Invalid(why) => why,
            error => return unavailable(error),
        };
        // The store's error is in English, so the usual reason is put into words again.
        Farewell::stop(match self.store.lookalike_of(name) {
            Ok(Some(other)) => phrase!(
                "Choose another name: the name \"{name}\" looks too like \"{other}\", which is taken.",
                name = name,
                other = other
            ),
            _ => phrase!("Choose another name: {reason}.", reason = why),
        })
    }

    /// Checks a password. Each attempt is charged to the rate limits before hashing, and refunded if it was right.
    pub(super) fn verify(
        &mut self,
        account: Option<AccountRecord>,
        password: &Secret,
        network: Option<IpAddr>,
        refusal: &str,
    ) -> Result<AccountRecord, Farewell> {
        let at_account =
            account.as_ref().map(|it| self.account_throttle(it, network)).transpose()?;
        let charges = [network.map(ThrottleKey::GuessesFrom), at_account.flatten()];
        charges.iter().flatten().try_for_each(|it| self.throttles.spend(it))?;
        let account = account
            .filter(|it| is_password_of(it, password))
            .ok_or_else(|| Farewell::stop(refusal))?;
        charges.into_iter().flatten().for_each(|it| self.throttles.refund(it));
        self.record_address(&account, network);
        Ok(account)
    }

    /// Which of the account's rate limits an attempt is charged to. Strangers' guesses must not lock the owner out, so
    /// an attempt from one of the account's usual addresses is free. If it has no usual address yet, addresses with no
    /// recent wrong guess share a separate limit.
    fn account_throttle(
        &mut self,
        account: &AccountRecord,
        network: Option<IpAddr>,
    ) -> Result<Option<ThrottleKey>, Farewell> {
        let (name, usual) =
            (account.name.clone(), self.store.known_addresses(account.id).map_err(unavailable)?);
        Ok(match network {
            Some(it) if usual.contains(&hash_address(account, it)) => None,
            Some(it)
                if usual.is_empty() && self.throttles.is_unspent(&ThrottleKey::GuessesFrom(it)) =>
            {
                Some(ThrottleKey::FirstGuessesAt(name))
            }
            _ => Some(ThrottleKey::GuessesAt(name)),
        })
    }

    fn record_address(&mut self, account: &AccountRecord, network: Option<IpAddr>) {
        // If the database has failed, issuing the token reports that.
        _ = network.map(|it| self.store.record_address(account.id, &hash_address(account, it)));
    }

    fn issue_token(
        &mut self,
        credentials: &Credentials,
        account: &AccountRecord,
    ) -> Result<Option<Secret>, Farewell> {
        if matches!(credentials, Credentials::Token(_) | Credentials::Local) {
            return Ok(None);
        }
        let lifetime = Duration::from_secs(self.throttles.limits.token_seconds.into());
        crate::issue_token(self.store, account, lifetime)
            .map_err(unavailable)?
            .map(Some)
            .ok_or_else(|| Farewell::stop("Your account has just changed. Please log in again."))
    }

    fn choose_world(
        &mut self,
        asked: Option<String>,
        account: &AccountRecord,
    ) -> Result<String, Farewell> {
        let here: Vec<_> = lock(&self.shared.running).iter().map(|it| it.name.clone()).collect();
        let asked = asked
            .map_or_else(|| self.store.live_world_of(account.id), |it| Ok(Some(it)))
            .map_err(unavailable)?;
        let name = asked
            .or(here.first().cloned())
            .ok_or_else(|| Farewell::retry("No world is open on this server."))?;
        if here.contains(&name) {
            return Ok(name);
        }
        let options = &self.shared.options;
        // The client must not wait for the other server, which may have frozen.
        if options.standby && self.store.is_stalled(&name, options.saves.lease).unwrap_or(false) {
            let then = AfterDisconnect::join(name, options.public_address.clone());
            return Err(Farewell::new("The world is starting again.", then));
        }
        match self.store.world(&name) {
            Ok(world)
                if world.is_live
                    && world.server.is_some()
                    && world.server != self.shared.options.public_address =>
            {
                Err(Farewell::new(
                    phrase!("The world {world} is on another server.", world = &name),
                    AfterDisconnect::join(name, world.server),
                ))
            }
            Ok(world) if world.status != tickrealm_store::WorldStatus::Saved => Err(
                Farewell::retry(phrase!("The world {world} is not open just now.", world = name)),
            ),
            Err(error @ StoreError::Database(_)) => Err(unavailable(error)),
            _ => Err(Farewell::stop(phrase!(
                "There is no such world. This server has: {worlds}.",
                worlds = here.join(", ")
            ))),
        }
    }
}

fn describe_ban(until: SystemTime) -> Phrase {
    const YEAR_OF_MINUTES: u64 = 525_600;
    match until.duration_since(SystemTime::now()).unwrap_or_default().as_secs().div_ceil(60) {
        minutes @ ..YEAR_OF_MINUTES => phrase!(
            "You are banned for {count} more minute." | "You are banned for {count} more minutes.",
            count = minutes
        ),
        _ => phrase!("You are banned."),
    }
}
