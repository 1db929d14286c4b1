//! Spawning from content: a spawner on the map, or an effect.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    map::Kept,
    prelude::*,
    vacancy::{Reserved, vacancies},
};

/// Scatters a group about an entity, once, when that entity appears. Each makes its spot its home.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spawner {
    spawn: Id<Blueprint>,
    count: u8,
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
        entity.remove::<Filled>();
    }
}

/// Whether `blueprint` is a spawner that would spawn nothing from `area`.
pub(crate) fn has_no_room(world: &World, blueprint: Id<Blueprint>, area: Area) -> bool {
    let spawner = world.resource::<Content>().get::<Spawner>(blueprint);
    spawner.is_some_and(|it| vacancies(world, it.spawn, area, it.radius).is_empty())
}

/// What a spawner has spawned. They go when it does.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Filled {
    blueprint: Id<Blueprint>,
    homes: Vec<Tile>,
}

/// Something that the effect `Spawn` made. A mob is leashed to where it appeared, and does not come
/// back when slain.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Summoned {
    pub(crate) gone_on: Option<u64>,
}

/// Effect: spawns something beside the subject, for good or for a number of ticks.
#[derive(Deserialize)]
struct Spawn(Id<Blueprint>, #[serde(default)] Option<u32>);

impl Effect for Spawn {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (blueprint, at) = (self.0, area_of(plan.subject()));
        let room = at.map(|at| vacancies(plan.world(), blueprint, at, 2));
        let spot = plan.draft::<Reserved>().pick(room.unwrap_or_default(), 1).pop();
        let spot = spot.ok_or(Refusal::new("There is no room here."))?;
        let gone_on = self.1.map(|ticks| plan.world().resource::<CurrentTick>().after(ticks));
        plan.then(move |subject| {
            let parts = (Position::new(spot), Home(spot), Summoned { gone_on });
            subject.world_scope(|world| world.spawn_blueprint(blueprint, parts));
        });
        Ok(())
    }

    fn spawns(&self) -> u32 {
        1
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Spawner>("spawner")
        .declare_effect::<Spawn>("Spawn")
        .declare_state::<Summoned>("tiles.summoned")
        .declare_state::<Filled>("tiles.filled")
        .add_observer(unplace_brood)
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "tiles.spawners",
                "Fills spawners that have just appeared.",
            ),
            fill_spawners,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "tiles.dismiss",
                "Removes what was summoned for a time.",
            )
            .skip_when_empty::<With<Summoned>>(),
            dismiss,
        );
}

/// They are kept for a spawner that is only edited, moved or kept itself, and not for one that is destroyed.
fn unplace_brood(
    gone: On<Remove, Filled>,
    mut commands: Commands,
    spawners: Query<(&EntityId, &Filled)>,
) {
    let Ok((&spawner, &Filled { blueprint, ref homes })) = spawners.get(gone.entity) else {
        return;
    };
    let homes = homes.clone();
    commands.queue(move |world: &mut World| {
        let lasts = world.resource::<EntityIndex>().get(spawner).is_some();
        let mut things = world.query_filtered::<(Entity, &FromBlueprint, &Home), (Without<Player>, Without<Summoned>)>();
        let brood = things.iter(world).filter(|(_, from, home)| lasts && from.0 == blueprint && homes.contains(&home.0));
        let brood: Vec<_> = brood.map(|(entity, _, home)| ((home.0, None), entity)).collect();
        Kept::unplace(world, (blueprint, Some(spawner)), homes, &brood);
    });
}

/// A fight is seen through first, so that nobody is cheated of a kill.
fn dismiss(
    mut commands: Commands,
    summoned: Query<(Entity, &EntityId, &Summoned), Without<InCombat>>,
    now: Res<CurrentTick>,
) {
    for (entity, _, summoned) in summoned.iter().sort::<&EntityId>() {
        if summoned.gone_on.is_some_and(|tick| tick <= now.0) {
            commands.entity(entity).retire();
        }
    }
}

fn fill_spawners(
    mut commands: Commands,
    appeared: Query<
        (&EntityId, Entity, &FromBlueprint, &Position),
        (Changed<FromBlueprint>, Without<Filled>),
    >,
    content: Res<Content>,
) {
    // A query's own `sort` judges `Changed` by the frame, and so would miss earlier frames.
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
            // Those that it had before come back first, and to their old spots if they can.
            let mut kept: Vec<_> = world
                .resource::<Kept>()
                .of(spawner.spawn, Some(id))
                .take(spawner.count.into())
                .collect();
            room.sort_by_key(|area| {
                kept.iter().position(|it| it.0.0 == area.corner).unwrap_or(usize::MAX)
            });
            let spots = Reserved::default().pick(room, spawner.count.into());
            kept.sort_by_key(|it| !spots.contains(&it.0.0));
            for (number, &spot) in spots.iter().enumerate() {
                Kept::place(world, spawner.spawn, (spot, None), kept.get(number).map(|it| it.1));
            }
            world.entity_mut(entity).insert(Filled { blueprint: spawner.spawn, homes: spots });
        });
    }
}
