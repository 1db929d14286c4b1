//! The server moves actors a tile at a time. This interpolates their transforms from one tile to the next.

use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_net::systems::INTERPOLATE_POSES;
use tickrealm_tiles::{MapCursor, prelude::*};

use crate::systems::PLACE_ENTITIES;
use crate::{client_spec, models::BUILD_MODELS, terrain::water_drop};

pub(crate) const INTERPOLATE: &str = "presentation.glide";

/// An actor that falls further behind than this jumps to where it is.
const MAX_WAYPOINTS: usize = 12;
const TURN_RATE: f32 = 10.0;

/// The waypoints that an actor's model has yet to walk through.
#[derive(Component, Default)]
pub(crate) struct TileInterpolation {
    waypoints: VecDeque<Vec3>,
    steps_per_tick: f32,
    last_place: Option<Vec3>,
    /// Tiles a second.
    pub(crate) speed: f32,
}

impl TileInterpolation {
    pub(crate) fn walk_on_to(&mut self, point: Vec3) {
        self.waypoints.push_back(point);
        self.steps_per_tick = 1.0;
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Animation,
            PLACE_ENTITIES,
            "Places new entities, and queues the steps of those that moved.",
        )
        .priority(-20)
        .after(BUILD_MODELS),
        place,
    )
    .declare_system(
        client_spec(
            Phase::Animation,
            "presentation.follow_ground",
            "Keeps entities on ground that is raised or lowered.",
        )
        .priority(-20)
        .before(PLACE_ENTITIES),
        follow_ground,
    )
    .declare_system(
        client_spec(
            Phase::Animation,
            INTERPOLATE,
            "Moves and turns actors smoothly between ticks.",
        )
        .priority(-10)
        .after(PLACE_ENTITIES),
        interpolate,
    )
    .declare_system(
        client_spec(
            Phase::Animation,
            "presentation.pace",
            "Measures the speed of freely moving characters.",
        )
        .priority(-10)
        .after(INTERPOLATE_POSES)
        .before(INTERPOLATE),
        measure_speed,
    );
}

fn measure_speed(
    mut actors: Query<(&Transform, &mut TileInterpolation, Has<Passenger>), With<StreamedPose>>,
    time: Res<Time<Real>>,
) {
    for (transform, mut interpolation, is_riding) in &mut actors {
        let before = interpolation.last_place.replace(transform.translation).filter(|_| !is_riding);
        let stride = before.map_or(0.0, |before| (transform.translation - before).xz().length());
        interpolation.speed = stride / time.delta_secs().max(f32::EPSILON);
        interpolation.waypoints.clear();
    }
}

fn follow_ground(
    mut cursor: Local<MapCursor>,
    mut standing: Query<(&mut Transform, &Position, Option<&Footprint>), Without<StreamedPose>>,
    (map, content): (Res<WorldMap>, Res<Content>),
) {
    let changes = map.changes(&mut cursor);
    if changes.is_empty() {
        return;
    }
    for (mut transform, at, size) in &mut standing {
        let area = Area::new(at.tile(), size.copied().unwrap_or_default());
        if changes.touch(area) {
            transform.translation.y = map.centre(area).y - water_drop(at.tile(), &map, &content);
        }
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
            Option<&mut TileInterpolation>,
            Has<StreamedPose>,
        ),
        Or<(Changed<Position>, Changed<Facing>)>,
    >,
    mut transforms: Query<&mut Transform>,
    map: Res<WorldMap>,
    content: Res<Content>,
) {
    for (entity, position, size, facing, trail, interpolation, is_streamed) in &mut moved {
        if is_streamed {
            if trail.is_some() {
                commands.entity(entity).insert_if_new(TileInterpolation::default());
            }
            continue;
        }
        let centre = |tile| map.centre(Area::new(tile, size.copied().unwrap_or_default()));
        let end = centre(position.tile()) - Vec3::Y * water_drop(position.tile(), &map, &content);
        let steps = trail.map_or(&[][..], Trail::steps);
        match interpolation {
            Some(mut interpolation)
                if !steps.is_empty() && interpolation.waypoints.len() < MAX_WAYPOINTS =>
            {
                let mut tiles: Vec<_> = steps
                    .iter()
                    .rev()
                    .scan(position.tile(), |tile, heading| {
                        let (east, north) = heading.delta();
                        Some(std::mem::replace(tile, tile.offset(-east, -north)))
                    })
                    .collect();
                tiles.reverse();
                interpolation.waypoints.extend(tiles.into_iter().map(centre));
                interpolation.steps_per_tick = steps.len() as f32;
            }
            Some(mut interpolation) => {
                interpolation.waypoints.clear();
                if let Ok(mut transform) = transforms.get_mut(entity) {
                    transform.translation = end;
                    // An actor that was driving a vehicle may have been left tilted.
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
                    .insert_if(TileInterpolation::default(), || trail.is_some());
            }
        }
    }
}

fn interpolate(
    mut actors: Query<
        (&mut Transform, &mut TileInterpolation, Option<&Focus>),
        Without<StreamedPose>,
    >,
    places: Query<&GlobalTransform>,
    index: Res<EntityIndex>,
    clocks: Res<Clocks>,
    time: Res<Time<Real>>,
) {
    let seconds = time.delta_secs();
    for (mut transform, mut interpolation, focus) in &mut actors {
        let start = transform.translation;
        // Speed up when over a tick behind. Otherwise go slightly slow, so that the actor seldom has to stop.
        let backlog = interpolation.waypoints.len() as f32 / interpolation.steps_per_tick.max(1.0);
        let pace = if backlog > 2.0 { backlog / 2.0 + 0.2 } else { 0.96 };
        let mut steps = interpolation.steps_per_tick * pace * seconds / clocks.tick().as_secs_f32();
        while let Some(&next) = interpolation.waypoints.front() {
            let gap = next - transform.translation;
            let length = gap.xz().abs().max_element();
            if length > steps {
                transform.translation += gap * (steps / length);
                break;
            }
            steps -= length;
            transform.translation = next;
            interpolation.waypoints.pop_front();
        }

        let stride = (transform.translation - start).xz();
        interpolation.speed = stride.length() / seconds.max(f32::EPSILON);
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
