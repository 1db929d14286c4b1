//! Passwords, tokens, and changes to accounts that running worlds must hear of.

use std::{net::IpAddr, time::Duration};

use argon2::{Argon2, Params, PasswordHash, PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};
use tickrealm_core::prelude::*;
use tickrealm_store::{AccountChange, AccountRecord, prelude::*};
use unicode_normalization::UnicodeNormalization;

use super::relay;
use tickrealm_online::{
    Account, Secret,
    wire::{BusMessage, hexadecimal},
};

const PASSWORD_LENGTHS: std::ops::RangeInclusive<usize> = 8..=128;

/// Keyboards differ in how they compose accents.
fn password_bytes(password: &Secret) -> String {
    password.reveal().nfkc().collect()
}

pub(super) fn check_password(password: &Secret) -> Verdict {
    let (least, most) = PASSWORD_LENGTHS.into_inner();
    let is_valid = PASSWORD_LENGTHS.contains(&password.reveal().chars().take(most + 1).count());
    is_valid.then_some(()).ok_or_else(|| {
        Refusal::from(phrase!(
            "A password must be {least} to {most} characters long.",
            least = least,
            most = most
        ))
    })
}

/// The Argon2id hash of a password of 8 to 128 characters. It takes tens of milliseconds.
pub fn hash_password(password: &Secret) -> Verdict<String> {
    check_password(password)?;
    Argon2::default()
        .hash_password(password_bytes(password).as_bytes())
        .map(|hash| hash.to_string())
        .map_err(|_| Refusal::unavailable())
}

/// Argon2 uses whatever costs a hash specifies, and an imported hash could ask for days or terabytes.
fn is_affordable(hash: &PasswordHash) -> bool {
    const MAX_KIB: u32 = 256 << 10;
    const MAX_PASSES: u32 = 16;
    Params::try_from(hash).is_ok_and(|it| it.m_cost() <= MAX_KIB && it.t_cost() <= MAX_PASSES)
}

pub(super) fn is_password_of(account: &AccountRecord, password: &Secret) -> bool {
    let hash = account
        .password_hash
        .as_deref()
        .and_then(|hash| PasswordHash::new(hash).ok())
        .filter(|hash| is_affordable(hash) && check_password(password).is_ok());
    hash.is_some_and(|hash| {
        Argon2::default().verify_password(password_bytes(password).as_bytes(), &hash).is_ok()
    })
}

/// A token is random and long, so a quick hash is enough.
pub(super) fn hash_token(token: &Secret) -> String {
    sha256(token.reveal())
}

/// The account's id is hashed in too, so that the table does not show which accounts share an address.
pub(super) fn hash_address(account: &AccountRecord, network: IpAddr) -> String {
    sha256(&format!("{} {network}", account.id.0))
}

fn sha256(text: &str) -> String {
    hexadecimal(&Sha256::digest(text))
}

/// A new token that logs `account` in for `lifetime`. `None` if it has been banned, or its password has changed.
pub fn issue_token(
    store: &mut Store,
    account: &AccountRecord,
    lifetime: Duration,
) -> Result<Option<Secret>, StoreError> {
    let token = Secret::random();
    Ok(store.add_token(account, &hash_token(&token), lifetime)?.then_some(token))
}

pub(super) fn account_of(record: AccountRecord) -> Account {
    let mut account = Account::new(record.id, record.name);
    (account.is_operator, account.muted_until) = (record.is_operator, record.muted_until);
    (account.notices.warning, account.notices.must_rename) = (record.warning, record.must_rename);
    account
}

/// Changes an account, and returns it with the message that worlds must be sent.
pub(super) fn change(
    store: &mut Store,
    name: &str,
    change: AccountChange,
) -> Result<(AccountRecord, BusMessage), StoreError> {
    let reason = match change {
        AccountChange::PasswordHash(_) => Some(phrase!("Your password has been changed.")),
        AccountChange::Ban(time) if !time.is_zero() => Some(phrase!("You have been banned.")),
        _ => None,
    };
    let account = store.change_account(name, change)?;
    let message = match reason {
        Some(reason) => BusMessage::Kick { name: account.name.clone(), reason },
        None => BusMessage::Changed(account_of(account.clone())),
    };
    Ok((account, message))
}

/// Tells everyone in every world of the servers that use `store`.
pub fn announce(store: &mut Store, text: &str) -> Result<(), StoreError> {
    relay::announce(store, uuid::Uuid::nil(), &BusMessage::announcement(text))
}

/// Disconnects a player from outside a server, and tells them why.
pub fn kick(store: &mut Store, name: &str, reason: Phrase) -> Result<(), StoreError> {
    relay::announce(store, uuid::Uuid::nil(), &BusMessage::Kick { name: name.to_owned(), reason })
}

/// Changes an account from outside a server. Running servers put it into effect within a second.
pub fn change_account(
    store: &mut Store,
    name: &str,
    change: AccountChange,
) -> Result<AccountRecord, StoreError> {
    let (account, message) = self::change(store, name, change)?;
    relay::announce(store, uuid::Uuid::nil(), &message)?;
    Ok(account)
}
