//! Placing, turning and picking up furniture.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{carried_item, prelude::*};
use tickrealm_realm::{InstanceInfo, prelude::*};
use tickrealm_tiles::{InstanceTemplate, footprint_of, prelude::*};

use super::{House, HouseSettings, Spot, change, check_is_home};
use crate::players::{about_items, announce, permit};

/// Makes the item furniture. This is the prop that stands in a house where the item is placed. The prop's fields work
/// as usual, so furniture can be a `station` or a `bank`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub struct Furnishing(pub Id<Blueprint>);

impl Section for Furnishing {
    type Of = Item;

    fn check(&self, check: &mut Check) {
        if check.content().group_of(self.0).is_some_and(|it| it != "props") {
            check.fail("furniture", "furniture must be one of the `props`");
        }
    }
}

/// A piece of furniture that stands in a house.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct Furniture {
    /// The owner of the house.
    pub owner: EntityId,
    /// Its slot in their [`House`].
    pub slot: usize,
}

pub(super) fn plugin(app: &mut App) {
    fn is_own(it: VerbContext) -> bool {
        it.target.get::<Furniture>().is_some_and(|piece| Some(&piece.owner) == it.actor.get())
    }
    let verbs: [(_, fn(&mut World, Entity, usize) -> Verdict); 2] = [
        (
            Verb::new("social.turn_furniture", "Turns furniture.", |it| {
                is_own(it).then_some(translatable_verb("Turn"))
            }),
            turn,
        ),
        (
            Verb::new("social.remove_furniture", "Picks furniture up.", |it| {
                is_own(it).then_some(translatable_verb("Pick up"))
            }),
            remove,
        ),
    ];
    for (verb, handler) in verbs {
        app.declare_verb(
            verb.priority(Verb::MENU_ONLY + 1),
            move |In(it): In<Attempt>, world: &mut World| {
                let slot = world.get::<Furniture>(it.target).ok_or_else(Refusal::unavailable)?.slot;
                handler(world, it.actor, slot).map(|()| Progress::Done)
            },
        );
    }
    app.declare_section::<Furnishing>("furniture")
        .replicate::<Furniture>("social.furniture", Audience::Everyone)
        .declare_guarded(&["house.place"])
        // Event `house_place`: the subject placed a piece of furniture.
        .declare_event("house_place", &["item", "count"])
        // Event `house_remove`: the subject picked up a piece of furniture.
        .declare_event("house_remove", &["item", "count"]);
}

/// The tile of `plot` that its furniture's offsets count from.
fn origin(plot: Plot, content: &Content) -> Option<Tile> {
    Some(plot.copy_of(content.get::<InstanceTemplate>(plot.template())?.from, content))
}

fn area_at(
    world: &World,
    plot: Plot,
    item: Id<Item>,
    Spot { offset, facing }: Spot,
) -> Option<Area> {
    let content = world.resource::<Content>();
    let (size, origin) =
        (footprint_of(content.get::<Furnishing>(item)?.0, content), origin(plot, content)?);
    let size = if matches!(facing, Edge::South | Edge::North) {
        size
    } else {
        Footprint::new(size.length, size.width)
    };
    Some(Area::new(
        origin.offset(offset.x, offset.z).on_floor(origin.floor.checked_add(offset.floor)?),
        size,
    ))
}

/// Whether a piece fits on `area`, once the one on `vacated` is gone.
fn fits(world: &World, plot: Plot, area: Area, vacated: Option<Area>) -> bool {
    let (collision, content) = (world.resource::<Collision>(), world.resource::<Content>());
    let entrance =
        content.get::<InstanceInfo>(plot.template()).map(|it| plot.copy_of(it.entrance, content));
    let is_free = |tile| {
        Plot::at(tile) == Some(plot)
            && Some(tile) != entrance
            && collision.is_clear(tile)
            && !collision.has_actor(tile)
    };
    area.tiles().all(|tile| vacated.is_some_and(|it| it.contains(tile)) || is_free(tile))
        && !collision.has_wall_through(area)
}

fn spawn(
    world: &mut World,
    owner: Entity,
    slot: usize,
    item: Id<Item>,
    (area, facing): (Area, Edge),
) {
    let Some(&Furnishing(blueprint)) = world.resource::<Content>().get(item) else { return };
    let piece = Furniture { owner: EntityId::of(world, owner), slot };
    world.spawn_blueprint(
        blueprint,
        (Position::new(area.corner), Home(area.corner), Facing(facing), piece),
    );
    world.flush();
}

fn standing(world: &mut World, owner: Entity, slot: usize) -> Option<Entity> {
    let (piece, plot) =
        (Furniture { owner: EntityId::of(world, owner), slot }, Plot::of(world.entity(owner)));
    world
        .query::<(Entity, &Furniture)>()
        .iter(world)
        .find(|it| *it.1 == piece && Plot::of(world.entity(it.0)) == plot)
        .map(|it| it.0)
}

