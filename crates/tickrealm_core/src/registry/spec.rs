use std::{borrow::Cow, fmt};

use bevy::{
    ecs::{
        query::QueryFilter,
        schedule::{BoxedCondition, InternedScheduleLabel, ScheduleLabel},
    },
    prelude::*,
};

use crate::{FrameStart, GameTick, LaunchStage, Phase, Role, TickStage, launch::Launch};

type Text = Cow<'static, str>;

/// How often a system runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rate {
    /// Once, at [launch](crate::launch).
    Once,
    /// Every frame.
    Frame,
    /// Every fixed step.
    Step,
    /// On servers, on each tick whose number is a multiple of `every`.
    #[non_exhaustive]
    Tick {
        /// Where in the tick.
        stage: TickStage,
        /// 1 for every tick.
        every: u32,
    },
    /// When another system calls its [`Handler`](crate::Handler).
    OnDemand,
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Once => "once",
            Self::Frame => "each frame",
            Self::Step => "each step",
            Self::Tick { .. } => "each tick",
            Self::OnDemand => "on demand",
        })
    }
}

/// Names a system and says where it runs.
///
/// Within a phase or stage the order is set by [`after`](Self::after) and [`before`](Self::before),
/// then by [`priority`](Self::priority). In the tick, and at launch, names break the remaining ties;
/// elsewhere tied systems may run in parallel.
#[derive(Clone, Debug)]
#[must_use]
pub struct SystemSpec {
    pub(super) name: Text,
    pub(super) description: Text,
    pub(super) phase: Phase,
    pub(super) rate: Rate,
    pub(super) priority: i32,
    pub(super) tie_break: TieBreak,
    pub(super) launch_stage: LaunchStage,
    pub(super) requires: Vec<Text>,
    pub(super) after: Vec<Text>,
    pub(super) before: Vec<Text>,
    pub(super) enabled: bool,
    pub(super) essential: bool,
    pub(super) pausable: bool,
    pub(super) on_reload: bool,
    pub(super) role: Option<Role>,
    pub(super) has_work: Option<fn() -> BoxedCondition>,
}

/// Breaks ties of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TieBreak {
    Ordinary,
    Engine,
    Last,
}

