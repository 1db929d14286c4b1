//! Spawning from content: a spawner on the map, or an effect.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    map::PlacementStash,
    prelude::*,
    vacancy::{Reserved, vacancies},
};

/// Scatters a group around the entity, once, when it appears, as in `spawner: (spawn: "rat", count: 3, radius: 4)`.
/// They go on tiles that can be walked to from the spawner, and each has its tile as its home.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spawner {
    /// The blueprint to spawn. It cannot be a spawner itself.
    spawn: Id<Blueprint>,
    /// How many to spawn, up to 255.
    count: u8,
    /// How many tiles from the spawner they may be.
    radius: u8,
}

impl Section for Spawner {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("radius", self.radius, 0..=32);
        if check.content().get::<Self>(self.spawn).is_some() {
            check.fail("spawn", "a spawner cannot spawn another spawner");
        }
    }

    fn strip(entity: &mut EntityWorldMut) {
        entity.remove::<SpawnedGroup>();
    }
}

/// Whether `blueprint` is a spawner that would spawn nothing from `area`.
pub(crate) fn has_no_room(world: &World, blueprint: Id<Blueprint>, area: Area) -> bool {
    let spawner = world.resource::<Content>().get::<Spawner>(blueprint);
    spawner.is_some_and(|it| vacancies(world, it.spawn, area, it.radius).is_empty())
}

/// What a spawner has spawned. The group is removed when the spawner is.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct SpawnedGroup {
    blueprint: Id<Blueprint>,
    homes: Vec<Tile>,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Spawner>("spawner")
        .declare_state::<SpawnedGroup>("tiles.filled")
        .add_observer(unplace_group)
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "tiles.spawners",
                "Spawns the group of each spawner that has just appeared.",
            ),
            spawn_groups,
        );
}

/// Removes a spawner's group. The members are stashed if the spawner was only edited, moved or stashed itself, but not
/// if it was destroyed.
fn unplace_group(
    gone: On<Remove, SpawnedGroup>,
    mut commands: Commands,
    spawners: Query<(&EntityId, &SpawnedGroup)>,
) {
    let Ok((&spawner, &SpawnedGroup { blueprint, ref homes })) = spawners.get(gone.entity) else {
        return;
    };
    let homes = homes.clone();
    commands.queue(move |world: &mut World| {
        let lasts = world.resource::<EntityIndex>().get(spawner).is_some();
        // A plot that is cleared takes the whole group along.
        if !lasts && homes.iter().all(|&it| Plot::at(it).is_some()) {
            return;
        }
        let mut things = world
            .query_filtered::<(Entity, &FromBlueprint, &Home), (Without<Player>, Without<Summoned>)>();
        let group = things
            .iter(world)
            .filter(|(_, from, home)| lasts && from.0 == blueprint && homes.contains(&home.0));
        let group: Vec<_> = group.map(|(entity, _, home)| ((home.0, None), entity)).collect();
        PlacementStash::unplace(world, (blueprint, Some(spawner)), homes, &group);
    });
}

fn spawn_groups(
    mut commands: Commands,
    appeared: Query<
        (&EntityId, Entity, &FromBlueprint, &Position),
        (Changed<FromBlueprint>, Without<SpawnedGroup>),
    >,
    content: Res<Content>,
) {
    // `QueryIter::sort` would test `Changed` against this frame only, and miss changes from earlier frames.
    let mut appeared: Vec<_> = appeared.iter().collect();
    appeared.sort_by_key(|&(id, ..)| id);
    for (&id, entity, blueprint, at) in appeared {
        let (Some(&spawner), centre) = (content.get::<Spawner>(blueprint.0), at.tile()) else {
            continue;
        };
        commands.queue(move |world: &mut World| {
            let area = Area::new(centre, world.get(entity).copied().unwrap_or_default());
            let mut room = vacancies(world, spawner.spawn, area, spawner.radius);
            world.resource_mut::<Random>().stream("tiles.spawners").shuffle(&mut room);
            // Stashed members of this spawner are restored first, on their old tiles if possible.
            let mut stashed: Vec<_> = world
                .resource::<PlacementStash>()
                .entries_for(spawner.spawn, Some(id))
                .take(spawner.count.into())
                .collect();
            room.sort_by_key(|area| {
                stashed.iter().position(|it| it.0.0 == area.corner).unwrap_or(usize::MAX)
            });
            let spots = Reserved::default().pick(room, spawner.count.into());
            stashed.sort_by_key(|it| !spots.contains(&it.0.0));
            for (number, &spot) in spots.iter().enumerate() {
                PlacementStash::place(
                    world,
                    spawner.spawn,
                    (spot, None),
                    stashed.get(number).map(|it| it.1),
                );
            }
            world
                .entity_mut(entity)
                .insert(SpawnedGroup { blueprint: spawner.spawn, homes: spots });
        });
    }
}
