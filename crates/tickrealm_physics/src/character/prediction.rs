//! The client's side: it steps its own character at once, and steps it again from each word of the server's.

use std::collections::VecDeque;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    CHARACTER_CONTROLLER, PLAYER_CONTROLLER,
    inputs::{MOST_INPUTS, Steer},
    stride::Surroundings,
};
use crate::{colliders::StagedGround, prelude::*};

/// A correction fades at this rate, unless it is longer than `LONGEST_GLIDE`. Then it is a jump.
const CORRECTION_RATE: f32 = 12.0;
const LONGEST_GLIDE: f32 = 3.0;

/// On a client, what the player asks of a free character or a vehicle. Devices write it in `Phase::Input`.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// East and north. A length of 1 is full speed.
    pub direction: Vec2,
    /// Jumps, or leaves a vehicle. The next step clears it.
    pub jump: bool,
}

#[derive(Component, Default)]
struct Prediction {
    stride: Stride,
    /// Sent, and not yet in the server's stride. The last `fresh` are not in ours either.
    unanswered: VecDeque<Steer>,
    fresh: usize,
    numbered: u32,
    is_sending: bool,
    is_held: bool,
    /// How far from its predicted place the character is drawn. `None` while it follows the server's stream.
    offset: Option<Vec3>,
}

#[derive(SystemParam)]
struct Scene<'w, 's> {
    rapier: ReadRapierContext<'w, 's>,
    ground: Res<'w, StagedGround>,
    settings: Res<'w, PhysicsSettings>,
    time: Res<'w, Time<Fixed>>,
}

impl Scene<'_, '_> {
    fn advance(
        &self,
        stride: &mut Stride,
        steer: Steer,
        movement: &FreeMovement,
        place: &Location,
    ) {
        let seconds = self.time.timestep().as_secs_f32();
        let around = Surroundings { gravity: self.settings.gravity, seconds, floor: place.floor };
        if let Some(rapier) = self.rapier.single().ok().filter(|_| self.ground.is_ready(place)) {
            rapier.with_query_pipeline(around.obstacles(), |scene| {
                stride.advance(steer, movement, around, &scene.query_pipeline, |_| {});
            });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let each_step =
        |name, description| SystemSpec::step(Phase::Logic, name, description).only_on(Role::Client);
    app.init_resource::<Steering>()
        .add_observer(|added: On<Add, Stride>, mut commands: Commands, role: Res<Role>| {
            if *role == Role::Client {
                commands.entity(added.entity).try_insert((Prediction::default(), NeedsGround));
            }
        })
        .add_observer(|gone: On<Remove, Stride>, mut commands: Commands| {
            commands.entity(gone.entity).try_remove::<(Prediction, NeedsGround)>();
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
            .after("net.interpolate"),
            place_player,
        );
}

fn send_input(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    player: Option<Single<(&mut Prediction, &Stride, Has<Riding>)>>,
) {
    let steer = Steer::new(steering.direction, std::mem::take(&mut steering.jump));
    let Some((mut prediction, told, is_riding)) = player.map(Single::into_inner) else { return };
    let has_settled = !prediction.is_held && (is_riding || prediction.stride.is_at_rest());
    prediction.is_sending = !steer.is_neutral() || (prediction.is_sending && !has_settled);
    if prediction.is_sending && prediction.unanswered.len() < MOST_INPUTS {
        prediction.numbered = prediction.numbered.max(told.heeded).wrapping_add(1);
        let steer = Steer { number: prediction.numbered, ..steer };
        prediction.is_held = !steer.is_neutral();
        prediction.unanswered.push_back(steer);
        prediction.fresh += 1;
        commands.act(steer);
    }
}

fn predict(
    player: Single<(&mut Prediction, Ref<Stride>, &Location, Option<&FreeMovement>, Has<Riding>)>,
    scene: Scene,
) {
    let (mut prediction, told, place, movement, is_riding) = player.into_inner();
    let Prediction { stride, unanswered, fresh, offset, .. } = &mut *prediction;
    unanswered.retain(|steer| steer.number > told.heeded);
    let replayed = unanswered.len().saturating_sub(std::mem::take(fresh));
    let Some(movement) = movement.filter(|_| !is_riding) else {
        *stride = *told;
        return;
    };
    if told.is_changed() {
        let believed = std::mem::replace(stride, *told).position;
        unanswered
            .range(..replayed)
            .for_each(|&steer| scene.advance(stride, steer, movement, place));
        *offset = offset.map(|offset| offset + believed - stride.position);
    }
    unanswered.range(replayed..).for_each(|&steer| scene.advance(stride, steer, movement, place));
}

/// Draws the part of the next step that has passed, so that even a frame with no step answers the device.
fn place_player(
    player: Single<(&mut Prediction, &mut Transform, &Location, &FreeMovement, Has<Riding>)>,
    steering: Res<Steering>,
    scene: Scene,
    time: Res<Time<bevy::time::Real>>,
) {
    let (mut prediction, mut transform, place, movement, is_riding) = player.into_inner();
    let steer = Steer::new(steering.direction, steering.jump);
    if is_riding || (steer.is_neutral() && prediction.unanswered.is_empty()) {
        prediction.offset = None;
        return;
    }
    let mut next = prediction.stride;
    scene.advance(&mut next, steer, movement, place);
    let (from, to, share) =
        (prediction.stride.transform(), next.transform(), scene.time.overstep_fraction());
    let offset = prediction.offset.unwrap_or(transform.translation - from.translation);
    let kept = if offset.length() < LONGEST_GLIDE {
        (-CORRECTION_RATE * time.delta_secs()).exp()
    } else {
        0.0
    };
    transform.translation =
        from.translation.lerp(to.translation, share) + *prediction.offset.insert(offset * kept);
    transform.rotation = from.rotation.slerp(to.rotation, share);
}
