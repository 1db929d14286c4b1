//! The server's character controller: moves free characters, and what they push.

use bevy::prelude::*;
use bevy_rapier3d::{parry::query::DefaultQueryDispatcher, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{CHARACTER_CONTROLLER, InputQueue, PLAYER_CONTROLLER, stride::StepContext};
use crate::{body::keep_impulse, prelude::*, server_step};

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        server_step(Phase::Logic, CHARACTER_CONTROLLER, "Moves free characters.")
            .priority(5)
            .requires(PLAYER_CONTROLLER)
            .after(PLAYER_CONTROLLER)
            .skip_when_empty::<With<InputQueue>>(),
        move_characters,
    );
}

fn move_characters(
    mut characters: Query<(
        &InputQueue,
        &mut CharacterMotion,
        &mut Transform,
        &Location,
        &Focus,
        (Option<&FreeMovement>, super::stride::Hindrance),
        Has<Riding>,
    )>,
    mut velocities: Query<&mut Velocity>,
    mut rapier: WriteRapierContext,
    targets: Query<(&Position, Option<&Footprint>)>,
    (settings, map, index, time): (
        Res<PhysicsSettings>,
        Res<WorldMap>,
        Res<EntityIndex>,
        Res<Time>,
    ),
) {
    let Ok(RapierContextMut { simulation, mut colliders, rigidbody_set: mut bodies, .. }) =
        rapier.single_mut()
    else {
        return;
    };
    let seconds = time.delta_secs();
    for (inputs, mut stride, mut transform, place, focus, (movement, hindrance), is_riding) in
        &mut characters
    {
        let Some(last) = inputs.due.last() else { continue };
        let mut next = CharacterMotion { heeded: last.number, ..*stride };
        let Some(movement) = movement.filter(|_| !is_riding) else {
            stride.set_if_neq(next);
            continue;
        };
        let movement = &movement.hindered(hindrance);
        let context = StepContext { gravity: settings.gravity, seconds, floor: place.floor };
        let mut touches = Vec::new();
        let (tree, filter) = (&simulation.broad_phase, context.obstacles());
        RapierQueryPipelineMut::new_scoped(
            tree,
            &mut colliders,
            &mut bodies,
            &filter,
            &DefaultQueryDispatcher,
            |mut scene| {
                let scene = &mut scene.query_pipeline;
                for &input in &inputs.due {
                    next.advance(input, movement, context, &scene.as_ref(), |touch| {
                        touches.push(touch)
                    });
                }
                touches.retain(|touch| {
                    let body = scene.colliders[touch.handle].parent();
                    body.is_some_and(|body| scene.bodies[body].is_dynamic())
                });
                let (controller, shape) = (movement.controller(true), movement.capsule().raw);
                controller.solve_character_collision_impulses(
                    seconds,
                    scene,
                    &*shape,
                    movement.mass,
                    &touches,
                );
            },
        );
        for body in touches.iter().filter_map(|touch| colliders.colliders[touch.handle].parent()) {
            if let Some(mut velocity) =
                bodies.rigid_body_entity(body).and_then(|it| velocities.get_mut(it).ok())
            {
                keep_impulse(&bodies.bodies[body], &mut velocity);
            }
        }
        let target = focus.0.and_then(|id| targets.get(index.get(id)?).ok());
        if let Some((at, size)) = target.filter(|_| next.is_at_rest()) {
            let aim = map.centre(Area::new(at.tile(), size.copied().unwrap_or_default()));
            next.turn_toward((aim - next.position).xz(), seconds);
        }
        stride.set_if_neq(next);
        transform.set_if_neq(next.transform());
    }
}
