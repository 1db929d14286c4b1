//! Founding and ending a guild, and changing who is in it.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_online::{WorldDirectory, check_not_muted};
use tickrealm_realm::prelude::*;

use super::{
    GuildPermission, GuildRank, GuildSettings, bank,
    news::News,
    record::{Asker, Guild, GuildLink, Member, too_low},
    roster,
};
use crate::players::{permit, tell};

const NAME_CHARS: RangeInclusive<usize> = 3..=24;
const TAG_CHARS: RangeInclusive<usize> = 2..=4;
const INVITATION_SECONDS: u64 = 600;
const RENEWAL_SECONDS: u64 = 60;
const MAX_INVITED: usize = 50;

fn is_word(text: &str, length: RangeInclusive<usize>, marks: &str) -> bool {
    // Some letters are blank.
    let is_letter = |it: char| {
        it.is_alphanumeric() && !matches!(it, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}')
    };
    length.contains(&text.chars().count())
        && fold_name(text).chars().count() <= 2 * length.end()
        && text.chars().all(|it| is_letter(it) || marks.contains(it))
}

fn check_has_no_guild(
    realm: &mut RealmTransaction,
    id: EntityUuid,
    refusal: &'static str,
) -> Verdict {
    realm
        .get::<GuildLink>(&GuildLink::of_member(id))?
        .map_or(Ok(()), |_| Err(Refusal::new(refusal)))
}

const IN_A_GUILD: &str = translatable("You are in a guild already.");

pub(super) fn found(world: &mut World, player: Entity, name: &str, tag: &str) -> Verdict {
    let (name, tag) =
        (name.split_whitespace().collect::<Vec<_>>().join(" "), tag.trim().to_owned());
    if !is_word(&name, NAME_CHARS, " -'") {
        return Err(Refusal::new("A guild's name must be 3 to 24 letters, digits and spaces."));
    } else if !is_word(&tag, TAG_CHARS, "") {
        return Err(Refusal::new("A guild's tag must be 2 to 4 letters or digits."));
    }
    check_not_muted(world.entity(player), *world.resource())?;
    permit(
        world,
        player,
        "guild.found",
        &EffectContext::default().with_text("guild", &name).with_text("tag", &tag),
    )?;
    let (asker, cost) = (Asker::new(world, player), world.resource::<GuildSettings>().cost);
    let task = RealmTask::new(move |realm| {
        check_has_no_guild(realm, asker.id, IN_A_GUILD)?;
        let mut guild = Guild {
            name: name.clone(),
            tag: tag.clone(),
            leader: asker.id,
            members: Vec::new(),
            invited: Vec::new(),
            changed: 0,
        };
        if realm.get::<Guild>(&guild.key())?.is_some() {
            return Err(Refusal::new("Another guild has that name."));
        } else if realm.get::<GuildLink>(&GuildLink::of_tag(&tag))?.is_some() {
            return Err(Refusal::new("Another guild has that tag."));
        }
        realm.put(&GuildLink::of_tag(&tag), &GuildLink(guild.key()))?;
        add_member(realm, &mut guild, &asker)?;
        let fee = std::mem::take(realm.carried());
        realm.post(asker.id, &News::Founded { guild: name.clone(), tag: tag.clone() }, fee)
    });
    task.because(Cause::new("guild fee")).start_with(world, player, |items| {
        cost.into_iter().map(|it| items.take(Inventory::of(player), it)).collect()
    })
}

fn add_member(realm: &mut RealmTransaction, guild: &mut Guild, asker: &Asker) -> Verdict {
    guild.members.push(Member { id: asker.id, name: asker.name.clone(), rank: None });
    realm.put(&GuildLink::of_member(asker.id), &GuildLink(guild.key()))?;
    guild.save(realm)
}

pub(super) fn invite(world: &mut World, player: Entity, name: String) -> Verdict {
    if world.resource::<WorldDirectory>().world_of(plain_text(&name, 64)?).is_none() {
        return Err(phrase!("{player} is not online.", player = name).into());
    }
    permit(world, player, "guild.invite", &EffectContext::default().with_text("player", &name))?;
    let asker = Asker::new(world, player);
    let task = RealmTask::new(move |realm| {
        let ((mut guild, _), (id, name), now) = (
            asker.guild_that_lets(GuildPermission::Invite, realm)?,
            realm.character(&name)?,
            realm.now(),
        );
        check_has_no_guild(realm, id, translatable("They are in a guild already."))?;
        // A player who has hopped no longer sees their invitation, so it can be renewed.
        guild.invited.retain(|it| {
            it.1 > now && (it.0 != id || it.1 + RENEWAL_SECONDS > now + INVITATION_SECONDS)
        });
        if guild.invited.iter().any(|it| it.0 == id) {
            return Err(Refusal::new("They have been invited already."));
        } else if guild.invited.len() >= MAX_INVITED {
            return Err(phrase!(
                "A guild has at most {limit} invitations open.",
                limit = MAX_INVITED
            )
            .into());
        }
        guild.invited.push((id, now + INVITATION_SECONDS));
        guild.save(realm)?;
        let news = News::Invited {
            guild: guild.name,
            from: asker.name.clone(),
            until: now + INVITATION_SECONDS,
        };
        realm.post(id, &news, default()).map(|()| name)
    });
    task.then(|world, player, name| {
        _ = player.map(|it| tell(world, it, phrase!("You invite {player}.", player = name)))
    })
    .start(world, player)
}

