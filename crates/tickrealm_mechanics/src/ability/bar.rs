//! A player's bar of abilities, and the action that uses one.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{StalePlayers, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::{carried_item, prelude::*};
use tickrealm_tiles::{prelude::*, target_for};

use super::{AbilityRules, Aim, order::Order};
use crate::{prelude::*, remove_all, show};

/// The abilities on a player's bar, in order.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct AbilityBar(Vec<BarEntry>);

/// An ability on the bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct BarEntry {
    /// Which ability.
    pub ability: Id<Ability>,
    /// Whether the player could pay its cost.
    pub is_affordable: bool,
}

/// Action: use an ability of the [`AbilityBar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UseAbility {
    /// Which ability.
    pub ability: Id<Ability>,
    /// What it is aimed at.
    #[serde(default)]
    pub target: AbilityTarget,
}

impl UseAbility {
    /// Uses `ability` on `target`.
    pub fn new(ability: Id<Ability>, target: AbilityTarget) -> Self {
        Self { ability, target }
    }
}

/// What a player aims an ability at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AbilityTarget {
    /// Nothing in particular. That is the player's present foe for `Enemy`, and the player for `Friend`.
    #[default]
    None,
    /// Something in the world.
    Entity(EntityId),
    /// A tile.
    Tile(Tile),
    /// An item of the inventory.
    Item(InventoryItem),
}

pub(super) fn plugin(app: &mut App) {
    app.replicate::<AbilityBar>("abilities.bar", Audience::Owner)
        .declare_action("abilities.use", "Uses an ability of the player's bar.", use_ability)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "abilities.show_bars",
                "Shows players the abilities that they have.",
            )
            .priority(110),
            show_bars,
        )
        .declare_system(
            SystemSpec::once(
                "abilities.hide_bars",
                "Takes bars away once a reload has removed the last ability.",
            )
            .and_on_reload()
            .only_on(Role::Server),
            |world: &mut World| {
                if !has_bar_abilities(world.resource()) {
                    remove_all::<AbilityBar>(world)
                }
            },
        );
}

fn has_bar_abilities(content: &Content) -> bool {
    content.iter::<AbilityRules>().any(|it| it.1.on_bar.is_some())
}

fn is_on_bar(world: &World, player: Entity, ability: Id<Ability>) -> bool {
    let conditions =
        world.resource::<Content>().get::<AbilityRules>(ability).and_then(|it| it.on_bar.as_ref());
    conditions.is_some_and(|it| it.hold(world, player))
}

fn not_known() -> Refusal {
    Refusal::new("You do not have that ability.")
}

/// While a player walks into range, they may take off the weapon that gave them the ability.
pub(super) fn check_still_offered(world: &World, player: Entity, order: &Order) -> Verdict {
    let is_in_menus = |it: &Ability| !it.on_things.is_empty() || !it.using.is_empty();
    let is_offered = world.resource::<Content>().get(order.ability).is_some_and(is_in_menus);
    if is_offered || is_on_bar(world, player, order.ability) { Ok(()) } else { Err(not_known()) }
}

fn use_ability(
    In(Request { player, action, .. }): In<Request<UseAbility>>,
    world: &mut World,
) -> Verdict {
    let ability = world.resource::<Content>().get::<Ability>(action.ability);
    let ability =
        ability.filter(|_| is_on_bar(world, player, action.ability)).ok_or_else(not_known)?;
    let (own_id, context) = (EntityId::of(world, player), EffectContext::default());
    let foe = world.get::<Intent>(player).and_then(Intent::target);
    let context = match (ability.aim(), action.target, foe) {
        (Aim::Me, AbilityTarget::None, _) => context,
        (Aim::Friend, AbilityTarget::None, _) => EffectContext::targeting(own_id),
        (Aim::Enemy, AbilityTarget::None, Some(id))
        | (Aim::Enemy | Aim::Friend | Aim::Thing, AbilityTarget::Entity(id), _) => {
            let target =
                if id == own_id { world.entity(player) } else { target_for(world, player, id)? };
            if !ability.accepts_thing(target) {
                return Err(Refusal::new("You cannot do that."));
            }
            EffectContext::targeting(id)
        }
        (Aim::Tile, AbilityTarget::Tile(tile), _) => context.with_tile(Location::from(tile)),
        (Aim::Item, AbilityTarget::Item(held), _) => {
            held.confirm(world, player)?;
            context.with_item(carried_item(world, player, held.slot))
        }
        _ => return Err(Refusal::new("That needs another sort of target.")),
    };
    Order { ability: action.ability, context }.give(world, player)
}

fn show_bars(world: &mut World) {
    let content = world.resource::<Content>().clone();
    if !has_bar_abilities(&content) {
        return;
    }
    let mut all: Vec<_> =
        content.iter::<AbilityRules>().filter(|it| it.1.on_bar.is_some()).collect();
    all.sort_by_key(|it| content.get::<Ability>(it.0).map(|it| it.order));
    for &player in StalePlayers::find(world).iter() {
        let entries =
            all.iter().filter(|it| is_on_bar(world, player, it.0)).map(|&(ability, rules)| {
                // Such a cost may be the very item that is aimed at.
                let is_aimed_at_item =
                    content.get::<Ability>(ability).is_some_and(|it| it.aim() == Aim::Item);
                let is_affordable = is_aimed_at_item
                    || Plan::dry_run(world, player, |plan| rules.cost.stage(plan)).is_ok();
                BarEntry { ability, is_affordable }
            });
        let bar = AbilityBar(entries.collect());
        show(world, player, bar);
    }
}
