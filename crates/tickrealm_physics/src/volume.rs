//! Trigger volumes. Free bodies are tested by shape in each step, and actors that walk on tiles by tile in each tick.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::{prelude::*, tiles_crossed};

use crate::systems::JOINTS;
use crate::{prelude::*, server_step, tile_sync::FreeBody};

/// A trigger volume, which covers the entity's tiles and notices who visits them. The visitor is the subject of its
/// effects.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Volume {
    /// How high it reaches, in tiles. A jump can clear a low one.
    height: f32,
    /// Whether mobs, NPCs and bodies set it off, as well as players.
    anything: bool,
    /// Effects that happen once, when a visit starts.
    enter: Effects,
    /// Effects that happen in each later tick of the visit.
    stay: Effects,
    /// Effects that happen once, when the visit ends or the volume is removed.
    leave: Effects,
}

impl Default for Volume {
    fn default() -> Self {
        Self { height: 2.5, anything: false, enter: default(), stay: default(), leave: default() }
    }
}

impl Section for Volume {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("height", self.height, 0.05..=100.0);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(Visitors::default());
    }
}

/// The entities inside a volume. The flag is true until the end of the tick in which the entity entered.
#[derive(Component, Default, Serialize, Deserialize)]
struct Visitors(BTreeMap<EntityId, bool>);

/// Effects can run only within a tick, so they are queued here until the end of one.
#[derive(Resource, Default, Serialize, Deserialize)]
struct DueEffects(Vec<(Id<Blueprint>, EntityId, Visit)>);

pub(crate) fn plugin(app: &mut App) {
    const BY_TILE: &str = "physics.volumes_by_tile";
    app.init_resource::<DueEffects>()
        .declare_section::<Volume>("volume")
        .declare_review("volumes", review_volumes)
        .declare_state::<Visitors>("physics.visitors")
        .declare_state_resource::<DueEffects>("physics.due_effects")
        .add_observer(leave_on_volume_removed)
        .add_observer(leave_on_departure)
        .declare_system(
            server_step(
                Phase::Physics,
                "physics.volumes",
                "Detects free bodies that enter or leave trigger volumes.",
            )
            .priority(10)
            .after(RAPIER)
            .after(JOINTS)
            .skip_when_empty::<With<FreeBody>>(),
            watch_bodies,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                BY_TILE,
                "Detects actors on tiles that enter or leave trigger volumes, and all who stay.",
            )
            .priority(-40)
            .skip_when_empty::<With<Visitors>>(),
            watch_walkers,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "physics.volume_effects",
                "Runs the enter, stay and leave effects of trigger volumes.",
            )
            .priority(-30),
            |world: &mut World| carry_out_effects(world, |_| true),
        );
}

/// Scenery blocks walking by default, which would keep everyone out of its volume.
fn review_volumes(review: &mut Review) {
    let (world, content) = (review.world(), review.content());
    let mut volumes =
        world.try_query_filtered::<(EntityRef, &FromBlueprint), (With<Visitors>, With<Scenery>)>();
    let is_solid = |entity: &EntityRef| {
        let mut tiles = area_of(*entity).into_iter().flat_map(Area::tiles);
        !tiles.any(|it| world.resource::<Collision>().is_walkable(it))
    };
    let volumes = volumes.iter_mut().flat_map(|it| it.iter(world));
    let solid: BTreeSet<_> = volumes.filter(|it| is_solid(&it.0)).map(|it| it.1.0).collect();
    let said: BTreeSet<_> = ["blocks", "collider"]
        .into_iter()
        .flat_map(|it| review.mentions(it))
        .filter_map(|it| it.owner())
        .collect();
    for &id in solid.difference(&said) {
        let message = format!("nobody can walk into the volume of `{}`", content.id_text(id));
        review.report(review.place(id, &["volume"]), message, "give it `blocks: Nothing`");
    }
}

fn report_visit(
    commands: &mut Commands,
    (entity, blueprint): (Entity, Id<Blueprint>),
    visitor: EntityId,
    visit: Visit,
) {
    commands.queue(move |world: &mut World| {
        world.resource_mut::<DueEffects>().0.push((blueprint, visitor, visit));
        world.trigger(Visited::new(entity, visitor, visit));
    });
}

fn leave_on_volume_removed(
    gone: On<Remove, Visitors>,
    mut commands: Commands,
    volumes: Query<(&Visitors, &FromBlueprint)>,
) {
    if let Ok((visitors, blueprint)) = volumes.get(gone.entity) {
        for &visitor in visitors.0.keys() {
            report_visit(&mut commands, (gone.entity, blueprint.0), visitor, Visit::Leave);
        }
    }
}

/// A character that logs in on a volume enters it again, so it must leave before it is saved.
fn leave_on_departure(
    departure: On<Add, Departing>,
    mut commands: Commands,
    mut volumes: Query<(Entity, &EntityId, &FromBlueprint, &mut Visitors)>,
    ids: Query<&EntityId>,
) {
    let Ok(&visitor) = ids.get(departure.entity) else { return };
    let mut visited: Vec<_> =
        volumes.iter_mut().filter(|it| it.3.0.contains_key(&visitor)).collect();
    visited.sort_by_key(|&(_, id, ..)| id);
    for (entity, _, blueprint, mut visitors) in visited {
        visitors.0.remove(&visitor);
        report_visit(&mut commands, (entity, blueprint.0), visitor, Visit::Leave);
    }
    commands.queue(move |world: &mut World| carry_out_effects(world, |id| id == visitor));
}

