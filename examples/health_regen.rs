//! A system of your own, placed among the suite's by priority and by name. It opens no window.

use bevy::prelude::*;
use tickrealm::{combat::systems, prelude::*};

const WELL: Tile = Tile::new(0, 3);

fn well_plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::World,
        "my_game.health_regen",
        "Heals those who rest by the well.",
    )
    .every(2)
    // Lower runs first, and most of the suite's systems have 0.
    .priority(50)
    // Without that system the launch fails, and names both.
    .requires(systems::LEAVE_COMBAT)
    .after(systems::REGENERATE)
    .skip_when_empty::<With<Player>>();
    app.declare_system(spec, heal_by_the_well);
}

fn heal_by_the_well(
    mut players: Query<(&mut Health, &Position), (With<Player>, Without<InCombat>)>,
) {
    for (mut health, at) in &mut players {
        if at.distance(WELL) <= 3 && !health.is_dead() && health.current < health.max {
            health.heal(1);
        }
    }
}

fn main() {
    let mut game = Harness::new(|app| {
        app.add_plugins((GamePlugins::new(starter_content()), well_plugin));
    });
    let ada = game.join("Ada");
    game.character(ada).insert(Health { current: 4, max: 10 });
    for _ in 0..6 {
        game.ticks(2);
        println!("tick {:2}: Ada has {} health", game.now().0, game.seen::<Health>(ada).current);
    }
}
