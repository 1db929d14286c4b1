use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_tiles::prelude::*;

use crate::prelude::*;

/// Nested tables can multiply into a huge number of rolls, so one roll visits at most this many.
const MAX_TABLES_PER_ROLL: usize = 1_000;

/// What something drops: guaranteed drops, one weighted pick, and rare drops that are each rolled separately.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct LootTable {
    /// Rows that all drop every time.
    always: Vec<LootRow>,
    /// Rows of which exactly one drops, picked by `weight`.
    one_of: Vec<LootRow>,
    /// Rows that are each rolled separately, by their `one_in`.
    rare: Vec<LootRow>,
}

/// One row of a loot table. It drops an item or rolls another table. A row with neither drops nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LootRow {
    /// The item that drops.
    item: Option<Id<Item>>,
    /// The least and the most of the item that drop. The default is `(1, 1)`.
    count: Option<(u32, u32)>,
    /// Another table to roll. A table cannot contain itself, and one roll visits at most 1,000 tables.
    table: Option<Id<LootTable>>,
    /// How likely the row is, relative to the others in `one_of`. Each row there needs one, from 1 to 65,535.
    weight: u16,
    /// The row drops one time in this many. Each row in `rare` needs one, of at least 1.
    one_in: u32,
}

impl ContentKind for LootTable {
    const NAME: &str = "loot table";
}

impl Section for LootTable {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        for (least, most) in self.rows().filter_map(|row| row.count) {
            check.ascending("count", (least, most));
            check.within("count", most, 1..=Stack::MAX);
        }
        if self.one_of.iter().any(|row| row.weight == 0) {
            check.fail("one_of", "each row of `one_of` needs a `weight` of at least 1");
        }
        if self.rare.iter().any(|row| row.one_in == 0) {
            check.fail("rare", "each row of `rare` needs a `one_in` of at least 1");
        }
        let (Some(own), content) = (check.id::<Self>(), check.content()) else { return };
        let leads_back = |&next: &Id<Self>| {
            next == own || content.get::<Self>(next).is_some_and(|it| it.leads_to(own, content))
        };
        if let Some(next) = self.rows().filter_map(|row| row.table).find(leads_back) {
            check.fail("table", "this loot table contains itself, directly or through others");
            check.suggest(format!("take out the row for `{}`", content.id_text(next)));
        }
    }
}

impl LootTable {
    /// One roll of the table.
    pub fn roll(&self, content: &Content, dice: &mut Dice) -> Vec<Stack> {
        let mut drops = Vec::new();
        let mut tables = vec![self];
        for _ in 0..MAX_TABLES_PER_ROLL {
            let Some(table) = tables.pop() else { break };
            for row in table.pick_rows(dice) {
                let (least, most) = row.count.unwrap_or((1, 1));
                drops.extend(row.item.map(|item| Stack::new(item, dice.roll(least..=most))));
                tables.extend(row.table.and_then(|table| content.get::<Self>(table)));
            }
        }
        drops
    }

    fn pick_rows(&self, dice: &mut Dice) -> Vec<&LootRow> {
        let weight = |row: &LootRow| u32::from(row.weight);
        let mut remaining = dice.roll(1..=self.one_of.iter().map(weight).sum());
        let picked = self.one_of.iter().find(|row| {
            remaining = remaining.saturating_sub(weight(row));
            remaining == 0
        });
        let rare = self.rare.iter().filter(|row| dice.chance(1, row.one_in));
        self.always.iter().chain(picked).chain(rare).collect()
    }

    fn rows(&self) -> impl Iterator<Item = &LootRow> {
        self.always.iter().chain(&self.one_of).chain(&self.rare)
    }

    fn leads_to(&self, goal: Id<Self>, content: &Content) -> bool {
        let mut seen = BTreeSet::new();
        let mut tables = vec![self];
        while let Some(table) = tables.pop() {
            let unseen = table.rows().filter_map(|row| row.table).filter(|&id| seen.insert(id));
            tables.extend(unseen.filter_map(|id| content.get::<Self>(id)));
        }
        seen.contains(&goal)
    }
}

/// The loot table that a mob drops when it dies.
#[derive(Deserialize)]
#[serde(transparent)]
struct Loot(Id<LootTable>);

impl Section for Loot {
    type Of = Blueprint;
    const SECRET: bool = true;
}

/// Rolls the `loot` table of the blueprint of `source`, and drops the result at its position, owned by `owner`.
pub fn drop_loot(world: &mut World, source: Entity, owner: Option<EntityId>) {
    const CAUSE: Cause = Cause::new("loot");
    let content = world.resource::<Content>().clone();
    let loot = content.of_entity::<Loot>(world.entity(source));
    let table = loot.and_then(|loot| content.get::<LootTable>(loot.0));
    let Some((table, at)) = table.zip(world.get::<Position>(source).copied()) else {
        return;
    };
    let lasts = world.resource::<ItemSettings>().loot_ticks;
    for stack in table.roll(&content, world.resource_mut::<Random>().stream("items.loot")) {
        // A stack that does not fit on the ground is not created.
        _ = world.transact(|items| {
            let goods = items.create(CAUSE, stack);
            let rest = items.drop_near(goods, at.tile(), PileOwnership { owner, lasts });
            items.drop_on_tile(rest, at.tile(), PileOwnership { owner, lasts })
        });
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<LootTable>("loot_tables")
        .declare_fields::<LootTable>()
        .declare_section::<Loot>("loot");
}
