//! Who is in a party: inviting, joining, leaving, kicking and leading.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::Allies;
use tickrealm_content::prelude::*;
use tickrealm_core::{IgnoreList, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{InParty, Parties, PartySettings, PartyView, no_party};
use crate::players::{about, all_with, announce, name_of, other_than, permit, tell};

const MAX_INVITATIONS: usize = 5;

/// Action: something done about a party. Each names a player in the same world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PartyAction {
    /// Invites them. A player with no party gets one when the first accepts.
    Invite(String),
    /// Accepts their invitation.
    Accept(String),
    /// Turns it down.
    Decline(String),
    /// Leaves the party. If its leader does, the oldest member leads.
    Leave,
    /// The leader puts them out.
    Kick(String),
    /// The leader makes them the leader.
    Promote(String),
}

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Invitations(Vec<Invitation>);

struct Invitation {
    from: String,
    until: u64,
    /// One that was turned down stays until its end, so that it cannot be made again and again.
    is_shown: bool,
}

pub(super) fn plugin(app: &mut App) {
    let verb = Verb::new("social.invite", "Invites another player to a party.", |it| {
        let is_member = |view: &PartyView| {
            view.members.iter().any(|member| Some(&member.id) == it.target.get())
        };
        (it.target.contains::<Player>() && !is_member(it.actor.get()?))
            .then_some(translatable_verb("Invite to party"))
    });
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.show_invitations",
        "Shows invitations to parties, until they end.",
    );
    app.declare_action(
        "social.party",
        "Invites to a party, or joins, leaves or leads one.",
        handle,
    )
    .declare_verb(
        verb.priority(Verb::MENU_ONLY + 1).reach(|_| Reach::Within(15)),
        |In(it): In<Attempt>, world: &mut World| {
            invite(world, it.actor, it.target).map(|()| Progress::Done)
        },
    )
    .declare_guarded(&["party.invite", "party.join"])
    // Event `party_join`: the subject joined a party, or became the leader of a new one. The target is who invited
    //   them, or for a new leader, the first guest.
    .declare_event("party_join", &[])
    // Event `party_leave`: the subject left a party, was kicked, or logged out.
    .declare_event("party_leave", &[])
    .declare_system(spec.skip_when_empty::<With<Invitations>>(), show_invitations)
    .add_observer(
        |departure: On<Add, Departing>,
         mut commands: Commands,
         members: Query<(), With<InParty>>| {
            let player = departure.entity;
            if members.contains(player) {
                commands.queue(move |world: &mut World| _ = leave(world, player));
            }
        },
    );
}

fn handle(
    In(Request { player, action, .. }): In<Request<PartyAction>>,
    world: &mut World,
) -> Verdict {
    match action {
        PartyAction::Invite(name) => invite(world, player, other_than(world, player, &name)?),
        PartyAction::Accept(name) => join(world, player, other_than(world, player, &name)?),
        PartyAction::Decline(name) => {
            let all = world.get_mut::<Invitations>(player).ok_or_else(no_invitation)?.into_inner();
            let invitation = all.0.iter_mut().find(|it| fold_name(&it.from) == fold_name(&name));
            invitation.map(|it| it.is_shown = false).ok_or_else(no_invitation)
        }
        PartyAction::Leave => leave(world, player),
        PartyAction::Kick(name) => leave(world, led_by(world, player, &name)?),
        PartyAction::Promote(name) => {
            let (leader, &InParty(number)) =
                (led_by(world, player, &name)?, world.get(player).ok_or_else(no_party)?);
            let id = EntityId::of(world, leader);
            world
                .resource_mut::<Parties>()
                .all
                .entry(number)
                .or_default()
                .members
                .sort_by_key(|&it| it != id);
            tell_all(
                world,
                leader,
                &phrase!("{player} now leads the party.", player = name_of(world, leader)),
            );
            Ok(())
        }
    }
}

fn no_invitation() -> Refusal {
    Refusal::new("That invitation no longer stands.")
}

fn check_leads(world: &World, player: Entity) -> Verdict {
    let leads = InParty::members(world, player).first().is_none_or(|&it| it == player);
    leads.then_some(()).ok_or(Refusal::new("Only the leader can do that."))
}

/// The member called `name` of the party that `leader` leads.
fn led_by(world: &World, leader: Entity, name: &str) -> Verdict<Entity> {
    check_leads(world, leader)?;
    let member = Some(other_than(world, leader, name)?)
        .filter(|it| InParty::members(world, leader).contains(it));
    member.ok_or(Refusal::new("They are not in your party."))
}

/// One whom all others have left stays in the party, and so keeps its dungeon, but is free to join another.
fn has_company(world: &World, player: Entity) -> bool {
    InParty::members(world, player).len() > 1
}

