//! How guilds are kept in the realm.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_realm::prelude::*;

use super::{GuildPermission, GuildRank};
use crate::players::{name_of, uuid_of};

/// The list of all guilds, in the order of their latest changes.
pub(super) const CHANGED: &str = "changed";

/// Its key is its case-folded name.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Guild {
    pub(super) name: String,
    pub(super) tag: String,
    pub(super) leader: EntityUuid,
    pub(super) members: Vec<Member>,
    /// Each with the time until which they may join.
    pub(super) invited: Vec<(EntityUuid, u64)>,
    /// The realm's number at its last change.
    pub(super) changed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) id: EntityUuid,
    pub(super) name: String,
    /// `None` is the lowest.
    pub(super) rank: Option<Id<GuildRank>>,
}

impl Stored for Guild {
    const KIND: &str = "social.guild";
}

impl Record for Guild {
    fn place(&self) -> Option<ListPlace> {
        Some(ListPlace { list: CHANGED.to_owned(), rank: self.changed.cast_signed(), tie: 0 })
    }
}

/// The key of a guild, under a member's id or under its case-folded tag.
#[derive(Serialize, Deserialize)]
pub(super) struct GuildLink(pub(super) String);

impl Stored for GuildLink {
    const KIND: &str = "social.guild_link";
}

impl Record for GuildLink {}

impl GuildLink {
    pub(super) fn of_member(id: EntityUuid) -> String {
        format!("member {}", id.0)
    }

    pub(super) fn of_tag(tag: &str) -> String {
        format!("tag {}", fold_name(tag))
    }
}

impl Guild {
    pub(super) fn key(&self) -> String {
        fold_name(&self.name)
    }

    pub(super) fn save(&mut self, realm: &mut RealmTransaction) -> Verdict {
        self.changed = realm.next_number();
        realm.put(&self.key(), self)
    }

    pub(super) fn member(&self, id: EntityUuid) -> Option<&Member> {
        self.members.iter().find(|it| it.id == id)
    }

    /// Content may have changed since the rank was given. Only the leader ever has the highest.
    pub(super) fn rank_of(&self, member: &Member, content: &Content) -> Option<Id<GuildRank>> {
        let all = GuildRank::all(content);
        let ((highest, lower), given) = (all.split_first()?, member.rank);
        let rank = if member.id == self.leader {
            highest
        } else {
            lower.iter().find(|it| Some(it.0) == given).or(lower.last())?
        };
        Some(rank.0)
    }
}

/// The player for whom a task runs.
#[derive(Clone)]
pub(super) struct Asker {
    pub(super) id: EntityUuid,
    pub(super) name: String,
    pub(super) content: Content,
}

impl Asker {
    pub(super) fn new(world: &World, player: Entity) -> Self {
        Self {
            id: uuid_of(world, player),
            name: name_of(world, player),
            content: world.resource::<Content>().clone(),
        }
    }

    /// Their guild, and their rank in it.
    pub(super) fn guild(&self, realm: &mut RealmTransaction) -> Verdict<(Guild, Id<GuildRank>)> {
        let link = realm.get::<GuildLink>(&GuildLink::of_member(self.id))?.ok_or_else(no_guild)?;
        let guild = realm.get::<Guild>(&link.0)?.ok_or_else(no_guild)?;
        let rank = guild
            .member(self.id)
            .and_then(|it| guild.rank_of(it, &self.content))
            .ok_or_else(no_guild)?;
        Ok((guild, rank))
    }

    /// The same, if that rank has `permission`.
    pub(super) fn guild_that_lets(
        &self,
        permission: GuildPermission,
        realm: &mut RealmTransaction,
    ) -> Verdict<(Guild, Id<GuildRank>)> {
        Some(self.guild(realm)?)
            .filter(|it| GuildRank::allows(it.1, permission, &self.content))
            .ok_or_else(too_low)
    }
}

pub(super) fn no_guild() -> Refusal {
    Refusal::new("You are not in a guild.")
}

pub(super) fn too_low() -> Refusal {
    Refusal::new("Your rank does not allow that.")
}
