//! Counts items in the text of a save's rows, with none of the product's code.

use std::collections::BTreeMap;

pub(crate) type Totals = BTreeMap<String, i64>;

pub(crate) struct Row {
    pub(crate) keeper: String,
    pub(crate) key: String,
    pub(crate) data: String,
}

pub(crate) struct Recount {
    pub(crate) tick: u64,
    pub(crate) rows: Vec<Row>,
}

/// By keeper, entity and realm, and then by key.
type Rows = BTreeMap<(String, String), String>;

/// No data in these tests has a line break.
fn follow(changes: &str, realm: &str, rows: &mut Rows) {
    let (mut lines, mut about) = (changes.lines(), String::new());
    while let Some(line) = lines.next() {
        let place = |key: &str| (about.clone(), key.to_owned());
        match line.split_once(' ').unwrap_or((line, "")) {
            ("entity", ids) => about = format!("{ids} {realm}"),
            ("despawn", _) => rows.retain(|it, _| it.0 != about),
            ("remove", key) => _ = rows.remove(&place(key)),
            (_, header) => {
                _ = rows.insert(
                    place(header.rsplit(' ').next().unwrap()),
                    lines.next().unwrap().to_owned(),
                )
            }
        }
    }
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
    totals.retain(|_, count| *count != 0);
    totals
}

impl Recount {
    pub(crate) fn of(sql: &rusqlite::Connection) -> Self {
        let tick: i64 =
            sql.query_row("SELECT max(tick) FROM worlds", [], |row| row.get(0)).unwrap();
        let mut state = sql
            .prepare("SELECT keeper || ' ' || entity || ' ' || realm, key, data FROM state")
            .unwrap();
        let rows = state.query_map([], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)));
        let mut rows: Rows = rows.unwrap().map(Result::unwrap).collect();
        let mut journal =
            sql.prepare("SELECT changes, realm FROM journal ORDER BY number").unwrap();
        for entry in
            journal.query_map([], |row| Ok([row.get::<_, String>(0)?, row.get(1)?])).unwrap()
        {
            let [changes, realm] = entry.unwrap();
            follow(&changes, &realm, &mut rows);
        }
        let row = |((about, key), data): ((String, _), _)| Row {
            keeper: about[..36].to_owned(),
            key,
            data,
        };
        let mut rows: Vec<_> = rows.into_iter().map(row).collect();
        let shared = "SELECT kind, data FROM records UNION ALL SELECT kind, data FROM parcels";
        let row = |it: &rusqlite::Row| {
            Ok(Row { keeper: "realm".into(), key: it.get(0)?, data: it.get(1)? })
        };
        rows.extend(sql.prepare(shared).unwrap().query_map([], row).unwrap().map(Result::unwrap));
        Self { tick: tick as u64, rows }
    }

    /// What each character has must be what the history says that it got, less what it parted with.
    #[track_caller]
    pub(crate) fn assert_history_adds_up(&self, sql: &rusqlite::Connection) {
        let realms: i64 = sql
            .query_row("SELECT count(DISTINCT realm) FROM worlds", [], |row| row.get(0))
            .unwrap();
        let net = "SELECT item, sum(count * ((taker IS ?1 AND is_to_character) - (giver IS ?1 AND is_from_character))) AS net
                   FROM moves GROUP BY item HAVING net <> 0";
        // A copy of a realm has no history.
        for character in self.under("core.player").filter(|_| realms == 1) {
            let own = self
                .rows
                .iter()
                .filter(|it| it.keeper == character.keeper && it.key != "combat.remains");
            let mut net = sql.prepare(net).unwrap();
            let recorded = net.query_map([&character.keeper], |row| Ok((row.get(0)?, row.get(1)?)));
            assert_eq!(recorded.unwrap().map(Result::unwrap).collect::<Totals>(), held(own));
        }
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
