//! Parties: small groups of players in one world. They are not saved, and a player who logs out leaves theirs.

mod members;
mod sharing;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::prelude::*;

pub use self::{members::PartyAction, sharing::LootRule};
use crate::players::{find, offer_view};

/// The rules of parties.
#[derive(Resource, Clone, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PartySettings {
    /// Whether the game has parties. Default false.
    pub enabled: bool,
    /// The most members in a party. Default 5.
    pub size: u8,
    /// How long an invitation can be accepted. Default 100.
    pub invitation_ticks: u32,
    /// Members share only with members who are alive, on the same floor and within this many tiles. Default 30.
    pub range: u16,
    /// The kinds of work whose experience is shared. Without this, it is `[Combat]`. `GiveXp` is never shared.
    pub xp_from: Vec<XpSource>,
    /// The percentage of that experience which is split evenly. The earner gets a share too, and keeps the rest.
    /// Default 100.
    pub xp_share: u8,
    /// The percentage by which the split experience grows for each other member who shares. Default 0.
    pub xp_bonus: u8,
    /// Who gets what a mob drops.
    pub loot: LootRule,
    /// Whether the happening `Kill` counts for all members who share, in quests and triggers. Default true.
    pub shares_kills: bool,
    /// Whether members can hurt each other where players may fight. They always can in a duel. Default false.
    pub friendly_fire: bool,
}

impl Default for PartySettings {
    fn default() -> Self {
        Self {
            enabled: false,
            size: 5,
            invitation_ticks: 100,
            range: 30,
            xp_from: vec![XpSource::Combat],
            xp_share: 100,
            xp_bonus: 0,
            loot: LootRule::InTurn,
            shares_kills: true,
            friendly_fire: false,
        }
    }
}

impl Settings for PartySettings {
    fn check(&self, check: &mut Check) {
        check.within("size", self.size, 2..=20);
        check.at_least("invitation_ticks", self.invitation_ticks, 1);
        check.within("xp_share", self.xp_share, 0..=100);
    }
}

/// On a server, the number of the party that a player is in.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct InParty(pub u64);

impl InParty {
    /// The members of the party of `player`, with its leader first. Without a party, there are none.
    pub fn members(world: &World, player: Entity) -> Vec<Entity> {
        let party =
            world.get::<Self>(player).and_then(|it| world.resource::<Parties>().all.get(&it.0));
        party.into_iter().flat_map(|it| &it.members).filter_map(|&id| find(world, id)).collect()
    }
}

#[derive(Resource, Default)]
struct Parties {
    all: BTreeMap<u64, Party>,
    formed: u64,
}

#[derive(Default)]
struct Party {
    /// The first one leads.
    members: Vec<EntityId>,
    /// How often loot has been given in turn.
    turns: usize,
}

/// What a player is shown of their party. Every player has one, if the game has parties.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct PartyView {
    /// The leader first. It is empty without a party.
    pub members: Vec<PartyMember>,
    /// The names of those who have invited the player.
    pub invitations: Vec<String>,
}

/// One member of a party.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct PartyMember {
    /// Their character.
    pub id: EntityId,
    /// Their name.
    pub name: String,
    /// Their health.
    pub health: Health,
    /// Where they are.
    pub at: Tile,
}

/// Effect: carries out a list for the subject, and for each member of their party who is near enough to share with
/// them, as in `OnParty([Heal(10)])`.
#[derive(Deserialize)]
#[serde(transparent)]
struct OnParty(Effects);

impl Effect for OnParty {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then_for_each(sharing::sharers(plan.world(), plan.subject().id()), &self.0);
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.show_parties",
        "Shows members each other's health and place.",
    );
    offer_view::<PartyView>(app, "social.offer_parties", |world| {
        world.resource::<PartySettings>().enabled
    });
    app.init_resource::<Parties>()
        .declare_settings::<PartySettings>("parties")
        .replicate::<PartyView>("social.party", Audience::Owner)
        .declare_chat_group("party", translatable("Party"), pass_on)
        .declare_effect::<OnParty>("OnParty")
        // Term `party`: a text that is the same for all members of the subject's party, or `nothing` without a party.
        .declare_term(
            "party",
            Term::new(|it| it.subject().get().map(|it: &InParty| format!("party {}", it.0))),
        )
        // Term `party_size`: the number of members in the subject's party, or 0 without a party.
        .declare_term(
            "party_size",
            Term::new(|it| InParty::members(it.world(), it.subject().id()).len()),
        )
        // Term `leads_party`: whether the subject is the leader of a party.
        .declare_term(
            "leads_party",
            Term::new(|it| {
                InParty::members(it.world(), it.subject().id()).first() == Some(&it.subject().id())
            }),
        )
        .declare_system(spec.priority(100).skip_when_empty::<With<InParty>>(), show_parties)
        .add_plugins((members::plugin, sharing::plugin));
}

fn no_party() -> Refusal {
    Refusal::new("You are not in a party.")
}

fn pass_on(world: &mut World, speaker: Entity, line: ChatLine) -> Verdict {
    world.get::<InParty>(speaker).ok_or_else(no_party)?;
    InParty::members(world, speaker)
        .into_iter()
        .for_each(|member| line.send_to(member, &mut world.resource_mut()));
    Ok(())
}

fn show_parties(
    mut views: Query<&mut PartyView>,
    players: Query<(Option<&Name>, Option<&Health>, Option<&Position>)>,
    (parties, index): (Res<Parties>, Res<EntityIndex>),
) {
    let describe = |&id: &EntityId| {
        let (name, health, at) = players.get(index.get(id)?).ok()?;
        Some(PartyMember {
            id,
            name: name.map(Name::to_string).unwrap_or_default(),
            health: health.copied().unwrap_or_default(),
            at: at.map_or(default(), |it| it.tile()),
        })
    };
    for party in parties.all.values() {
        let members: Vec<_> = party.members.iter().filter_map(describe).collect();
        let mut views = views.iter_many_mut(members.iter().filter_map(|it| index.get(it.id)));
        while let Some(mut view) = views.fetch_next() {
            if view.members != members {
                view.members.clone_from(&members);
            }
        }
    }
}
