use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.declare_command(
        "give PLAYER ITEM [COUNT]",
        "Creates items and gives them to a player in this world.",
        give,
    );
}

fn give(
    In(mut call): In<Invocation>,
    mut items: ItemTransactions,
    world: &World,
) -> Verdict<String> {
    let (player, item) =
        (call.player(world)?, world.resource::<Content>().find::<Item>(&call.word::<String>()?)?);
    let count = Some(call.optional()?.unwrap_or(1))
        .filter(|it| (1..=Stack::MAX).contains(it))
        .ok_or_else(|| call.usage_error())?;
    items.transact(|items| {
        let goods = items.create(Cause::new("operator"), Stack::new(item, count));
        items.give(player, goods)
    })?;
    Ok(format!("Gave {count} × {}.", Item::name_of(item, world.resource())))
}
