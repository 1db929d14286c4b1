//! Wheeled vehicles: getting in and out.

mod driving;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{body::DynamicBody, prelude::*, tile_sync::FreeBody};

/// The name of the verb for getting into a vehicle.
pub const DRIVE: &str = "physics.drive";
/// How far from their seat a driver may be placed on leaving.
const LANDING_RADIUS: u8 = 3;

/// Makes a `body` a vehicle with four wheels and one seat, which players can drive. Its front is `+z`, and the front
/// wheels steer.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wheels {
    /// The middle of a front wheel, as `(x, y, z)` in the body's own space. The other wheels mirror it. Each coordinate
    /// is from 0.05 to 10.
    hub: [f32; 3],
    /// The radius of a wheel, in tiles.
    radius: f32,
    /// Where the driver's feet are, as `(x, y, z)` in the body's own space. Each coordinate is from -10 to 10.
    seat: [f32; 3],
    /// Its top speed, in tiles a second.
    speed: f32,
    /// The speed that it gains in a second.
    acceleration: f32,
    /// How far the front wheels turn, in degrees.
    steering: f32,
}

impl Default for Wheels {
    fn default() -> Self {
        Self {
            hub: [0.55, 0.3, 0.6],
            radius: 0.3,
            seat: [0.0, 0.5, 0.0],
            speed: 8.0,
            acceleration: 8.0,
            steering: 35.0,
        }
    }
}

impl Section for Wheels {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        if check.sibling::<DynamicBody>().is_none() {
            check.fail("vehicle", "a `vehicle` needs a `body` beside it");
        }
        self.hub.iter().for_each(|&length| check.within("hub", length, 0.05..=10.0));
        self.seat.iter().for_each(|&length| check.within("seat", length, -10.0..=10.0));
        check.within("radius", self.radius, 0.05..=5.0);
        check.within("speed", self.speed, 0.1..=15.0);
        check.within("acceleration", self.acceleration, 0.1..=50.0);
        check.within("steering", self.steering, 0.0..=60.0);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(Vehicle::default());
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
struct Vehicle {
    driver: Option<EntityId>,
}

/// The vehicle that a player is driving.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Sensor)]
pub struct Riding(pub EntityId);

/// Action: leave the vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dismount;

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new(DRIVE, "Gets into a vehicle to drive it.", |it| {
        (it.target.get::<Vehicle>()?.driver.is_none() && !it.actor.contains::<Riding>())
            .then_some("Drive")
    });
    app.declare_section::<Wheels>("vehicle")
        .declare_shared_state::<Vehicle>("physics.vehicle", Audience::Everyone)
        .declare_shared_state::<Riding>("physics.riding", Audience::Everyone)
        .declare_verb(verb.reach_in_world(reach_of_seat), mount)
        .declare_action("physics.dismount", "Leaves a vehicle.", dismount)
        .add_observer(|gone: On<Remove, Riding>, mut commands: Commands| {
            commands.entity(gone.entity).try_remove::<Sensor>();
        })
        .add_plugins(driving::plugin)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "physics.unseat",
                "Separates a driver and a vehicle when either is gone.",
            )
            .skip_when_empty::<Or<(With<Vehicle>, With<Riding>)>>(),
            unseat,
        );
}

/// A vehicle's collider keeps a free character a tile or two away. That counts as in reach only if the tiles between
/// are walkable. Line of sight alone would let a player get in over a fence.
fn reach_of_seat(it: VerbContext, world: &World) -> Reach {
    let collision = world.resource::<Collision>();
    let steps_from = |from: Area| {
        let open = Heading::ALL.into_iter().filter(move |&way| collision.can_step(from, way));
        open.map(move |way| Area::new(from.corner.step(way), from.size)).chain([from])
    };
    let is_near = area_of(it.actor).zip(area_of(it.target)).is_some_and(|(actor, vehicle)| {
        let is_beside = |from| collision.reaches(from, Goal::new(vehicle, Reach::default()));
        let is_a_step_off = |from| steps_from(from).any(|to| to.distance(vehicle) == 0);
        steps_from(actor).any(|from| is_beside(from) || is_a_step_off(from))
    });
    if is_near { Reach::Within(2) } else { Reach::default() }
}

fn mount(
    In(Attempt { actor, target, .. }): In<Attempt>,
    mut commands: Commands,
    ids: Query<&EntityId>,
) -> Verdict<Progress> {
    let [&driver, &vehicle] = ids.get_many([actor, target]).map_err(|_| Refusal::unavailable())?;
    commands.entity(target).insert(Vehicle { driver: Some(driver) });
    commands.entity(actor).insert(Riding(vehicle));
    Ok(Progress::Done)
}

fn dismount(
    In(request): In<Request<Dismount>>,
    mut commands: Commands,
    drivers: Query<(), With<Riding>>,
) -> Verdict {
    if !drivers.contains(request.player) {
        return Err(Refusal::new("You are not driving anything."));
    }
    commands.run_system_cached_with(eject_driver, request.player);
    Ok(())
}

/// Takes a driver out of their vehicle. They are placed beside it if there is room, but never beyond a wall.
fn eject_driver(
    In(player): In<Entity>,
    mut commands: Commands,
    drivers: Query<(&Position, &Transform), With<Riding>>,
    probe: Probe,
    (collision, map): (Res<Collision>, Res<WorldMap>),
) {
    let Ok((at, seat)) = drivers.get(player) else { return };
    let here = WorldMap::tile_under(seat.translation, at.floor);
    let is_free = |&tile: &Tile| {
        let others = probe.overlapping(
            &Collider::cuboid(0.4, 0.7, 0.4),
            map.centre(tile.into()) + Vec3::Y,
            tile.floor,
        );
        let steps =
            || collision.exact_route(here.into(), Goal::new(tile, Reach::Upon)).tiles(here).count();
        collision.is_clear(tile)
            && others.iter().all(|&it| it == player)
            && (1..=LANDING_RADIUS.into()).contains(&steps())
    };
    let spot = Area::around(here, LANDING_RADIUS).tiles_from(here).into_iter().find(is_free);
    commands
        .entity(player)
        .remove::<Riding>()
        .insert((Position::new(spot.unwrap_or(here)), FreeBody::default()))
        .trigger(Interrupted::new);
}

fn unseat(
    mut commands: Commands,
    mut vehicles: Query<(&EntityId, &mut Vehicle)>,
    drivers: Query<(Entity, &EntityId, &Riding, &Health)>,
    index: Res<EntityIndex>,
) {
    for (&id, mut vehicle) in &mut vehicles {
        let is_seated = |driver| {
            index.get(driver).and_then(|it| drivers.get(it).ok()).is_some_and(|it| it.2.0 == id)
        };
        if vehicle.driver.is_some_and(|driver| !is_seated(driver)) {
            vehicle.driver = None;
        }
    }
    for (player, &id, riding, health) in &drivers {
        let vehicle = index.get(riding.0).and_then(|it| vehicles.get(it).ok());
        if health.is_dead() || vehicle.is_none_or(|(_, vehicle)| vehicle.driver != Some(id)) {
            commands.run_system_cached_with(eject_driver, player);
        }
    }
}
