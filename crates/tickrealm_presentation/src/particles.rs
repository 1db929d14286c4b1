//! Sparks, chips, flames and smoke. Each particle is a tiny model, so Bevy batches them as it does props.

use bevy::{
    ecs::system::SystemParam, light::NotShadowCaster, platform::collections::HashMap, prelude::*,
};
use tickrealm_art::{Emitter, Particles, prelude::*};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_input::Viewpoint;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    animation::SEND_CUES, client_spec, facets::Triangles, graphics::GraphicsDetail,
    material::ShapeMaterials, models::ModelInstance, random::fraction,
};

/// Sources further than this from the player emit nothing.
const MAX_DISTANCE: f32 = 30.0;
/// The fraction of its life over which a particle shrinks away.
const FADE: f32 = 0.3;

/// A particle in flight.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Particle {
    /// Its kind.
    pub kind: Id<Particles>,
    origin: Vec3,
    velocity: Vec3,
    spin: Vec3,
    age: f32,
    life: f32,
}

#[derive(Component)]
pub(crate) struct ParticleSource {
    emitter: Emitter,
    /// The fraction of a particle carried over from earlier frames. `None` while the source is too far or hidden.
    remainder: Option<f32>,
}

impl ParticleSource {
    pub(crate) fn bundle(emitter: Emitter) -> impl Bundle {
        (
            Self { emitter, remainder: None },
            Transform::from_translation(emitter.at.into()),
            Visibility::default(),
        )
    }
}

#[derive(Resource)]
struct ParticleState {
    dice: Dice,
    meshes: HashMap<(PartShape, Rgb, bool), Handle<Mesh>>,
    alive: usize,
}

#[derive(SystemParam)]
struct ParticleSpawner<'w, 's> {
    commands: Commands<'w, 's>,
    state: ResMut<'w, ParticleState>,
    meshes: ResMut<'w, Assets<Mesh>>,
    content: Res<'w, Content>,
    materials: Res<'w, ShapeMaterials>,
    detail: Res<'w, GraphicsDetail>,
}

impl ParticleSpawner<'_, '_> {
    /// Spawns `count` particles with random ages of up to `seconds`. It stops once `most` are alive.
    fn spawn_particles(
        &mut self,
        kind: Id<Particles>,
        from: Vec3,
        count: usize,
        seconds: f32,
        most: usize,
    ) {
        let Some(it) = self.content.get::<Particles>(kind) else { return };
        let ParticleState { dice, meshes, alive } = &mut *self.state;
        for _ in 0..count.min(most.saturating_sub(*alive)) {
            let color = dice.pick(&it.colors).copied().unwrap_or_default();
            let mesh = meshes.entry((it.shape, color, it.glows)).or_insert_with(|| {
                let (mut part, mut triangles) = (
                    ModelPart::new(it.shape, Vec3::splat(0.25), Vec3::ZERO, color),
                    Triangles::default(),
                );
                part.glows = it.glows;
                // Built small, since a small ball has fewer faces.
                triangles.add_part(&part, |corner| corner * 4.0);
                triangles.into_mesh().map(|mesh| self.meshes.add(mesh)).unwrap_or_default()
            });
            let mut any = || {
                (Vec3::from_array([(); 3].map(|()| fraction(dice))) * 2.0 - 1.0)
                    .clamp_length_max(1.0)
            };
            let particle = Particle {
                kind,
                origin: from + any() * it.spread,
                velocity: any() * it.speed + Vec3::Y * it.rise,
                spin: any() * 3.0,
                age: fraction(dice) * seconds,
                life: it.seconds * (0.75 + 0.5 * fraction(dice)),
            };
            self.commands.spawn((
                particle,
                Mesh3d(mesh.clone()),
                self.materials.solid.clone(),
                NotShadowCaster,
            ));
            *alive += 1;
        }
    }

