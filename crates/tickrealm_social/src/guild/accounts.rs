//! Follows a member whose account is renamed or erased.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::{AccountErased, AccountRenamed};
use tickrealm_realm::prelude::*;

use super::{
    GuildRank, bank,
    members::end_guild,
    record::{Guild, GuildLink},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(rename).add_observer(erase);
}

/// The guild of `id`, if it has one, with that member's name changed.
fn renamed_in_guild(
    realm: &mut RealmTransaction,
    id: EntityUuid,
    name: &str,
) -> Verdict<Option<Guild>> {
    let Some(GuildLink(key)) = realm.get(&GuildLink::of_member(id))? else { return Ok(None) };
    let mut guild = realm.get::<Guild>(&key)?;
    for member in guild.iter_mut().flat_map(|it| &mut it.members).filter(|it| it.id == id) {
        bank::rename_member(
            realm,
            &key,
            &std::mem::replace(&mut member.name, name.to_owned()),
            name,
        )?;
    }
    Ok(guild)
}

fn rename(renamed: On<AccountRenamed>, mut commands: Commands) {
    let (id, name) = (renamed.account, renamed.name.clone());
    let task = RealmTask::new(move |realm| {
        renamed_in_guild(realm, id, &name)?.map_or(Ok(()), |mut it| it.save(realm))
    });
    commands.queue(move |world: &mut World| task.queue(world));
}

/// The member of highest rank takes a leader's place. A guild with no other member ends.
fn erase(erased: On<AccountErased>, mut commands: Commands, content: Res<Content>) {
    let (id, content) = (erased.0, content.clone());
    let task = RealmTask::new(move |realm| {
        let Some(mut guild) = renamed_in_guild(realm, id, "?")? else { return Ok(()) };
        guild.members.retain(|it| it.id != id);
        realm.remove::<GuildLink>(&GuildLink::of_member(id))?;
        let level =
            |member| guild.rank_of(member, &content).map(|it| GuildRank::level_of(it, &content));
        match guild.members.iter().rev().max_by_key(|it| level(it)).map(|it| it.id) {
            Some(heir) if guild.leader == id => Guild { leader: heir, ..guild }.save(realm),
            Some(_) => guild.save(realm),
            None => bank::discard(realm, &guild.key()).and_then(|()| end_guild(realm, guild)),
        }
    });
    commands.queue(move |world: &mut World| task.queue(world));
}
