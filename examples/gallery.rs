//! Tours the starter game and writes a screenshot of each sight:
//! `cargo run --example gallery -- [FOLDER] [SIGHT]...`. The folder is `target/gallery` by default.

use std::{collections::VecDeque, env, fs, path::PathBuf};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
};
use tickrealm::{combat::ATTACK, prelude::*, presentation::Particle};

#[derive(Clone, Copy)]
struct Sight {
    name: &'static str,
    at: Tile,
    hour: f32,
    /// The camera's yaw, pitch and distance.
    view: [f32; 3],
    /// A debug tool to switch on.
    tool: Option<&'static str>,
}

fn sights() -> Vec<Sight> {
    let sight = |name, (x, z, floor), hour, view| Sight {
        name,
        at: Tile::new(x, z).on_floor(floor),
        hour,
        view,
        tool: None,
    };
    let mut all = vec![
        sight("town", (0, 2, 0), 10.0, [0.35, 0.5, 19.0]),
        sight("shop", (9, 4, 0), 12.0, [0.3, 0.75, 11.0]),
        sight("forest", (-33, 1, 0), 15.5, [1.1, 0.42, 13.0]),
        sight("river", (23, 0, 0), 16.0, [-0.5, 0.5, 14.0]),
        sight("sunset", (23, 0, 0), 19.9, [1.35, 0.16, 11.0]),
        sight("night", (0, 2, 0), 0.5, [-0.4, 0.42, 16.0]),
        sight("dungeon", (13, 15, -1), 12.0, [0.25, 0.72, 13.0]),
        sight("fight", (3, -11, 0), 11.0, [0.3, 0.45, 7.0]),
    ];
    let tools = [
        "debug.tiles",
        "debug.physics",
        "debug.profiler",
        "debug.render_stats",
        "debug.network",
        "debug.inspector",
    ];
    all.extend(
        tools.map(|name| Sight {
            tool: Some(name),
            ..sight(name, (0, 2, 0), 10.0, [0.0, 0.8, 15.0])
        }),
    );
    all
}

#[derive(Resource)]
struct Tour {
    folder: PathBuf,
    ahead: VecDeque<Sight>,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    SettingOut,
    /// With the frames for which all has been ready.
    Settling(u32),
    Exposing,
}

fn main() -> AppExit {
    let mut arguments = env::args().skip(1);
    let folder = PathBuf::from(arguments.next().unwrap_or("target/gallery".into()));
    let wanted: Vec<_> = arguments.collect();
    if let Some(unknown) = wanted.iter().find(|&name| sights().iter().all(|it| it.name != name)) {
        eprintln!(
            "{unknown:?} is not among {:?}",
            sights().iter().map(|it| it.name).collect::<Vec<_>>()
        );
        return AppExit::error();
    }
    if let Err(error) = fs::create_dir_all(&folder) {
        eprintln!("{} cannot be made: {error}", folder.display());
        return AppExit::error();
    }
    let ahead = sights()
        .into_iter()
        .filter(|it| wanted.is_empty() || wanted.iter().any(|name| name == it.name));

    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::new(ContentSource::folder(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/assets"
        ))));
        app.declare_system(
            SystemSpec::tick(TickStage::World, "gallery.empower", "Lets the guide use commands."),
            |mut commands: Commands, players: Query<Entity, (With<Player>, Without<Operator>)>| {
                players.iter().for_each(|player| _ = commands.entity(player).insert(Operator));
            },
        );
    });
    App::new()
        .add_plugins((DefaultPlugins, SinglePlayerPlugin::new(game), ClientPlugins))
        .insert_resource(PreferencesFolder(None))
        .insert_resource(Quality::High)
        .insert_resource(Tour { folder, ahead: ahead.collect(), stage: Stage::SettingOut })
        .add_systems(Update, (dress_up, guide))
        .run()
}

/// Puts on whatever can be worn.
fn dress_up(
    mut commands: Commands,
    player: Single<(Ref<Inventory>, Ref<Operator>), With<LocalPlayer>>,
    content: Res<Content>,
) {
    let (bag, operator) = &*player;
    if operator.is_added() {
        for item in ["wooden_shield", "wolf_cloak", "leather_boots"] {
            commands.act(RunCommand(format!("give Wanderer {item}")));
        }
    }
    let is_gear = |stack: Stack| {
        content.get::<Equippable>(stack.item).is_some()
            && content.id_text(stack.item) != "bronze_axe"
    };
    let gear = (0..28).find_map(|slot| Some((slot, bag.get(slot).filter(|&it| is_gear(it))?)));
    if let Some((slot, stack)) = gear.filter(|_| bag.is_changed()) {
        commands.act(UseItem { held: Held { slot, item: stack.item }, verb: "items.equip".into() });
    }
}

fn guide(
    mut commands: Commands,
    (mut tour, mut day): (ResMut<Tour>, ResMut<DaySettings>),
    mut camera: Single<&mut OrbitCamera>,
    player: Single<(&Position, &Focus), (With<LocalPlayer>, With<Operator>)>,
    (mobs, particles): (Query<(&EntityId, &Position), With<Mob>>, Query<&Particle>),
    (loading, registry, content): (Res<Loading>, Res<SystemRegistry>, Res<Content>),
) {
    let Some(&sight) = tour.ahead.front() else {
        commands.write_message(AppExit::Success);
        return;
    };
    let (at, focus) = (player.0.tile(), player.1.0);
    match tour.stage {
        Stage::SettingOut => {
            let Tile { x, z, floor } = sight.at;
            commands.act(RunCommand(format!("teleport Wanderer {x} {z} {floor}")));
            (day.ticks, day.first_hour) = (0, sight.hour);
            [camera.yaw, camera.pitch, camera.distance] = sight.view;
            for tool in registry.iter().filter(|it| it.name().starts_with("debug.")) {
                tool.set_enabled(sight.tool == Some(tool.name()));
            }
            tour.stage = Stage::Settling(0);
        }
        Stage::Settling(0) if at != sight.at || !loading.is_done() => {}
        Stage::Settling(frames @ ..6) => tour.stage = Stage::Settling(frames + 1),
        Stage::Settling(_)
            if sight.name == "fight"
                && particles.iter().all(|it| content.id_text(it.kind) != "hit") =>
        {
            if let Some((&foe, _)) =
                mobs.iter().min_by_key(|it| it.1.tile().distance(at)).filter(|_| focus.is_none())
            {
                commands.act(Interact::new(ATTACK, foe));
            }
        }
        Stage::Settling(_) => {
            let file = tour.folder.join(format!("{}.png", sight.name));
            commands.spawn(Screenshot::primary_window()).observe(save_to_disk(file)).observe(
                |_: On<ScreenshotCaptured>, mut tour: ResMut<Tour>| {
                    tour.ahead.pop_front();
                    tour.stage = Stage::SettingOut;
                },
            );
            tour.stage = Stage::Exposing;
        }
        Stage::Exposing => {}
    }
}
