//! Moves players and their belongings off tiles that a map edit has blocked, and back if the edit is undone.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::systems::POPULATE;
use crate::{PlotExit, TileRect, position::StartTile, prelude::*};

/// How far a character that loads on a blocked tile may be moved. If no tile this near is free, it goes to the spawn.
const NUDGE_RADIUS: u8 = 2;
/// How far to search for a free tile when the spawn itself is blocked.
const SPAWN_SEARCH_RADIUS: u8 = 32;

/// How far an edit of the running map may push someone aside.
const PUSH_RADIUS: u8 = 8;

/// Records a rescue. The entity moves back if it is still at `to` when `from` is free again.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Rescued {
    from: Tile,
    to: Tile,
}

/// Remembers a player's real [`Home`] while it is blocked and a substitute is in use.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct BlockedHome {
    own: Tile,
    stand_in: Tile,
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("tiles.rescue", "Moves players off tiles that a map edit blocked.")
        .in_stage(LaunchStage::Map);
    app.add_observer(rescue_arrival)
        .declare_state::<PlotExit>("tiles.plot_exit")
        .declare_state::<Rescued>("tiles.rescued")
        .declare_state::<BlockedHome>("tiles.blocked_home")
        .declare_system(spec.and_on_reload().only_on(Role::Server).after(POPULATE), rescue_all);
}

/// The map may have changed while a character was offline, or they may come from a world with a different map.
fn rescue_arrival(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), (With<Player>, With<Home>)>,
) {
    let player = arrival.entity;
    if players.contains(player) {
        commands.queue(move |world: &mut World| rescue_loaded(world, player));
    }
}

fn rescue_all(world: &mut World) {
    let mut players = world.query_filtered::<(&EntityId, Entity), With<Player>>();
    let mut players: Vec<_> = players.iter(world).map(|(&id, entity)| (id, entity)).collect();
    players.sort_unstable();
    for (_, player) in players {
        match world.contains_resource::<Reloaded>() {
            true => rescue(world, player, 0),
            // These are the characters that were in the world when it crashed.
            false => rescue_loaded(world, player),
        }
    }
}

/// Moves actors and belongings in `areas` that have no room any more to the nearest tiles that have.
pub(super) fn rescue_within(world: &mut World, areas: &[TileRect]) {
    let mut movable = world
        .query_filtered::<(Entity, &EntityId, &Position), Or<(With<Actor>, With<Belonging>)>>();
    let inside =
        movable.iter(world).filter(|it| areas.iter().any(|area| area.contains(it.2.tile())));
    let mut inside: Vec<_> = inside.map(|(entity, &id, _)| (id, entity)).collect();
    inside.sort_unstable();
    for (_, entity) in inside {
        let (actor, collision) = (world.entity(entity), world.resource::<Collision>());
        let is_player = actor.contains::<Player>();
        let Some(area) = area_of(actor) else { continue };
        // A map may well put a banker in a booth, but a player must be able to walk away.
        let has_room = |area: Area| {
            area.tiles().all(|it| collision.is_walkable(it))
                && !collision.has_wall_through(area)
                && !(is_player && is_walled_in(area.corner, world.resource(), collision))
        };
        if has_room(area) {
            continue;
        }
        let connected = collision.walkable_near(area.corner, PUSH_RADIUS).into_iter();
        let mut near =
            connected.chain(Area::around(area.corner, PUSH_RADIUS).tiles_from(area.corner));
        match near.find(|&it| has_room(area.at(it))) {
            Some(tile) => {
                _ = world.entity_mut(entity).insert(Position::new(tile)).trigger(Interrupted::new)
            }
            None if is_player => rescue(world, entity, 0),
            None => {}
        }
    }
    let mut homes = world.query_filtered::<(Entity, &Home, Has<BlockedHome>), With<Player>>();
    let affected =
        homes.iter(world).filter(|it| it.2 || areas.iter().any(|area| area.contains(it.1.0)));
    for player in affected.map(|it| it.0).collect::<Vec<_>>() {
        update_home(world, player);
    }
}

/// A shut door does not count, since it can be opened.
fn is_walled_in(tile: Tile, map: &WorldMap, collision: &Collision) -> bool {
    Edge::ALL.into_iter().all(|edge| {
        let is_wall =
            map.wall(tile, edge).is_some() && collision.wall(tile, edge) != Blocks::Nothing;
        is_wall || !collision.is_walkable(tile.step(edge))
    })
}

fn rescue_loaded(world: &mut World, player: Entity) {
    PlotExit::bring_out_all(world, player);
    rescue(world, player, NUDGE_RADIUS);
}

fn rescue(world: &mut World, player: Entity, nudge: u8) {
    let Some(spawn) = update_home(world, player) else { return };
    let owner = Owner(EntityId::of(world, player));
    let mut belongings = world.query_filtered::<(Entity, &Owner), With<Belonging>>();
    let theirs = belongings.iter(world).filter(|(_, it)| **it == owner).map(|(entity, _)| entity);
    for entity in theirs.chain([player]).collect::<Vec<_>>() {
        let mut entity = world.entity_mut(entity);
        let Some(at) = entity.get::<Position>().map(|at| at.tile()) else { continue };
        let from = entity.take::<Rescued>().filter(|it| it.to == at).map_or(at, |it| it.from);
        let collision = entity.resource::<Collision>();
        let free = [from, at].into_iter().find(|&it| collision.is_walkable(it));
        let to = free.or_else(|| collision.nearest_walkable(at, nudge)).unwrap_or(spawn);
        if to != from {
            entity.insert(Rescued { from, to });
        }
        if to != at {
            entity.insert(Position::new(to)).trigger(Interrupted::new);
        }
    }
}

/// Updates and returns the player's home. While their own is blocked, it is the free tile nearest to where new
/// characters start.
fn update_home(world: &mut World, player: Entity) -> Option<Tile> {
    let mut player = world.get_entity_mut(player).ok()?;
    let home = player.get::<Home>()?.0;
    let own =
        player.take::<BlockedHome>().filter(|it| it.stand_in == home).map_or(home, |it| it.own);
    let (collision, content) = (player.resource::<Collision>(), player.resource::<Content>());
    let start = content.of_entity::<StartTile>(player.as_readonly()).map_or(home, |it| it.0);
    let free = [own, home].into_iter().find(|&it| collision.is_walkable(it));
    let spawn =
        free.or_else(|| collision.nearest_walkable(start, SPAWN_SEARCH_RADIUS)).unwrap_or(start);
    if spawn != own {
        player.insert(BlockedHome { own, stand_in: spawn });
    }
    player.get_mut::<Home>()?.set_if_neq(Home(spawn));
    Some(spawn)
}
