//! Players, tick time and money over time.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use tickrealm_store::StaffRole;

use super::{Operation, Show};
use crate::{
    Result, Staff,
    monitor::{self, Money},
    refuse,
    table::{Cell, Table},
    time::{Time, parse_span},
};

pub(crate) const DEFAULT_SPAN: &str = "2h";
const MAX_POINTS: u64 = 120;
const LONGEST: Duration = Duration::from_hours(31 * 24);

/// Shows players, tick time, and the sources and sinks of money over time, for all worlds together
#[derive(clap::Args, Deserialize)]
pub struct Trends {
    /// How far back, up to `31d` [default: 2h]
    #[arg(long, value_name = "SPAN")]
    over: Option<String>,
}

#[derive(Serialize)]
pub struct Series {
    pub(crate) since: Time,
    /// The time that each point covers.
    pub(crate) step_seconds: u64,
    /// There is none for a time when no world ran.
    pub(crate) points: Vec<Point>,
    /// By cause, over the whole span.
    money: Vec<MoneyFlow>,
}

#[derive(Serialize)]
pub(crate) struct Point {
    pub(crate) time: Time,
    /// The most at once.
    pub(crate) players: u64,
    /// The mean of the slowest world's slowest minute.
    pub(crate) tick_milliseconds: f64,
    late_ticks: u64,
    pub(crate) money_created: u64,
    pub(crate) money_destroyed: u64,
}

#[derive(Serialize)]
struct MoneyFlow {
    cause: String,
    created: u64,
    destroyed: u64,
}

impl Operation for Trends {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Series;

    fn run(self, staff: &mut Staff) -> Result<Series> {
        let span = parse_span(self.over.as_deref().unwrap_or(DEFAULT_SPAN))?;
        if span > LONGEST || span.as_secs() < 60 {
            return refuse("the span must be from `1m` to `31d`");
        }
        let (since, step) =
            (Time::now().0 - span.as_secs(), span.as_secs().div_ceil(60 * MAX_POINTS) * 60);
        let (mut points, mut players, mut money) =
            (BTreeMap::new(), BTreeMap::<_, u64>::new(), Money::new());
        for (_, minute) in monitor::minutes(staff.store, since)? {
            let time = Time(minute.seen / step * step);
            let empty = Point {
                time,
                players: 0,
                tick_milliseconds: 0.0,
                late_ticks: 0,
                money_created: 0,
                money_destroyed: 0,
            };
            let (point, together) =
                (points.entry(time).or_insert(empty), players.entry(minute.seen / 60).or_default());
            *together += minute.players;
            point.players = point.players.max(*together);
            point.tick_milliseconds = point
                .tick_milliseconds
                .max(1_000.0 * minute.tick_seconds / minute.ticks.max(1) as f64);
            point.late_ticks += minute.late_ticks;
            for (cause, [created, destroyed]) in minute.money {
                (point.money_created, point.money_destroyed) =
                    (point.money_created + created, point.money_destroyed + destroyed);
                let sums = money.entry(cause).or_default();
                *sums = [sums[0] + created, sums[1] + destroyed];
            }
        }
        let mut money: Vec<_> = money
            .into_iter()
            .map(|(cause, [created, destroyed])| MoneyFlow { cause, created, destroyed })
            .collect();
        money.sort_by_key(|it| std::cmp::Reverse(it.created + it.destroyed));
        Ok(Series {
            since: Time(since / step * step),
            step_seconds: step,
            points: points.into_values().collect(),
            money,
        })
    }
}

impl Series {
    pub(crate) fn table_of_money(&self) -> Table {
        let row = |it: &MoneyFlow| {
            vec![Cell::new(&it.cause), Cell::new(it.created), Cell::new(it.destroyed)]
        };
        Table::new(
            "Sources and sinks of money",
            &["Cause", "Created", "Destroyed"],
            self.money.iter().map(row),
        )
    }
}

impl Show for Series {
    fn tables(&self) -> Vec<Table> {
        let row = |it: &Point| {
            let counts = [it.late_ticks, it.money_created, it.money_destroyed].map(Cell::new);
            [
                vec![
                    Cell::new(it.time),
                    Cell::new(it.players),
                    Cell::new(format!("{:.1}", it.tick_milliseconds)),
                ],
                counts.to_vec(),
            ]
            .concat()
        };
        let head =
            &["Time", "Players", "Tick in ms", "Late ticks", "Money created", "Money destroyed"];
        vec![Table::new("Over time", head, self.points.iter().map(row)), self.table_of_money()]
    }
}
