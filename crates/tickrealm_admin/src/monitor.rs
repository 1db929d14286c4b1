//! Writes how this server's worlds are doing to the database, where every console can read it.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use bevy::prelude::World;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_host::{Host, WorldHealth, Worlds};
use tickrealm_items::prelude::*;
use tickrealm_store::{Store, wire::Reading};

use crate::{Result, time::Time};

pub(crate) const READING: &str = "world";
const INTERVAL: Duration = Duration::from_secs(5);

/// One minute of one world, so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Minute {
    /// The second at which it was last brought up to date.
    pub(crate) seen: u64,
    pub(crate) players: u64,
    pub(crate) ticks: u64,
    pub(crate) tick_seconds: f64,
    pub(crate) late_ticks: u64,
    pub(crate) reloads: u64,
    /// The money that was created and destroyed, by cause.
    pub(crate) money: Money,
}

pub(crate) type Money = BTreeMap<String, [u64; 2]>;

pub(crate) struct Monitor {
    worlds: Worlds,
    money: String,
    next: Instant,
    /// Each world's totals at its last reading, and its latest minute.
    last: BTreeMap<String, (WorldHealth, Money, Minute)>,
}

fn money_in(world: &World, id: &str) -> Money {
    let money = world.resource::<Content>().id::<Item>(id);
    let totals = world
        .get_resource::<Ledger>()
        .into_iter()
        .flat_map(Ledger::iter)
        .filter(|it| Some(it.0) == money);
    totals.map(|(_, cause, it)| (cause.name().to_owned(), [it.created, it.destroyed])).collect()
}

impl Monitor {
    pub(crate) fn new(host: &Host, money: String) -> Self {
        Self { worlds: host.worlds().clone(), money, next: Instant::now(), last: BTreeMap::new() }
    }

    pub(crate) fn run(&mut self, store: &mut Store) -> Result {
        if Instant::now() < self.next {
            return Ok(());
        }
        for health in self.worlds.health().into_iter().filter(|it| it.is_ready) {
            self.next = Instant::now() + INTERVAL;
            let (id, name, now) = (self.money.clone(), health.name.clone(), Time::now().0);
            let Ok(money) = self.worlds.with(&name, move |world| money_in(world, &id)) else {
                continue;
            };
            let (before, money_before, minute) = self.last.remove(&name).unwrap_or((
                health.clone(),
                money.clone(),
                Minute::default(),
            ));
            let mut minute = if minute.seen / 60 == now / 60 { minute } else { Minute::default() };
            (minute.seen, minute.players) = (now, health.players);
            minute.ticks += health.ticks - before.ticks;
            minute.tick_seconds += (health.tick_time - before.tick_time).as_secs_f64();
            minute.late_ticks += health.late_ticks - before.late_ticks;
            minute.reloads += health.reloads - before.reloads;
            for (cause, totals) in money.iter().filter(|it| money_before.get(it.0) != Some(it.1)) {
                let (sums, earlier) = (
                    minute.money.entry(cause.clone()).or_default(),
                    money_before.get(cause).copied().unwrap_or_default(),
                );
                // A world that has gone back to its last commit has lower totals.
                *sums = [0, 1].map(|side| sums[side] + totals[side].saturating_sub(earlier[side]));
            }
            let data = serde_json::to_string(&minute).unwrap_or_default();
            self.last.insert(name.clone(), (health, money, minute));
            store.put_reading(READING, &Reading { name, second: now / 60 * 60, data })?;
        }
        Ok(())
    }
}

/// The minutes of all worlds from the second `since` on, oldest first.
pub(crate) fn minutes(store: &mut Store, since: u64) -> Result<Vec<(String, Minute)>> {
    let readings = store.readings(READING, since / 60 * 60)?.into_iter();
    Ok(readings.filter_map(|it| Some((it.name, serde_json::from_str(&it.data).ok()?))).collect())
}
