//! Gives entities their models.

mod door;
mod files;
mod gear;
mod import;
mod nodes;
mod outline;
mod pile;
mod retarget;
mod rig;
mod skin;

use std::{f32::consts::TAU, sync::Arc};

use bevy::{animation::AnimationTargetId, prelude::*};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::{
    import::Import,
    rig::{Joint, Rig, Rigs},
};
pub use self::{import::ModelWarnings, outline::Outlines};
use crate::{
    animation::Repertoire,
    chance::{dice_of, fraction},
    client_spec,
};

pub(crate) const DRESS: &str = "presentation.dress";

/// The child entities that show an entity.
#[derive(Component)]
pub(crate) struct Figure {
    pub(crate) rig: Arc<Rig>,
    pub(crate) root: Entity,
    /// What its clips move, besides the root.
    pub(crate) joints: Vec<(Entity, AnimationTargetId)>,
    /// The clips of its glTF files.
    pub(crate) repertoire: Option<Arc<Repertoire>>,
    sockets: Vec<(Slot, Entity)>,
}

impl Figure {
    fn new(rig: Arc<Rig>, root: Entity) -> Self {
        Self { rig, root, joints: Vec::new(), repertoire: None, sockets: Vec::new() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        rig::plugin,
        files::plugin,
        import::plugin,
        outline::plugin,
        gear::plugin,
        pile::plugin,
        door::plugin,
    ))
    .add_observer(undress)
    .declare_system(
        client_spec(Phase::Animation, DRESS, "Builds the models of entities whose looks changed.")
            .priority(-30),
        dress,
    );
}

fn new_root(
    commands: &mut Commands,
    entity: Entity,
    old: Option<&Figure>,
    place: Transform,
) -> Entity {
    if let Some(old) = old {
        commands.entity(old.root).despawn();
    }
    commands.entity(entity).insert_if_new((Transform::default(), Visibility::default()));
    commands.spawn((place, Visibility::default(), ChildOf(entity))).id()
}

/// Whatever needs a figure then gets the plain one.
fn undress(gone: On<Remove, Visual>, mut commands: Commands, figures: Query<&Figure>) {
    if let Ok(figure) = figures.get(gone.entity) {
        commands.entity(figure.root).try_despawn();
        commands.entity(gone.entity).try_remove::<(Figure, Clickable)>();
    }
}

fn dress(
    mut commands: Commands,
    mut rigs: Rigs,
    changed: Query<
        (Entity, Option<&Visual>, Option<&Figure>, Option<&Position>, Has<Scenery>),
        (
            Or<(With<Visual>, With<Actor>, With<Headstone>, With<ResourceNode>, With<Door>)>,
            Or<(Changed<Visual>, Without<Figure>)>,
        ),
    >,
) {
    for (entity, visual, old, position, is_scenery) in &changed {
        let rig = rigs.get(visual.map(|it| Look::of(it.0)).unwrap_or_default());
        let mut place = Transform::default();
        if let Some(position) = position.filter(|_| is_scenery && rig.fittings.vary > 0.0) {
            let mut dice = dice_of(position.tile());
            place.rotate_y(fraction(&mut dice) * TAU);
            place.scale *= 1.0 + rig.fittings.vary * (2.0 * fraction(&mut dice) - 1.0);
        }
        let root = new_root(&mut commands, entity, old, place);
        rigs.show(&mut commands, rig, root, Some(entity));
    }
}
