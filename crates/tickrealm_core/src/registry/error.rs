use crate::{Phase, Rate};

/// An error in the declared systems. All of them are reported together, at [launch](crate::launch).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// Two systems share a name.
    #[error("two systems are named `{name}`")]
    DuplicateName {
        /// The shared name.
        name: String,
    },
    /// A system `requires` one that is absent.
    #[error("`{system}` requires `{required}`, which no plugin declares")]
    MissingDependency {
        /// The system that has the requirement.
        system: String,
        /// The missing system.
        required: String,
    },
    /// `after` and `before` form a cycle.
    #[error("systems are ordered in a circle: {}", path.join(" -> "))]
    Cycle {
        /// Each must run before the next. The last repeats the first.
        path: Vec<String>,
    },
    /// `after` or `before` asks for an order that phases, stages or rates rule out.
    #[error(
        "`{first}` cannot be ordered before `{second}`: the first runs {first_runs}, and the second {second_runs}"
    )]
    PhaseViolation {
        /// The one that was to run first.
        first: String,
        /// Where it runs, in words.
        first_runs: String,
        /// The one that was to run second.
        second: String,
        /// Where it runs, in words.
        second_runs: String,
    },
    /// A system's phase does not run at its rate.
    #[error("`{system}` cannot be scheduled {rate} in phase {phase:?}")]
    WrongRate {
        /// The system.
        system: String,
        /// Its phase.
        phase: Phase,
        /// Its rate.
        rate: Rate,
    },
}

/// A priority that contradicts an explicit order. The explicit order wins.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{first}` is ordered before `{second}` although its priority puts it later; the order wins"
)]
#[non_exhaustive]
pub struct OrderWarning {
    /// The one that runs first.
    pub first: String,
    /// The one that runs second.
    pub second: String,
}

/// A system is ordered `after` or `before` a name that no system has, so that order has no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{system}` is ordered against `{name}`, but no system has that name{}",
    suggestion.as_ref().map(|it| format!("; did you mean `{it}`?")).unwrap_or_default()
)]
#[non_exhaustive]
pub struct UnknownOrder {
    /// The system that asks for the order.
    pub system: String,
    /// The name that it gives.
    pub name: String,
    /// A system with a similar name.
    pub suggestion: Option<String>,
}