pub(super) fn join(world: &mut World, player: Entity, name: &str) -> Verdict {
    let key = fold_name(plain_text(name, *NAME_CHARS.end())?);
    permit(world, player, "guild.join", &EffectContext::default().with_text("guild", name))?;
    let (asker, size) = (Asker::new(world, player), world.resource::<GuildSettings>().size);
    let task = RealmTask::new(move |realm| {
        check_has_no_guild(realm, asker.id, IN_A_GUILD)?;
        let now = realm.now();
        let guild = realm
            .get::<Guild>(&key)?
            .filter(|it| it.invited.iter().any(|it| it.0 == asker.id && it.1 > now));
        let mut guild = guild.ok_or(Refusal::new("That invitation no longer stands."))?;
        if guild.members.len() >= size.into() {
            return Err(phrase!("A guild has at most {limit} members.", limit = size).into());
        }
        guild.invited.retain(|it| it.0 != asker.id);
        add_member(realm, &mut guild, &asker)?;
        realm.post(asker.id, &News::Joined(guild.name), default())
    });
    task.start(world, player)?;
    roster::drop_invitation(world, player, name).or(Ok(()))
}

fn remove_member(realm: &mut RealmTransaction, guild: &mut Guild, id: EntityUuid) -> Verdict {
    guild.members.retain(|it| it.id != id);
    realm.remove::<GuildLink>(&GuildLink::of_member(id))?;
    realm.post(id, &News::Left(guild.name.clone()), default())
}

pub(super) fn leave(world: &mut World, player: Entity) -> Verdict {
    let asker = Asker::new(world, player);
    let task = RealmTask::new(move |realm| match asker.guild(realm)?.0 {
        guild if guild.members.len() == 1 => end_guild(realm, guild),
        guild if guild.leader == asker.id => {
            Err(Refusal::new("Hand the guild to another member first."))
        }
        mut guild => remove_member(realm, &mut guild, asker.id).and_then(|()| guild.save(realm)),
    });
    task.start(world, player)
}

pub(super) fn disband(world: &mut World, player: Entity) -> Verdict {
    let asker = Asker::new(world, player);
    let task = RealmTask::new(move |realm| {
        let guild =
            Some(asker.guild(realm)?.0).filter(|it| it.leader == asker.id).ok_or_else(too_low)?;
        end_guild(realm, guild)
    });
    task.start(world, player)
}

pub(super) fn end_guild(realm: &mut RealmTransaction, mut guild: Guild) -> Verdict {
    bank::close(realm, &guild.key())?;
    guild.members.clone().into_iter().try_for_each(|it| remove_member(realm, &mut guild, it.id))?;
    realm.remove::<GuildLink>(&GuildLink::of_tag(&guild.tag))?;
    realm.remove::<Guild>(&guild.key())
}

/// The member called `name`, whose rank must be below `own`.
fn junior(guild: &Guild, name: &str, own: Id<GuildRank>, content: &Content) -> Verdict<EntityUuid> {
    let member = guild
        .members
        .iter()
        .find(|it| fold_name(&it.name) == fold_name(name))
        .ok_or(Refusal::new("They are not in your guild."))?;
    let is_below = guild
        .rank_of(member, content)
        .is_some_and(|it| GuildRank::level_of(it, content) < GuildRank::level_of(own, content));
    is_below.then_some(member.id).ok_or_else(too_low)
}

pub(super) fn kick(world: &mut World, player: Entity, name: String) -> Verdict {
    let (asker, name) = (Asker::new(world, player), plain_text(&name, 64)?.to_owned());
    let task = RealmTask::new(move |realm| {
        let (mut guild, own) = asker.guild_that_lets(GuildPermission::Kick, realm)?;
        let id = junior(&guild, &name, own, &asker.content)?;
        remove_member(realm, &mut guild, id).and_then(|()| guild.save(realm))
    });
    task.start(world, player)
}

pub(super) fn set_rank(
    world: &mut World,
    player: Entity,
    name: String,
    rank: Id<GuildRank>,
) -> Verdict {
    let (asker, name) = (Asker::new(world, player), plain_text(&name, 64)?.to_owned());
    let &GuildRank { level, most, .. } =
        asker.content.get(rank).ok_or_else(Refusal::unavailable)?;
    let task = RealmTask::new(move |realm| {
        let ((mut guild, own), content) =
            (asker.guild_that_lets(GuildPermission::Promote, realm)?, &asker.content);
        let id = junior(&guild, &name, own, content)?;
        let holders = guild
            .members
            .iter()
            .filter(|it| it.id != id && guild.rank_of(it, content) == Some(rank))
            .count();
        let (changed, rank_given) = if guild.leader == asker.id && rank == own {
            guild.leader = id;
            (asker.id, GuildRank::all(content).get(1).map(|it| it.0))
        } else if level >= GuildRank::level_of(own, content) {
            return Err(too_low());
        } else if let Some(most) = most.filter(|&most| holders >= most.into()) {
            return Err(phrase!("At most {limit} may have that rank.", limit = most).into());
        } else {
            (id, Some(rank))
        };
        guild.members.iter_mut().filter(|it| it.id == changed).for_each(|it| it.rank = rank_given);
        guild.save(realm)?;
        realm.post(id, &News::Ranked(rank), default())
    });
    task.start(world, player)
}
