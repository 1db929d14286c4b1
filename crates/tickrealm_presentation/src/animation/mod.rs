//! Tells each actor's animation graph what the actor is doing.

mod clips;
mod graph;

use std::{borrow::Cow, sync::Arc};

use bevy::{animation::AnimatedBy, prelude::*};
use tickrealm_art::prelude::*;
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

pub(crate) use self::graph::{AnimationSet, AnimationSetBuilder};
use self::graph::{ClipEvent, GestureGraph};
use crate::systems::PLAY_ANIMATIONS;
use crate::{
    client_spec,
    interpolation::{INTERPOLATE, TileInterpolation},
    models::ModelInstance,
};

pub(crate) const SEND_CUES: &str = "presentation.cues";

const DEATH: &str = "death";
const EASE_RATE: f32 = 12.0;
/// Speeds in steps per tick: where the walk reaches full weight, and the range over which it becomes a run.
const WALKING: f32 = 0.5;
const RUNNING: (f32, f32) = (1.45, 1.85);
/// The tiles covered by one cycle of two steps, walking and running, per tile of the model's height.
const STRIDES: (f32, f32) = (0.85, 1.3);
/// In seconds.
const FADE_IN: f32 = 0.07;
const FADE_OUT: f32 = 0.15;

/// On a client, what an actor's model is doing.
#[derive(Component)]
pub struct Animator {
    animation_set: Arc<AnimationSet>,
    /// Tiles a second, smoothed.
    speed: f32,
    blend: [f32; 3],
    gesture: Option<(Cow<'static, str>, GestureGraph, AnimationNodeIndex)>,
}

impl Animator {
    /// The blend weights of idle, walk and run.
    pub fn blend(&self) -> [f32; 3] {
        self.blend
    }

    /// What plays over its standing, walking or running, such as `"attack"` or `"death"`.
    pub fn gesture(&self) -> Option<&str> {
        self.gesture.as_ref().map(|it| &*it.0)
    }

    fn begin(&mut self, name: Cow<'static, str>, player: &mut AnimationPlayer) {
        self.end(player);
        let motion = self.animation_set.gesture(&name).clone();
        let node =
            if self.blend[0] > 0.5 || name == DEATH { motion.full_body } else { motion.upper_body };
        player.start(node).set_weight(0.0);
        self.gesture = Some((name, motion, node));
    }

