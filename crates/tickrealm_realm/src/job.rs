//! Jobs that one world of the realm does for all.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// This world is the one that does a job. It is triggered in the tick, and only in one world of the realm.
#[derive(Event, Clone, Debug, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct RealmJob {
    /// Which job.
    pub name: String,
    /// Which time it is due, such as the number of the day.
    pub occasion: i64,
}

impl RealmJob {
    /// Offers to do the job `name`. The first world to offer it for an `occasion` that is higher than any before gets the
    /// event, even if it crashes first.
    pub fn offer(world: &mut World, name: impl Into<String>, occasion: i64) {
        let job = Self { name: name.into(), occasion };
        let task = RealmTask::new(move |realm| {
            if realm.get::<LastOccasion>(&job.name)?.is_some_and(|last| last.0 >= occasion) {
                return Ok(());
            }
            realm.put(&job.name, &LastOccasion(occasion))?;
            realm.post_to_own_world(&job)
        });
        task.queue(world);
    }
}

impl Stored for RealmJob {
    const KIND: &str = "realm.job";
}

impl Parcel for RealmJob {
    fn arrive(self, world: &mut World, _: Option<Entity>) {
        world.trigger(self);
    }
}

#[derive(Serialize, Deserialize)]
struct LastOccasion(i64);

impl Stored for LastOccasion {
    const KIND: &str = "realm.last_occasion";
}

impl Record for LastOccasion {}

pub(crate) fn plugin(app: &mut App) {
    app.declare_parcel::<RealmJob>();
}
