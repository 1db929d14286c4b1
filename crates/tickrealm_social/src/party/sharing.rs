//! What members share: experience, loot and the credit for kills.

use bevy::{ecs::world::DeferredWorld, prelude::*};
use serde::Deserialize;
use tickrealm_combat::{DroppingLoot, HARM, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_skills::{EarningXp, prelude::*};
use tickrealm_story::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{InParty, Parties, PartySettings};
use crate::{Dueling, players::find};

/// Who gets what a mob drops for a member of a party.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Reflect)]
#[non_exhaustive]
pub enum LootRule {
    /// Whoever did the most damage.
    Killer,
    /// Each member in turn. This is the default.
    InTurn,
    /// One member, by chance.
    Random,
    /// Every member, from a roll of their own.
    Each,
}

pub(super) fn plugin(app: &mut App) {
    app.add_observer(share_xp)
        .add_observer(share_loot)
        .add_observer(share_kill)
        .declare_guard("party.friendly_fire", spare_members);
}

/// `player`, and the living members of their party who are in range.
pub(super) fn sharers(world: &World, player: Entity) -> Vec<Entity> {
    let (range, here) =
        (world.resource::<PartySettings>().range.into(), area_of(world.entity(player)));
    let is_near = |member: EntityRef| {
        !member.get().is_some_and(Health::is_dead)
            && here.zip(area_of(member)).is_some_and(|(here, there)| here.distance(there) <= range)
    };
    let mut members = InParty::members(world, player);
    members.retain(|&it| it == player || is_near(world.entity(it)));
    if members.is_empty() { vec![player] } else { members }
}

fn share_xp(mut earning: On<EarningXp>, world: &World, mut commands: Commands) {
    let EarningXp { entity, source, skill, xp, .. } = *earning;
    if world.get::<InParty>(entity).is_none() || world.get::<Dueling>(entity).is_some() {
        return;
    }
    let (settings, members) = (world.resource::<PartySettings>(), sharers(world, entity));
    if !settings.xp_from.contains(&source) {
        return;
    }
    let (earned, others) = (u64::from(xp.in_tenths()), members.len() as u64 - 1);
    let pooled = earned * u64::from(settings.xp_share) / 100;
    let grown = pooled * (100 + others * u64::from(settings.xp_bonus)) / 100;
    let (share, tenths) =
        (grown / (others + 1), |it: u64| Xp::tenths(it.try_into().unwrap_or(u32::MAX)));
    // The earner gets what cannot be split.
    earning.xp = tenths(earned - pooled + grown - share * others);
    for member in members.into_iter().filter(|&it| it != entity) {
        commands
            .entity(member)
            .queue_silenced(move |mut it: EntityWorldMut| it.train(skill, tenths(share)));
    }
}

fn share_loot(mut loot: On<DroppingLoot>, mut world: DeferredWorld) {
    let [Some(killer)] = loot.owners[..] else { return };
    let Some((killer, &InParty(number))) =
        find(&world, killer).and_then(|it| Some((it, world.get(it)?)))
    else {
        return;
    };
    let members: Vec<_> =
        sharers(&world, killer).into_iter().map(|it| Some(EntityId::of(&world, it))).collect();
    let chosen = match world.resource::<PartySettings>().loot {
        LootRule::Killer => return,
        LootRule::Each => return loot.owners = members,
        LootRule::Random => {
            world.resource_mut::<Random>().stream("social.loot").roll(0..=members.len() as u32 - 1)
                as usize
        }
        LootRule::InTurn => {
            let mut parties = world.resource_mut::<Parties>();
            let turns = &mut parties.all.entry(number).or_default().turns;
            std::mem::replace(turns, *turns + 1) % members.len()
        }
    };
    loot.owners = vec![members[chosen]];
}

fn share_kill(death: On<Died>, mut world: DeferredWorld) {
    let killer = death.killer.filter(|&it| {
        world.get::<InParty>(it).is_some() && world.resource::<PartySettings>().shares_kills
    });
    let Some((killer, &FromBlueprint(fallen))) = killer.zip(world.get(death.entity)) else {
        return;
    };
    let others = sharers(&world, killer).into_iter().filter(|&it| it != killer);
    let (others, victim): (Vec<_>, _) =
        (others.map(|it| EntityId::of(&world, it)).collect(), EntityId::of(&world, death.entity));
    if let Some(mut happenings) = world.get_resource_mut::<Happenings>() {
        others.into_iter().for_each(|it| {
            happenings.report_with(it, Happening::Kill(fallen), EffectContext::targeting(victim))
        });
    }
}

fn spare_members(world: &World, deed: GuardContext) -> Verdict {
    let party_of = |it| world.get::<InParty>(it).filter(|_| world.get::<Dueling>(it).is_none());
    let are_together = |target| {
        deed.name == HARM
            && target != deed.actor
            && party_of(deed.actor).is_some_and(|own| party_of(target) == Some(own))
    };
    match deed.target.is_some_and(are_together) && !world.resource::<PartySettings>().friendly_fire
    {
        true => Err(Refusal::new("They are in your party.")),
        false => Ok(()),
    }
}
