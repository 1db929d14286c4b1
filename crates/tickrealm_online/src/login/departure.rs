use bevy::{ecs::query::QueryFilter, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_net::{AfterDisconnect, prelude::*};

use super::{ConnectedAccounts, Hop, LoggedIn, LoginSettings, saved};
use crate::social::{WorldBus, WorldDirectory};

/// A character whose client has disconnected.
#[derive(Component)]
pub(super) struct Leaving {
    /// The tick on which it is removed even if it is still in combat.
    deadline: u64,
}

impl Leaving {
    pub(super) fn now(world: &World) -> Self {
        Self {
            deadline: world
                .resource::<CurrentTick>()
                .after(world.resource::<LoginSettings>().linger_ticks),
        }
    }
}

pub(super) fn hop(
    In(Request { player, action: Hop(name), .. }): In<Request<Hop>>,
    mut connections: ResMut<Connections>,
    players: Query<(Option<&EntityUuid>, Has<InCombat>)>,
    (accounts, bus, directory): (Res<ConnectedAccounts>, Res<WorldBus>, Res<WorldDirectory>),
) -> Verdict {
    let (uuid, is_in_combat) = players.get(player).map_err(|_| Refusal::unavailable())?;
    if is_in_combat {
        return Err(Refusal::new("You cannot leave in the middle of a fight."));
    } else if name == bus.world {
        return Err(Refusal::new("You are in that world already."));
    } else if !directory.has_world(&name) {
        return Err(Refusal::new("There is no such world."));
    }
    let &connection =
        uuid.and_then(|it| accounts.current.get(it)).ok_or_else(Refusal::unavailable)?;
    let reason = phrase!("Going to the world {world}.", world = &name);
    connections.close(connection, Farewell::new(reason, AfterDisconnect::join(name, None)));
    Ok(())
}

pub(super) fn log_out(world: &mut World) {
    for connection in world.resource_mut::<Connections>().take_closures() {
        let mut visitors = world.resource_mut::<ConnectedAccounts>();
        // A connection that was replaced, or never got in, controls no character.
        let Some(account) = visitors
            .accounts
            .remove(&connection)
            .filter(|it| visitors.current.get(&it.id) == Some(&connection))
        else {
            continue;
        };
        visitors.current.remove(&account.id);
        if let Some(character) = world.resource::<EntityIndex>().by_uuid(account.id) {
            let leaving = Leaving::now(world);
            world.entity_mut(character).insert(leaving).trigger(Interrupted::new);
        }
    }

    // Disconnecting must not be a way to escape a fight or a death.
    let now = world.resource::<CurrentTick>().0;
    remove_players::<With<Leaving>>(world, |_, player| {
        let is_held = player.contains::<InCombat>() || player.get().is_some_and(Health::is_dead);
        player.get::<Leaving>().is_some_and(|leaving| leaving.deadline <= now || !is_held)
    });
}

pub(super) fn log_out_strays(world: &mut World, mut has_run: Local<bool>) {
    if !std::mem::replace(&mut *has_run, true) && world.contains_resource::<Resumed>() {
        remove_players::<Without<LoggedIn>>(world, |world, it| {
            saved::is_persistent(world, it.id())
        });
    }
}

/// Disconnects everyone and removes their characters, whatever they are doing.
pub fn log_out_everyone(world: &mut World, farewell: &Farewell) {
    world.insert_resource(WorldClosing);
    world.resource_mut::<Connections>().close_all(farewell);
    remove_players::<()>(world, |world, it| saved::is_persistent(world, it.id()));
    world.remove_resource::<WorldClosing>();
    world.flush();
}

fn remove_players<F: QueryFilter>(
    world: &mut World,
    should_remove: impl Fn(&World, EntityRef) -> bool,
) {
    let mut players = world.query_filtered::<(&EntityId, Entity), (With<Player>, F)>();
    let mut players: Vec<_> = players.iter(world).map(|(&id, entity)| (id, entity)).collect();
    players.sort_unstable();
    for (_, entity) in players {
        if should_remove(world, world.entity(entity)) {
            depart(world, entity);
            saved::unload_character(world, entity);
        }
    }
}

/// Ends all that a character is doing, and tells everyone that it is leaving.
pub(super) fn depart(world: &mut World, entity: Entity) {
    world.trigger(Interrupted::new(entity));
    world.flush();
    // Handling the first interruption may open a screen again, so there is a second.
    world.entity_mut(entity).insert(Departing).trigger(Interrupted::new);
    world.flush();
    let name = world.get::<Name>(entity).map(Name::to_string).unwrap_or_default();
    info!(name, "logged out");
    world.resource_mut::<WorldBus>().announce_logout(name);
}
