//! Going into houses, and who may stay.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{IgnoreList, prelude::*};
use tickrealm_online::prelude::*;
use tickrealm_realm::{EnteredInstance, InstanceClosing, LeftInstance, prelude::*};
use tickrealm_tiles::MOVE;

use super::{House, HouseAccess, HouseSettings, HouseView, furniture};
use crate::players::{about, announce, find, name_of, permit, tell, uuid_of};

/// The owner of each house that is open.
#[derive(Resource, Default)]
struct OpenHouses(BTreeMap<InstanceId, EntityId>);

/// Effect: takes the subject to their own house from anywhere, even out of a fight. No veto stops it. It refuses if the
/// subject is no player, or the game has no houses.
#[derive(Deserialize)]
struct EnterHouse;

impl Effect for EnterHouse {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (world, player) = (plan.world(), plan.subject().id());
        let template = world
            .resource::<HouseSettings>()
            .instance
            .filter(|_| plan.subject().contains::<HouseView>());
        Instances::check_open(
            world,
            template.ok_or_else(Refusal::unavailable)?,
            &owner_of(world, player),
        )?;
        plan.then(move |it| _ = it.world_scope(|world| enter(world, player, player)));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.keep_houses",
        "Puts out the guests who may no longer stay.",
    );
    app.init_resource::<OpenHouses>()
        .declare_effect::<EnterHouse>("EnterHouse")
        .declare_guarded(&["house.enter"])
        // Event `house_enter`: the subject came into a house. The target is its owner.
        .declare_event("house_enter", &[])
        .declare_system(spec.priority(20), put_out_guests)
        .add_observer(show_host)
        .add_observer(|it: On<InstanceClosing>, mut open: ResMut<OpenHouses>| {
            _ = open.0.remove(&it.0)
        })
        .add_observer(|it: On<LeftInstance>, mut views: Query<&mut HouseView>| {
            _ = views.get_mut(it.entity).map(|mut it| it.set_if_neq(default()))
        })
        .add_observer(close_with_owner);
}

fn owner_of(world: &World, host: Entity) -> InstanceOwner {
    InstanceOwner::Group(format!("social.house {}", uuid_of(world, host).0))
}

fn admits(world: &World, host: Entity, guest: Entity) -> bool {
    let (name, house) = (fold_name(&name_of(world, guest)), world.get::<House>(host));
    let is_listed = || house.is_some_and(|it| it.guests.iter().any(|it| fold_name(it) == name));
    let is_friend = || {
        world.get::<Contacts>(host).is_some_and(|it| it.friends().any(|it| fold_name(it) == name))
    };
    let is_welcome = match house.map(|it| it.access).unwrap_or_default() {
        HouseAccess::Nobody => false,
        HouseAccess::Guests => is_listed(),
        HouseAccess::Friends => is_listed() || is_friend(),
        HouseAccess::Everyone => true,
    };
    is_welcome && !IgnoreList::holds(world.entity(host), world.entity(guest))
}

/// Takes `player` to the house of `host`, if the rules let them.
pub(super) fn go(world: &mut World, player: Entity, host: Entity) -> Verdict {
    let (visitor, settings, all) =
        (world.entity(player), world.resource::<HouseSettings>(), world.resource::<Instances>());
    let is_in_a_house = visitor.get::<HouseView>().is_some_and(|it| it.host.is_some());
    let house = settings.instance.and_then(|it| all.get(all.find(it, &owner_of(world, host))?));
    let guests =
        house.map_or(0, |it| it.visitors().filter(|&it| it != EntityId::of(world, host)).count());
    if visitor.contains::<InCombat>() {
        return Err(Refusal::new("You cannot leave in the middle of a fight."));
    } else if !is_in_a_house
        && (visitor.contains::<InInstance>()
            || CombatZone::around(visitor, world.resource()).player_combat)
    {
        return Err(Refusal::new("You cannot get to a house from here."));
    } else if player != host && !admits(world, host, player) {
        return Err(phrase!("{player} has not let you in.", player = name_of(world, host)).into());
    } else if player != host && guests >= settings.guests.into() {
        return Err(Refusal::new("That house is full."));
    }
    GuardContext::new(player, MOVE).check(world)?;
    permit(world, player, "house.enter", &about(world, host))?;
    enter(world, player, host)
}

fn enter(world: &mut World, player: Entity, host: Entity) -> Verdict {
    let template = world.resource::<HouseSettings>().instance.ok_or_else(Refusal::unavailable)?;
    let (id, host_id) =
        (Instances::open(world, template, owner_of(world, host))?, EntityId::of(world, host));
    if world.resource_mut::<OpenHouses>().0.insert(id, host_id).is_none() {
        furniture::furnish(world, id, host);
    }
    Instances::enter(world, id, player);
    announce(world, player, "house_enter", about(world, host));
    Ok(())
}

fn show_host(
    entered: On<EnteredInstance>,
    mut views: Query<&mut HouseView>,
    names: Query<&Name>,
    open: Res<OpenHouses>,
    index: Res<EntityIndex>,
) {
    if let Some((host, mut view)) = open
        .0
        .get(&entered.instance)
        .and_then(|&it| index.get(it))
        .zip(views.get_mut(entered.entity).ok())
    {
        *view = HouseView {
            host: names.get(host).ok().map(Name::to_string),
            is_home: host == entered.entity,
        };
    }
}

/// The owner may change their furniture in another world.
fn close_with_owner(
    departure: On<Add, Departing>,
    ids: Query<&EntityId>,
    open: Res<OpenHouses>,
    mut all: ResMut<Instances>,
) {
    open.0
        .iter()
        .filter(|it| ids.get(departure.entity) == Ok(it.1))
        .for_each(|(&id, _)| all.close(id));
}

fn put_out_guests(world: &mut World) {
    let mut unwelcome = Vec::new();
    for (&id, &host) in &world.resource::<OpenHouses>().0 {
        let visitors =
            world.resource::<Instances>().get(id).into_iter().flat_map(|it| it.visitors());
        let guests = visitors.filter(|&it| it != host).filter_map(|it| find(world, it));
        let may_stay = |guest| {
            world.get::<Operator>(guest).is_some()
                || find(world, host).is_some_and(|host| admits(world, host, guest))
        };
        unwelcome.extend(guests.filter(|&it| !may_stay(it)));
    }
    for guest in unwelcome {
        tell(world, guest, phrase!("The house is closed to you now."));
        Instances::leave(world, guest);
    }
}
