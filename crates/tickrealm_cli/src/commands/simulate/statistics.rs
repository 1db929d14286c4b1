//! The counters of a simulation, and the report that is computed from them.

use std::collections::BTreeMap;

use bevy::prelude::World;
use serde::Serialize;
use tickrealm::{items::LedgerTotals, prelude::*};

pub(super) struct Statistics {
    tick_seconds: f64,
    began: u64,
    ledger_before: Vec<(Id<Item>, Cause, LedgerTotals)>,
    xp_tenths: BTreeMap<Id<Skill>, u64>,
    fights: u32,
    deaths: u32,
    kill_ticks: Vec<u64>,
}

#[derive(Serialize)]
pub(super) struct Report {
    target: String,
    seed: u64,
    seconds: f64,
    #[serde(flatten)]
    activity: Activity,
    xp_per_hour: BTreeMap<String, f64>,
    loot_per_hour: BTreeMap<String, f64>,
    loot_value_per_hour: f64,
    used_per_hour: BTreeMap<String, f64>,
}

#[derive(Serialize)]
#[serde(tag = "activity", rename_all = "snake_case")]
enum Activity {
    Fight {
        fights: u32,
        kills: usize,
        deaths: u32,
        seconds_to_kill: Option<f64>,
        chance_of_dying: f64,
    },
    Gather {
        items: u64,
        seconds_per_item: Option<f64>,
    },
}

impl Statistics {
    pub(super) fn new(world: &World, tick_seconds: f64) -> Self {
        let ledger = world.resource::<Ledger>().iter();
        Self {
            tick_seconds,
            began: world.resource::<CurrentTick>().0,
            ledger_before: ledger.map(|(item, cause, flow)| (item, cause.clone(), flow)).collect(),
            xp_tenths: BTreeMap::new(),
            fights: 0,
            deaths: 0,
            kill_ticks: Vec::new(),
        }
    }

    pub(super) fn count_xp(&mut self, skill: Id<Skill>, xp: Xp) {
        *self.xp_tenths.entry(skill).or_default() += u64::from(xp.in_tenths());
    }

    pub(super) fn count_fight(&mut self, kill_ticks: Option<u64>, died: bool) {
        self.fights += 1;
        self.deaths += u32::from(died);
        self.kill_ticks.extend(kill_ticks);
    }

    /// Items created or destroyed since the start, as `side` selects. Those despawned between rounds are left out.
    fn items(&self, world: &World, side: fn(LedgerTotals) -> u64) -> BTreeMap<Id<Item>, u64> {
        let mut counts = BTreeMap::new();
        for (item, cause, flow) in world.resource::<Ledger>().iter() {
            let before = self.ledger_before.iter().find(|it| (it.0, &it.1) == (item, cause));
            let count = side(flow) - before.map_or(0, |it| side(it.2));
            if count > 0 && *cause != Cause::DESPAWNED {
                *counts.entry(item).or_default() += count;
            }
        }
        counts
    }

    pub(super) fn report(&self, target: &str, world: &World) -> Report {
        let content = world.resource::<Content>();
        let seconds = (world.resource::<CurrentTick>().0 - self.began) as f64 * self.tick_seconds;
        let hourly = |count: f64| count * 3_600.0 / seconds;
        let by_id = |counts: &BTreeMap<Id<Item>, u64>| {
            let named = counts.iter().map(|(&id, &count)| (content.id_text(id), count));
            named.map(|(id, count)| (id.to_owned(), hourly(count as f64))).collect()
        };
        let loot = self.items(world, |flow| flow.created);
        let value = |id| content.get::<Item>(id).map_or(0.0, |it| f64::from(it.value));
        let xp = self.xp_tenths.iter().filter(|&(_, &tenths)| tenths > 0);
        Report {
            target: target.to_owned(),
            seed: world.resource::<Random>().seed(),
            seconds,
            activity: self.activity(seconds, loot.values().sum()),
            xp_per_hour: xp
                .map(|(&id, &tenths)| {
                    (content.id_text(id).to_owned(), hourly(tenths as f64 / 10.0))
                })
                .collect(),
            loot_per_hour: by_id(&loot),
            loot_value_per_hour: hourly(
                loot.iter().fold(0.0, |sum, (&id, &count)| sum + value(id) * count as f64),
            ),
            used_per_hour: by_id(&self.items(world, |flow| flow.destroyed)),
        }
    }

    fn activity(&self, seconds: f64, items: u64) -> Activity {
        let Self { fights, deaths, .. } = *self;
        if fights == 0 {
            let seconds_per_item = (items > 0).then(|| seconds / items as f64);
            return Activity::Gather { items, seconds_per_item };
        }
        let (kills, ticks) = (self.kill_ticks.len(), self.kill_ticks.iter().sum::<u64>());
        Activity::Fight {
            fights,
            kills,
            deaths,
            seconds_to_kill: (kills > 0).then(|| ticks as f64 * self.tick_seconds / kills as f64),
            chance_of_dying: f64::from(deaths) / f64::from(fights),
        }
    }
}

impl Report {
    pub(super) fn lines(&self) -> Vec<String> {
        let time = |seconds: Option<f64>| seconds.map_or("never".into(), |it| format!("{it:.1} s"));
        let list = |rates: &BTreeMap<String, f64>| {
            let rates: Vec<_> = rates.iter().map(|(id, rate)| format!("{id} {rate:.0}")).collect();
            if rates.is_empty() { "none".to_owned() } else { rates.join(", ") }
        };
        let mut rows = match self.activity {
            Activity::Fight { fights, kills, deaths, seconds_to_kill, chance_of_dying } => vec![
                ("Fights", format!("{fights}: {kills} won, {deaths} lost")),
                ("Time to kill", time(seconds_to_kill)),
                ("Chance of dying", format!("{:.1}%", chance_of_dying * 100.0)),
            ],
            Activity::Gather { items, seconds_per_item } => {
                vec![("Items", items.to_string()), ("Time to an item", time(seconds_per_item))]
            }
        };
        rows.extend([
            ("XP an hour", list(&self.xp_per_hour)),
            ("Loot an hour", list(&self.loot_per_hour)),
            ("Its value", format!("{:.0}", self.loot_value_per_hour)),
            ("Used an hour", list(&self.used_per_hour)),
        ]);
        let title =
            format!("{}, {:.0} minutes, seed {}", self.target, self.seconds / 60.0, self.seed);
        let rows = rows.into_iter().map(|(name, figure)| format!("{name:<17}{figure}"));
        [title].into_iter().chain(rows).collect()
    }
}
