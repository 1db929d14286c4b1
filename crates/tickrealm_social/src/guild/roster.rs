//! A world's copies of the guilds that have members in it, from which it shows rosters and tags and passes on chat.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::{LoggedIn, WorldDirectory, prelude::*};
use tickrealm_realm::prelude::*;

use super::{
    GuildRank, GuildSettings,
    record::{CHANGED, Guild, Member, no_guild},
};
use crate::players::{all_with, offer_view, show};

/// How often rosters take in who is online.
const PRESENCE_TICKS: u64 = 10;
const PAGE: u32 = 50;
const MAX_INVITATIONS: usize = 5;

/// What a player is shown of guilds. Every player has one, if the game has guilds.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct GuildView {
    /// Their guild.
    pub guild: Option<GuildRoster>,
    /// The latest invitations that they have had.
    pub invitations: Vec<GuildInvitation>,
}

/// A guild, as its members see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct GuildRoster {
    /// Its name.
    pub name: String,
    /// Its tag.
    pub tag: String,
    /// Its members, highest first.
    pub members: Vec<RosterEntry>,
}

/// One member of a guild.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct RosterEntry {
    /// Their name.
    pub name: String,
    /// Their rank.
    pub rank: Id<GuildRank>,
    /// The world that they are in, if they are online.
    pub world: Option<String>,
}

/// An invitation to a guild.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct GuildInvitation {
    /// The guild's name.
    pub guild: String,
    /// Who invited.
    pub from: String,
    /// When it ends, in seconds since 1970.
    pub until: u64,
}

/// The tag of a player's guild, which everyone sees by their name.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct GuildTag(pub String);

/// The guild that a player was last told they are in. It says which one to fetch, and gives no rights.
#[derive(Component, Serialize, Deserialize)]
struct InGuild {
    key: String,
    name: String,
}

#[derive(Resource, Default)]
struct Guilds {
    /// `None` while it is being fetched, or if it is gone.
    known: BTreeMap<String, Option<Guild>>,
    /// It has all the changes up to this number.
    seen: u64,
    /// The realm's counter when changes were last asked for.
    asked_at: u64,
    is_stale: bool,
}

#[derive(Serialize, Deserialize)]
struct GuildLine(String, ChatLine);

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.show_guilds",
        "Keeps rosters and tags up to date.",
    );
    offer_view::<GuildView>(app, "social.offer_guilds", |world| {
        world.resource::<GuildSettings>().enabled
            && world.resource::<Content>().iter::<GuildRank>().next().is_some()
    });
    app.init_resource::<Guilds>()
        .declare_state::<InGuild>("social.in_guild")
        .exempt_from_rollback("social.in_guild")
        .replicate::<GuildView>("social.guild", Audience::Owner)
        .replicate::<GuildTag>("social.guild_tag", Audience::Everyone)
        .declare_world_message::<GuildLine>("social.guild_line")
        .declare_chat_group("guild", translatable("Guild"), pass_on)
        // Term `guild`: the name of the subject's guild, or `nothing`.
        .declare_term(
            "guild",
            Term::new(|it| it.subject().get().map(|it: &InGuild| it.name.clone())),
        )
        // Term `guild_rank`: the `level` of the subject's rank in their guild, or `nothing`. It is known only a few
        //   ticks after a player logs in, founds or joins, so a trigger on those events cannot rely on it.
        .declare_term("guild_rank", Term::new(rank_level))
        .declare_system(spec.skip_when_empty::<With<GuildView>>(), keep_up)
        .add_observer(hear_line)
        .add_observer(
            |login: On<Add, LoggedIn>,
             members: Query<(), With<InGuild>>,
             mut guilds: ResMut<Guilds>| {
                guilds.is_stale |= members.contains(login.entity)
            },
        );
}

fn membership<'a>(world: &'a World, player: EntityRef) -> Option<(&'a Guild, &'a Member)> {
    let guild = world.resource::<Guilds>().known.get(&player.get::<InGuild>()?.key)?.as_ref()?;
    Some((guild, guild.member(*player.get()?)?))
}

fn rank_level(scope: &Scope) -> Option<u8> {
    let (guild, member) = membership(scope.world(), scope.subject())?;
    Some(GuildRank::level_of(guild.rank_of(member, scope.content())?, scope.content()))
}

pub(super) fn set_guild(world: &mut World, player: Entity, name: Option<&str>) {
    world.resource_mut::<Guilds>().is_stale = true;
    let mut player = world.entity_mut(player);
    player.get_mut::<GuildView>().into_iter().for_each(|mut it| *it = default());
    player.remove::<(InGuild, GuildTag)>();
    name.inspect(|it| _ = player.insert(InGuild { key: fold_name(it), name: it.to_string() }));
}

pub(super) fn add_invitation(world: &mut World, player: Entity, invitation: GuildInvitation) {
    if let Some(mut view) = world.get_mut::<GuildView>(player) {
        view.invitations.insert(0, invitation);
        view.invitations.truncate(MAX_INVITATIONS);
    }
}

