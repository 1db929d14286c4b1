//! The suite's own systems, where they run, and the page that lists them.

use std::{env, fs};

use tickrealm::core::{Rate, RegistryError, SystemEntry};

use crate::support::*;

#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../examples/schedule.rs"]
mod example;

/// Games order their systems against these, so each keeps its name, phase, priority and turn.
const SERVER: &[(&str, Phase, i32)] = &[
    ("net.receive", Phase::Network, 0),
    ("net.sync", Phase::Network, 0),
    ("online.chat", Phase::Network, 0),
    ("core.timers", Phase::Logic, -100),
    ("behavior.trees", Phase::Logic, -20),
    ("behavior.scripts", Phase::Logic, -5),
    ("behavior.machines", Phase::Logic, 0),
    ("core.apply_actions", Phase::Logic, 0),
    ("tiles.act_players", Phase::Logic, 0),
    ("core.tick", Phase::Logic, i32::MIN),
    ("physics.player_controller", Phase::Logic, 4),
    ("physics.character_controller", Phase::Logic, 5),
    ("physics.vehicles", Phase::Logic, 7),
    ("core.motion", Phase::Logic, 10),
    ("physics.dormancy", Phase::Physics, -1),
    ("physics.stage_ground", Phase::Physics, 0),
    ("physics.stage_shapes", Phase::Physics, 0),
    ("rapier.step", Phase::Physics, 0),
    ("physics.joints", Phase::Physics, 5),
    ("physics.volumes", Phase::Physics, 10),
    ("net.stream", Phase::PostRender, 0),
    ("net.send", Phase::PostRender, 0),
    ("store.save", Phase::PostRender, 10),
    ("core.cleanup", Phase::PostRender, i32::MAX),
];
const CLIENT: &[(&str, Phase, i32)] = &[
    ("input.read", Phase::Input, 0),
    ("net.receive", Phase::Network, 0),
    ("net.sync", Phase::Network, 0),
    ("online.chat", Phase::Network, 0),
    ("physics.player_controller", Phase::Logic, 4),
    ("physics.character_controller", Phase::Logic, 5),
    ("physics.stage_ground", Phase::Physics, 0),
    ("physics.stage_shapes", Phase::Physics, 0),
    ("rapier.step", Phase::Physics, 0),
    ("presentation.locomotion", Phase::Animation, -5),
    ("bevy.animation", Phase::Animation, 0),
    ("presentation.cues", Phase::Animation, 10),
    ("audio.settings", Phase::Audio, -20),
    ("audio.play", Phase::Audio, 0),
    ("audio.footsteps", Phase::Audio, 10),
    ("audio.voice", Phase::Audio, 20),
    ("presentation.follow", Phase::Render, 0),
    ("bevy.transforms", Phase::Render, 0),
    ("bevy.culling", Phase::Render, 0),
    ("debug.render_stats", Phase::Render, 100),
    ("debug.tiles", Phase::PostRender, 0),
    ("debug.physics", Phase::PostRender, 0),
    ("debug.profiler", Phase::PostRender, 90),
    ("core.cleanup", Phase::PostRender, i32::MAX),
];

fn places(registry: &SystemRegistry) -> Vec<(String, Phase, i32)> {
    registry.iter().map(|it| (it.name().to_owned(), it.phase(), it.priority())).collect()
}

#[test]
fn the_main_systems_keep_their_phases_priorities_and_order() {
    let (server, client) = example::read_registries(places).unwrap();
    for (found, expected) in [(server, SERVER), (client, CLIENT)] {
        let found: Vec<_> = (found.iter())
            .map(|(name, phase, priority)| (name.as_str(), *phase, *priority))
            .filter(|it| expected.iter().any(|main| main.0 == it.0))
            .collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn no_order_among_the_suites_systems_contradicts_a_priority() {
    let (server, client) = example::read_registries(|it| it.warnings().to_vec()).unwrap();
    assert!(server.is_empty() && client.is_empty(), "{server:?} {client:?}");
}

/// The registry lists tied systems by name, so only a circle shows that they cannot run side by side.
#[test]
fn systems_of_one_priority_that_feed_each_other_cannot_be_put_the_other_way_round() {
    let in_network = SystemSpec::frame(Phase::Network, "test.between", "");
    let in_physics = SystemSpec::step(Phase::Physics, "test.between", "");
    let pairs = [
        (&in_network, "net.receive", "net.sync"),
        (&in_network, "net.sync", "online.chat"),
        (&in_physics, "physics.stage_ground", "physics.stage_shapes"),
        (&in_physics, "physics.stage_shapes", "rapier.step"),
    ];
    for (between, first, second) in pairs {
        let between = between.clone().after(second).before(first);
        let game = Game::new(move |app| {
            app.add_plugins(GamePlugins::new(field(""))).declare_system(between.clone(), || {});
        });
        for role in [Role::Server, Role::Client] {
            let is_circle = game.headless_app(role).is_err_and(|error| {
                error.causes::<RegistryError>().any(|it| matches!(it, RegistryError::Cycle { .. }))
            });
            assert!(is_circle, "{first} need not run before {second} on a {role:?}");
        }
    }
}

fn heading(system: &SystemEntry) -> String {
    let (phase, rate) = (system.phase(), system.rate());
    match rate {
        Rate::Once => format!("At launch: `{:?}`", system.launch_stage().unwrap()),
        Rate::Tick { stage, .. } => format!("`{phase:?}`, {rate}: `{stage:?}`"),
        _ => format!("`{phase:?}`, {rate}"),
    }
}

fn row(system: &SystemEntry) -> String {
    let priority = match system.priority() {
        i32::MIN => "first".to_owned(),
        i32::MAX => "last".to_owned(),
        priority => priority.to_string(),
    };
    let mut purpose = system.description().replace('|', "\\|");
    assert!(!purpose.is_empty(), "`{}` has no description", system.name());
    if let Rate::Tick { every: every @ 2.., .. } = system.rate() {
        purpose.push_str(&format!(" Every {every} ticks."));
    }
    if system.is_engine_work() {
        purpose.push_str(" Engine.");
    }
    if !system.is_enabled() {
        purpose.push_str(" Off at first.");
    }
    format!("| `{}` | {priority} | {purpose} |\n", system.name())
}

/// A table for each phase, rate and stage.
fn tables(registry: &SystemRegistry) -> String {
    const COLUMNS: &str = "| System | Priority | Purpose |\n|---|---|---|\n";
    let systems: Vec<_> = registry.iter().collect();
    let table = |systems: &[&SystemEntry]| {
        let rows: String = systems.iter().copied().map(row).collect();
        format!("\n### {}\n\n{COLUMNS}{rows}", heading(systems[0]))
    };
    systems.chunk_by(|a, b| heading(a) == heading(b)).map(table).collect()
}

#[test]
fn the_systems_page_lists_what_the_registries_hold() {
    const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/systems.md");
    const START: &str = "\n## Server\n";
    let page = fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    let (introduction, _) = page.split_once(START).expect("the page has a heading for the server");
    let (server, client) = example::read_registries(tables).unwrap();
    let due = format!("{introduction}{START}{server}\n## Client\n{client}");

    if env::var_os("TICKREALM_WRITE_FIXTURES").is_some() {
        fs::write(PATH, due).unwrap();
    } else {
        let difference = page.lines().zip(due.lines()).find(|(has, due)| has != due);
        assert!(page == due, "docs/systems.md is stale, and says how to renew it: {difference:?}");
    }
}
