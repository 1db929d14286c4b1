//! The sky, the sun and the moon, and the light and fog for the time of day.

use std::f32::consts::PI;

use bevy::{
    asset::embedded_asset,
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use tickrealm_art::{LightingPreset, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::systems::DRAW_SKY;
use crate::{
    TitleScene, client_spec, graphics::IS_IN_BROWSER, material::linear, systems::FOLLOW_CAMERA,
    weather::ShownWeather,
};

/// At the camera's exposure, this much light shows a colour as it is written.
pub(crate) const FULL_LIGHT: f32 = 1_000.0;
const DOME: Vec3 = vec3(600.0, 300.0, 600.0);
/// Light never comes from lower than this, where shadows would streak.
const LOWEST_LIGHT: f32 = 0.32;

/// From 0 by day to 1 by night and underground.
#[derive(Resource, Default)]
pub(crate) struct Darkness(pub(crate) f32);

#[derive(Component)]
pub(crate) struct Sun;

#[derive(Asset, AsBindGroup, Clone, Default, TypePath)]
struct Sky {
    #[uniform(0)]
    overhead: LinearRgba,
    #[uniform(0)]
    haze: LinearRgba,
    #[uniform(0)]
    light: LinearRgba,
    /// The direction to the sun or the moon in `xyz`, and the darkness in `w`.
    #[uniform(0)]
    body: Vec4,
    /// How overcast it is, in `x`. WebGL2 needs the whole sixteen bytes.
    #[uniform(0)]
    clouds: Vec4,
}

impl Material for Sky {
    fn fragment_shader() -> ShaderRef {
        "embedded://tickrealm_presentation/sky/sky.wgsl".into()
    }
}

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "sky.wgsl");
    app.add_plugins(MaterialPlugin::<Sky>::default())
        .init_resource::<Darkness>()
        .declare_system(
            SystemSpec::once("presentation.raise_sky", "Spawns the sky and the sun.")
                .in_stage(LaunchStage::Setup)
                .only_on(Role::Client),
            spawn_sky,
        )
        .declare_system(
            client_spec(
                Phase::Render,
                DRAW_SKY,
                "Sets the sky, light and fog of the hour and the floor.",
            )
            .after(FOLLOW_CAMERA),
            light,
        );
}

fn spawn_sky(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut skies: ResMut<Assets<Sky>>,
) -> Result {
    // The dome starts at eye level, so a camera that looks down does not draw it.
    let dome = Mesh::from(Cuboid::from_size(DOME)).with_inverted_winding()?;
    let dome = dome.translated_by(Vec3::Y * (DOME.y / 2.0 + 0.5));
    commands.spawn((
        Mesh3d(meshes.add(dome)),
        MeshMaterial3d(skies.add(Sky::default())),
        NotShadowCaster,
    ));
    let cascades = CascadeShadowConfigBuilder {
        // WebGL2 has one.
        num_cascades: if IS_IN_BROWSER { 1 } else { 2 },
        first_cascade_far_bound: 22.0,
        maximum_distance: if IS_IN_BROWSER { 44.0 } else { 56.0 },
        ..default()
    };
    commands.spawn((Sun, DirectionalLight::default(), cascades.build()));
    Ok(())
}

fn light(
    camera: Single<(&mut DistanceFog, &Transform, &OrbitCamera)>,
    sun: Single<(&mut DirectionalLight, &mut Transform), (With<Sun>, Without<OrbitCamera>)>,
    dome: Single<
        (&MeshMaterial3d<Sky>, &mut Transform, &mut Visibility),
        (Without<Sun>, Without<OrbitCamera>),
    >,
    viewpoint: tickrealm_input::Viewpoint,
    (mut ambient, mut clear): (ResMut<GlobalAmbientLight>, ResMut<ClearColor>),
    (mut skies, mut darkness): (ResMut<Assets<Sky>>, ResMut<Darkness>),
    (lighting, hour, content): (Res<Lighting>, Res<TimeOfDay>, Res<Content>),
    (weather, title): (Res<ShownWeather>, Option<Res<TitleScene>>),
) {
    let is_outdoors = viewpoint.tile().is_some_and(|at| Plot::original(at, &content).floor >= 0);
    let hour = match title {
        Some(title) => title.scene.hour.map_or(*hour, TimeOfDay),
        // Whoever has a free camera is building, and needs the light.
        None if viewpoint.free().is_some() => TimeOfDay(11.0),
        None => *hour,
    };
    let (height, east) = (hour.sun_path().fract() * PI).sin_cos();
    let toward = vec3(east, 0.8 * height, 0.6 * height).normalize();
    let ease =
        |from: f32, to: f32| SmoothStepCurve.sample_clamped(f32::inverse_lerp(from, to, height));
    let (edge, mood, share) = match is_outdoors {
        false => (lighting.underground, lighting.underground, 1.0),
        true if hour.is_night() => (lighting.twilight, lighting.night, ease(0.0, 0.45)),
        true => (lighting.twilight, lighting.day, ease(0.15, 0.6)),
    };
    let color = |of: fn(&LightingPreset) -> Rgb| {
        let clear = linear(of(&edge)).mix(&linear(of(&mood)), share);
        clear.mix(&LinearRgba::gray(0.75 * clear.luminance()), weather.clouds)
    };
    let number = |of: fn(&LightingPreset) -> f32| of(&edge).lerp(of(&mood), share);
    darkness.0 = 0.4.lerp(f32::from(hour.is_night() || !is_outdoors), share);

    let ((mut fog, eye, orbit), (mut sun, mut aim)) = (camera.into_inner(), sun.into_inner());
    let haze = color(|it| it.haze);
    (fog.color, clear.0) = (haze.into(), haze.into());
    let [start, end] = [number(|it| it.fog.0), number(|it| it.fog.1)]
        .map(|it| it * (1.0 - weather.fog) + orbit.distance);
    fog.falloff = FogFalloff::Linear { start, end };
    (ambient.color, ambient.brightness) =
        (color(|it| it.ambient.0).into(), FULL_LIGHT * number(|it| it.ambient.1));

    // The light goes out at the horizon, where the sun and the moon change places.
    let (way, strength) =
        if is_outdoors { (toward, ease(0.0, 0.12)) } else { (vec3(-0.4, 1.0, 0.5), 1.0) };
    let strength = strength * (1.0 - 0.8 * weather.clouds);
    (sun.color, sun.illuminance) =
        (color(|it| it.sun.0).into(), FULL_LIGHT * PI * strength * number(|it| it.sun.1));
    aim.look_to(-way.with_y(way.y.max(LOWEST_LIGHT)), Vec3::Y);

    let (material, mut place, mut visibility) = dome.into_inner();
    place.translation = eye.translation;
    visibility.set_if_neq(if is_outdoors { Visibility::Inherited } else { Visibility::Hidden });
    if let Some(mut sky) = skies.get_mut(&material.0) {
        let body = toward.extend(if hour.is_night() { share } else { 0.0 });
        let (overhead, light) = (color(|it| it.sky), sun.color.into());
        *sky = Sky { overhead, haze, light, body, clouds: Vec4::splat(weather.clouds) };
    }
}
