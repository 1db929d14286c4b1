//! Playing together: parties, dungeons, houses, duels, guilds, mail, a market and leaderboards.
//!
//! Each is a plugin of its own, built on instances, parcels, realm records and messages between worlds. Each does
//! nothing until content asks for it:
//!
//! ```ron
//! (
//!     settings: (parties: (enabled: true), market: (tax_percent: 2), leaderboards: (skills: true)),
//!     guild_ranks: {"chief": (name: "Chief", level: 2), "member": (name: "Member", level: 1, may: [Deposit])},
//!     props: {"post_box": (name: "Post box", mailbox: ()), "exchange": (name: "Exchange", market: ())},
//! )
//! ```
//!
//! Add them after the plugins that they build on. One that lacks any of those adds nothing, so leaving out items or
//! combat never forces these out too.

mod counter;
mod duel;
mod dungeon;
mod guild;
mod house;
mod leaderboard;
mod mail;
mod market;
mod party;
mod players;
mod screens;

use bevy::prelude::*;
use tickrealm_combat::CombatPlugin;
use tickrealm_items::ItemsPlugin;
use tickrealm_online::OnlinePlugin;
use tickrealm_realm::prelude::*;
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    duel::{DuelRule, DuelScreen, DuelView, Dueling, Stake, StakeLine},
    dungeon::DungeonView,
    guild::{
        BankEntry, GuildBankScreen, GuildInvitation, GuildPermission, GuildRank, GuildRoster,
        GuildTag, GuildView, RosterEntry,
    },
    house::{
        Furnishing, Furniture, House, HouseAccess, HouseStorage, HouseStorageScreen, HouseView,
    },
    leaderboard::{Board, Leaderboard, LeaderboardScreen, LeaderboardsView},
    mail::{LetterView, MailScreen},
    market::{DayPrices, ItemMarket, MarketListing, MarketScreen, OrderSide, OrderView},
    party::{InParty, LootRule, PartyMember, PartyView},
    prelude::*,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        DuelsPlugin, DungeonsPlugin, GuildsPlugin, HousesPlugin, LeaderboardsPlugin, MailPlugin,
        MarketPlugin, PartiesPlugin,
        duel::{DuelAction, DuelSettings},
        guild::{GuildAction, GuildSettings},
        house::{HouseAction, HouseSettings},
        leaderboard::{LeaderboardSettings, ShowLeaderboard},
        mail::{MailAction, MailSettings},
        market::{MarketAction, MarketSettings},
        party::{PartyAction, PartySettings},
    };
}

macro_rules! plugins {
    ($($(#[$doc:meta])* $name:ident = $module:ident needs $($needed:ty),+;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Default)]
        pub struct $name;

        impl Plugin for $name {
            fn build(&self, app: &mut App) {
                if app.is_plugin_added::<TilesPlugin>() && app.is_plugin_added::<OnlinePlugin>() $(&& app.is_plugin_added::<$needed>())+ {
                    players::track(app);
                    app.add_plugins($module::plugin);
                }
            }
        }
    )*};
}

plugins! {
    /// Adds parties. It builds on tiles and `OnlinePlugin`.
    PartiesPlugin = party needs TilesPlugin;
    /// Adds dungeons. It builds on instances and combat.
    DungeonsPlugin = dungeon needs RealmPlugin, InstancesPlugin, CombatPlugin;
    /// Adds houses. It builds on instances and items.
    HousesPlugin = house needs RealmPlugin, InstancesPlugin, ItemsPlugin;
    /// Adds duels. It builds on instances and combat.
    DuelsPlugin = duel needs RealmPlugin, InstancesPlugin, CombatPlugin;
    /// Adds guilds. It builds on `RealmPlugin` and items.
    GuildsPlugin = guild needs RealmPlugin, ItemsPlugin;
    /// Adds mail. It builds on `RealmPlugin` and items.
    MailPlugin = mail needs RealmPlugin, ItemsPlugin;
    /// Adds the market. It builds on `RealmPlugin` and items.
    MarketPlugin = market needs RealmPlugin, ItemsPlugin;
    /// Adds leaderboards. It builds on `RealmPlugin`.
    LeaderboardsPlugin = leaderboard needs RealmPlugin;
}
