//! What Bevy's renderer makes of the picture, drawn into an image by a real driver.

use std::time::{Duration, Instant};

use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::Tonemapping,
    log::LogPlugin,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        settings::{Backends, WgpuSettings},
    },
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};
use tickrealm::presentation::debug::{RENDER_STATS, RenderStats};

use crate::support::*;

/// Only a failing test waits this long. With no GPU, the shaders alone can take a minute.
const PATIENCE: Duration = Duration::from_secs(400);
const WARES: &str = r#"(
    models: {
        "chest": (parts: [(shape: Box, size: (0.5, 0.5, 0.5))]),
        "globe": (parts: [(shape: Ball, size: (0.5, 0.5, 0.5))]),
    },
    props: {"chest": (name: "Chest", model: "chest"), "globe": (name: "Globe", model: "globe")},
)"#;

fn rendering_client(game: &mut TestGame) -> App {
    let renderer = RenderPlugin {
        render_creation: WgpuSettings { backends: Some(Backends::VULKAN), ..default() }.into(),
        // Other tests need the pool on which shaders would be compiled.
        synchronous_pipeline_compilation: true,
        ..default()
    };
    let plugins = DefaultPlugins.set(renderer).disable::<PipelinedRenderingPlugin>();
    let (near, far) = Link::pair();
    ConnectedAccounts::admit(game.server_mut(), far, Account::named("Ada").unwrap());

    let mut app = App::new();
    app.add_plugins(plugins.disable::<WinitPlugin>().disable::<LogPlugin>())
        .insert_resource(Role::Client)
        .insert_resource(PreferencesFolder(None))
        .add_plugins((rules(default()), ControlsPlugin, PresentationPlugin))
        .insert_resource(ServerLink::new(near))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    app.finish();
    app.cleanup();

    let world = app.world_mut();
    let image = Image::new_target_texture(160, 90, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::from(world.resource_mut::<Assets<Image>>().add(image));
    world.spawn((Camera3d::default(), target, Tonemapping::None, OrbitCamera::default()));
    app.update();
    app.world().resource::<SystemRegistry>().get(RENDER_STATS).unwrap().set_enabled(true);
    app
}

/// The meshes in view and the opaque draws that they take, once all is built.
fn settle(game: &mut TestGame, app: &mut App) -> (usize, usize) {
    let (started, mut quiet_frames) = (Instant::now(), 0);
    while quiet_frames < 8 {
        assert!(started.elapsed() < PATIENCE, "it never loaded");
        game.tick();
        app.update();
        let is_quiet = app.world().resource::<Loading>().is_done();
        quiet_frames = if is_quiet { quiet_frames + 1 } else { 0 };
    }
    let stats = app.world().resource::<RenderStats>();
    (stats.visible, stats.batches.expect("something is rendered").opaque)
}

#[test]
#[ignore = "needs a Vulkan driver, which `scripts/test` installs"]
fn copies_of_a_model_are_sorted_together_and_take_one_draw() {
    let mut game = TestGame(Harness::new(|app| _ = app.add_plugins(rules(field(WARES)))));
    let mut app = rendering_client(&mut game);
    let (meshes, draws) = settle(&mut game, &mut app);

    game.spawn("chest", tile(-1, -1));
    game.spawn("globe", tile(1, -1));
    assert_eq!(settle(&mut game, &mut app), (meshes + 2, draws + 2));

    for (at, prop) in (0..20).zip(["chest", "globe"].into_iter().cycle()) {
        game.spawn(prop, tile(at % 5 - 2, at / 5 + 1));
    }
    assert_eq!(settle(&mut game, &mut app), (meshes + 22, draws + 2));
}
