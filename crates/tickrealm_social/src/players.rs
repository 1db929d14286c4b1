//! What all these plugins do with players: find them, ask the guards, and tell them and content what happened.

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_online::LoggedIn;

/// The players in the world, by case-folded name.
#[derive(Resource, Default)]
struct PlayersByName(HashMap<String, Entity>);

pub(crate) fn track(app: &mut App) {
    if app.world().contains_resource::<PlayersByName>() {
        return;
    }
    app.init_resource::<PlayersByName>()
        .add_observer(
            |it: On<Insert, (LoggedIn, Name)>,
             names: Query<&Name, With<LoggedIn>>,
             mut all: ResMut<PlayersByName>| {
                all.0.extend(names.get(it.entity).map(|name| (fold_name(name), it.entity)));
            },
        )
        .add_observer(
            |it: On<Discard, (LoggedIn, Name)>,
             names: Query<&Name, With<LoggedIn>>,
             mut all: ResMut<PlayersByName>| {
                names
                    .get(it.entity)
                    .into_iter()
                    .for_each(|name| _ = all.0.remove(&fold_name(name)));
            },
        );
}

/// The player called `name`, who must be in this world.
pub(crate) fn named(world: &World, name: &str) -> Verdict<Entity> {
    let found = world.resource::<PlayersByName>().0.get(&fold_name(plain_text(name, 64)?));
    found.copied().ok_or_else(|| phrase!("{player} is not in this world.", player = name).into())
}

/// Like [`named`], for someone other than `player`.
pub(crate) fn other_than(world: &World, player: Entity, name: &str) -> Verdict<Entity> {
    Some(named(world, name)?).filter(|&it| it != player).ok_or(Refusal::new("That is you."))
}

pub(crate) fn name_of(world: &World, player: Entity) -> String {
    world.get::<Name>(player).map(Name::to_string).unwrap_or_default()
}

pub(crate) fn uuid_of(world: &World, player: Entity) -> EntityUuid {
    world.get(player).copied().unwrap_or_default()
}

pub(crate) fn find(world: &World, id: EntityId) -> Option<Entity> {
    world.resource::<EntityIndex>().get(id)
}

pub(crate) fn tell(world: &mut World, player: Entity, text: impl IntoPhrase) {
    world.resource_mut::<Outbox>().tell(player, text);
}

/// Asks the guards, and so content's vetoes, whether `player` may do what `name` stands for.
pub(crate) fn permit(
    world: &World,
    player: Entity,
    name: &str,
    context: &EffectContext,
) -> Verdict {
    let target = context.target.and_then(|id| find(world, id));
    let mut deed = GuardContext::new(player, name)
        .with_target(target)
        .with_slot(context.item.as_ref().map(|it| it.slot));
    (deed.is_action, deed.values) = (true, Some(&context.values));
    deed.check(world)
}

pub(crate) fn announce(
    world: &mut World,
    player: Entity,
    event: &'static str,
    context: EffectContext,
) {
    GameEvent::announce(world, player, event, |_| context);
}

pub(crate) fn about(world: &World, other: Entity) -> EffectContext {
    EffectContext::targeting(EntityId::of(world, other))
}

/// The values `item` and `count`.
pub(crate) fn about_items(content: &Content, item: Id<Item>, count: u32) -> EffectContext {
    EffectContext::default().with_text("item", content.id_text(item)).with_number("count", count)
}

/// The same, for up to `count` of what `player` carries, which must be fit to pass to another player.
pub(crate) fn about_tradeable(
    world: &World,
    player: Entity,
    held: InventoryItem,
    count: u32,
) -> Verdict<EffectContext> {
    let stack = held.confirm(world, player)?;
    if !stack.is_tradeable(world.resource()) {
        return Err(Refusal::new("That cannot be traded."));
    }
    let bag = world.get::<Inventory>(player).ok_or_else(Refusal::unavailable)?;
    let count = count.min(if bag.data(held.slot).is_some() { 1 } else { bag.count_plain(stack) });
    Ok(about_items(world.resource(), stack.item, count)
        .with_item(tickrealm_items::carried_item(world, player, held.slot)))
}

/// Makes `new` the `C` of `player`, without marking it as changed if it is that already.
pub(crate) fn show<C: Component + PartialEq>(world: &mut World, player: Entity, new: C) {
    if world.get(player) != Some(&new) {
        world.entity_mut(player).insert(new);
    }
}

/// Gives each player a `V`, and so its panel, while `is_on` holds for the game's content.
pub(crate) fn offer_view<V: Component + Default>(
    app: &mut App,
    system: &'static str,
    is_on: fn(&World) -> bool,
) {
    let update = move |world: &mut World, player: Entity| match is_on(world) {
        true => _ = world.entity_mut(player).insert_if_new(V::default()),
        false => _ = world.entity_mut(player).remove::<V>(),
    };
    let spec = SystemSpec::once(system, "Shows or hides its panel after a reload.")
        .and_on_reload()
        .only_on(Role::Server);
    app.add_observer(move |login: On<Add, LoggedIn>, mut commands: Commands| {
        let player = login.entity;
        commands.queue(move |world: &mut World| update(world, player));
    })
    .declare_system(spec, move |world: &mut World| {
        let players: Vec<_> =
            world.query_filtered::<Entity, With<LoggedIn>>().iter(world).collect();
        players.into_iter().for_each(|player| update(world, player));
    });
}

/// The players who have a `C`, in a fixed order.
pub(crate) fn all_with<C: Component>(world: &mut World) -> Vec<Entity> {
    let mut all: Vec<_> = world
        .query_filtered::<(&EntityId, Entity), With<C>>()
        .iter(world)
        .map(|(&id, it)| (id, it))
        .collect();
    all.sort_unstable();
    all.into_iter().map(|it| it.1).collect()
}
