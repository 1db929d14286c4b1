//! State machines. Each state may have a behavior tree of its own.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    is_alive,
    tree::{Tree, TreeProgress},
};

#[derive(Deserialize)]
pub(crate) struct Machine {
    /// The name of the first state.
    start: String,
    /// The states, by name.
    pub(crate) states: BTreeMap<String, State>,
}

/// One state of a state machine.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct State {
    /// Effects that happen when the machine enters this state. The state changes even if they refuse.
    enter: Effects,
    /// Effects that happen when the machine leaves this state. The state changes even if they refuse.
    leave: Effects,
    /// The behavior tree to follow in this state. Without it, the entity follows its usual tree.
    tree: Option<Id<Tree>>,
    /// The transitions out of this state. The first that applies is taken.
    next: Vec<Transition>,
}

/// A way from one state of a machine to another.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Transition {
    /// The name of the state that it leads to.
    to: String,
    /// It applies only if these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// It applies only once the machine has been in the present state for this many ticks.
    #[serde(default)]
    after: u32,
}

impl ContentKind for Machine {
    const NAME: &str = "machine";
}

impl Section for Machine {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        let known: Vec<_> = self.states.keys().map(String::as_str).collect();
        let onward = self.states.values().flat_map(|state| &state.next).map(|it| &it.to);
        for name in onward.chain([&self.start]) {
            check.one_of("state", name, &known);
        }
    }
}

/// The state machine that it runs. Players run no machine.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct MachineSection(pub(crate) Id<Machine>);

impl Section for MachineSection {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(Actor);
    }
}

/// The state that an entity's machine is in. It stays on the server.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct MachineState {
    /// The state's name in the machine's definition.
    pub name: String,
    /// The tick on which it was entered.
    pub since: u64,
}

/// Condition: the subject's state machine is in the state with this name, as in `InState("angry")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct InState(String);

impl Condition for InState {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<MachineState>().is_some_and(|state| state.name == self.0)
    }
}

fn machine_of<'a>(entity: EntityRef, content: &'a Content) -> Option<&'a Machine> {
    content.get(content.of_entity::<MachineSection>(entity)?.0)
}

/// Gives the tree of a machine's current state, or of its start state if it has not started.
pub(crate) fn trees(
    content: &Content,
) -> impl Fn(Id<Blueprint>, Option<&MachineState>) -> Option<Id<Tree>> {
    let sections = content.lookup::<MachineSection>();
    move |blueprint, state| {
        let machine = content.get::<Machine>(sections(blueprint)?.0)?;
        machine.states.get(state.map_or(&machine.start, |it| &it.name))?.tree
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Machine>("machines")
        .declare_fields::<Machine>()
        .declare_section::<MachineSection>("machine")
        .declare_state::<MachineState>("behavior.machine_state")
        .declare_condition::<InState>("InState")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "behavior.machines",
                "Advances each state machine by at most one transition.",
            ),
            run_machines,
        );
}

fn run_machines(world: &mut World, actors: &mut QueryState<(Entity, &FromBlueprint), With<Actor>>) {
    let content = world.resource::<Content>().clone();
    let section = content.lookup::<MachineSection>();
    let mobs = actors.iter(world).filter(|(_, from)| section(from.0).is_some()).map(|it| it.0);
    for mob in world.resource::<TurnOrder>().sort(Side::Mobs, mobs) {
        if let Some(machine) = world.get_entity(mob).ok().and_then(|it| machine_of(it, &content))
            && is_alive(world, mob)
        {
            advance(world, mob, machine);
        }
    }
}

fn advance(world: &mut World, mob: Entity, machine: &Machine) -> Option<()> {
    let now = world.resource::<CurrentTick>().0;
    // A saved state that content no longer has counts as none.
    let current = world
        .get::<MachineState>(mob)
        .and_then(|it| Some((machine.states.get(&it.name)?, it.since)));
    let name = match current {
        Some((state, since)) => {
            let applies = |it: &&Transition| {
                now.saturating_sub(since) >= u64::from(it.after) && it.when.hold(world, mob)
            };
            &state.next.iter().find(applies)?.to
        }
        None => &machine.start,
    };
    // The state changes even if its effects are refused. A boss with no room to summon still enters its next phase.
    if let Some((state, _)) = current {
        _ = Plan::carry_out(world, mob, |plan| state.leave.stage(plan));
    }
    world
        .entity_mut(mob)
        .remove::<TreeProgress>()
        .insert(MachineState { name: name.clone(), since: now });
    let entered = machine.states.get(name)?;
    Plan::carry_out(world, mob, |plan| entered.enter.stage(plan)).ok()
}
