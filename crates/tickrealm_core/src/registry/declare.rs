use std::sync::Arc;

use bevy::{
    ecs::{schedule::InternedSystemSet, system::ScheduleSystem},
    prelude::*,
};

use super::{Handler, Rate, SystemSpec, spec::TieBreak, status::SystemStatus};
use crate::launch::Launched;

/// Adds systems to the [`SystemRegistry`](crate::SystemRegistry).
///
/// Every method panics after [launch](crate::launch), when the order is already fixed.
pub trait DeclareSystem {
    /// Runs `system` where `spec` says.
    fn declare_system<M>(
        &mut self,
        spec: SystemSpec,
        system: impl IntoSystem<(), (), M>,
    ) -> &mut Self;

    /// Puts a system set from Bevy or another library into a phase, and names it so that others can be
    /// ordered around it. It runs after ordinary systems of the same priority, and is not timed.
    fn declare_engine_work(&mut self, spec: SystemSpec, set: impl SystemSet) -> &mut Self;

    /// Registers a system that runs when the returned handler is called. Make `spec` with
    /// [`SystemSpec::on_demand`].
    fn declare_handler<I: SystemInput + 'static, O: 'static, M>(
        &mut self,
        spec: SystemSpec,
        system: impl IntoSystem<I, O, M>,
    ) -> Handler<I, O>;
}

impl DeclareSystem for App {
    fn declare_system<M>(
        &mut self,
        spec: SystemSpec,
        system: impl IntoSystem<(), (), M>,
    ) -> &mut Self {
        let status = Arc::<SystemStatus>::default();
        let timed = status.timed(IntoSystem::into_system(system));
        declare(self, spec, status, Work::System(Box::new(timed)));
        self
    }

    fn declare_engine_work(&mut self, mut spec: SystemSpec, set: impl SystemSet) -> &mut Self {
        spec.tie_break = TieBreak::Engine;
        declare(self, spec, default(), Work::Set(set.intern()));
        self
    }

    fn declare_handler<I: SystemInput + 'static, O: 'static, M>(
        &mut self,
        mut spec: SystemSpec,
        system: impl IntoSystem<I, O, M>,
    ) -> Handler<I, O> {
        let status = Arc::<SystemStatus>::default();
        let timed = status.timed(IntoSystem::into_system(system));
        let id = self.world_mut().register_system(timed);
        spec.rate = Rate::OnDemand;
        declare(self, spec, status.clone(), Work::Handler);
        Handler { id, status }
    }
}

/// Makes the handler `name` [essential](SystemSpec::essential). This is for actions and commands, which are
/// declared without a [`SystemSpec`].
///
/// # Panics
/// If it is not declared yet.
pub fn make_essential(app: &mut App, name: &str) {
    let mut declared = app.world_mut().resource_mut::<Declarations>();
    let found = declared.0.iter_mut().find(|it| it.spec.name == name);
    found.unwrap_or_else(|| panic!("`{name}` is not declared")).spec.essential = true;
}

pub(super) enum Work {
    System(ScheduleSystem),
    Set(InternedSystemSet),
    Handler,
}

pub(super) struct Declaration {
    pub(super) spec: SystemSpec,
    pub(super) status: Arc<SystemStatus>,
    pub(super) work: Work,
}

/// Declarations wait here until launch, so that the order of plugins does not matter.
#[derive(Resource, Default)]
pub(super) struct Declarations(pub(super) Vec<Declaration>);

fn declare(app: &mut App, spec: SystemSpec, status: Arc<SystemStatus>, work: Work) {
    let world = app.world_mut();
    assert!(
        !world.contains_resource::<Launched>(),
        "`{}` was declared after launch; declare systems while plugins build",
        spec.name
    );
    status.set_enabled(spec.enabled);
    let declaration = Declaration { spec, status, work };
    world.get_resource_or_init::<Declarations>().0.push(declaration);
}
