//! The numbers that a learner is shown.

use serde_json::{Value, json};
use tickrealm::{
    gym::{GymObservation, GymReading, GymTask},
    mechanics::Casting,
    prelude::*,
};

use super::{episode::Setting, surroundings::Thing};

/// The name and bounds of each number that [`read`] gives.
pub(super) fn describe(setting: &Setting) -> Vec<Value> {
    let sight = f32::from(setting.sight);
    let number = |name: &str, low: f32, high: f32| json!({"name": name, "low": low, "high": high});
    let numbers = |GymObservation { name, reads, .. }: &GymObservation| match reads {
        &GymReading::Number(_, least, most) => vec![number(name, least, most)],
        GymReading::Holds(_) | GymReading::Busy => vec![number(name, 0.0, 1.0)],
        GymReading::Nearest(_) => vec![
            number(&format!("{name}.seen"), 0.0, 1.0),
            number(&format!("{name}.east"), -sight, sight),
            number(&format!("{name}.north"), -sight, sight),
        ],
    };
    setting.task.observations.iter().flat_map(numbers).collect()
}

pub(super) fn read(task: &GymTask, scope: &Scope, nearby: &[Thing]) -> Vec<f32> {
    let (me, mut numbers) = (scope.subject(), Vec::new());
    for observation in &task.observations {
        match &observation.reads {
            GymReading::Number(formula, least, most) => {
                numbers.push((formula.get(scope) as f32).clamp(*least, *most));
            }
            GymReading::Holds(conditions) => numbers.push(conditions.holds_in(scope).into()),
            GymReading::Busy => {
                let has_intent = me.get::<Intent>().is_some_and(|it| *it != Intent::Idle);
                let is_busy = has_intent || me.contains::<OpenScreen>() || me.contains::<Casting>();
                numbers.push(is_busy.into());
            }
            &GymReading::Nearest(blueprint) => {
                // A stump or a fallen mob is still of its blueprint, but of no use.
                let is_spent = |it: &Thing| {
                    it.entity.contains::<Depleted>() || it.entity.get().is_some_and(Health::is_dead)
                };
                let found = nearby.iter().find(|it| it.is(blueprint) && !is_spent(it));
                let (east, north) = found.map_or((0, 0), |it| it.offset);
                numbers.extend([found.is_some().into(), east as f32, north as f32]);
            }
        }
    }
    numbers
}
