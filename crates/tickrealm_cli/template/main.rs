//! Your game's program. It has every subcommand of `tickrealm`: try `cargo run --release -- play game`.

use std::process::ExitCode;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::prelude::*;

fn main() -> ExitCode {
    tickrealm_cli::run(|app, content| {
        app.add_plugins((GamePlugins::new(content), play_time_plugin));
    })
}

/// A plugin declares what it has. Saving, and sending to the player, follow from that.
fn play_time_plugin(app: &mut App) {
    let spec = SystemSpec::tick(TickStage::World, "game.count_play_time", "Counts play time.");
    app.declare_shared_state::<PlayTime>("game.play_time", Audience::Owner)
        .declare_system(spec, count_play_time)
        .declare_condition::<HasPlayed>("MyHasPlayed");
}

/// The ticks for which a character has been in the world.
#[derive(Component, Serialize, Deserialize)]
struct PlayTime(u64);

fn count_play_time(
    mut commands: Commands,
    players: Query<(Entity, Option<&PlayTime>), With<Player>>,
) {
    for (player, time) in &players {
        commands.entity(player).insert(PlayTime(time.map_or(1, |time| time.0 + 1)));
    }
}

/// Lets any dialogue, quest or trigger say `when: [MyHasPlayed(ticks: 100)]`.
/// The prefix keeps it apart from words that a later Tickrealm adds.
#[derive(Deserialize)]
struct HasPlayed {
    ticks: u64,
}

impl Condition for HasPlayed {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<PlayTime>().is_some_and(|time| time.0 >= self.ticks)
    }
}

#[test]
fn content_can_ask_for_play_time() {
    const GAME: &str = r#"(
        players: {"player": (name: "Hero")},
        triggers: {"rest": (every: 1, when: [MyHasPlayed(ticks: 5)], then: [Tell("Take a rest.")])},
    )"#;
    let mut game = Harness::new(|app| {
        let content = ContentSource::default().with_file("game.ron", GAME);
        app.add_plugins((GamePlugins::new(content), play_time_plugin));
    });
    let ada = game.join("Ada");

    game.tick_until(10, |game| game.last_notice(ada) == "Take a rest.");
    assert_eq!(game.seen::<PlayTime>(ada).0, 5);
}