    fn end(&mut self, player: &mut AnimationPlayer) {
        if let Some((.., node)) = self.gesture.take() {
            player.stop(node);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let early = |name, description, priority| {
        client_spec(Phase::Animation, name, description).priority(priority)
    };
    app.add_message::<ClipEvent>()
        .add_message::<HitLanded>()
        .declare_system(
            early("presentation.animators", "Gives actors their animation graphs.", -15),
            add_animators,
        )
        .declare_system(
            early("presentation.gestures", "Starts attacks, blocks, work and deaths.", -10),
            gesture,
        )
        .declare_system(
            early(
                "presentation.locomotion",
                "Blends idle, walk and run by speed, and gestures over them.",
                -5,
            )
            .after(INTERPOLATE),
            blend,
        )
        .declare_system(
            client_spec(
                Phase::Animation,
                SEND_CUES,
                "Sends a cue at each footstep and impact of a clip.",
            )
            .priority(10)
            .after(PLAY_ANIMATIONS),
            send_cues,
        );
}

fn add_animators(
    mut commands: Commands,
    mut builder: AnimationSetBuilder,
    mut built_in: Local<[Option<Arc<AnimationSet>>; 2]>,
    actors: Query<
        (Entity, &ModelInstance),
        (Or<(With<Actor>, With<TileInterpolation>)>, Changed<ModelInstance>),
    >,
) {
    for (entity, instance) in &actors {
        let is_quadruped = instance.rig.is_quadruped;
        let animation_set = instance.animation_set.clone().unwrap_or_else(|| {
            built_in[usize::from(is_quadruped)]
                .get_or_insert_with(|| Arc::new(builder.built_in(is_quadruped)))
                .clone()
        });
        for (joint, target) in
            instance.joints.iter().copied().chain([(instance.root, clips::body())])
        {
            commands.entity(joint).insert((target, AnimatedBy(entity)));
        }
        let mut player = AnimationPlayer::default();
        if instance.animation_set.is_some() {
            // A file's clips leave the root alone, so this brings it back after a built-in gesture.
            player.play(animation_set.rest.node).set_weight(0.001).repeat();
        }
        // Offset the cycles, so that the actors in a crowd do not move in unison.
        let phase = (entity.index_u32() % 16) as f32 / 16.0;
        for gait in animation_set.gaits {
            player.play(gait.node).set_seek_time(phase * gait.seconds).repeat();
        }
        let graph = AnimationGraphHandle(animation_set.graph.clone());
        let animator =
            Animator { animation_set, speed: 0.0, blend: [1.0, 0.0, 0.0], gesture: None };
        commands.entity(entity).insert((player, graph, animator));
    }
}

fn gesture(
    (mut gestures, mut hits): (MessageReader<Gesture>, MessageReader<HitLanded>),
    mut actors: Query<(&mut Animator, &mut AnimationPlayer, Has<Dying>)>,
    index: Res<EntityIndex>,
) {
    let blocks = hits.read().map(|hit| (hit.victim, "block".into()));
    for (actor, name) in gestures.read().map(|it| (it.actor, it.name.clone())).chain(blocks) {
        let Some((mut animator, mut player, _)) =
            index.get(actor).and_then(|it| actors.get_mut(it).ok())
        else {
            continue;
        };
        // Work gestures are sent every tick, so a playing one is not restarted. A block interrupts nothing.
        if animator
            .gesture()
            .is_none_or(|now| ![&*name, DEATH, "cheer"].contains(&now) && name != "block")
        {
            animator.begin(name, &mut player);
        }
    }
    for (mut animator, mut player, is_dying) in &mut actors {
        match (is_dying, animator.gesture() == Some(DEATH)) {
            (true, false) => animator.begin(DEATH.into(), &mut player),
            (false, true) => animator.end(&mut player),
            _ => {}
        }
    }
}

fn blend(
    mut actors: Query<(
        &mut Animator,
        &mut AnimationPlayer,
        &mut AnimationGraphHandle,
        Option<&TileInterpolation>,
        &Clickable,
    )>,
    (clocks, time): (Res<Clocks>, Res<Time>),
) {
    for (mut animator, mut player, mut graph, interpolation, shape) in &mut actors {
        let wanted =
            animator.gesture.as_ref().map_or(&animator.animation_set.graph, |it| &it.1.graph);
        if graph.0 != *wanted {
            graph.0 = wanted.clone();
        }
        animator.speed.smooth_nudge(
            &interpolation.map_or(0.0, |it| it.speed),
            EASE_RATE,
            time.delta_secs(),
        );
        let steps = animator.speed * clocks.tick().as_secs_f32();
        let moving = if steps < 0.01 { 0.0 } else { (steps / WALKING).min(1.0) };
        let running = f32::inverse_lerp(RUNNING.0, RUNNING.1, steps).clamp(0.0, 1.0);
        animator.blend = [1.0 - moving, moving * (1.0 - running), moving * running];

        let stride = STRIDES.0.lerp(STRIDES.1, running) * shape.height().clamp(0.8, 3.0);
        let cycles = (animator.speed / stride).min(4.0);
        for (at, gait) in animator.animation_set.gaits.into_iter().enumerate() {
            let speed = if at == 0 { 1.0 } else { cycles * gait.seconds };
            player.play(gait.node).set_weight(animator.blend[at]).set_speed(speed);
        }

        let Some((name, motion, node)) = &animator.gesture else { continue };
        let clip = player.play(*node);
        let (now, is_death) = (clip.seek_time() + time.delta_secs(), name == DEATH);
        if clip.is_finished() && !is_death {
            animator.end(&mut player);
            continue;
        }
        let left = if is_death { 1.0 } else { (motion.seconds - now) / FADE_OUT };
        let share = (now / FADE_IN).min(left).clamp(0.0, 0.995);
        // Bevy normalizes weights, and those of the gaits add up to 1.
        clip.set_weight(share / (1.0 - share));
    }
}

fn send_cues(
    mut events: MessageReader<ClipEvent>,
    mut cues: MessageWriter<Cue>,
    actors: Query<&Animator>,
) {
    cues.write_batch(events.read().filter_map(|&ClipEvent { entity, is_step }| {
        let name: Cow<'static, str> =
            if is_step { "step".into() } else { actors.get(entity).ok()?.gesture.clone()?.0 };
        Some(Cue::new(entity, name))
    }));
}
