//! Respawns dead mobs. Editing the map does not make them respawn sooner.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{InstanceTemplate, PlacementRemoved, Placing, PlotCleared, prelude::*};

use super::MobCombat;

/// Dead mobs, keyed by their respawn tick and the id that they had.
type RespawnQueue = BTreeMap<(u64, EntityId), (Id<Blueprint>, Tile)>;

#[derive(Resource, Default, Serialize, Deserialize)]
struct Respawns(RespawnQueue);

/// Dead mobs whose spawn point was removed from the map. Each takes over the next new spawn point of its blueprint.
#[derive(Resource, Default, Serialize, Deserialize)]
struct UnplacedRespawns(RespawnQueue);

/// Schedules `mob` to respawn at its home, if it has one, was not summoned, and is in no instance that forbids it.
pub(crate) fn schedule_respawn(world: &mut World, mob: Entity) {
    let mob = world.entity(mob);
    let combat = world.resource::<Content>().of_entity::<MobCombat>(mob);
    let due = world
        .resource::<CurrentTick>()
        .after(combat.map_or(MobCombat::default().respawn, |it| it.respawn));
    if let Ok((&id, &FromBlueprint(blueprint), &Home(home))) =
        mob.get_components::<(&EntityId, &FromBlueprint, &Home)>()
        && !mob.contains::<Summoned>()
        && Plot::at(home).is_none_or(|plot| {
            world
                .resource::<Content>()
                .get(plot.template())
                .is_none_or(|it: &InstanceTemplate| it.respawns)
        })
    {
        world.resource_mut::<Respawns>().0.insert((due, id), (blueprint, home));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Respawns>()
        .declare_state_resource::<Respawns>("combat.respawns")
        .init_resource::<UnplacedRespawns>()
        .declare_state_resource::<UnplacedRespawns>("combat.homeless")
        .add_observer(on_spawn_point_removed)
        .add_observer(on_spawn_point_added)
        .add_observer(|cleared: On<PlotCleared>, mut respawns: ResMut<Respawns>| {
            respawns.0.retain(|_, it| Plot::at(it.1) != Some(cleared.0))
        })
        .declare_system(
            SystemSpec::tick(TickStage::Expiry, "combat.respawn_mobs", "Respawns dead mobs."),
            respawn_mobs,
        );
}

fn on_spawn_point_removed(
    gone: On<PlacementRemoved>,
    mut respawns: ResMut<Respawns>,
    mut unplaced: ResMut<UnplacedRespawns>,
) {
    let waiting = respawns.0.extract_if(.., |_, it| *it == (gone.blueprint, gone.home));
    unplaced.0.extend(waiting.filter(|_| Plot::at(gone.home).is_none()));
}

fn on_spawn_point_added(
    mut placing: On<Placing>,
    mut respawns: ResMut<Respawns>,
    mut unplaced: ResMut<UnplacedRespawns>,
    now: Res<CurrentTick>,
) {
    if Plot::at(placing.home).is_some() {
        return;
    }
    unplaced.0.retain(|&(due, _), _| due > now.0);
    let own = unplaced.0.iter().filter(|it| it.1.0 == placing.blueprint);
    if let Some((&key, _)) = own.min_by_key(|it| it.1.1.distance(placing.home)) {
        unplaced.0.remove(&key);
        respawns.0.insert(key, (placing.blueprint, placing.home));
        placing.is_taken = true;
    }
}

fn respawn_mobs(
    mut commands: Commands,
    mut respawns: ResMut<Respawns>,
    collision: Res<Collision>,
    now: Res<CurrentTick>,
) {
    while let Some(next) = respawns.0.first_entry().filter(|next| next.key().0 <= now.0) {
        let (blueprint, home) = next.remove();
        // Someone may have built on its home meanwhile.
        let spot = collision.nearest_walkable(home, 2).filter(|_| collision.has_scenery(home));
        commands.spawn_blueprint(blueprint, (Position::new(spot.unwrap_or(home)), Home(home)));
    }
}
