//! The camera: the one that the app has marked with `OrbitCamera`, or else one of ours.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_input::{FreeCamera, prelude::*};
use tickrealm_mechanics::CameraShot;
use tickrealm_tiles::prelude::*;

use crate::systems::FOLLOW_CAMERA;
use crate::{TitleScene, client_spec};

const AIM: Vec3 = vec3(0.0, 0.9, 0.0);
/// The least height above the ground of the camera, and of its line to the player.
const CLEARANCE: f32 = 0.6;
const SAMPLES: u8 = 8;
const ZOOM_RATE: f32 = 14.0;
const DIRECTION_RATE: f32 = 3.0;

/// Marks the camera that is spawned when the app has none of its own.
#[derive(Component)]
struct DefaultCamera;

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(Phase::Input, "presentation.camera", "Finds the camera, or spawns one.");
    app.declare_system(spec.priority(-100), ensure_camera).declare_system(
        client_spec(Phase::Render, FOLLOW_CAMERA, "Keeps the camera on the player."),
        follow,
    );
    let spec =
        client_spec(Phase::Input, "presentation.fit_view", "Widens the view on an upright screen.");
    app.declare_system(spec, fit_view);
}

fn ensure_camera(
    mut commands: Commands,
    given: Query<(Entity, Has<DistanceFog>), (With<OrbitCamera>, Without<DefaultCamera>)>,
    default_camera: Option<Single<Entity, With<DefaultCamera>>>,
    cameras: Query<&Camera>,
) {
    for (camera, _) in given.iter().filter(|(_, has_fog)| !has_fog) {
        commands.entity(camera).insert_if_new((Camera3d::default(), DistanceFog::default()));
    }
    match default_camera {
        Some(default_camera) if !given.is_empty() => commands.entity(*default_camera).despawn(),
        None if given.is_empty() => {
            // Bevy draws cameras with the same `order` in no fixed sequence, so take an unused one.
            let order = (0..).find(|&order| cameras.iter().all(|it| it.order != order));
            commands.spawn((
                DefaultCamera,
                Camera3d::default(),
                Camera { order: order.unwrap_or_default(), ..default() },
                OrbitCamera::default(),
                // Show the colours from content exactly as they are written.
                Tonemapping::None,
                DistanceFog::default(),
            ));
        }
        _ => {}
    }
}

/// The usual angle is measured upwards, so an upright phone would show only a narrow strip.
fn fit_view(mut projection: Single<&mut Projection, With<DefaultCamera>>) {
    let Projection::Perspective(view) = &**projection else { return };
    let usual = (PerspectiveProjection::default().fov / 2.0).tan();
    let fov = 2.0 * (usual / view.aspect_ratio.clamp(0.4, 1.0).sqrt()).atan();
    if (view.fov - fov).abs() > 0.001 {
        **projection = Projection::Perspective(PerspectiveProjection { fov, ..view.clone() });
    }
}

/// What the camera looks at, and from where.
#[derive(Clone, Copy)]
struct View {
    aim: Vec3,
    turn: Quat,
    distance: f32,
}

impl View {
    fn new(aim: Vec3, yaw: f32, pitch: f32, distance: f32) -> Self {
        Self { aim: aim + AIM, turn: Quat::from_euler(EulerRot::YXZ, yaw, -pitch, 0.0), distance }
    }

    fn toward(self, other: Self, share: f32) -> Self {
        Self {
            aim: self.aim.lerp(other.aim, share),
            turn: self.turn.slerp(other.turn, share),
            distance: self.distance.lerp(other.distance, share),
        }
    }
}

fn follow(
    mut distance: Local<Option<f32>>,
    mut directed: Local<Option<(View, f32)>>,
    camera: Single<(&mut Transform, &OrbitCamera, &Camera)>,
    player: Option<
        Single<
            (&Transform, &Position, Option<&CameraShot>),
            (With<LocalPlayer>, Without<OrbitCamera>),
        >,
    >,
    (map, time): (Res<WorldMap>, Res<Time<Real>>),
    (free, title): (Option<Res<FreeCamera>>, Option<Res<TitleScene>>),
) {
    let (mut transform, orbit, camera) = camera.into_inner();
    let distance = distance.get_or_insert(orbit.distance);
    distance.smooth_nudge(&orbit.distance, ZOOM_RATE, time.delta_secs());
    let on_player = player.map(|it| (it.0.translation, it.1.floor, it.2));
    let Some((aim, floor, shot)) = free.map(|it| (it.aim, it.floor, None)).or(on_player) else {
        return;
    };
    let own = match title {
        Some(title) => View::new(aim, title.yaw(), TitleScene::pitch(camera), TitleScene::DISTANCE),
        None => View::new(aim, orbit.yaw, orbit.pitch, *distance),
    };

    // `directed` is the view that content has asked for, and how far it has taken over from the player's.
    let step = 1.0 - (-DIRECTION_RATE * time.delta_secs()).exp();
    if let Some(shot) = shot {
        let (yaw, pitch) = (
            shot.heading.map_or(orbit.yaw, |it| -it.to_radians()),
            shot.pitch.map_or(orbit.pitch, f32::to_radians),
        );
        let wanted =
            View::new(map.centre(shot.at.into()), yaw, pitch, shot.distance.unwrap_or(*distance));
        let (view, share) = directed.unwrap_or((wanted, 0.0));
        *directed = Some((view.toward(wanted, step), share.lerp(1.0, step)));
    } else {
        *directed =
            directed.map(|(view, share)| (view, share.lerp(0.0, step))).filter(|it| it.1 > 0.001);
    }
    let View { aim, turn, distance } =
        directed.map_or(own, |(view, share)| own.toward(view, share));
    let mut boom = turn * Vec3::Z * distance;
    for share in (1..=SAMPLES).map(|step| f32::from(step) / f32::from(SAMPLES)) {
        let point = aim + boom * share;
        let least = map.ground_point(point.x, -point.z, floor).y + CLEARANCE;
        boom.y = boom.y.max((least - aim.y) / share);
    }
    *transform = Transform::from_translation(aim + boom).looking_at(aim, Vec3::Y);
}
