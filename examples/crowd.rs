//! Measures a client that has many props and walking characters in view:
//! `cargo run --release --example crowd -- [PROPS] [CHARACTERS] [--unseen]`.
//!
//! With `--unseen` there is no window, and all but the drawing is done, up to 60 times a second. Use that
//! for times on a machine with no GPU, where drawing would take the cores from what is measured.

use std::{collections::BTreeMap, env, time::Duration};

use bevy::{
    app::ScheduleRunnerPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use tickrealm::{
    prelude::*,
    presentation::{
        Animator,
        debug::{RENDER_STATS, RenderStats},
    },
    ui::bevy_egui::EguiGlobalSettings,
};

const SIDE: usize = 106;
const PROPS: [char; 5] = ['a', 'b', 'c', 'd', 'e'];

/// A field of the starter game's models, on a floor of its own.
fn field(props: usize, characters: usize) -> String {
    let mut keys = vec!['.'; SIDE * SIDE];
    for number in 0..props + characters {
        // A stride that shares no factor with the field's size scatters them, one to a tile.
        keys[number * 4_099 % (SIDE * SIDE)] =
            if number < props { PROPS[number % PROPS.len()] } else { 'w' };
    }
    let rows: Vec<String> = keys.chunks(SIDE).map(String::from_iter).collect();
    format!(
        r#"(
            settings: (view: (actors: 128, scenery: 128), dormancy: (wake_tiles: 128)),
            players: {{"player": (name: "Watcher", model: "hero", start: (53, 53, 9))}},
            npcs: {{"walker": (name: "Walker", model: "villager", wander: (radius: 6, one_in: 1))}},
            props: {{
                "a": (name: "Pine", model: "pine", blocks: Nothing),
                "b": (name: "Bush", model: "bush", blocks: Nothing),
                "c": (name: "Reeds", model: "reeds", blocks: Nothing),
                "d": (name: "Rock", model: "boulder", blocks: Nothing),
                "e": (name: "Stump", model: "stump", blocks: Nothing),
            }},
            grounds: {{"lawn": ()}},
            legends: {{"crowd": (tiles: {{
                '.': (ground: "lawn"), 'w': (ground: "lawn", spawn: "walker"),
                'a': (ground: "lawn", spawn: "a"), 'b': (ground: "lawn", spawn: "b"), 'c': (ground: "lawn", spawn: "c"),
                'd': (ground: "lawn", spawn: "d"), 'e': (ground: "lawn", spawn: "e"),
            }})}},
            maps: {{"crowd": (origin: (0, 0, 9), legend: "crowd", rows: {rows:?})}},
        )"#
    )
}

#[derive(Resource)]
struct Trial {
    entities: usize,
    /// How many frames are measured. A fifth as many go before them.
    frames: usize,
    seen: usize,
    /// Each system's time when measuring began.
    before: BTreeMap<String, Duration>,
    /// All of the suite's systems together, after each frame.
    totals: Vec<Duration>,
}

fn main() -> AppExit {
    let (flags, numbers): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it == "--unseen");
    let number = |at: usize, usual| {
        numbers.get(at).map_or(Some(usual), |it| it.parse::<u16>().ok()).map(usize::from)
    };
    let counts = number(0, 10_000).zip(number(1, 250));
    let Some((props, characters)) = counts.filter(|it| it.0 + it.1 <= SIDE * SIDE) else {
        eprintln!("PROPS and CHARACTERS are numbers that come to at most {}", SIDE * SIDE);
        return AppExit::error();
    };
    let content = ContentSource::default()
        .with_file("nature.ron", include_str!("../assets/models/nature.ron"))
        .with_file("people.ron", include_str!("../assets/models/people.ron"))
        .with_file("particles.ron", include_str!("../assets/models/particles.ron"))
        .with_file("field.ron", field(props, characters));
    let game = Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));

    let mut app = App::new();
    if flags.is_empty() {
        app.add_plugins(DefaultPlugins);
    } else {
        let no_gpu = RenderPlugin {
            render_creation: WgpuSettings { backends: None, ..default() }.into(),
            ..default()
        };
        app.add_plugins(DefaultPlugins.set(no_gpu).disable::<WinitPlugin>())
            .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60))
            // With no window, egui would warn in each frame that it cannot set the input method.
            .add_systems(Startup, |mut egui: ResMut<EguiGlobalSettings>| egui.enable_ime = false);
    }
    let frames = if flags.is_empty() { 10 } else { 600 };
    app.add_plugins((SinglePlayerPlugin::new(game), ClientPlugins))
        .insert_resource(PreferencesFolder(None))
        .insert_resource(Trial {
            entities: props + characters,
            frames,
            seen: 0,
            before: default(),
            totals: default(),
        })
        .add_systems(Update, measure)
        .run()
}

fn measure(
    mut commands: Commands,
    mut trial: ResMut<Trial>,
    mut camera: Single<&mut OrbitCamera>,
    (shown, actors): (Query<(), With<Clickable>>, Query<&Animator>),
    (registry, loading, stats): (Res<SystemRegistry>, Res<Loading>, Res<RenderStats>),
) {
    (camera.distances, camera.distance, camera.pitch) = (4.0..=200.0, 150.0, 1.4);
    if trial.seen == 0 && (shown.count() <= trial.entities || !loading.is_done()) {
        return;
    }
    trial.seen += 1;
    let (first, last) = (trial.frames / 5, trial.frames / 5 + trial.frames);
    let times =
        || registry.iter().filter_map(|it| Some((it.name().to_owned(), it.timing()?.total)));
    if trial.seen == first {
        trial.before = times().collect();
    }
    if (first..=last).contains(&trial.seen) {
        trial.totals.push(times().map(|it| it.1).sum());
    }
    if trial.seen == last {
        let mut frames: Vec<_> = trial.totals.windows(2).map(|pair| pair[1] - pair[0]).collect();
        frames.sort();
        let [median, slow] = [50, 99].map(|share| frames[frames.len() * share / 100]);
        let mean = frames.iter().sum::<Duration>() / frames.len() as u32;
        println!(
            "The suite's systems, a frame: mean {mean:.2?}, median {median:.2?}, 99th percentile {slow:.2?}"
        );
        let mut costs: Vec<_> = times()
            .map(|(name, total)| ((total - trial.before[&name]) / trial.frames as u32, name))
            .collect();
        costs.sort();
        costs.iter().rev().take(6).for_each(|(time, name)| println!("  {time:>9.2?} {name}"));
        // Counting has a cost of its own, so it waits until the times are taken.
        registry.get(RENDER_STATS).into_iter().for_each(|it| it.set_enabled(true));
    } else if trial.seen == last + 5 {
        let walking = actors.iter().filter(|it| it.blend()[0] < 0.5).count();
        println!("{} animated, {walking} of them walking; {:?}", actors.count(), *stats);
        commands.write_message(AppExit::Success);
    }
}
