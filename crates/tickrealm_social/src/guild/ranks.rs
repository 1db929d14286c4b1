//! The ranks that content gives every guild.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// The definition of a rank. The highest is the leader's, who may do everything, and newcomers get the lowest.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct GuildRank {
    /// What players see it called.
    pub name: String,
    /// Its order among ranks, from 0 to 255. Members act only on members of a lower level. No two ranks may have the
    /// same level.
    pub level: u8,
    /// The most members who may be given it. Without this, there is no limit.
    pub most: Option<u16>,
    /// What members of this rank may do. The highest rank may do everything.
    #[serde(default)]
    pub may: Vec<GuildPermission>,
}

/// Something that a rank may allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum GuildPermission {
    /// Inviting players.
    Invite,
    /// Removing members of lower rank.
    Kick,
    /// Changing the rank of a lower member, to any rank below one's own.
    Promote,
    /// Putting items in the bank.
    Deposit,
    /// Taking items out of the bank.
    Withdraw,
}

impl ContentKind for GuildRank {
    const NAME: &str = "guild rank";
}

impl Section for GuildRank {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        let all = Self::all(check.content());
        if all.len() < 2 {
            check.fail(
                "level",
                "a guild needs at least two ranks: its leader's, and one for newcomers",
            );
        } else if all.iter().any(|(id, it)| it.level == self.level && Some(*id) > check.id()) {
            check.fail("level", "another rank has this level");
        }
    }
}

impl GuildRank {
    /// Every rank, highest first.
    pub fn all(content: &Content) -> Vec<(Id<Self>, &Self)> {
        let mut all: Vec<_> = content.iter::<Self>().collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.1.level));
        all
    }

    /// Whether those of `rank` have `permission`.
    pub fn allows(rank: Id<Self>, permission: GuildPermission, content: &Content) -> bool {
        Self::is_leaders(rank, content)
            || content.get::<Self>(rank).is_some_and(|it| it.may.contains(&permission))
    }

    /// Whether `rank` is the highest.
    pub fn is_leaders(rank: Id<Self>, content: &Content) -> bool {
        content.iter::<Self>().max_by_key(|it| it.1.level).is_some_and(|it| it.0 == rank)
    }

    /// The level of `rank`.
    pub fn level_of(rank: Id<Self>, content: &Content) -> u8 {
        content.get::<Self>(rank).map_or(0, |it| it.level)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_content::<GuildRank>("guild_ranks").declare_fields::<GuildRank>();
}
