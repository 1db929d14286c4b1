//! A vehicle heads the way that its driver points, and backs up if that is behind it.

use bevy::prelude::*;
use bevy_rapier3d::{
    parry::query::DefaultQueryDispatcher,
    prelude::*,
    rapier::control::{DynamicRayCastVehicleController, WheelTuning},
};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Vehicle, Wheels, eject_driver};
use crate::{
    body::{DynamicBody, keep_impulse},
    character::{CHARACTER_CONTROLLER, InputQueue},
    colliders::character_groups,
    prelude::*,
    server_step,
};

/// The suspension's stiffness, per wheel and unit of mass. Stiffer springs would shake at 30 steps a second.
const STIFFNESS: f32 = 40.0;
const DAMPING: f32 = 2.2;
const SPRING_LENGTH: f32 = 0.35;
/// The angle in radians beyond which a vehicle reverses instead of turning, and the share of its speed in reverse.
const REVERSE: (f32, f32) = (2.3, 0.4);

#[derive(Component)]
struct Chassis {
    controller: DynamicRayCastVehicleController,
    /// The direction that the driver last asked for. It is kept until their next input arrives.
    direction: Vec2,
}

impl Chassis {
    fn new(body: &RapierRigidBodyHandle, wheels: &Wheels, gravity: f32) -> Self {
        let mut controller = DynamicRayCastVehicleController::new(body.0);
        controller.index_forward_axis = 2;
        let tuning = WheelTuning {
            suspension_stiffness: STIFFNESS,
            suspension_compression: DAMPING,
            suspension_damping: DAMPING,
            max_suspension_force: f32::MAX,
            friction_slip: 2.0,
            ..default()
        };
        let sag = gravity / (4.0 * STIFFNESS);
        for (x, z) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
            let top = Vec3::from(wheels.hub) * vec3(x, 1.0, z) + Vec3::Y * SPRING_LENGTH;
            controller.add_wheel(
                top,
                Vec3::NEG_Y,
                Vec3::NEG_X,
                SPRING_LENGTH + sag,
                wheels.radius,
                &tuning,
            );
        }
        Self { controller, direction: Vec2::ZERO }
    }

    fn steer(&mut self, facing: Quat, wheels: &Wheels, mass: f32, seconds: f32) {
        let local_direction = facing.inverse() * vec3(self.direction.x, 0.0, self.direction.y);
        let (turn, throttle, top_speed) = match local_direction.x.atan2(local_direction.z) {
            _ if self.direction == Vec2::ZERO => (0.0, 0.0, 0.0),
            turn if turn.abs() > REVERSE.0 => {
                (local_direction.x.atan2(-local_direction.z), -1.0, wheels.speed * REVERSE.1)
            }
            turn => (turn, 1.0, wheels.speed),
        };
        let is_slow =
            throttle * self.controller.current_vehicle_speed < top_speed * self.direction.length();
        let (force, lock) = (mass * wheels.acceleration / 4.0, wheels.steering.to_radians());
        for wheel in self.controller.wheels_mut() {
            let is_front = wheel.chassis_connection_point_cs.z > 0.0;
            wheel.steering = if is_front { turn.clamp(-lock, lock) } else { 0.0 };
            wheel.engine_force = if is_slow { throttle * force } else { 0.0 };
            wheel.brake = if throttle == 0.0 { 1.5 * force * seconds } else { 0.0 };
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        server_step(Phase::Logic, "physics.vehicles", "Steers, drives and brakes vehicles.")
            .priority(7)
            .after(CHARACTER_CONTROLLER)
            .skip_when_empty::<With<Vehicle>>(),
        drive,
    )
    .declare_system(
        server_step(Phase::Physics, "physics.carry_drivers", "Keeps drivers in their seats.")
            .priority(15)
            .skip_when_empty::<With<Riding>>(),
        carry_drivers,
    );
}

fn drive(
    mut commands: Commands,
    mut vehicles: Query<
        (
            (Entity, &Vehicle, &FromBlueprint, &DynamicBody, &Location),
            (&RapierRigidBodyHandle, &mut Velocity, Option<&mut Chassis>),
        ),
        Without<RigidBodyDisabled>,
    >,
    drivers: Query<(Entity, &InputQueue), With<Riding>>,
    mut rapier: WriteRapierContext,
    (index, content, settings, time): (
        Res<EntityIndex>,
        Res<Content>,
        Res<PhysicsSettings>,
        Res<Time>,
    ),
) {
    let Ok(RapierContextMut { simulation, mut colliders, rigidbody_set: mut bodies, .. }) =
        rapier.single_mut()
    else {
        return;
    };
    for ((entity, vehicle, blueprint, dynamic, place), (handle, mut velocity, chassis)) in
        &mut vehicles
    {
        let Some((wheels, body)) =
            content.get::<Wheels>(blueprint.0).zip(bodies.bodies.get_mut(handle.0))
        else {
            continue;
        };
        let Some(mut chassis) = chassis else {
            commands.entity(entity).insert(Chassis::new(handle, wheels, settings.gravity));
            continue;
        };
        match vehicle.driver.and_then(|id| drivers.get(index.get(id)?).ok()) {
            Some((driver, inputs)) if inputs.due.iter().any(|it| it.jump) => {
                commands.run_system_cached_with(eject_driver, driver);
            }
            Some((_, inputs)) => {
                chassis.direction =
                    inputs.due.last().map_or(chassis.direction, |it| it.direction_xz())
            }
            None => chassis.direction = Vec2::ZERO,
        }
        if chassis.direction != Vec2::ZERO {
            body.wake_up(true);
        } else if body.is_sleeping() {
            continue;
        }
        chassis.steer(*body.rotation(), wheels, dynamic.mass, time.delta_secs());
        let ground = QueryFilter::new()
            .groups(character_groups(place.floor))
            .exclude_sensors()
            .exclude_rigid_body(entity);
        let tree = &simulation.broad_phase;
        RapierQueryPipelineMut::new_scoped(
            tree,
            &mut colliders,
            &mut bodies,
            &ground,
            &DefaultQueryDispatcher,
            |scene| {
                chassis.controller.update_vehicle(time.delta_secs(), scene.query_pipeline);
            },
        );
        keep_impulse(&bodies.bodies[handle.0], &mut velocity);
    }
}

fn carry_drivers(
    mut drivers: Query<(&Riding, &mut Transform, &mut CharacterMotion)>,
    vehicles: Query<(&Transform, &FromBlueprint), Without<Riding>>,
    index: Res<EntityIndex>,
    content: Res<Content>,
) {
    for (riding, mut transform, mut stride) in &mut drivers {
        if let Some((vehicle, blueprint)) = index.get(riding.0).and_then(|it| vehicles.get(it).ok())
            && let Some(wheels) = content.get::<Wheels>(blueprint.0)
        {
            let seat = vehicle.with_translation(*vehicle * Vec3::from(wheels.seat));
            if transform.set_if_neq(seat) {
                stride.teleport_to(seat.translation);
            }
        }
    }
}
