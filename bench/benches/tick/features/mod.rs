//! What the features cost that the first release did not have.

mod history;
mod mix;
mod statuses;

use tickrealm_bench::Report;

use crate::scene::{Scene, TICKS, WARM_UP};

pub(crate) fn measure(name: &str) -> Report {
    match name {
        "history" => history::compare(),
        "statuses" => statuses::compare(),
        _ => mix::measure(),
    }
}

/// Two worlds take turns tick by tick, so that whatever else the machine does slows both alike.
fn play_in_turns(scenes: &mut [Scene; 2]) {
    for ticks in [WARM_UP, TICKS] {
        scenes.iter_mut().for_each(|it| it.tally = Default::default());
        (0..ticks).for_each(|_| scenes.iter_mut().for_each(Scene::tick));
    }
    scenes.iter_mut().for_each(Scene::check_work);
}
