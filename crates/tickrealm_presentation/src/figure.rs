//! Gives entities their models, and characters what they wear.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    client_spec,
    pose::Pose,
    rig::{Bone, Joint, Rigs},
};

pub(crate) const DRESS: &str = "presentation.dress";

/// How far up a held item the hand is.
const GRIP: f32 = 0.12;
/// How far below the crown a hat's rim sits.
const BROW: f32 = 0.17;
const PILE_SCALE: f32 = 0.75;

/// The child entities that show an entity.
#[derive(Component)]
pub(crate) struct Figure {
    pub(crate) root: Entity,
    pub(crate) limbs: Vec<(Joint, Entity)>,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Animation, DRESS, "Builds the models of entities whose looks changed."),
        dress,
    )
    .declare_system(
        client_spec(
            Phase::Animation,
            "presentation.lay_out_piles",
            "Builds the models of ground items.",
        ),
        lay_out_piles,
    );
}

fn new_root(commands: &mut Commands, entity: Entity, old: Option<&Figure>) -> Entity {
    if let Some(old) = old {
        commands.entity(old.root).despawn();
    }
    commands.entity(entity).insert_if_new((Transform::default(), Visibility::default()));
    commands.spawn((Transform::default(), Visibility::default(), ChildOf(entity))).id()
}

fn dress(
    mut commands: Commands,
    mut rigs: Rigs,
    changed: Query<
        (Entity, Option<&Visual>, Option<&Equipment>, Option<&Figure>, Has<Actor>, Has<Door>),
        (
            Or<(With<Visual>, With<Actor>, With<Headstone>, With<ResourceNode>, With<Door>)>,
            Or<(Changed<Visual>, Changed<Equipment>, Without<Figure>)>,
        ),
    >,
) {
    for (entity, visual, equipment, old, is_actor, is_door) in &changed {
        let mut look = visual.map(|it| Look::of(it.0)).unwrap_or_default();
        look.tint =
            equipment.and_then(|it| ItemLook::of(it.worn(Slot::Body)?.item, &rigs.content).tint);
        let rig = rigs.get(look);
        let root = new_root(&mut commands, entity, old);
        let mut limbs = Vec::new();
        for bone in &rig.bones {
            let mut parent = root;
            if let Some(joint) = bone.joint {
                parent = commands
                    .spawn((
                        Transform::from_translation(bone.pivot()),
                        Visibility::default(),
                        ChildOf(root),
                    ))
                    .id();
                limbs.push((joint, parent));
            }
            rigs.spawn_bone(&mut commands, bone, parent);
            if let Some((slot, place)) = socket(bone)
                && let Some(worn) = equipment.and_then(|it| it.worn(slot))
            {
                let look = ItemLook::of(worn.item, &rigs.content);
                rigs.spawn(&mut commands, look, (place, ChildOf(parent)));
            }
        }
        let mut entity = commands.entity(entity);
        entity.insert(Figure { root, limbs });
        if is_door {
            // Open or shut, it is found in its frame.
            entity
                .insert(Clickable::new(rig.boxes.iter().map(|it| it.translated_by(Vec3::Z / 2.0))));
        } else {
            entity.insert(Clickable::new(rig.boxes.iter().copied()));
        }
        if is_actor || is_door {
            entity.insert_if_new(Pose::default());
        }
    }
}

/// What is worn on `bone`, and where.
fn socket(bone: &Bone) -> Option<(Slot, Transform)> {
    let Aabb3d { min, max } = bone.bounds;
    let hand = Vec3::Y * (min.y - max.y + 0.06);
    match bone.joint {
        None => Some((Slot::Head, Transform::from_xyz(0.0, max.y - BROW, 0.0))),
        Some(Joint { limb: Limb::Arm, is_right: true }) => {
            let tilt = Quat::from_rotation_x(0.9);
            Some((
                Slot::Weapon,
                Transform::from_translation(hand - tilt * Vec3::Y * GRIP)
                    .with_rotation(tilt * Quat::from_rotation_y(-FRAC_PI_2)),
            ))
        }
        Some(Joint { limb: Limb::Arm, is_right: false }) => {
            let place = Transform::from_translation(hand + vec3(0.1, -0.15, 0.06));
            Some((Slot::Shield, place.with_rotation(Quat::from_rotation_y(1.0))))
        }
        Some(_) => None,
    }
}

fn lay_out_piles(
    mut commands: Commands,
    mut rigs: Rigs,
    piles: Query<(Entity, &Pile, Option<&Figure>), Changed<Pile>>,
) {
    for (entity, pile, old) in &piles {
        let Some(stack) = pile.stack() else { continue };
        let look = ItemLook::of(stack.item, &rigs.content);
        let Some(bounds) =
            rigs.get(look).boxes.iter().copied().reduce(|all, next| all.merge(&next))
        else {
            continue;
        };
        let half = Vec3::from(bounds.half_size());
        let (tilt, rise) = if half.y > 1.5 * half.z { (-FRAC_PI_2, half.z) } else { (0.0, half.y) };
        // Each item lies its own way, so that a heap shows them all.
        let spin = Quat::from_rotation_y(stack.item.index() as f32 * 2.4);
        let rotation = spin * Quat::from_rotation_x(tilt);
        let middle = spin * Vec3::X * 0.15 + Vec3::Y * (rise * PILE_SCALE + 0.02);
        let translation = middle - rotation * Vec3::from(bounds.center()) * PILE_SCALE;

        let root = new_root(&mut commands, entity, old);
        rigs.spawn(
            &mut commands,
            look,
            (Transform { translation, rotation, scale: Vec3::splat(PILE_SCALE) }, ChildOf(root)),
        );
        let shape = Clickable::new([Aabb3d::new(Vec3::Y * 0.1, vec3(0.3, 0.1, 0.3))]);
        commands.entity(entity).insert((Figure { root, limbs: Vec::new() }, shape));
    }
}