/// A piece that no longer fits, after an edit of content, is left out. Its owner can still pick it up.
pub(super) fn furnish(world: &mut World, id: InstanceId, owner: Entity) {
    let Some((house, plot)) = world
        .get::<House>(owner)
        .cloned()
        .zip(world.resource::<Instances>().get(id).map(|it| it.plot()))
    else {
        return;
    };
    for (slot, stack) in house.pieces.iter() {
        if let Some(&spot) = house.spots.get(&slot)
            && let Some(area) =
                area_at(world, plot, stack.item, spot).filter(|&it| fits(world, plot, it, None))
        {
            spawn(world, owner, slot, stack.item, (area, spot.facing));
        }
    }
}

fn own_plot(world: &World, player: Entity) -> Verdict<Plot> {
    check_is_home(world, player)?;
    Plot::of(world.entity(player)).ok_or_else(Refusal::unavailable)
}

fn no_room() -> Refusal {
    Refusal::new("There is no room here.")
}

pub(super) fn place(
    world: &mut World,
    player: Entity,
    held: InventoryItem,
    tile: Tile,
    facing: Edge,
) -> Verdict {
    let (plot, stack, content) =
        (own_plot(world, player)?, held.confirm(world, player)?, world.resource::<Content>());
    let (limit, empty) = (world.resource::<HouseSettings>().furniture, House::default());
    let pieces = &world.get::<House>(player).unwrap_or(&empty).pieces;
    if stack.noted || content.get::<Furnishing>(stack.item).is_none() {
        return Err(Refusal::new("That is not furniture."));
    } else if pieces.stacks().count() >= limit.into() {
        return Err(
            phrase!("A house holds at most {limit} pieces of furniture.", limit = limit).into()
        );
    }
    let origin =
        origin(plot, content).filter(|_| Plot::at(tile) == Some(plot)).ok_or_else(no_room)?;
    let spot = Spot {
        offset: tile.offset(-origin.x, -origin.z).on_floor(tile.floor - origin.floor),
        facing,
    };
    let area = area_at(world, plot, stack.item, spot)
        .filter(|&it| fits(world, plot, it, None))
        .ok_or_else(no_room)?;
    let context = about_items(content, stack.item, 1);
    permit(
        world,
        player,
        "house.place",
        &context.clone().with_item(carried_item(world, player, held.slot)),
    )?;

    let slot = (0..).find(|&it| pieces.get(it).is_none()).unwrap_or_default();
    world.entity_mut(player).insert_if_new(empty);
    world.transact_for(super::HOUSE, |items| {
        let goods = items.take_slot(Inventory::of(player), held.slot, 1)?;
        items.put_slot(House::of(player), slot, goods)
    })?;
    set_spot(world, player, slot, Some(spot))?;
    spawn(world, player, slot, stack.item, (area, facing));
    announce(world, player, "house_place", context);
    Ok(())
}

fn set_spot(world: &mut World, player: Entity, slot: usize, spot: Option<Spot>) -> Verdict {
    change(world, player, |house| {
        house.spots.remove(&slot);
        house.spots.extend(spot.map(|it| (slot, it)));
        Ok(())
    })
}

fn piece(world: &World, player: Entity, slot: usize) -> Verdict<(Id<Item>, Spot)> {
    let found = world
        .get::<House>(player)
        .and_then(|it| Some((it.pieces.get(slot)?.item, *it.spots.get(&slot)?)));
    found.ok_or(Refusal::new("That is no longer there."))
}

pub(super) fn turn(world: &mut World, player: Entity, slot: usize) -> Verdict {
    let (plot, (item, spot)) = (own_plot(world, player)?, piece(world, player, slot)?);
    let (old, spot) =
        (standing(world, player, slot), Spot { facing: Edge::West.turned(spot.facing), ..spot });
    let vacated = old.and_then(|it| area_of(world.entity(it)));
    let area = area_at(world, plot, item, spot)
        .filter(|&it| fits(world, plot, it, vacated))
        .ok_or_else(no_room)?;
    set_spot(world, player, slot, Some(spot))?;
    old.into_iter().for_each(|it| world.entity_mut(it).retire());
    spawn(world, player, slot, item, (area, spot.facing));
    Ok(())
}

pub(super) fn remove(world: &mut World, player: Entity, slot: usize) -> Verdict {
    let (_, (item, _)) = (own_plot(world, player)?, piece(world, player, slot)?);
    world.transact_for(super::HOUSE, |items| {
        items.transfer_slot(House::of(player), slot, Inventory::of(player))
    })?;
    set_spot(world, player, slot, None)?;
    standing(world, player, slot).into_iter().for_each(|it| world.entity_mut(it).retire());
    announce(world, player, "house_remove", about_items(world.resource(), item, 1));
    Ok(())
}
