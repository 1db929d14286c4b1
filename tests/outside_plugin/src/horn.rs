//! Sends a message to other worlds.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::prelude::*;

/// Action: blow a horn that is heard in the world with this name, or else in all.
#[derive(Serialize, Deserialize)]
pub struct BlowHorn(pub Option<String>);

#[derive(Serialize, Deserialize)]
struct HornBlast {
    player: String,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_world_message::<HornBlast>("my_game.horn_blast")
        .declare_action("my_game.blow_horn", "Blows a horn.", blow)
        .add_observer(hear);
}

fn blow(
    In(request): In<Request<BlowHorn>>,
    names: Query<&Name>,
    mut bus: ResMut<WorldBus>,
) -> Verdict {
    let blast =
        HornBlast { player: names.get(request.player).map(Name::to_string).unwrap_or_default() };
    match &request.action.0 {
        Some(world) => bus.send(world, &blast),
        None => bus.broadcast(&blast),
    }
}

fn hear(heard: On<FromWorldBus<HornBlast>>, mut outbox: ResMut<Outbox>) {
    let (player, world) = (&heard.message.player, &heard.world);
    outbox.tell_everyone(phrase!(
        "{player} blows a horn in {world}.",
        player = player,
        world = world
    ));
}
