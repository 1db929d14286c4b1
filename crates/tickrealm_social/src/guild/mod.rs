//! Guilds, which span the worlds of a realm. Each is a realm record, and every change is a task that checks the rights
//! of whoever asks against that record.

mod accounts;
mod bank;
mod members;
mod news;
mod ranks;
mod record;
mod roster;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{UniqueItemKey, prelude::*};

pub use self::{
    bank::{BankEntry, GuildBankScreen},
    ranks::{GuildPermission, GuildRank},
    roster::{GuildInvitation, GuildRoster, GuildTag, GuildView, RosterEntry},
};

/// The limits of guilds. A game has guilds if it defines `guild_ranks`.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GuildSettings {
    /// With `false` the game has no guilds, whatever ranks it defines. Default true.
    pub enabled: bool,
    /// The most members in a guild. Default 100.
    pub size: u16,
    /// The slots of a guild's bank. Everything stacks in it, except items with data. Default 50.
    pub bank_slots: u16,
    /// The items that founding a guild uses up. They are returned if the name or the tag is taken. Without this,
    /// founding is free.
    #[reflect(ignore)]
    pub cost: Option<Amount>,
}

impl Default for GuildSettings {
    fn default() -> Self {
        Self { enabled: true, size: 100, bank_slots: 50, cost: None }
    }
}

impl Settings for GuildSettings {
    fn check(&self, check: &mut Check) {
        check.within("size", self.size, 1..=500);
        check.within("bank_slots", self.bank_slots, 0..=500);
    }
}

/// Action: something done about a guild. Those about its bank need that open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GuildAction {
    /// Founds one with this name and this tag.
    Found(String, String),
    /// Invites the player with this name, who must be online.
    Invite(String),
    /// Accepts the invitation of the guild with this name.
    Join(String),
    /// Turns it down.
    Decline(String),
    /// Leaves the guild.
    Leave,
    /// Puts out a member of lower rank.
    Kick(String),
    /// Gives a member of lower rank another. A leader who gives the highest hands the guild over.
    SetRank(String, Id<GuildRank>),
    /// The leader ends the guild, whose bank must be empty.
    Disband,
    /// Deposits up to this many of what is in a slot.
    Deposit(InventoryItem, u32),
    /// Withdraws up to this many.
    Withdraw(Id<Item>, u32),
    /// Withdraws an item that has data.
    WithdrawUnique(UniqueItemKey),
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<GuildSettings>("guilds")
        .declare_action(
            "social.guild",
            "Founds, joins, leaves or runs a guild, or uses its bank.",
            handle,
        )
        .declare_guarded(&[
            "guild.found",
            "guild.invite",
            "guild.join",
            "guild.deposit",
            "guild.withdraw",
        ])
        .add_plugins((ranks::plugin, news::plugin, roster::plugin, bank::plugin, accounts::plugin));
}

fn handle(
    In(Request { player, action, .. }): In<Request<GuildAction>>,
    world: &mut World,
) -> Verdict {
    world.get::<GuildView>(player).ok_or_else(Refusal::unavailable)?;
    match action {
        GuildAction::Found(name, tag) => members::found(world, player, &name, &tag),
        GuildAction::Invite(name) => members::invite(world, player, name),
        GuildAction::Join(name) => members::join(world, player, &name),
        GuildAction::Decline(name) => roster::drop_invitation(world, player, &name),
        GuildAction::Leave => members::leave(world, player),
        GuildAction::Kick(name) => members::kick(world, player, name),
        GuildAction::SetRank(name, rank) => members::set_rank(world, player, name, rank),
        GuildAction::Disband => members::disband(world, player),
        GuildAction::Deposit(held, count) => bank::deposit(world, player, held, count),
        GuildAction::Withdraw(item, count) => {
            bank::withdraw(world, player, (item, count), move |cargo| {
                cargo.take(item, count.into())
            })
        }
        GuildAction::WithdrawUnique(key) => {
            bank::withdraw(world, player, (key.item(), 1), move |cargo| cargo.take_unique(key))
        }
    }
}
