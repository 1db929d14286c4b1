//! Finds stairs, warps and teleports that lead nowhere.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::{Review, prelude::*};

use super::{Destination, LANDING_RADIUS, Stairs, Warp};
use crate::{map::format_tile, prelude::*};

pub(super) fn review_passages(review: &mut Review) {
    let (world, content) = (review.world(), review.content());
    let collision = world.resource::<Collision>();
    let mut dead_ends = Vec::new();

    for teleport in review.mentions("Teleport") {
        if let Some(aim) = Tile::from_numbers(&teleport.numbers)
            && Destination::At(aim).landing(aim, collision, review.content()).is_err()
        {
            dead_ends.push((teleport.place, "this teleport".to_owned(), aim));
        }
    }

    let mut areas = BTreeMap::<_, Vec<_>>::new();
    for (entity, from) in
        world.try_query::<(EntityRef, &FromBlueprint)>().iter_mut().flat_map(|it| it.iter(world))
    {
        areas.entry(from.0).or_default().extend(area_of(entity));
    }
    let stairs = content.iter::<Stairs>().map(|(id, it)| (id, "stairs", it.to));
    let warps = content.iter::<Warp>().map(|(id, it)| (id, "warp", it.to));
    for (id, field, to) in stairs.chain(warps) {
        // A player stands beside stairs to use them, but on top of a warp.
        let margin = u8::from(field == "stairs");
        let works_from = |area: &&Area| {
            let mut starts = area.tiles().flat_map(|tile| Area::around(tile, margin).tiles());
            starts.any(|from| to.landing(from, collision, review.content()).is_ok())
        };
        // A passage that is not on a map yet can be checked only if its destination is a fixed tile.
        let anywhere = if let Destination::At(tile) = to { vec![tile.into()] } else { Vec::new() };
        if let Some(area) = areas.get(&id).unwrap_or(&anywhere).iter().find(|it| !works_from(it)) {
            let what = format!("`{}`", content.id_text(id));
            dead_ends.push((review.place(id, &[field, "to"]), what, to.aim(area.corner)));
        }
    }

    for (place, what, aim) in dead_ends {
        let help =
            format!("aim within {LANDING_RADIUS} tiles of walkable ground, or draw some there");
        review.report(
            place,
            format!("{what} leads to {}, where nobody can stand", format_tile(aim)),
            help,
        );
    }
}