fn watch_bodies(
    mut commands: Commands,
    mut volumes: Query<(
        Entity,
        &FromBlueprint,
        (&Position, Option<&Footprint>, &Location),
        &mut Visitors,
    )>,
    bodies: Query<
        (&EntityId, Has<Player>),
        (With<FreeBody>, With<Collider>, Without<RigidBodyDisabled>),
    >,
    probe: Probe,
    (near, index, map, content): (Res<NearPlayers>, Res<EntityIndex>, Res<WorldMap>, Res<Content>),
) {
    for (entity, &FromBlueprint(blueprint), (at, size, &place), mut visitors) in &mut volumes {
        let is_watched = near.contains(place) || !visitors.0.is_empty();
        let Some(volume) = content.get::<Volume>(blueprint).filter(|_| is_watched) else {
            continue;
        };
        let size = size.copied().unwrap_or_default();
        let half = vec3(size.width.into(), volume.height, size.length.into()) / 2.0;
        let centre = map.centre(Area::new(at.tile(), size)) + Vec3::Y * half.y;
        let mut found =
            probe.overlapping(&Collider::cuboid(half.x, half.y, half.z), centre, at.floor);
        found.retain(|&it| it != entity);
        let counted =
            bodies.iter_many(found).filter(|&(_, is_player)| is_player || volume.anything);
        let inside: BTreeSet<_> = counted.map(|(&id, _)| id).collect();

        let has_left = |id: &EntityId| {
            !inside.contains(id) && index.get(*id).is_some_and(|it| bodies.contains(it))
        };
        for visitor in visitors.0.keys().copied().filter(has_left).collect::<Vec<_>>() {
            visitors.0.remove(&visitor);
            report_visit(&mut commands, (entity, blueprint), visitor, Visit::Leave);
        }
        for visitor in inside {
            if let Entry::Vacant(place) = visitors.0.entry(visitor) {
                place.insert(true);
                report_visit(&mut commands, (entity, blueprint), visitor, Visit::Enter);
            }
        }
    }
}

fn watch_walkers(
    mut commands: Commands,
    mut volumes: Query<(
        Entity,
        &EntityId,
        &FromBlueprint,
        (&Position, Option<&Footprint>),
        &mut Visitors,
    )>,
    others: Query<EntityRef, (Without<Visitors>, Without<bevy::ecs::resource::IsResource>)>,
    (order, index, content, now): (
        Res<TurnOrder>,
        Res<EntityIndex>,
        Res<Content>,
        Res<CurrentTick>,
    ),
) {
    let mut volumes: Vec<_> = volumes.iter_mut().collect();
    volumes.sort_by_key(|&(_, id, ..)| id);
    let area = |(at, size): (&Position, Option<&Footprint>)| {
        Area::new(at.tile(), size.copied().unwrap_or_default())
    };
    let mut by_tile = HashMap::<Tile, Vec<usize>>::new();
    for (number, volume) in volumes.iter().enumerate() {
        area(volume.3).tiles().for_each(|tile| by_tile.entry(tile).or_default().push(number));
    }

    let actors = others.iter_many(order.of(Side::Mobs).chain(order.of(Side::Players)));
    for walker in actors.filter(|it| !it.contains::<FreeBody>() && !it.contains::<Scenery>()) {
        let Some((&visitor, Area { size, .. })) = walker.get::<EntityId>().zip(area_of(walker))
        else {
            continue;
        };
        let covered =
            tiles_crossed(walker, *now).flat_map(|corner| Area::new(corner, size).tiles());
        for &number in covered.filter_map(|tile| by_tile.get(&tile)).flatten() {
            let (entity, _, blueprint, _, visitors) = &mut volumes[number];
            let counts = |volume: &Volume| volume.anything || walker.contains::<Player>();
            if content.get(blueprint.0).is_some_and(counts) && !visitors.0.contains_key(&visitor) {
                visitors.0.insert(visitor, true);
                report_visit(&mut commands, (*entity, blueprint.0), visitor, Visit::Enter);
            }
        }
    }

    for (entity, _, blueprint, place, mut visitors) in
        volumes.into_iter().filter(|it| !it.4.0.is_empty())
    {
        visitors.0.retain(|&visitor, is_new| {
            let is_inside =
                index.get(visitor).and_then(|it| others.get(it).ok()).is_some_and(|it| {
                    it.contains::<FreeBody>()
                        || area_of(it).is_some_and(|there| there.distance(area(place)) == 0)
                });
            if !is_inside {
                report_visit(&mut commands, (entity, blueprint.0), visitor, Visit::Leave);
            } else if !std::mem::take(is_new) {
                report_visit(&mut commands, (entity, blueprint.0), visitor, Visit::Stay);
            }
            is_inside
        });
    }
}

fn carry_out_effects(world: &mut World, is_due: impl Fn(EntityId) -> bool) {
    let content = world.resource::<Content>().clone();
    let due: Vec<_> =
        world.resource_mut::<DueEffects>().0.extract_if(.., |it| is_due(it.1)).collect();
    for (blueprint, visitor, visit) in due {
        if let Some((volume, visitor)) =
            content.get::<Volume>(blueprint).zip(world.resource::<EntityIndex>().get(visitor))
        {
            let effects = [&volume.enter, &volume.stay, &volume.leave][visit as usize];
            // The visitor did not request these effects, so a refusal is not reported to them.
            _ = Plan::carry_out(world, visitor, |plan| effects.stage(plan));
        }
    }
}
