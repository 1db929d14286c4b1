//! Spawns what the map places. A saved or reloaded world gets only what has been added since, and loses what has gone.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::BUILD_MAP;
use crate::prelude::*;

pub(super) const POPULATE: &str = "tiles.populate";

#[derive(Resource, Default, Serialize, Deserialize)]
struct Placed(BTreeSet<(Tile, Option<Edge>, Id<Blueprint>)>);

/// The map no longer has this. Whatever was made from the blueprint and has this [`Home`] is retired.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unplaced {
    /// What it was.
    pub blueprint: Id<Blueprint>,
    /// Where.
    pub home: Tile,
}

impl Unplaced {
    /// The end of the `blueprint` that was placed at `home`.
    pub const fn new(blueprint: Id<Blueprint>, home: Tile) -> Self {
        Self { blueprint, home }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Placed>()
        .declare_state_resource::<Placed>("tiles.placed")
        .add_observer(retire_unplaced)
        .declare_system(
            SystemSpec::once(POPULATE, "Spawns what the map places.")
                .and_on_reload()
                .only_on(Role::Server)
                .after(BUILD_MAP),
            populate,
        );
}

fn populate(mut commands: Commands, mut placed: ResMut<Placed>, map: Res<WorldMap>) {
    let wanted: BTreeSet<_> =
        map.placements.iter().map(|(&(tile, _), it)| (tile, it.facing, it.blueprint)).collect();
    // Two of one kind may share a tile, on different edges. Both go, and the one that stays is made anew.
    let gone: BTreeSet<_> =
        placed.0.difference(&wanted).map(|&(home, _, blueprint)| (home, blueprint)).collect();
    for &(home, blueprint) in &gone {
        commands.trigger(Unplaced { blueprint, home });
    }
    for key @ &(tile, facing, blueprint) in &wanted {
        if !placed.0.contains(key) || gone.contains(&(tile, blueprint)) {
            let place = (Position::new(tile), Home(tile));
            match facing {
                Some(edge) => commands.spawn_blueprint(blueprint, (place, Facing(edge))),
                None => commands.spawn_blueprint(blueprint, place),
            };
        }
    }
    placed.0 = wanted;
}

fn retire_unplaced(
    unplaced: On<Unplaced>,
    mut commands: Commands,
    entities: Query<(Entity, &Home, &FromBlueprint), Without<Player>>,
) {
    for (entity, ..) in entities
        .iter()
        .filter(|(_, home, from)| home.0 == unplaced.home && from.0 == unplaced.blueprint)
    {
        commands.entity(entity).retire();
    }
}
