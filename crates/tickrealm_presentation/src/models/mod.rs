//! Gives entities their models.

mod door;
mod equipment;
mod files;
mod gltf_types;
mod import;
mod nodes;
mod outline;
mod pile;
mod retarget;
mod rig;
mod skin;
mod statuses;

use std::{f32::consts::TAU, sync::Arc};

use bevy::{animation::AnimationTargetId, prelude::*};
use tickrealm_art::{Emitter, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

use self::statuses::CombinedLook;
pub use self::{gltf_types::register_gltf_types, import::ModelWarnings, outline::ModelTriangles};
pub(crate) use self::{
    import::PendingGltf,
    rig::{Joint, Rig, Rigs},
};
use crate::{
    animation::AnimationSet,
    client_spec,
    particles::ParticleSource,
    random::{dice_for_tile, fraction},
};

pub(crate) const BUILD_MODELS: &str = "presentation.dress";

/// Where on its bearer the particles of a status start, and how many there are in a second.
const STATUS_PARTICLES: ([f32; 3], f32) = ([0.0, 0.9, 0.0], 8.0);

/// The child entities that show an entity.
#[derive(Component)]
pub(crate) struct ModelInstance {
    pub(crate) rig: Arc<Rig>,
    pub(crate) root: Entity,
    /// What its clips move, besides the root.
    pub(crate) joints: Vec<(Entity, AnimationTargetId)>,
    /// The clips of its glTF files.
    pub(crate) animation_set: Option<Arc<AnimationSet>>,
    sockets: Vec<Socket>,
}

/// Where an item is worn. It has no entity of its own, since each would be moved in every frame.
struct Socket {
    slot: EquipmentSlot,
    parent: Entity,
    place: Transform,
}

impl ModelInstance {
    fn new(rig: Arc<Rig>, root: Entity) -> Self {
        Self { rig, root, joints: Vec::new(), animation_set: None, sockets: Vec::new() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        rig::plugin,
        files::plugin,
        import::plugin,
        outline::plugin,
        equipment::plugin,
        pile::plugin,
        door::plugin,
        statuses::plugin,
    ))
    .add_observer(remove_model)
    .declare_system(
        client_spec(
            Phase::Animation,
            BUILD_MODELS,
            "Builds the models of entities whose looks changed.",
        )
        .priority(-30),
        build_models,
    );
}

fn new_root(
    commands: &mut Commands,
    entity: Entity,
    old: Option<&ModelInstance>,
    place: Transform,
) -> Entity {
    if let Some(old) = old {
        commands.entity(old.root).despawn();
    }
    commands.entity(entity).insert_if_new((Transform::default(), Visibility::default()));
    commands.spawn((place, Visibility::default(), ChildOf(entity))).id()
}

/// An entity that still needs a model then gets the placeholder.
fn remove_model(
    gone: On<Remove, Visual>,
    mut commands: Commands,
    instances: Query<&ModelInstance>,
) {
    if let Ok(instance) = instances.get(gone.entity) {
        commands.entity(instance.root).try_despawn();
        commands.entity(gone.entity).try_remove::<(ModelInstance, Clickable)>();
    }
}

fn build_models(
    mut commands: Commands,
    mut rigs: Rigs,
    changed: Query<
        (
            Entity,
            Option<&Visual>,
            Option<&ModelInstance>,
            Option<&Position>,
            Has<Scenery>,
            Option<&CombinedLook>,
        ),
        (
            Or<(With<Visual>, With<Actor>, With<Headstone>, With<ResourceNode>, With<Door>)>,
            Or<(Changed<Visual>, Changed<CombinedLook>, Without<ModelInstance>)>,
        ),
    >,
) {
    for (entity, visual, old, position, is_scenery, statuses) in &changed {
        let statuses = statuses.copied().unwrap_or_default();
        let rig =
            rigs.get(statuses.model.or(visual.map(|it| it.0)).map(Look::of).unwrap_or_default());
        let mut place = Transform::default();
        if let Some(position) = position.filter(|_| is_scenery && rig.fittings.vary > 0.0) {
            let mut dice = dice_for_tile(position.tile());
            place.rotate_y(fraction(&mut dice) * TAU);
            place.scale *= 1.0 + rig.fittings.vary * (2.0 * fraction(&mut dice) - 1.0);
        }
        let root = new_root(&mut commands, entity, old, place);
        rigs.show(&mut commands, rig, root, Some(entity));
        if let Some(particles) = statuses.particles {
            commands.spawn((
                ParticleSource::bundle(Emitter::new(
                    particles,
                    STATUS_PARTICLES.0,
                    STATUS_PARTICLES.1,
                )),
                ChildOf(root),
            ));
        }
    }
}
