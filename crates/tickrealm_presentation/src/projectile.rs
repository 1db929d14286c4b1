//! Arrows and spells in flight.

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;

use crate::{client_spec, interpolation::INTERPOLATE, models::Rigs};

const CHEST: Vec3 = vec3(0.0, 0.9, 0.0);
/// The height of the arc, as a share of its length.
const ARC: f32 = 0.12;

#[derive(Component)]
struct Flight {
    from: Vec3,
    to: Vec3,
    target: Entity,
    timer: Timer,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Projectile>()
        .declare_system(
            client_spec(Phase::Animation, "presentation.launch", "Spawns projectiles."),
            launch,
        )
        .declare_system(
            client_spec(
                Phase::Animation,
                "presentation.fly",
                "Flies projectiles to their targets.",
            )
            .after(INTERPOLATE)
            .skip_when_empty::<With<Flight>>(),
            fly,
        );
}

fn launch(
    mut commands: Commands,
    mut shots: MessageReader<Projectile>,
    mut rigs: Rigs,
    places: Query<&GlobalTransform>,
    index: Res<EntityIndex>,
    clocks: Res<Clocks>,
) {
    for shot in shots.read() {
        if let Some((shooter, target)) = index.get(shot.from).zip(index.get(shot.to))
            && let Ok([from, to]) = places
                .get_many([shooter, target])
                .map(|both| both.map(|it| it.translation() + CHEST))
        {
            let timer =
                Timer::new(clocks.tick().saturating_mul(shot.ticks.max(1)), TimerMode::Once);
            rigs.spawn(
                &mut commands,
                Look::of(shot.model),
                (Transform::from_translation(from), Flight { from, to, target, timer }),
            );
        }
    }
}

fn fly(
    mut commands: Commands,
    mut flights: Query<(Entity, &mut Flight, &mut Transform)>,
    places: Query<&GlobalTransform>,
    time: Res<Time>,
) {
    for (entity, mut flight, mut transform) in &mut flights {
        if flight.timer.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
        if let Ok(target) = places.get(flight.target) {
            flight.to = target.translation() + CHEST;
        }
        let (done, rise) = (flight.timer.fraction(), ARC * flight.from.distance(flight.to));
        let next = flight.from.lerp(flight.to, done) + Vec3::Y * rise * 4.0 * done * (1.0 - done);
        // A model points along +z, and `look_to` aims -z.
        let backward = transform.translation - next;
        transform.look_to(backward, Vec3::Y);
        transform.translation = next;
    }
}
