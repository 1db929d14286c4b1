//! The server moves actors a tile at a time. Here they walk from each to the next.

use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_physics::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{client_spec, figure::DRESS, terrain::water_drop};

pub(crate) const GLIDE: &str = "presentation.glide";

/// An actor that falls further behind than this jumps to where it is.
const MOST_WAYPOINTS: usize = 12;
const TURN_RATE: f32 = 10.0;

/// The way that an actor has yet to be seen to go.
#[derive(Component, Default)]
pub(crate) struct Glide {
    waypoints: VecDeque<Vec3>,
    steps_per_tick: f32,
    last_place: Option<Vec3>,
    /// Tiles a second.
    pub(crate) speed: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Animation,
            "presentation.place",
            "Places what is new, and queues the steps of what moved.",
        )
        .priority(-20)
        .after(DRESS),
        place,
    )
    .declare_system(
        client_spec(Phase::Animation, GLIDE, "Moves and turns actors smoothly between ticks.")
            .priority(-10)
            .after("presentation.place"),
        glide,
    )
    .declare_system(
        client_spec(Phase::Animation, "presentation.pace", "Measures how fast free characters go.")
            .priority(-10)
            .after("net.interpolate")
            .after("physics.place_player")
            .before(GLIDE),
        measure_pace,
    );
}

fn measure_pace(
    mut actors: Query<(&Transform, &mut Glide, Has<Riding>), With<StreamedPose>>,
    time: Res<Time<Real>>,
) {
    for (transform, mut glide, is_riding) in &mut actors {
        let before = glide.last_place.replace(transform.translation).filter(|_| !is_riding);
        let stride = before.map_or(0.0, |before| (transform.translation - before).xz().length());
        glide.speed = stride / time.delta_secs().max(f32::EPSILON);
        glide.waypoints.clear();
    }
}

fn place(
    mut commands: Commands,
    mut moved: Query<
        (
            Entity,
            &Position,
            Option<&Footprint>,
            Option<&Facing>,
            Option<&Trail>,
            Option<&mut Glide>,
            Has<StreamedPose>,
        ),
        Or<(Changed<Position>, Changed<Facing>)>,
    >,
    mut transforms: Query<&mut Transform>,
    map: Res<WorldMap>,
    content: Res<Content>,
) {
    for (entity, position, size, facing, trail, glide, is_streamed) in &mut moved {
        if is_streamed {
            if trail.is_some() {
                commands.entity(entity).insert_if_new(Glide::default());
            }
            continue;
        }
        let centre = |tile| map.centre(Area::new(tile, size.copied().unwrap_or_default()));
        let end = centre(position.tile()) - Vec3::Y * water_drop(position.tile(), &map, &content);
        let steps = trail.map_or(&[][..], Trail::steps);
        match glide {
            Some(mut glide) if !steps.is_empty() && glide.waypoints.len() < MOST_WAYPOINTS => {
                let mut tiles: Vec<_> = steps
                    .iter()
                    .rev()
                    .scan(position.tile(), |tile, heading| {
                        let (east, north) = heading.delta();
                        Some(std::mem::replace(tile, tile.offset(-east, -north)))
                    })
                    .collect();
                tiles.reverse();
                glide.waypoints.extend(tiles.into_iter().map(centre));
                glide.steps_per_tick = steps.len() as f32;
            }
            Some(mut glide) => {
                glide.waypoints.clear();
                if let Ok(mut transform) = transforms.get_mut(entity) {
                    transform.translation = end;
                    // A driver may have been left at a slant.
                    transform.rotation =
                        Quat::from_rotation_y(transform.rotation.to_euler(EulerRot::YXZ).0);
                }
            }
            None => {
                let facing = facing.copied().unwrap_or_default();
                let transform = map.stance(position.tile().into(), facing).with_translation(end);
                commands
                    .entity(entity)
                    .insert(transform)
                    .insert_if(Glide::default(), || trail.is_some());
            }
        }
    }
}

fn glide(
    mut actors: Query<(&mut Transform, &mut Glide, Option<&Focus>), Without<StreamedPose>>,
    places: Query<&GlobalTransform>,
    index: Res<EntityIndex>,
    clocks: Res<Clocks>,
    time: Res<Time<Real>>,
) {
    let seconds = time.delta_secs();
    for (mut transform, mut glide, focus) in &mut actors {
        let start = transform.translation;
        // It hurries when it is over a tick behind, and dawdles at the end, so it seldom has to stop.
        let backlog = glide.waypoints.len() as f32 / glide.steps_per_tick.max(1.0);
        let pace = if backlog > 2.0 { backlog / 2.0 + 0.2 } else { 0.96 };
        let mut steps = glide.steps_per_tick * pace * seconds / clocks.tick().as_secs_f32();
        while let Some(&next) = glide.waypoints.front() {
            let gap = next - transform.translation;
            let length = gap.xz().abs().max_element();
            if length > steps {
                transform.translation += gap * (steps / length);
                break;
            }
            steps -= length;
            transform.translation = next;
            glide.waypoints.pop_front();
        }

        let stride = (transform.translation - start).xz();
        glide.speed = stride.length() / seconds.max(f32::EPSILON);
        let watched = focus.and_then(|focus| places.get(index.get(focus.0?)?).ok());
        let toward = stride
            .try_normalize()
            .or_else(|| (watched?.translation() - start).xz().try_normalize());
        if let Some(toward) = toward {
            transform.rotation.smooth_nudge(
                &Quat::from_rotation_y(toward.x.atan2(toward.y)),
                TURN_RATE,
                seconds,
            );
        }
    }
}
