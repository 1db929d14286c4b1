//! Several worlds, shared among threads. A Bevy `App` cannot move between threads, so each thread keeps its own.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use serde::Deserialize;

use super::episode::{Episode, Outcome, Setting};

/// What one world is to do.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    /// Starts an episode with this seed.
    Reset(u64),
    /// Takes the action with this number.
    Step(usize),
}

struct Worker {
    orders: SyncSender<Vec<(usize, Order)>>,
    outcomes: Receiver<Vec<(usize, Result<Outcome, String>)>>,
}

pub(super) struct Pool {
    workers: Vec<Worker>,
    /// For each world, whether it is in the middle of an episode.
    is_running: Vec<bool>,
    action_count: usize,
}

impl Pool {
    pub(super) fn new(setting: Setting, worlds: usize, threads: usize) -> Self {
        let (action_count, setting) = (setting.task.actions.len(), Arc::new(setting));
        let workers = (0..threads.min(worlds)).map(|_| Worker::start(setting.clone())).collect();
        Self { workers, is_running: vec![false; worlds], action_count }
    }

    pub(super) fn worlds(&self) -> usize {
        self.is_running.len()
    }

    pub(super) fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Carries out an order for each world that has one. If any order is invalid, none is carried out.
    pub(super) fn run(
        &mut self,
        orders: Vec<Option<Order>>,
    ) -> Result<Vec<Option<Outcome>>, String> {
        const STOPPED: &str = "a world's thread has stopped; see standard error";
        self.check(&orders)?;
        let given = orders.iter().enumerate().filter_map(|(world, it)| Some((world, (*it)?)));
        for (number, worker) in self.workers.iter().enumerate() {
            let share = given.clone().filter(|it| it.0 % self.workers.len() == number);
            worker.orders.send(share.collect()).map_err(|_| STOPPED)?;
        }
        let mut outcomes: Vec<_> = orders.iter().map(|_| Ok(None)).collect();
        for worker in &self.workers {
            for (world, outcome) in worker.outcomes.recv().map_err(|_| STOPPED)? {
                self.is_running[world] = outcome.as_ref().is_ok_and(|it| !it.is_last());
                outcomes[world] = outcome.map(Some).map_err(|it| format!("world {world}: {it}"));
            }
        }
        outcomes.into_iter().collect()
    }

    fn check(&self, orders: &[Option<Order>]) -> Result<(), String> {
        if orders.len() != self.worlds() {
            let (given, worlds) = (orders.len(), self.worlds());
            return Err(format!("expected one order for each of {worlds} worlds, not {given}"));
        }
        for (world, order) in orders.iter().enumerate() {
            let &Some(Order::Step(action)) = order else { continue };
            if action >= self.action_count {
                let last = self.action_count - 1;
                return Err(format!("world {world}: actions are 0 to {last}, not {action}"));
            } else if !self.is_running[world] {
                return Err(format!("world {world} has no episode under way; reset it first"));
            }
        }
        Ok(())
    }
}

impl Worker {
    fn start(setting: Arc<Setting>) -> Self {
        let (orders, given) = mpsc::sync_channel::<Vec<(usize, Order)>>(1);
        let (finished, outcomes) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut episodes = BTreeMap::new();
            let mut carry_out = |world, order| match order {
                Order::Reset(seed) => {
                    episodes.remove(&world);
                    let (episode, outcome) = Episode::start(&setting, seed)?;
                    episodes.insert(world, episode);
                    Ok(outcome)
                }
                Order::Step(action) => {
                    episodes.get_mut(&world).ok_or("it has not been reset")?.step(&setting, action)
                }
            };
            given.iter().try_for_each(|batch| {
                let all = batch.into_iter().map(|(world, it)| (world, carry_out(world, it)));
                finished.send(all.collect()).ok()
            })
        });
        Self { orders, outcomes }
    }
}
