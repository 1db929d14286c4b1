//! Gives systems names, an order, on/off switches and timings. Bevy's scheduler still runs them.

mod compile;
mod declare;
mod error;
mod plan;
mod spec;
mod status;
mod tree;

use std::sync::Arc;

use std::borrow::Cow;

use bevy::{platform::collections::HashMap, prelude::*};

pub(crate) use self::compile::compile;
pub use self::{
    declare::{DeclareSystem, make_essential},
    error::{OrderWarning, RegistryError, UnknownOrder},
    spec::{Rate, SystemSpec},
    status::{Handler, Timing},
};
use self::{spec::TieBreak, status::SystemStatus};
use crate::{LaunchStage, Phase};

/// The systems of this `App`, from [launch](crate::launch) on. It prints as a tree, in running order.
#[derive(Resource, Debug)]
pub struct SystemRegistry {
    entries: Vec<SystemEntry>,
    /// In `entries`, by name.
    places: HashMap<Cow<'static, str>, usize>,
    warnings: Vec<OrderWarning>,
    unknown_orders: Vec<UnknownOrder>,
}

impl SystemRegistry {
    /// The system called `name`.
    pub fn get(&self, name: &str) -> Option<&SystemEntry> {
        Some(&self.entries[*self.places.get(name)?])
    }

    /// Every system, in running order.
    pub fn iter(&self) -> impl Iterator<Item = &SystemEntry> {
        self.entries.iter()
    }

    /// The cases in which `before` or `after` overruled a priority. They are also logged at launch.
    pub fn warnings(&self) -> &[OrderWarning] {
        &self.warnings
    }

    /// The names in `after` and `before` that look misspelt. They are also logged at launch, and fail
    /// `tickrealm check`.
    pub fn unknown_orders(&self) -> &[UnknownOrder] {
        &self.unknown_orders
    }
}

/// One system in the [`SystemRegistry`].
#[derive(Debug)]
pub struct SystemEntry {
    spec: SystemSpec,
    status: Arc<SystemStatus>,
}

impl SystemEntry {
    /// Its unique name.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.spec.description
    }

    /// The phase in which it runs.
    pub fn phase(&self) -> Phase {
        self.spec.phase
    }

    /// How often it runs.
    pub fn rate(&self) -> Rate {
        self.spec.rate
    }

    /// Its stage, if it runs once.
    pub fn launch_stage(&self) -> Option<LaunchStage> {
        (self.spec.rate == Rate::Once).then_some(self.spec.launch_stage)
    }

    /// Lower runs first.
    pub fn priority(&self) -> i32 {
        self.spec.priority
    }

    /// Whether it is a system set from Bevy or another library.
    pub fn is_engine_work(&self) -> bool {
        self.spec.tie_break == TieBreak::Engine
    }

    /// Whether operators are [kept from switching it off](SystemSpec::essential).
    pub fn is_essential(&self) -> bool {
        self.spec.essential
    }

    /// Whether it is switched on.
    pub fn is_enabled(&self) -> bool {
        self.status.is_enabled()
    }

    /// Switches it on or off, at once. While off it misses Bevy messages.
    pub fn set_enabled(&self, enabled: bool) {
        self.status.set_enabled(enabled);
    }

    /// The time it has taken. Engine work is not timed.
    pub fn timing(&self) -> Option<Timing> {
        (!self.is_engine_work()).then(|| self.status.timing())
    }
}
