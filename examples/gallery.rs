//! Tours the starter game and writes a screenshot of each sight:
//! `cargo run --example gallery -- [FOLDER] [SIGHT]...`. The folder is `target/gallery` by default.

use std::{collections::VecDeque, env, fs, path::PathBuf};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
};
use tickrealm::{
    combat::ATTACK,
    core::Rate,
    prelude::*,
    presentation::{Animator, Particle},
};

#[derive(Clone, Copy)]
struct Sight {
    name: &'static str,
    at: Tile,
    hour: f32,
    /// The camera's yaw, pitch and distance.
    view: [f32; 3],
    has_hud: bool,
    /// A debug tool to switch on.
    tool: Option<&'static str>,
}

fn sights() -> Vec<Sight> {
    let sight = |name, (x, z, floor), hour, view| Sight {
        name,
        at: Tile::new(x, z).on_floor(floor),
        hour,
        view,
        has_hud: ["shop", "fight"].contains(&name),
        tool: None,
    };
    let mut all = vec![
        sight("town", (-1, 0, 0), 10.0, [0.35, 0.5, 19.0]),
        sight("shop", (9, 4, 0), 12.0, [0.3, 0.75, 11.0]),
        sight("forest", (-33, 1, 0), 15.5, [1.1, 0.42, 13.0]),
        sight("river", (23, 0, 0), 16.0, [-0.5, 0.5, 14.0]),
        sight("sunset", (23, 0, 0), 19.9, [1.72, 0.17, 9.0]),
        sight("night", (-1, 0, 0), 0.5, [0.1, 0.36, 12.0]),
        sight("dungeon", (13, 21, -1), 12.0, [0.25, 0.72, 13.0]),
        sight("fight", (42, 0, 0), 11.0, [0.3, 0.42, 7.5]),
    ];
    let tools = [
        "debug.tiles",
        "debug.physics",
        "debug.profiler",
        "debug.render_stats",
        "debug.network",
        "debug.inspector",
    ];
    all.extend(tools.map(|name| Sight {
        tool: Some(name),
        has_hud: true,
        ..sight(name, (-1, 0, 0), 10.0, [0.0, 0.8, 15.0])
    }));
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
    /// With the seconds since all was loaded.
    Waiting(f32),
    /// With the frames so far.
    Drawing(u32),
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
        commands.act(UseItem::new(InventoryItem { slot, item: stack.item }, "items.equip"));
    }
}

fn guide(
    mut commands: Commands,
    (mut tour, mut day, mut time): (ResMut<Tour>, ResMut<DaySettings>, ResMut<Time<Virtual>>),
    camera: Single<(&mut Camera, &mut OrbitCamera)>,
    player: Single<(&Position, &Focus, &Animator, &Transform), (With<LocalPlayer>, With<Operator>)>,
    (mobs, particles): (Query<(&EntityId, &Position), With<Mob>>, Query<&Particle>),
    (loading, registry, content): (Res<Loading>, Res<SystemRegistry>, Res<Content>),
) {
    let Some(&sight) = tour.ahead.front() else {
        commands.write_message(AppExit::Success);
        return;
    };
    let ((mut camera, mut orbit), (at, focus, animator, body)) = (camera.into_inner(), *player);
    let has_sparks = particles.iter().any(|it| content.id_text(it.kind) == "hit");
    tour.stage = match tour.stage {
        Stage::SettingOut => {
            let Tile { x, z, floor } = sight.at;
            commands.act(RunCommand("world resume main".into()));
            commands.act(RunCommand(format!("teleport Wanderer {x} {z} {floor}")));
            (day.ticks, day.first_hour) = (0, sight.hour);
            [orbit.yaw, orbit.pitch, orbit.distance] = sight.view;
            for tool in registry.iter().filter(|it| it.name().starts_with("debug.")) {
                tool.set_enabled(sight.tool == Some(tool.name()));
            }
            for panel in registry
                .iter()
                .filter(|it| it.name().starts_with("ui.") && it.rate() == Rate::OnDemand)
            {
                // The log would be full of the guide's commands.
                panel.set_enabled(sight.has_hud && panel.name() != "ui.log");
            }
            // With no GPU a frame takes seconds, so none is drawn on the way.
            camera.is_active = false;
            time.unpause();
            Stage::Waiting(0.0)
        }
        Stage::Waiting(0.0) if at.tile() != sight.at || !loading.is_done() => return,
        Stage::Waiting(seconds @ ..2.0) => Stage::Waiting(seconds + time.delta_secs()),
        Stage::Waiting(_)
            if sight.name == "fight" && !(has_sparks && animator.gesture().is_some()) =>
        {
            let nearest = mobs.iter().min_by_key(|it| it.1.tile().distance(at.tile()));
            if let Some((&foe, _)) = nearest.filter(|_| focus.0.is_none()) {
                commands.act(Interact::new(ATTACK, foe));
            }
            return;
        }
        Stage::Waiting(_) => {
            camera.is_active = true;
            // Drawing may take a minute, in which a fight would be lost.
            commands.act(RunCommand("world pause main".into()));
            time.pause();
            if sight.name == "fight" {
                orbit.yaw = body.right().x.atan2(body.right().z) - 0.4;
            }
            Stage::Drawing(0)
        }
        Stage::Drawing(frames) if frames < 3 || !loading.is_done() => Stage::Drawing(frames + 1),
        Stage::Drawing(_) => {
            let file = tour.folder.join(format!("{}.png", sight.name));
            let move_on = |_: On<ScreenshotCaptured>, mut tour: ResMut<Tour>| {
                tour.ahead.pop_front();
                tour.stage = Stage::SettingOut;
            };
            commands
                .spawn(Screenshot::primary_window())
                .observe(save_to_disk(file))
                .observe(move_on);
            Stage::Exposing
        }
        Stage::Exposing => return,
    };
}
