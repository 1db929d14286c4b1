use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    prelude::*,
    vacancy::{Reserved, vacancies},
};

const MAX_SPAWNED: usize = 50;

pub(crate) fn plugin(app: &mut App) {
    app.declare_command(
        "teleport PLAYER X Z [FLOOR] | PLAYER OTHER",
        "Moves a player in this world to a tile, or to another player.",
        teleport,
    )
    .declare_command(
        "spawn BLUEPRINT [COUNT] [TICKS]",
        "Spawns up to 50 entities beside you, permanently or for a number of ticks.",
        spawn,
    );
}

fn tile_of(world: &World, entity: Entity) -> Verdict<Tile> {
    world.get::<Position>(entity).map(|at| at.tile()).ok_or_else(Refusal::unavailable)
}

fn teleport(
    In(mut call): In<Invocation>,
    mut commands: Commands,
    world: &World,
) -> Verdict<String> {
    let player = call.player(world)?;
    let aim = if call.words_left() == 1 {
        tile_of(world, call.player(world)?)?
    } else {
        let (x, z): (i32, i32) = (call.word()?, call.word()?);
        Tile::new(x, z).clamped().on_floor(call.optional()?.unwrap_or(0))
    };
    let landing = world
        .resource::<Collision>()
        .nearest_walkable(aim, 2)
        .ok_or(Refusal::new("There is nowhere to stand there."))?;
    commands.entity(player).trigger(Interrupted::new).insert(Position::new(landing));
    Ok(format!("Teleported to {} {} {}.", landing.x, landing.z, landing.floor))
}

fn spawn(In(mut call): In<Invocation>, mut commands: Commands, world: &World) -> Verdict<String> {
    let id: String = call.word()?;
    let (blueprint, count) =
        (world.resource::<Content>().find(&id)?, call.optional()?.unwrap_or(1));
    let gone_on = call.optional()?.map(|ticks| world.resource::<CurrentTick>().after(ticks));
    let room = vacancies(world, blueprint, tile_of(world, call.operator)?.into(), 5);
    let spots = Reserved::default().pick(room, count);
    if !(1..=MAX_SPAWNED).contains(&count) {
        return Err(call.usage_error());
    } else if spots.len() < count {
        return Err(Refusal::new("There is no room here."));
    }
    for spot in spots {
        commands
            .spawn_blueprint(blueprint, (Position::new(spot), Home(spot), Summoned { gone_on }));
    }
    Ok(format!("Spawned {count} × {id}."))
}
