//! Searches the moves of items.

use serde::{Deserialize, Serialize};
use tickrealm_core::closest_name;
use tickrealm_store::{
    StaffRole,
    wire::{MoveFilter, MovePlace, MoveRecord, Stamp},
};

use super::{Operation, Show, row_limit};
use crate::{
    Result, Staff, refuse,
    staff::typed,
    table::{Cell, Table},
    time::{Time, parse_time, stamp_text},
};

/// Finds moves of items, latest first
#[derive(clap::Args, Deserialize)]
pub struct SearchHistory {
    /// Only those from or to this player
    #[arg(long)]
    player: Option<String>,
    /// Only those of the item with this id
    #[arg(long)]
    item: Option<String>,
    /// From this time on: UTC like `2027-01-31 18:30`, or how long ago like `2h`
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to this time. The `next` of an earlier answer gives the moves before those
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// How many, up to 10,000 [default: 100]
    #[arg(long)]
    limit: Option<u32>,
}

#[derive(Serialize)]
pub struct FoundMoves {
    moves: Vec<Move>,
    /// What to give as `until` for the next page.
    pub(crate) next: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Move {
    time: Time,
    stamp: String,
    world: String,
    item: String,
    count: u64,
    data: Option<String>,
    from: Option<Place>,
    to: Option<Place>,
    why: String,
    tile: Option<String>,
}

#[derive(Serialize)]
struct Place {
    player: Option<String>,
    place: String,
}

impl From<MoveRecord> for Move {
    fn from(MoveRecord { at, world, item, count, data, from, to, why, tile }: MoveRecord) -> Self {
        let [from, to] = [from, to]
            .map(|it| it.map(|MovePlace { player, name, .. }| Place { player, place: name }));
        Self {
            time: at.into(),
            stamp: stamp_text(at),
            world,
            item,
            count,
            data,
            from,
            to,
            why,
            tile,
        }
    }
}

impl Operation for SearchHistory {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = FoundMoves;

    fn run(self, staff: &mut Staff) -> Result<FoundMoves> {
        let (since, until) = (
            self.since.as_deref().map(parse_time).transpose()?,
            self.until.as_deref().map(parse_time).transpose()?,
        );
        let filter = MoveFilter {
            realm: None,
            account: self.player.map(|it| staff.account(&it)).transpose()?.map(|it| it.id),
            item: self
                .item
                .as_deref()
                .map(|it| typed("an item", it))
                .transpose()?
                .map(str::to_owned),
            between: (
                since.map_or(Stamp(0), |it| Stamp(it.0.0.saturating_sub(1))),
                until.map_or(Stamp::END, |it| Stamp(it.1.0.saturating_add(1))),
            ),
            most: row_limit(self.limit, 100)?,
        };
        let moves = staff.store.moves(&filter)?;
        if let Some(item) = filter.item.filter(|_| moves.is_empty()) {
            check_item(staff, &item)?;
        }
        let next = moves.get(filter.most as usize - 1).map(|last| stamp_text(Stamp(last.at.0 - 1)));
        Ok(FoundMoves { moves: moves.into_iter().map(Move::from).collect(), next })
    }
}

/// A mistyped id must not look as if the item had never moved.
fn check_item(staff: &mut Staff, item: &str) -> Result {
    let known = staff.store.moved_items()?;
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    if known.contains(&item) {
        return Ok(());
    }
    let help = closest_name(item, &known).map(|it| format!(". Did you mean `{it}`?"));
    refuse(format!("the history has no item with the id {item:?}{}", help.unwrap_or_default()))
}

pub(crate) fn table_of_moves(title: &str, moves: &[Move]) -> Table {
    let place = |place: &Option<Place>, otherwise| match place {
        Some(Place { player: Some(name), place }) => {
            Cell { text: Cell::new(format!("{name} ({place})")).text, ..Cell::player(Some(name)) }
        }
        Some(Place { place, .. }) => Cell::new(place),
        None => Cell::new(otherwise),
    };
    let row = |it: &Move| {
        let mut row = vec![
            Cell::new(it.time),
            Cell::new(it.count),
            Cell::new(&it.item).linked_to("history", &[("item", &it.item)]),
            place(&it.from, "created"),
            place(&it.to, "destroyed"),
            Cell::new(&it.why),
            Cell::new(
                format!("{} {}", it.world, it.tile.as_deref().unwrap_or_default()).trim_end(),
            ),
            Cell::maybe(it.data.as_ref()),
        ];
        let (count, data) = (it.count.to_string(), it.data.as_deref().unwrap_or_default());
        row.extend(it.from.as_ref().and_then(|it| it.player.as_deref()).map(|giver| {
            let query = [
                ("player", giver),
                ("world", &it.world),
                ("item", &it.item),
                ("count", &count),
                ("data", data),
                ("to", &it.stamp),
            ];
            Cell::button("Mend", "mend", &query)
        }));
        row
    };
    Table::new(
        title,
        &["Time", "Count", "Item", "From", "To", "Why", "Where", "Data"],
        moves.iter().map(row),
    )
}

impl Show for FoundMoves {
    fn tables(&self) -> Vec<Table> {
        vec![table_of_moves("Moves of items", &self.moves)]
    }
}