    fn burst(&mut self, kind: Option<Id<Particles>>, from: Vec3) {
        if let Some((kind, it)) =
            kind.and_then(|kind| Some((kind, self.content.get::<Particles>(kind)?)))
        {
            self.spawn_particles(kind, from, it.count.into(), 0.0, self.detail.particles);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    const MOVE: &str = "presentation.particles";
    app.insert_resource(ParticleState { dice: Dice::new(0), meshes: default(), alive: 0 })
        .declare_system(
            client_spec(
                Phase::Animation,
                "presentation.bursts",
                "Spawns particle bursts for hits, work and new levels.",
            )
            .priority(20)
            .after(SEND_CUES),
            burst,
        )
        .declare_system(
            client_spec(
                Phase::Render,
                "presentation.emit",
                "Spawns particles from emitters, such as flames and smoke.",
            )
            .before(MOVE)
            .skip_when_empty::<With<ParticleSource>>(),
            emit,
        )
        .declare_system(
            client_spec(Phase::Render, MOVE, "Moves particles.")
                .skip_when_empty::<With<Particle>>(),
            move_particles,
        );
}

fn burst(
    mut spawner: ParticleSpawner,
    (mut hits, mut cues): (MessageReader<HitLanded>, MessageReader<Cue>),
    things: Query<(&Transform, &ModelInstance, &Clickable, Option<&Focus>)>,
    index: Res<EntityIndex>,
) {
    let find = |id| things.get(index.get(id)?).ok();
    let middle = |place: &Transform, shape: &Clickable| {
        place.translation + Vec3::Y * (shape.height() * 0.55).min(0.9)
    };
    for (place, instance, shape, _) in
        hits.read().filter(|it| it.damage > 0).filter_map(|it| find(it.victim))
    {
        spawner.burst(
            instance.rig.fittings.struck.or(spawner.content.id(Particles::HIT)),
            middle(place, shape),
        );
    }
    for cue in cues.read() {
        let Ok((actor, .., focus)) = things.get(cue.entity) else { continue };
        match (&*cue.name, focus.and_then(|it| find(it.0?))) {
            ("cheer", _) => {
                spawner.burst(spawner.content.id(Particles::LEVEL_UP), actor.translation + Vec3::Y)
            }
            ("gather" | "make", Some((place, instance, shape, _))) => {
                let near_side = (actor.translation - place.translation).clamp_length_max(0.25);
                spawner.burst(instance.rig.fittings.struck, middle(place, shape) + near_side);
            }
            _ => {}
        }
    }
}

fn emit(
    mut spawner: ParticleSpawner,
    mut sources: Query<(&mut ParticleSource, &GlobalTransform, &InheritedVisibility)>,
    (viewpoint, map): (Viewpoint, Res<WorldMap>),
    time: Res<Time>,
) {
    let Some(here) = viewpoint.tile().map(|it| map.centre(it.into())) else { return };
    let mut sources: Vec<_> = (sources.iter_mut())
        .map(|(source, place, shown)| (place.translation().distance(here), source, place, shown))
        .collect();
    sources.sort_unstable_by_key(|it| it.0 as u32);
    for (distance, mut source, place, shown) in sources {
        let Emitter { particles, per_second, .. } = source.emitter;
        let Some(kind) = spawner
            .content
            .get::<Particles>(particles)
            .filter(|_| distance < MAX_DISTANCE && shown.get())
        else {
            source.remainder = None;
            continue;
        };
        // A source that comes into range is prewarmed, as if it had been emitting all along.
        let seconds = source.remainder.map_or(kind.seconds, |_| time.delta_secs());
        let due = source.remainder.unwrap_or_default() + per_second * seconds;
        source.remainder = Some(due.fract());
        // A third of the particle budget is reserved for bursts, which tell the player more.
        spawner.spawn_particles(
            particles,
            place.translation(),
            due as usize,
            seconds,
            spawner.detail.particles * 2 / 3,
        );
    }
}

fn move_particles(
    mut commands: Commands,
    mut particles: Query<(Entity, &mut Particle, &mut Transform)>,
    mut state: ResMut<ParticleState>,
    (content, time): (Res<Content>, Res<Time>),
) {
    state.alive = 0;
    for (entity, mut particle, mut transform) in &mut particles {
        let Particle { kind, origin, velocity, spin, age, life } = *particle;
        let Some(kind) = content.get::<Particles>(kind).filter(|_| age < life) else {
            commands.entity(entity).despawn();
            continue;
        };
        let share = age / life;
        *transform = Transform {
            translation: origin + velocity * age - Vec3::Y * kind.gravity * age * age / 2.0,
            rotation: Quat::from_scaled_axis(spin * (1.0 + 2.0 * share)),
            scale: Vec3::splat(
                kind.size.0.lerp(kind.size.1, share) * ((1.0 - share) / FADE).min(1.0),
            ),
        };
        particle.age += time.delta_secs();
        state.alive += 1;
    }
}
