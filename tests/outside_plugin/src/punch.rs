//! Deals a credited hit, at the press of a control of its own.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::{combat::Hit, input::DeviceButton, prelude::*};

/// Punches what the player points at.
pub const PUNCH: Control = Control::Custom("my_game.punch");

/// Action: hit an entity for 50.
#[derive(Serialize, Deserialize)]
pub struct Punch(pub EntityId);

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(Phase::Input, "my_game.read_punch", "Punches at a key.");
    app.declare_action("my_game.punch", "Punches something.", punch)
        .declare_control("my_game.punch", "Punch", &[DeviceButton::Key(KeyCode::KeyP)])
        .declare_system(spec.only_on(Role::Client).after(FIND_POINTED), read_control);
}

fn read_control(
    mut commands: Commands,
    controls: If<Res<Controls>>,
    pointed: If<Res<PointerTarget>>,
    mobs: Query<&EntityId, With<Mob>>,
) {
    if let Some(&target) =
        mobs.iter_many(&pointed.entities).next().filter(|_| controls.just_pressed(PUNCH))
    {
        commands.act(Punch(target));
    }
}

fn punch(In(request): In<Request<Punch>>, world: &World, mut commands: Commands) -> Verdict {
    let target = world.resource::<EntityIndex>().get(request.action.0);
    let hit = Hit::new(request.player, target.ok_or_else(Refusal::unavailable)?, 50).after(1);
    hit.check(world)?;
    commands.queue(hit);
    Ok(())
}
