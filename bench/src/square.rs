//! The starter game, in which every bot is made to stroll round the start, for a client to watch.

use bevy::prelude::*;
use tickrealm::prelude::*;

const RADIUS: u16 = 7;
/// One who stands still sets off again with a chance of one in this many in each tick.
const REST: u32 = 4;

/// Adds the game to `app`.
pub fn add_square(app: &mut App) {
    let spec = SystemSpec::tick(TickStage::World, "square.stroll", "Keeps the bots strolling.");
    app.add_plugins(GamePlugins::new(starter_content())).declare_system(spec, stroll);
}

fn stroll(mut players: Query<(&Name, &mut Intent), With<Player>>, mut random: ResMut<Random>) {
    let dice = random.stream("square.stroll");
    for (_, mut intent) in players.iter_mut().filter(|it| it.0.starts_with("bot")) {
        let is_content = match *intent {
            Intent::Idle => !dice.chance(1, REST),
            Intent::Walk(to) => to.distance(Tile::new(0, 0)) <= RADIUS.into(),
            _ => false,
        };
        if !is_content {
            *intent = Intent::Walk(Tile::new(dice.offset(RADIUS), dice.offset(RADIUS)));
        }
    }
}
