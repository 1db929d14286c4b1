//! Level of detail: a body far from every player is taken out of the simulation, and later resumes where it was.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::*;
use tickrealm_core::prelude::*;

use crate::systems::DORMANCY;
use crate::{body::DynamicBody, colliders::GroundColliders, prelude::*, server_step};

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        server_step(
            Phase::Physics,
            DORMANCY,
            "Stops bodies that no player is near, and wakes them.",
        )
        .priority(-1)
        .skip_when_empty::<With<DynamicBody>>(),
        sleep_and_wake,
    );
}

fn sleep_and_wake(
    mut commands: Commands,
    bodies: Query<
        (
            Entity,
            &Location,
            Has<AlwaysAwake>,
            Has<Collider>,
            Has<NeedsGround>,
            Has<RigidBodyDisabled>,
        ),
        With<DynamicBody>,
    >,
    joints: Query<(Entity, &ImpulseJoint)>,
    near: Res<NearPlayers>,
    ground: Res<GroundColliders>,
) {
    let mut partners = EntityHashMap::<Vec<Entity>>::default();
    for (body, joint) in joints.iter().filter(|(_, joint)| bodies.contains(joint.parent)) {
        partners.entry(body).or_default().push(joint.parent);
        partners.entry(joint.parent).or_default().push(body);
    }
    // Joined bodies sleep and wake as one, or the joint between them would let go.
    let with_partners = |mut open: Vec<Entity>| {
        let mut all = EntityHashSet::default();
        while let Some(body) = open.pop() {
            if all.insert(body) {
                open.extend(partners.get(&body).into_iter().flatten());
            }
        }
        all
    };
    let wanted =
        bodies.iter().filter(|&(_, &place, is_tireless, ..)| is_tireless || near.contains(place));
    let wanted = with_partners(wanted.map(|it| it.0).collect());
    let unready = bodies
        .iter_many(&wanted)
        .filter(|&(_, place, _, has_shape, ..)| !has_shape || !ground.is_ready(place));
    let unready = with_partners(unready.map(|it| it.0).collect());

    for (body, .., had_ground, was_asleep) in &bodies {
        let is_wanted = wanted.contains(&body);
        if is_wanted != had_ground {
            commands.entity(body).remove::<NeedsGround>().insert_if(NeedsGround, || is_wanted);
        }
        match (was_asleep, is_wanted && !unready.contains(&body)) {
            (true, true) => _ = commands.entity(body).remove::<RigidBodyDisabled>(),
            (false, false) => _ = commands.entity(body).insert(RigidBodyDisabled),
            _ => {}
        }
    }
}