impl SystemSpec {
    fn new(phase: Phase, rate: Rate, name: impl Into<Text>, description: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            phase,
            rate,
            priority: 0,
            tie_break: TieBreak::Ordinary,
            launch_stage: LaunchStage::Game,
            requires: Vec::new(),
            after: Vec::new(),
            before: Vec::new(),
            enabled: true,
            essential: false,
            pausable: true,
            on_reload: false,
            role: None,
            has_work: None,
        }
    }

    /// A system that runs once, at [launch](crate::launch). It is in [`LaunchStage::Game`], after the map is built.
    pub fn once(name: impl Into<Text>, description: impl Into<Text>) -> Self {
        Self::new(Phase::Logic, Rate::Once, name, description)
    }

    /// A system that runs every frame, in any phase but [`Phase::Physics`].
    pub fn frame(phase: Phase, name: impl Into<Text>, description: impl Into<Text>) -> Self {
        Self::new(phase, Rate::Frame, name, description)
    }

    /// A system that runs every fixed step, in [`Phase::Logic`] or [`Phase::Physics`].
    pub fn step(phase: Phase, name: impl Into<Text>, description: impl Into<Text>) -> Self {
        Self::new(phase, Rate::Step, name, description)
    }

    /// A system that runs every tick, on servers only.
    ///
    /// Bevy's messages and `RemovedComponents` expire between ticks, so it cannot rely on those.
    pub fn tick(stage: TickStage, name: impl Into<Text>, description: impl Into<Text>) -> Self {
        let rate = Rate::Tick { stage, every: 1 };
        Self::new(Phase::Logic, rate, name, description).only_on(Role::Server)
    }

    /// A system for [`declare_handler`](crate::DeclareSystem::declare_handler), called during `phase`.
    pub fn on_demand(phase: Phase, name: impl Into<Text>, description: impl Into<Text>) -> Self {
        Self::new(phase, Rate::OnDemand, name, description)
    }

    /// Runs a tick system only on every `ticks`th tick.
    ///
    /// # Panics
    /// If `ticks` is 0 or this is not a tick system.
    #[track_caller]
    pub fn every(mut self, ticks: u32) -> Self {
        match &mut self.rate {
            Rate::Tick { every, .. } if ticks > 0 => *every = ticks,
            _ => panic!("`{}`: `every` needs a tick system and at least 1", self.name),
        }
        self
    }

    /// Lower runs first; the default is 0. [Engine work](crate::DeclareSystem::declare_engine_work) runs
    /// after the other systems of the same priority.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority.saturating_add(self.launch_stage.base_priority());
        self
    }

    /// Moves a system that runs [`once`](Self::once) to another stage of the launch. Its priority then counts from
    /// that stage's.
    ///
    /// # Panics
    /// If it does not run once.
    #[track_caller]
    pub fn in_stage(mut self, stage: LaunchStage) -> Self {
        assert!(
            self.rate == Rate::Once,
            "`{}`: `in_stage` needs a system that runs once",
            self.name
        );
        let own = self.priority.saturating_sub(self.launch_stage.base_priority());
        self.launch_stage = stage;
        self.priority(own)
    }

    /// Refuses to launch without the system `name`. It implies no order.
    pub fn requires(mut self, name: impl Into<Text>) -> Self {
        self.requires.push(name.into());
        self
    }

    /// Runs after the system `name`, if there is one. A name that looks misspelt is
    /// [reported](crate::SystemRegistry::unknown_orders).
    pub fn after(mut self, name: impl Into<Text>) -> Self {
        self.after.push(name.into());
        self
    }

    /// Runs before the system `name`, if there is one. A name that looks misspelt is
    /// [reported](crate::SystemRegistry::unknown_orders).
    pub fn before(mut self, name: impl Into<Text>) -> Self {
        self.before.push(name.into());
        self
    }

    /// Whether the system starts switched on, as it does by default.
    pub fn enabled(mut self, enabled: bool) -> Self {
        self.enabled = enabled;
        self
    }

    /// Keeps operators from switching the system off. Code [still can](crate::SystemEntry::set_enabled).
    pub fn essential(mut self) -> Self {
        self.essential = true;
        self
    }

    /// Lets a tick or step system run while the world is [`Paused`](crate::Paused).
    pub fn even_when_paused(mut self) -> Self {
        self.pausable = false;
        self
    }

    /// Makes a [`once`](Self::once) system run again whenever a server reloads its content.
    pub fn and_on_reload(mut self) -> Self {
        self.on_reload = true;
        self
    }

    /// Adds the system only to an `App` with this role: only on servers, or only on clients.
    pub fn only_on(mut self, role: Role) -> Self {
        self.role = Some(role);
        self
    }

    /// Skips the system while no entity matches the filter `F`.
    pub fn skip_when_empty<F: QueryFilter + 'static>(mut self) -> Self {
        self.has_work = Some(|| Box::new(IntoSystem::into_system(any_match_filter::<F>)));
        self
    }

    pub(crate) fn last_of_all(mut self) -> Self {
        self.tie_break = TieBreak::Last;
        self.priority(i32::MAX)
    }

    pub(super) fn runs_on(&self, role: Role) -> bool {
        let is_tick = matches!(self.rate, Rate::Tick { .. });
        self.role.is_none_or(|only| only == role) && (role == Role::Server || !is_tick)
    }

    pub(super) fn rank(&self) -> (i32, TieBreak) {
        (self.priority, self.tie_break)
    }

    pub(super) fn position(&self) -> SchedulePosition {
        let (rate_order, stage) = match self.rate {
            Rate::Once => return SchedulePosition::default(),
            Rate::Frame => (0, None),
            Rate::Tick { stage, .. } => (1, Some(stage)),
            Rate::Step => (2, None),
            Rate::OnDemand => (3, None),
        };
        SchedulePosition { phase: Some(self.phase), rate_order, stage }
    }

    /// `None` for a handler, and where the phase does not run at this rate.
    pub(super) fn schedule(&self) -> Option<InternedScheduleLabel> {
        use Phase::*;
        Some(match (self.rate, self.phase) {
            (Rate::Once, _) => Launch.intern(),
            (Rate::Tick { .. }, _) => GameTick.intern(),
            (Rate::Frame, Input | Network | Logic) => FrameStart.intern(),
            (Rate::Frame, Animation | Audio | Render) => PostUpdate.intern(),
            (Rate::Frame, PostRender) => Last.intern(),
            (Rate::Step, Logic) => FixedUpdate.intern(),
            (Rate::Step, Physics) => FixedPostUpdate.intern(),
            _ => return None,
        })
    }

    /// Where it runs, for error messages.
    pub(super) fn describe_position(&self) -> String {
        match self.rate {
            Rate::Once => "at launch".to_owned(),
            Rate::Tick { stage, .. } => format!("each tick, in stage {stage:?}"),
            rate if self.tie_break == TieBreak::Last => format!("{rate}, last of all"),
            rate => format!("{rate}, in phase {:?}", self.phase),
        }
    }
}

/// Where in the frame a system runs. Positions sort in running order, so only systems with the same
/// position need ordering edges between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SchedulePosition {
    /// `None` at launch.
    pub(super) phase: Option<Phase>,
    /// Orders the rates within a phase: frame, tick, step, on demand.
    pub(super) rate_order: u8,
    pub(super) stage: Option<TickStage>,
}
