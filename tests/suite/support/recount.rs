//! Counts items in the text of a save's rows, with none of the product's code.

use std::collections::BTreeMap;

pub(crate) type Totals = BTreeMap<String, i64>;

pub(crate) struct Row {
    pub(crate) keeper: String,
    pub(crate) key: String,
    data: String,
}

pub(crate) struct Recount {
    pub(crate) tick: u64,
    pub(crate) rows: Vec<Row>,
}

/// The sum of the numbers that follow `label` in `text`.
fn sum_after(text: &str, label: &str) -> i64 {
    let number = |rest: &str| rest[..rest.find([',', ')']).unwrap()].parse::<i64>().unwrap();
    text.split(label).skip(1).map(number).sum()
}

/// What the containers among `rows` hold.
pub(crate) fn held<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Totals {
    let mut totals = Totals::new();
    for container in rows.into_iter().filter(|row| row.data.contains("slots:[")) {
        for stack in container.data.split("(item:\"").skip(1) {
            let (item, rest) = stack.split_once('"').unwrap();
            *totals.entry(item.to_owned()).or_default() += sum_after(rest, "count:");
        }
    }
    totals
}

impl Recount {
    pub(crate) fn of(sql: &rusqlite::Connection) -> Self {
        let tick: i64 =
            sql.query_row("SELECT max(tick) FROM worlds", [], |row| row.get(0)).unwrap();
        let mut state = sql.prepare("SELECT keeper, key, data FROM state").unwrap();
        let rows = state.query_map([], |row| {
            Ok(Row { keeper: row.get(0)?, key: row.get(1)?, data: row.get(2)? })
        });
        Self { tick: tick as u64, rows: rows.unwrap().map(Result::unwrap).collect() }
    }

    pub(crate) fn under(&self, key: &str) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.key == key)
    }

    /// What was created and not destroyed, by the ledgers of all worlds.
    pub(crate) fn booked(&self) -> Totals {
        let mut totals = Totals::new();
        for entry in self.under("items.ledger").flat_map(|row| row.data.split("},")) {
            let Some(item) = entry.split('"').nth(1) else { continue };
            *totals.entry(item.to_owned()).or_default() +=
                sum_after(entry, "created:") - sum_after(entry, "destroyed:");
        }
        totals.retain(|_, count| *count != 0);
        totals
    }
}
