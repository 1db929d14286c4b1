//! The camera, and the light by which it sees.

use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    light::{CascadeShadowConfigBuilder, cluster::GlobalClusterSettings},
    prelude::*,
    render::{renderer::RenderAdapterInfo, view::NoIndirectDrawing},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::client_spec;

const AIM: Vec3 = vec3(0.0, 0.9, 0.0);
/// The least height of the camera above the ground.
const CLEARANCE: f32 = 0.6;

struct Daylight {
    sky: Color,
    sun: f32,
    ambient: f32,
    /// Where fog starts and where it is solid, in tiles beyond the player.
    fog: (f32, f32),
}

const OUTDOORS: Daylight =
    Daylight { sky: Color::srgb(0.66, 0.8, 0.9), sun: 2_300.0, ambient: 560.0, fog: (16.0, 36.0) };
const UNDERGROUND: Daylight = Daylight {
    sky: Color::srgb(0.03, 0.025, 0.04),
    sun: 1_000.0,
    ambient: 330.0,
    fog: (2.0, 16.0),
};

#[derive(Component)]
struct Sun;

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        SystemSpec::once("presentation.set_stage", "Spawns the camera and the sun.")
            .only_on(Role::Client),
        set_stage,
    )
    .declare_system(
        client_spec(Phase::Render, "presentation.follow", "Keeps the camera on the player."),
        follow,
    )
    .declare_system(
        client_spec(
            Phase::Render,
            "presentation.light",
            "Sets the sky, light and fog of the player's floor.",
        ),
        light,
    );
}

fn set_stage(
    mut commands: Commands,
    adapter: Option<Res<RenderAdapterInfo>>,
    clusters: Option<ResMut<GlobalClusterSettings>>,
) {
    // Drawing with no GPU is slow enough as it is.
    let has_gpu = adapter.is_none_or(|it| format!("{:?}", it.device_type) != "Cpu");
    if let Some(mut clusters) = clusters.filter(|_| !has_gpu) {
        clusters.gpu_clustering = None;
    }

    // Content's colours are meant as they are written.
    commands
        .spawn((
            Camera3d::default(),
            OrbitCamera::default(),
            Tonemapping::None,
            DistanceFog::default(),
        ))
        .insert_if((Msaa::Off, NoIndirectDrawing), || !has_gpu);
    commands.spawn((
        Sun,
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.85),
            shadow_maps_enabled: has_gpu,
            ..default()
        },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 45.0, ..default() }.build(),
        Transform::default().looking_to(vec3(0.55, -1.0, -0.45), Vec3::Y),
    ));
}

fn follow(
    camera: Single<(&mut Transform, &OrbitCamera)>,
    player: Single<(&Transform, &Position), (With<LocalPlayer>, Without<OrbitCamera>)>,
    map: Res<WorldMap>,
) {
    let ((mut transform, orbit), (body, position)) = (camera.into_inner(), *player);
    let aim = body.translation + AIM;
    let mut eye = aim
        + Quat::from_euler(EulerRot::YXZ, orbit.yaw, -orbit.pitch, 0.0) * Vec3::Z * orbit.distance;
    eye.y = eye.y.max(map.ground_point(eye.x, -eye.z, position.floor).y + CLEARANCE);
    *transform = Transform::from_translation(eye).looking_at(aim, Vec3::Y);
}

fn light(
    camera: Single<(&mut DistanceFog, &OrbitCamera)>,
    mut sun: Single<&mut DirectionalLight, With<Sun>>,
    mut ambient: ResMut<GlobalAmbientLight>,
    mut clear: ResMut<ClearColor>,
    player: Query<&Position, With<LocalPlayer>>,
) {
    let daylight = if player.iter().any(|at| at.floor >= 0) { OUTDOORS } else { UNDERGROUND };
    let (mut fog, orbit) = camera.into_inner();
    fog.color = daylight.sky;
    fog.falloff = FogFalloff::Linear {
        start: orbit.distance + daylight.fog.0,
        end: orbit.distance + daylight.fog.1,
    };
    clear.0 = daylight.sky;
    sun.illuminance = daylight.sun;
    ambient.brightness = daylight.ambient;
}
