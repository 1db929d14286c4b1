//! Objects that a recipe spawns on the maker's tile, such as a fire.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::{footprint_of, prelude::*};

use crate::recipes::{CAUSE, RNG_STREAM};

/// Something that a recipe puts where the maker stands, such as a fire. All the tiles that it covers must be clear.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Placement {
    /// The blueprint to place.
    pub(crate) spawn: Id<Blueprint>,
    /// The least and the most ticks that it stays.
    pub(crate) lasts: (u32, u32),
    /// An item that is left on the ground when it goes, such as ashes.
    leaves: Option<Id<Item>>,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Expires {
    on: u64,
    leaves: Option<Id<Item>>,
}

impl Placement {
    /// Spawns the object on the tile of `maker`, who then steps aside.
    pub(crate) fn place(self, world: &mut World, maker: Entity) {
        let Self { spawn, lasts, leaves } = self;
        let Some(here) = area_of(world.entity(maker)) else { return };
        let ticks = world.resource_mut::<Random>().stream(RNG_STREAM).roll(lasts.0..=lasts.1);
        let on = world.resource::<CurrentTick>().after(ticks);
        world.spawn_blueprint(spawn, (Position::new(here.corner), Expires { on, leaves }));
        let is_open = |heading: &&Heading| world.resource::<Collision>().can_step(here, **heading);
        if let Some(&aside) = Heading::ALL[..4].iter().find(is_open) {
            world.entity_mut(maker).insert(Intent::Walk(here.corner.step(aside)));
        }
    }
}

/// Refuses unless every tile that the object would cover is clear. The refusal names the obstacle, which may be easy to
/// overlook.
pub(crate) fn check_site(world: &mut World, maker: Entity, places: Placement) -> Verdict {
    let here = world.get::<Position>(maker).ok_or_else(Refusal::unavailable)?.tile();
    let area = Area::new(here, footprint_of(places.spawn, world.resource()));
    let collision = world.resource::<Collision>();
    let is_taken =
        |&tile: &Tile| !collision.is_clear(tile) || (tile != here && collision.has_actor(tile));
    let Some(site) = area.tiles().find(is_taken) else {
        let steps = Heading::ALL[..4].iter().filter(|&&it| collision.can_step(here.into(), it));
        let exits: Vec<_> = steps.map(|&it| here.step(it)).collect();
        return if collision.has_wall_through(area) {
            Err(Refusal::new("A wall is in the way."))
        } else if !exits.is_empty() && exits.iter().all(|&it| area.contains(it)) {
            Err(Refusal::new("You would have no room to step out."))
        } else {
            Ok(())
        };
    };
    let mut scenery = world.query_filtered::<(EntityRef, &Name), With<Scenery>>();
    let obstacle = scenery
        .iter(world)
        .filter(|&(entity, _)| area_of(entity).is_some_and(|area| area.contains(site)))
        .map(|(_, name)| name.as_str())
        .min();
    Err(Refusal::from(match obstacle {
        Some(name) => {
            phrase!("You need clear ground. In the way: {obstacle}.", obstacle = phrase!(name))
        }
        None => phrase!("You need clear ground."),
    }))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_state::<Expires>("skills.burns_out").declare_system(
        SystemSpec::tick(
            TickStage::Expiry,
            "skills.burn_out",
            "Removes placed objects, such as fires, whose time is up.",
        )
        .skip_when_empty::<With<Expires>>(),
        remove_expired,
    );
}

fn remove_expired(
    mut commands: Commands,
    placed: Query<(Entity, &EntityId, &Expires, &Position)>,
    settings: Res<ItemSettings>,
    now: Res<CurrentTick>,
) {
    let terms = PileOwnership::new(None, settings.loot_ticks);
    for (entity, _, &Expires { on, leaves }, &at) in placed.iter().sort::<&EntityId>() {
        if on > now.0 {
            continue;
        }
        commands.entity(entity).retire();
        if let Some(item) = leaves {
            commands.queue(move |world: &mut World| {
                // If the ground is full, no item is left behind.
                _ = world.transact(|items| {
                    let remains = items.create(CAUSE, Stack::new(item, 1));
                    items.drop_on_tile(remains, at.tile(), terms)
                });
            });
        }
    }
}
