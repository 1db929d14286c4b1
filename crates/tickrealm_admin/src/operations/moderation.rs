//! What is done to accounts. Each takes effect in every world.

use std::time::Duration;

use serde::Deserialize;
use tickrealm_core::prelude::*;
use tickrealm_host::{change_account, kick};
use tickrealm_online::wire::check_name;
use tickrealm_realm::wire::{AccountNews, encode_parcel};
use tickrealm_store::{AccountChange, StaffRole, wire::NewAction};

use super::{Done, Operation};
use crate::{Result, Staff, refuse, staff::typed, time::parse_span};

/// `outcome` is what follows the player's name.
fn change(
    staff: &mut Staff,
    player: &str,
    what: String,
    change: AccountChange,
    outcome: &str,
) -> Result<Done> {
    let account = staff.account(player)?;
    staff.act(Some(&account), what, |staff| {
        Ok(format!("{} {outcome}.", change_account(staff.store, &account.name, change)?.name))
    })
}

fn timed(
    staff: &mut Staff,
    player: &str,
    length: &str,
    (verb, state): (&str, &str),
    kind: fn(Duration) -> AccountChange,
) -> Result<Done> {
    let (what, outcome, length) = match parse_span(length)? {
        Duration::ZERO => {
            (format!("lift the {verb}"), format!("is no longer {state}"), Duration::ZERO)
        }
        Duration::MAX => {
            (format!("{verb} for ever"), format!("is {state} for ever"), Duration::MAX)
        }
        span => (format!("{verb} for {length}"), format!("is {state} for {length}"), span),
    };
    change(staff, player, what, kind(length), &outcome)
}

/// Shows a player a warning, now or at their next login, until they acknowledge it
#[derive(clap::Args, Deserialize)]
pub struct Warn {
    player: String,
    /// What they read
    text: String,
}

impl Operation for Warn {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let text = typed("a warning", &self.text)?;
        change(
            staff,
            &self.player,
            format!("warn: {text}"),
            AccountChange::Warning(Some(text.to_owned())),
            "is warned",
        )
    }
}

/// Disconnects a player
#[derive(clap::Args, Deserialize)]
pub struct Kick {
    player: String,
}

impl Operation for Kick {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let account = staff.account(&self.player)?;
        if staff.store.live_world_of(account.id)?.is_none() {
            return refuse(format!("{} is not online", account.name));
        }
        staff.act(Some(&account), "kick".to_owned(), |staff| {
            kick(staff.store, &account.name, phrase!("An operator has kicked you."))?;
            Ok(format!("{} is kicked.", account.name))
        })
    }
}

/// Keeps a player from chatting
#[derive(clap::Args, Deserialize)]
pub struct Mute {
    player: String,
    /// Such as `30m`, `7d` or `forever`. 0 lifts a mute
    length: String,
}

impl Operation for Mute {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        timed(staff, &self.player, &self.length, ("mute", "muted"), AccountChange::Mute)
    }
}

/// Disconnects a player, and keeps them out
#[derive(clap::Args, Deserialize)]
pub struct Ban {
    player: String,
    /// Such as `2h`, `7d` or `forever`. 0 lifts a ban
    length: String,
}

impl Operation for Ban {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        timed(staff, &self.player, &self.length, ("ban", "banned"), AccountChange::Ban)
    }
}

/// Takes a player's name away, and asks them to choose another. They can still log in with the old one
#[derive(clap::Args, Deserialize)]
pub struct Rename {
    player: String,
    /// Gives them this name, and does not ask
    name: Option<String>,
}

impl Operation for Rename {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let (account, is_temporary) = (staff.account(&self.player)?, self.name.is_none());
        let name = self.name.unwrap_or_else(|| format!("Player-{}", &NewAction::new_id()[..6]));
        check_name(&name).or_else(|why| refuse(why.to_string()))?;
        let news = encode_parcel(&AccountNews::Renamed(account.id, name.clone()))
            .or_else(|why| refuse(why.to_string()))?;
        staff.act(Some(&account), format!("rename from {} to {name}", account.name), |staff| {
            let renamed = change_account(
                staff.store,
                &account.name,
                AccountChange::Rename { name, is_temporary },
            )?;
            staff.store.post_to_realms_of(account.id, &news)?;
            Ok(format!("{} is now called {}.", account.name, renamed.name))
        })
    }
}

/// Gives an account a role, or takes it away
#[derive(clap::Args, Deserialize)]
pub struct SetRole {
    player: String,
    #[arg(value_parser = ["moderator", "support", "operator", "none"])]
    role: String,
}

impl Operation for SetRole {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let (role, outcome) = match StaffRole::named(&self.role) {
            Some(role) => (Some(role), format!("has the role {}", role.name())),
            None if self.role == "none" => (None, "has no role".to_owned()),
            None => return refuse("the roles are `moderator`, `support`, `operator` and `none`"),
        };
        change(
            staff,
            &self.player,
            format!("set the role to {}", self.role),
            AccountChange::Role(role),
            &outcome,
        )
    }
}
