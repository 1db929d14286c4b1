use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// A named rectangle on one floor. Regions may overlap, and other plugins add rules that apply inside them.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// The name that is shown to players in it.
    pub name: String,
    /// Its south-west tile, and its floor.
    pub from: Tile,
    /// The `x` and `z` of its north-east tile.
    pub to: (i32, i32),
}

impl Region {
    /// Whether `tile` is in it.
    #[inline]
    pub fn contains(&self, tile: Tile) -> bool {
        tile.floor == self.from.floor
            && (self.from.x..=self.to.0).contains(&tile.x)
            && (self.from.z..=self.to.1).contains(&tile.z)
    }

    /// The regions that `tile` is in, in the order of their ids. A [`Plot`] has those of its original.
    pub fn all_at(content: &Content, tile: Tile) -> impl Iterator<Item = (Id<Self>, &Self)> {
        let tile = Plot::original(tile, content);
        content.iter::<Self>().filter(move |(_, region)| region.contains(tile))
    }
}

impl ContentKind for Region {
    const NAME: &str = "region";
}

impl Section for Region {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        if self.to.0 < self.from.x || self.to.1 < self.from.z {
            check.fail("to", "`to` must not be south or west of `from`");
        }
    }
}

/// Condition: the subject stands in the region, as in `InRegion("hut")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct InRegion(Id<Region>);

impl Condition for InRegion {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        let content = world.resource::<Content>();
        let found = content.get::<Region>(self.0).zip(subject.get::<Position>());
        found.is_some_and(|(region, at)| region.contains(Plot::original(at.tile(), content)))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Region>("regions")
        .declare_fields::<Region>()
        .declare_condition::<InRegion>("InRegion");
}
