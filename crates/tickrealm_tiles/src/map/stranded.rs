//! Moves players and what belongs to them off tiles on which nobody can stand any more.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::populate::POPULATE;
use crate::{position::Start, prelude::*};

/// How far a character that wakes inside something is moved before it is sent to the spawn instead.
const NUDGE: u8 = 2;
/// How far from a spawn that is itself blocked a free tile is looked for.
const SPAWN_SEARCH: u8 = 32;

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("tiles.rescue", "Sends those whom a new map strands to the spawn.");
    app.add_observer(rescue_arrival)
        .declare_system(spec.and_on_reload().only_on(Role::Server).after(POPULATE), rescue_all);
}

/// The map may have changed while a character was away, or they may come from a world with another.
fn rescue_arrival(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), (With<Player>, With<Home>)>,
) {
    let player = arrival.entity;
    if players.contains(player) {
        commands.queue(move |world: &mut World| rescue(world, player, NUDGE));
    }
}

fn rescue_all(world: &mut World) {
    if !world.contains_resource::<Reloaded>() {
        return;
    }
    let mut players = world.query_filtered::<(&EntityId, Entity), With<Player>>();
    let mut players: Vec<_> = players.iter(world).map(|(&id, entity)| (id, entity)).collect();
    players.sort_unstable();
    players.into_iter().for_each(|(_, player)| rescue(world, player, 0));
}

fn rescue(world: &mut World, player: Entity, nudge: u8) {
    let Some(spawn) = spawn_of(world, player) else { return };
    world.entity_mut(player).get_mut::<Home>().map(|mut home| home.set_if_neq(Home(spawn)));

    let owner = Owner(EntityId::of(world, player));
    let mut belongings = world.query_filtered::<(Entity, &Owner), With<Belonging>>();
    let theirs = belongings.iter(world).filter(|(_, it)| **it == owner).map(|(entity, _)| entity);
    for entity in theirs.chain([player]).collect::<Vec<_>>() {
        let collision = world.resource::<Collision>();
        let at = world.get::<Position>(entity).map(|at| at.tile());
        if let Some(at) = at.filter(|&at| !collision.is_walkable(at)) {
            let refuge = collision.nearest_walkable(at, nudge).unwrap_or(spawn);
            world.entity_mut(entity).insert(Position::new(refuge));
            world.trigger(Interrupted::new(entity));
        }
    }
}

/// Their home, or if that is blocked, as near as can be to where new characters start.
fn spawn_of(world: &World, player: Entity) -> Option<Tile> {
    let (collision, player) = (world.resource::<Collision>(), world.get_entity(player).ok()?);
    let home = player.get::<Home>()?.0;
    let start = world.resource::<Content>().of_entity::<Start>(player).map_or(home, |it| it.0);
    let elsewhere = || collision.nearest_walkable(start, SPAWN_SEARCH).unwrap_or(start);
    Some(if collision.is_walkable(home) { home } else { elsewhere() })
}