pub(super) fn drop_invitation(world: &mut World, player: Entity, guild: &str) -> Verdict {
    let at = world.get::<GuildView>(player).and_then(|it| {
        it.invitations.iter().position(|it| fold_name(&it.guild) == fold_name(guild))
    });
    let (at, mut view) = at
        .zip(world.get_mut::<GuildView>(player))
        .ok_or(Refusal::new("That invitation no longer stands."))?;
    view.invitations.remove(at);
    Ok(())
}

fn pass_on(world: &mut World, speaker: Entity, line: ChatLine) -> Verdict {
    let key = membership(world, world.entity(speaker)).ok_or_else(no_guild)?.0.key();
    world.resource_mut::<WorldBus>().send_to_realm(&GuildLine(key, line))
}

fn hear_line(
    heard: On<FromWorldBus<GuildLine>>,
    mut outbox: ResMut<Outbox>,
    members: Query<&InGuild>,
    guilds: Res<Guilds>,
    index: Res<EntityIndex>,
) {
    let GuildLine(key, line) = &heard.message;
    let here = guilds
        .known
        .get(key)
        .into_iter()
        .flatten()
        .flat_map(|it| &it.members)
        .filter_map(|it| index.by_uuid(it.id));
    here.filter(|&it| members.get(it).is_ok_and(|it| it.key == *key))
        .for_each(|member| line.send_to(member, &mut outbox));
}

fn keep_up(world: &mut World) {
    fetch_changes(world);
    let is_due = world.resource::<CurrentTick>().0.is_multiple_of(PRESENCE_TICKS);
    if !std::mem::take(&mut world.resource_mut::<Guilds>().is_stale) && !is_due {
        return;
    }
    let mut by_guild = BTreeMap::<_, Vec<_>>::new();
    for player in all_with::<InGuild>(world) {
        by_guild
            .entry(world.get::<InGuild>(player).map(|it| it.key.clone()).unwrap_or_default())
            .or_default()
            .push(player);
    }
    world.resource_mut::<Guilds>().known.retain(|key, _| by_guild.contains_key(key));
    for (key, players) in by_guild {
        match world.resource::<Guilds>().known.get(&key) {
            Some(guild) => {
                show_guild(world, guild.as_ref().map(|it| roster_of(world, it)), &players)
            }
            None => fetch(world, key),
        }
    }
    let now = world.resource::<RealTime>().0;
    for mut view in world
        .query::<&mut GuildView>()
        .iter_mut(world)
        .filter(|it| it.invitations.iter().any(|it| it.until <= now))
    {
        view.invitations.retain(|it| it.until > now);
    }
}

fn roster_of(world: &World, guild: &Guild) -> GuildRoster {
    let (content, directory) = (world.resource::<Content>(), world.resource::<WorldDirectory>());
    let entry = |it: &Member| {
        Some(RosterEntry {
            name: it.name.clone(),
            rank: guild.rank_of(it, content)?,
            world: directory.world_of(&it.name).map(str::to_owned),
        })
    };
    let mut members: Vec<_> = guild.members.iter().filter_map(entry).collect();
    members.sort_by_key(|it| std::cmp::Reverse(GuildRank::level_of(it.rank, content)));
    GuildRoster { name: guild.name.clone(), tag: guild.tag.clone(), members }
}

fn show_guild(world: &mut World, roster: Option<GuildRoster>, players: &[Entity]) {
    for &player in players {
        let roster = roster.as_ref().filter(|_| membership(world, world.entity(player)).is_some());
        if let Some(mut view) =
            world.get_mut::<GuildView>(player).filter(|it| it.guild.as_ref() != roster)
        {
            view.guild = roster.cloned();
        }
        match roster {
            Some(roster) => show(world, player, GuildTag(roster.tag.clone())),
            None => _ = world.entity_mut(player).remove::<GuildTag>(),
        }
    }
}

fn take_in(world: &mut World, key: &str, guild: Option<Guild>) {
    let guilds = world.resource_mut::<Guilds>().into_inner();
    if let Some(known) = guilds.known.get_mut(key) {
        (*known, guilds.is_stale) = (guild, true);
    }
}

fn fetch(world: &mut World, key: String) {
    world.resource_mut::<Guilds>().known.insert(key.clone(), None);
    let task = RealmTask::new(move |realm| Ok((key.clone(), realm.get::<Guild>(&key)?)));
    task.then(|world, _, (key, guild)| take_in(world, &key, guild)).queue(world);
}

fn fetch_changes(world: &mut World) {
    let counter = world.resource::<Realm>().counter();
    let guilds = world.resource_mut::<Guilds>().into_inner();
    if guilds.known.is_empty() {
        guilds.seen = counter;
        return;
    } else if std::mem::replace(&mut guilds.asked_at, counter) == counter {
        return;
    }
    let after = guilds.seen.cast_signed();
    let task =
        RealmTask::new(move |realm| realm.list::<Guild>(CHANGED, after + 1..=i64::MAX, PAGE));
    let task = task.then(|world, _, changed| {
        let mut guilds = world.resource_mut::<Guilds>();
        guilds.seen = changed.iter().map(|it| it.1.changed).fold(guilds.seen, u64::max);
        if changed.len() == PAGE as usize {
            guilds.asked_at = 0;
        }
        changed.into_iter().for_each(|(key, guild)| take_in(world, &key, Some(guild)));
    });
    task.unhurried().queue(world);
}