fn check_has_room(world: &World, leader: Entity) -> Verdict {
    let settings = world.resource::<PartySettings>();
    if !settings.enabled {
        return Err(Refusal::unavailable());
    }
    let has_room = InParty::members(world, leader).len() < settings.size.into();
    has_room.then_some(()).ok_or_else(|| {
        phrase!("A party has at most {limit} members.", limit = settings.size).into()
    })
}

fn invite(world: &mut World, leader: Entity, guest: Entity) -> Verdict {
    check_leads(world, leader)?;
    check_has_room(world, leader)?;
    if has_company(world, guest) {
        return Err(Refusal::new("They are in a party already."));
    }
    permit(world, leader, "party.invite", &about(world, guest))?;
    let (from, until) = (
        name_of(world, leader),
        world.resource::<CurrentTick>().after(world.resource::<PartySettings>().invitation_ticks),
    );
    let standing = world.get::<Invitations>(guest).map_or(&[][..], |it| &it.0);
    let is_new = standing.iter().all(|it| it.from != from);
    if is_new && standing.len() >= MAX_INVITATIONS {
        return Err(Refusal::new("They are busy."));
    }
    // The leader is not told that they are ignored.
    if is_new && !IgnoreList::holds(world.entity(guest), world.entity(leader)) {
        tell(world, guest, phrase!("{player} invites you to a party.", player = &from));
        world.entity_mut(guest).entry::<Invitations>().or_default().get_mut().0.push(Invitation {
            from,
            until,
            is_shown: true,
        });
    }
    tell(world, leader, phrase!("You invite {player}.", player = name_of(world, guest)));
    Ok(())
}

fn join(world: &mut World, guest: Entity, leader: Entity) -> Verdict {
    let is_invited = |all: &Invitations| all.0.iter().any(|it| it.from == name_of(world, leader));
    if !world.get(guest).is_some_and(is_invited) || check_leads(world, leader).is_err() {
        return Err(no_invitation());
    } else if has_company(world, guest) {
        return Err(Refusal::new("You are in a party already."));
    }
    check_has_room(world, leader)?;
    permit(world, guest, "party.join", &about(world, leader))?;
    if world.get::<InParty>(guest).is_some() {
        leave(world, guest)?;
    }
    let number = world.get::<InParty>(leader).map(|it| it.0).unwrap_or_else(|| {
        let mut parties = world.resource_mut::<Parties>();
        parties.formed += 1;
        let number = parties.formed;
        add_member(world, number, leader, guest);
        number
    });
    add_member(world, number, guest, leader);
    tell_all(
        world,
        guest,
        &phrase!("{player} has joined the party.", player = name_of(world, guest)),
    );
    Ok(())
}

fn add_member(world: &mut World, number: u64, player: Entity, other: Entity) {
    let id = EntityId::of(world, player);
    world.resource_mut::<Parties>().all.entry(number).or_default().members.push(id);
    world.entity_mut(player).insert((InParty(number), Allies(number), Invitations::default()));
    announce(world, player, "party_join", about(world, other));
}

fn leave(world: &mut World, player: Entity) -> Verdict {
    let (&InParty(number), id) =
        (world.get(player).ok_or_else(no_party)?, EntityId::of(world, player));
    tell_all(
        world,
        player,
        &phrase!("{player} has left the party.", player = name_of(world, player)),
    );
    let mut parties = world.resource_mut::<Parties>();
    let members = &mut parties.all.entry(number).or_default().members;
    members.retain(|&it| it != id);
    if members.is_empty() {
        parties.all.remove(&number);
    }
    world.entity_mut(player).remove::<(InParty, Allies)>();
    world.get_mut::<PartyView>(player).into_iter().for_each(|mut it| it.members.clear());
    announce(world, player, "party_leave", default());
    Ok(())
}

fn tell_all(world: &mut World, member: Entity, text: &Phrase) {
    InParty::members(world, member).into_iter().for_each(|it| tell(world, it, text));
}

fn show_invitations(world: &mut World) {
    let now = world.resource::<CurrentTick>().0;
    for player in all_with::<Invitations>(world) {
        let mut player = world.entity_mut(player);
        let Some(mut all) = player.get_mut::<Invitations>() else { continue };
        all.0.retain(|it| it.until > now);
        let (shown, is_empty) = (
            all.0.iter().filter(|it| it.is_shown).map(|it| it.from.clone()).collect(),
            all.0.is_empty(),
        );
        if let Some(view) = player.get_mut::<PartyView>() {
            view.map_unchanged(|it| &mut it.invitations).set_if_neq(shown);
        }
        if is_empty {
            player.remove::<Invitations>();
        }
    }
}
