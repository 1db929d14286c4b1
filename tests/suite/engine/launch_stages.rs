//! The order of systems at launch, and names in an order that are misspelt.

use tickrealm::tiles::BUILD_MAP;

use super::*;

fn launched(declare: fn(&mut App)) -> Harness {
    Harness::new(move |app| declare(app.init_resource::<Log>().add_plugins(rules(field("")))))
}

fn note_map(app: &mut App, name: &'static str, place: fn(SystemSpec) -> SystemSpec) {
    app.declare_system(
        place(SystemSpec::once(name, "").only_on(Role::Server)),
        move |map: Res<Collision>, log: Res<Log>| {
            log.note(format!("{name} {}", map.is_walkable(tile(0, 0))));
        },
    );
}

#[test]
fn a_games_systems_follow_the_map_unless_they_ask_otherwise() {
    let game = launched(|app| {
        note_map(app, "a.last", |it| it.in_stage(LaunchStage::Finish));
        note_map(app, "a.usual", |it| it);
        note_map(app, "y.setup", |it| it.in_stage(LaunchStage::Setup));
        // It must not hold the map back until after `a.usual`.
        note_map(app, "z.before", |it| it.before(BUILD_MAP));
        note_map(app, "z.early", |it| it.priority(-1));
    });
    let order = ["z.early false", "y.setup false", "z.before false", "a.usual true", "a.last true"];
    assert_eq!(Log::take(game.server()), order);
}

#[test]
fn a_misspelt_name_is_reported_with_a_suggestion() {
    let game = launched(|app| {
        note_map(app, "my_game.a", |it| it.after("tiles.build_mpa"));
        note_map(app, "my_game.b", |it| it.before("tile.build_map"));
        // The first is of a plugin that is left out, and the second runs only on clients.
        note_map(app, "my_game.c", |it| it.after("physics.find_rapier").after("net.log_notices"));
    });
    let unknown = game.server().resource::<SystemRegistry>().unknown_orders();
    let said: Vec<_> = unknown.iter().map(|it| (&*it.name, it.suggestion.as_deref())).collect();
    assert_eq!(said, [("tiles.build_mpa", Some(BUILD_MAP)), ("tile.build_map", Some(BUILD_MAP))]);
    assert!(unknown[0].to_string().ends_with("did you mean `tiles.build_map`?"));
}
