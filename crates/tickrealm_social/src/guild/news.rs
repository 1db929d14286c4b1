//! The parcels by which a player learns what has happened to them in a guild, wherever and whenever they play.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{Goods, prelude::*};
use tickrealm_online::prelude::*;
use tickrealm_realm::{hand_over, prelude::*};

use super::{GuildInvitation, GuildRank, roster};
use crate::players::{about_items, announce, tell};

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    /// It carries the fee, which is destroyed as it arrives.
    Founded {
        guild: String,
        tag: String,
    },
    Invited {
        guild: String,
        from: String,
        until: u64,
    },
    Joined(String),
    Left(String),
    Ranked(Id<GuildRank>),
    Deposited(Id<Item>, u32),
    Withdrew(Id<Item>, u32),
}

impl Stored for News {
    const KIND: &str = "social.guild_news";
}

impl Parcel for News {
    fn unpack(&self, items: &mut Transaction, recipient: Entity, goods: Vec<Goods>) -> Verdict {
        goods.into_iter().try_for_each(|goods| match self {
            Self::Founded { .. } => {
                items.destroy(Cause::new("guild fee"), goods);
                Ok(())
            }
            _ => hand_over(items, recipient, goods),
        })
    }

    fn arrive(self, world: &mut World, recipient: Option<Entity>) {
        let (Some(player), content) = (recipient, world.resource::<Content>().clone()) else {
            return;
        };
        let about = |name: &str| EffectContext::default().with_text("guild", name);
        match self {
            Self::Founded { guild: name, tag } => {
                roster::set_guild(world, player, Some(&name));
                tell(world, player, phrase!("You have founded the guild {guild}.", guild = &name));
                announce(world, player, "guild_found", about(&name).with_text("tag", &tag));
            }
            Self::Invited { guild, from, until } => {
                if until > world.resource::<RealTime>().0
                    && !world.get::<Contacts>(player).is_some_and(|it| it.ignores(&from))
                {
                    tell(
                        world,
                        player,
                        phrase!(
                            "{player} invites you to the guild {guild}.",
                            player = &from,
                            guild = &guild
                        ),
                    );
                    roster::add_invitation(world, player, GuildInvitation { guild, from, until });
                }
            }
            Self::Joined(name) => {
                roster::set_guild(world, player, Some(&name));
                tell(world, player, phrase!("You have joined the guild {guild}.", guild = &name));
                announce(world, player, "guild_join", about(&name));
            }
            Self::Left(name) => {
                roster::set_guild(world, player, None);
                tell(
                    world,
                    player,
                    phrase!("You are no longer in the guild {guild}.", guild = &name),
                );
                announce(world, player, "guild_leave", about(&name));
            }
            Self::Ranked(rank) => {
                let name = content.get::<GuildRank>(rank).map_or("", |it| &it.name);
                tell(
                    world,
                    player,
                    phrase!("Your rank in the guild is now {rank}.", rank = phrase!(name)),
                );
            }
            Self::Deposited(item, count) => {
                announce(world, player, "guild_deposit", about_items(&content, item, count))
            }
            Self::Withdrew(item, count) => {
                announce(world, player, "guild_withdraw", about_items(&content, item, count))
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_parcel::<News>()
        // Event `guild_found`: the subject founded a guild. `guild` is its name, and `tag` its tag.
        .declare_event("guild_found", &["guild", "tag"])
        // Event `guild_join`: the subject accepted an invitation to a guild. `guild` is its name.
        .declare_event("guild_join", &["guild"])
        // Event `guild_leave`: the subject left a guild, was kicked, or had their guild disbanded. `guild` is its name.
        .declare_event("guild_leave", &["guild"])
        // Event `guild_deposit`: the subject moved items into their guild's bank.
        .declare_event("guild_deposit", &["item", "count"])
        // Event `guild_withdraw`: the subject moved items out of their guild's bank.
        .declare_event("guild_withdraw", &["item", "count"]);
}
