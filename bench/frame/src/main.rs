//! Joins a server in a window, and measures the processor time of its frames. `scripts/bench frames` builds this for
//! the first release and for this tree, and runs both.
//!
//! Arguments: the server's address, `Low`, `Medium` or `High`, and how many frames to measure. With `WHOLE_MESHES` set,
//! every triangle is drawn.

use std::{
    collections::BTreeMap,
    env, fs, thread,
    time::{Duration, Instant},
};

use bevy::{
    mesh::Indices,
    prelude::*,
    window::{PresentMode, WindowResolution},
    winit::WinitSettings,
};
use tickrealm::{
    net::socket::{Dialer, Trust},
    prelude::*,
};

const FRAME: Duration = Duration::from_micros(16_667);
const WARM_UP_FRAMES: u32 = 120;
/// Threads of the graphics driver take the name of the thread that starts them.
const DRIVER: &str = "driver";

/// The allocator of the `tickrealm` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Resource)]
struct Trial {
    frames: u32,
    seen: u32,
    before: Option<(Instant, BTreeMap<String, Duration>)>,
}

fn main() -> Result<AppExit> {
    let [address, quality, frames] = env::args()
        .skip(1)
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| "the arguments are an address, a quality and a number of frames")?;
    let quality = match &*quality {
        "Low" => Quality::Low,
        "Medium" => Quality::Medium,
        _ => Quality::High,
    };
    let server = Server::new(Dialer::new(Trust::new("known_servers")), address.parse()?);
    let password = Credentials::Register("watching the square".to_owned().into());
    let window = Window {
        // The HUD is laid out for 1,280 by 720. With no GPU, copying each pixel would count as our time.
        resolution: WindowResolution::new(320, 180).with_scale_factor_override(0.25),
        present_mode: PresentMode::AutoNoVsync,
        ..default()
    };
    let game = Game::new(|app| _ = app.add_plugins(GamePlugins::default()));

    let mut app = App::new();
    fs::write("/proc/thread-self/comm", DRIVER)?;
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }));
    fs::write("/proc/thread-self/comm", "main and render")?;
    app.add_plugins((JoinPlugin::new(game, server.clone()), ClientPlugins))
        .insert_resource(PreferencesFolder(None))
        .insert_resource(WinitSettings::continuous())
        .insert_resource(Login::new(server, "watcher", password))
        .insert_resource(Trial { frames: frames.parse()?, seen: 0, before: None })
        .add_systems(Update, move |mut now: ResMut<Quality>| _ = now.set_if_neq(quality))
        .add_systems(Update, (keep_pace, measure));
    if env::var_os("WHOLE_MESHES").is_none() {
        app.add_systems(Last, shorten_meshes);
    }
    Ok(app.run())
}

/// Xvfb has no refresh rate to wait for. A frame that is slow for lack of a GPU gets no more fixed steps than a quick one.
fn keep_pace(mut last: Local<Option<Instant>>, mut time: ResMut<Time<Virtual>>) {
    time.set_max_delta(FRAME);
    thread::sleep(last.map_or(Duration::ZERO, |it| FRAME.saturating_sub(it.elapsed())));
    *last = Some(Instant::now());
}

/// With no GPU, the driver would spend most of a frame on vertices, and empty the processor's caches. So it gets only the
/// first triangle of each mesh. The bounds, the batches and the draw calls stay as they are.
fn shorten_meshes(mut events: MessageReader<AssetEvent<Mesh>>, mut meshes: ResMut<Assets<Mesh>>) {
    for event in events.read() {
        if let &(AssetEvent::Added { id } | AssetEvent::Modified { id }) = event
            && let Some(mesh) = meshes.get_mut_untracked(id)
        {
            _ = mesh.try_insert_indices(Indices::U16(vec![0, 1, 2]));
        }
    }
}

fn measure(
    mut commands: Commands,
    mut trial: ResMut<Trial>,
    mut camera: Single<&mut OrbitCamera>,
    (players, meshes): (Query<(), With<Player>>, Query<&ViewVisibility, With<Mesh3d>>),
    loading: Res<Loading>,
) {
    // From here the whole square is on the screen.
    camera.distance = 24.0;
    if players.is_empty() || (trial.seen == 0 && !loading.is_done()) {
        return;
    }
    trial.seen += 1;
    if trial.seen == WARM_UP_FRAMES {
        trial.before = Some((Instant::now(), cpu_by_thread()));
        eprintln!("Measuring");
    } else if trial.seen == WARM_UP_FRAMES + trial.frames
        && let Some((start, before)) = &trial.before
    {
        let per_frame = |time: Duration| time.as_secs_f64() * 1e3 / f64::from(trial.frames);
        let mut total = 0.0;
        for (name, time) in cpu_by_thread() {
            let spent =
                per_frame(time.saturating_sub(before.get(&name).copied().unwrap_or_default()));
            eprintln!("  {name:<18}{spent:8.2} ms");
            total += if name == DRIVER || name.starts_with("llvmpipe") { 0.0 } else { spent };
        }
        println!(
            r#"{{"cpu_ms": {total:.3}, "frame_ms": {:.3}, "players": {}, "meshes": {}}}"#,
            per_frame(start.elapsed()),
            players.count(),
            meshes.iter().filter(|it| it.get()).count(),
        );
        commands.write_message(AppExit::Success);
    }
}

/// Threads that share a name are added up.
fn cpu_by_thread() -> BTreeMap<String, Duration> {
    let mut sums = BTreeMap::new();
    for task in fs::read_dir("/proc/self/task").expect("this is Linux").flatten() {
        let file = |name| fs::read_to_string(task.path().join(name)).unwrap_or_default();
        let nanos = file("schedstat").split(' ').next().and_then(|it| it.parse().ok());
        *sums.entry(file("comm").trim().to_owned()).or_default() +=
            Duration::from_nanos(nanos.unwrap_or_default());
    }
    sums
}
