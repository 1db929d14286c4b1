// my_program/src/main.rs
use std::process::ExitCode;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::prelude::*;

fn main() -> ExitCode {
    tickrealm_cli::run(game)
}

pub(crate) fn game(app: &mut App, content: ContentSource) {
    app.add_plugins(GamePlugins::new(content))
        .declare_state::<Harvests>("my_game.harvests")
        .add_observer(count_harvest);
}

#[derive(Component, Serialize, Deserialize)]
struct Harvests(u32);

fn count_harvest(
    gathered: On<Gathered>,
    counts: Query<&Harvests>,
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
) {
    let count = counts.get(gathered.entity).map_or(1, |it| it.0 + 1);
    commands.entity(gathered.entity).insert(Harvests(count));
    outbox.tell(gathered.entity, format!("That is harvest number {count}."));
}
