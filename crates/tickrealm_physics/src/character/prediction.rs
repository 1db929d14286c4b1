//! Client-side prediction. The client steps its own character at once. On each update from the server, it replays the
//! inputs that the server has not processed yet.

use std::collections::VecDeque;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::systems::INTERPOLATE_POSES;
use tickrealm_tiles::{CustomMovement, Passenger};

use super::stride::Hindrance;
use super::{
    CHARACTER_CONTROLLER, PLAYER_CONTROLLER,
    inputs::{MAX_INPUTS, MoveInput},
    stride::StepContext,
};
use crate::{colliders::GroundColliders, prelude::*};

/// A prediction error is smoothed out at this rate. One longer than `MAX_SMOOTHED_ERROR` snaps instead.
const CORRECTION_RATE: f32 = 12.0;
const MAX_SMOOTHED_ERROR: f32 = 3.0;

#[derive(Component, Default)]
struct Prediction {
    stride: CharacterMotion,
    /// Inputs that were sent but are not yet in the server's stride. The last `unapplied` are not in ours either.
    unacknowledged: VecDeque<MoveInput>,
    unapplied: usize,
    last_number: u32,
    is_sending: bool,
    is_held: bool,
    /// How far from its predicted place the character is drawn. `None` while it follows the server's stream.
    offset: Option<Vec3>,
}

#[derive(SystemParam)]
struct PredictionScene<'w, 's> {
    rapier: ReadRapierContext<'w, 's>,
    ground: Res<'w, GroundColliders>,
    settings: Res<'w, PhysicsSettings>,
    time: Res<'w, Time<Fixed>>,
}

impl PredictionScene<'_, '_> {
    fn advance(
        &self,
        stride: &mut CharacterMotion,
        input: MoveInput,
        movement: &FreeMovement,
        place: &Location,
    ) {
        let seconds = self.time.timestep().as_secs_f32();
        let context = StepContext { gravity: self.settings.gravity, seconds, floor: place.floor };
        if let Some(rapier) = self.rapier.single().ok().filter(|_| self.ground.is_ready(place)) {
            rapier.with_query_pipeline(context.obstacles(), |scene| {
                stride.advance(input, movement, context, &scene.query_pipeline, |_| {});
            });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let each_step =
        |name, description| SystemSpec::step(Phase::Logic, name, description).only_on(Role::Client);
    app.init_resource::<Steering>()
        .add_observer(|added: On<Add, CharacterMotion>, mut commands: Commands, role: Res<Role>| {
            if *role == Role::Client {
                commands.entity(added.entity).try_insert((
                    Prediction::default(),
                    NeedsGround,
                    CustomMovement::with_jumping(),
                ));
            }
        })
        .add_observer(|gone: On<Remove, CharacterMotion>, mut commands: Commands| {
            commands.entity(gone.entity).try_remove::<(Prediction, NeedsGround, CustomMovement)>();
        })
        .add_observer(|added: On<Add, Riding>, mut commands: Commands| {
            commands.entity(added.entity).try_insert(Passenger);
        })
        .add_observer(|gone: On<Remove, Riding>, mut commands: Commands| {
            commands.entity(gone.entity).try_remove::<Passenger>();
        })
        .declare_system(
            each_step(PLAYER_CONTROLLER, "Sends the player's input for the step.").priority(4),
            send_input,
        )
        .declare_system(
            each_step(CHARACTER_CONTROLLER, "Predicts the player's character, and corrects it.")
                .priority(5)
                .requires(PLAYER_CONTROLLER)
                .after(PLAYER_CONTROLLER),
            predict,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Animation,
                "physics.place_player",
                "Puts the player's character where it is predicted.",
            )
            .only_on(Role::Client)
            .priority(-20)
            .after(INTERPOLATE_POSES),
            place_player,
        );
}

fn send_input(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    player: Option<Single<(&mut Prediction, &CharacterMotion, Has<Riding>)>>,
) {
    let input = MoveInput::new(steering.direction, std::mem::take(&mut steering.jump));
    let Some((mut prediction, confirmed, is_riding)) = player.map(Single::into_inner) else {
        return;
    };
    let has_settled = !prediction.is_held && (is_riding || prediction.stride.is_at_rest());
    prediction.is_sending = !input.is_neutral() || (prediction.is_sending && !has_settled);
    if prediction.is_sending && prediction.unacknowledged.len() < MAX_INPUTS {
        prediction.last_number = prediction.last_number.max(confirmed.heeded).wrapping_add(1);
        let input = MoveInput { number: prediction.last_number, ..input };
        prediction.is_held = !input.is_neutral();
        prediction.unacknowledged.push_back(input);
        prediction.unapplied += 1;
        commands.act(input);
    }
}

fn predict(
    player: Single<(
        &mut Prediction,
        Ref<CharacterMotion>,
        &Location,
        Option<&FreeMovement>,
        Has<Riding>,
        Hindrance,
    )>,
    scene: PredictionScene,
) {
    let (mut prediction, confirmed, place, movement, is_riding, hindrance) = player.into_inner();
    let Prediction { stride, unacknowledged, unapplied, offset, .. } = &mut *prediction;
    unacknowledged.retain(|input| input.number > confirmed.heeded);
    let replayed = unacknowledged.len().saturating_sub(std::mem::take(unapplied));
    let Some(movement) = movement.filter(|_| !is_riding) else {
        *stride = *confirmed;
        return;
    };
    let movement = &movement.hindered(hindrance);
    if confirmed.is_changed() {
        let predicted = std::mem::replace(stride, *confirmed).position;
        unacknowledged
            .range(..replayed)
            .for_each(|&input| scene.advance(stride, input, movement, place));
        *offset = offset.map(|offset| offset + predicted - stride.position);
    }
    unacknowledged
        .range(replayed..)
        .for_each(|&input| scene.advance(stride, input, movement, place));
}

/// Interpolates toward the next predicted step, so that even a frame with no fixed step responds to input.
fn place_player(
    player: Single<(
        &mut Prediction,
        &mut Transform,
        &Location,
        &FreeMovement,
        Has<Riding>,
        Hindrance,
    )>,
    steering: Res<Steering>,
    scene: PredictionScene,
    time: Res<Time<bevy::time::Real>>,
) {
    let (mut prediction, mut transform, place, movement, is_riding, hindrance) =
        player.into_inner();
    let movement = &movement.hindered(hindrance);
    let input = MoveInput::new(steering.direction, steering.jump);
    if is_riding || (input.is_neutral() && prediction.unacknowledged.is_empty()) {
        prediction.offset = None;
        return;
    }
    let mut next = prediction.stride;
    scene.advance(&mut next, input, movement, place);
    let (from, to, share) =
        (prediction.stride.transform(), next.transform(), scene.time.overstep_fraction());
    let offset = prediction.offset.unwrap_or(transform.translation - from.translation);
    let kept = if offset.length() < MAX_SMOOTHED_ERROR {
        (-CORRECTION_RATE * time.delta_secs()).exp()
    } else {
        0.0
    };
    transform.translation =
        from.translation.lerp(to.translation, share) + *prediction.offset.insert(offset * kept);
    transform.rotation = from.rotation.slerp(to.rotation, share);
}
