//! Preserves each entity's machine state and cooldowns when state machines and trees are edited.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    machine::{Machine, MachineSection, MachineState},
    tree::{NodeId, Tree, TreeProgress, cooldowns_of, own_trees},
};

/// Each machine's states and each tree's cooldowns as of the last content load, used to detect edits.
#[derive(Resource, Default, Serialize, Deserialize)]
struct PreviousStructure {
    states: BTreeMap<Id<Machine>, BTreeSet<String>>,
    cooldowns: BTreeMap<Id<Tree>, Vec<(NodeId, u32)>>,
}

/// The state that an entity was in when an edit removed that state. The entity returns to it if it is restored.
#[derive(Component, Serialize, Deserialize)]
struct FormerState(MachineState);

pub(crate) fn plugin(app: &mut App) {
    let spec = |name, description| {
        SystemSpec::once(name, description)
            .in_stage(LaunchStage::Setup)
            .and_on_reload()
            .only_on(Role::Server)
    };
    app.init_resource::<PreviousStructure>()
        .declare_state_resource::<PreviousStructure>("behavior.outlines")
        .declare_state::<FormerState>("behavior.former_state")
        .declare_system(
            spec(
                "behavior.follow_machines",
                "Keeps entities' states when a state machine is edited.",
            ),
            migrate_machine_states,
        )
        .declare_system(
            spec(
                "behavior.follow_trees",
                "Keeps cooldowns running when a behavior tree is edited.",
            ),
            migrate_cooldowns,
        );
}

fn migrate_machine_states(
    mut commands: Commands,
    mut previous: ResMut<PreviousStructure>,
    mut entities: Query<(Entity, &FromBlueprint, &mut MachineState, Option<&FormerState>)>,
    content: Res<Content>,
) {
    let mut renames = BTreeMap::new();
    for (id, machine) in content.iter::<Machine>() {
        let now: BTreeSet<_> = machine.states.keys().cloned().collect();
        let before = previous.states.insert(id, now.clone()).unwrap_or_default();
        let (gone, new): (Vec<_>, Vec<_>) =
            (before.difference(&now).collect(), now.difference(&before).collect());
        if let ([old], [new]) = (&gone[..], &new[..]) {
            renames.insert((id, (*old).clone()), (*new).clone());
        }
    }
    let mut missing = BTreeSet::new();
    for (entity, blueprint, mut state, former) in &mut entities {
        let Some(&MachineSection(id)) = content.get(blueprint.0) else { continue };
        let has = |name| content.get::<Machine>(id).is_some_and(|it| it.states.contains_key(name));
        if let Some(FormerState(former)) = former.filter(|it| has(&it.0.name)) {
            *state = former.clone();
            commands.entity(entity).remove::<(FormerState, TreeProgress)>();
        } else if let Some(new) = renames.get(&(id, state.name.clone())) {
            state.name.clone_from(new);
        } else if !has(&state.name) {
            missing.insert((content.id_text(id), state.name.clone()));
            commands.entity(entity).insert_if_new(FormerState(state.clone()));
        }
    }
    for (machine, state) in missing {
        warn!(machine, state, "entities in a state that is gone start again, until it is back");
    }
}

fn migrate_cooldowns(
    mut previous: ResMut<PreviousStructure>,
    mut entities: Query<(&FromBlueprint, Option<&MachineState>, &mut TreeProgress)>,
    content: Res<Content>,
) {
    let mut moves = BTreeMap::new();
    for (id, _) in content.iter::<Tree>() {
        let now = cooldowns_of(id, &content);
        let before = previous.cooldowns.remove(&id).unwrap_or_default();
        if before != now {
            moves.insert(id, match_cooldowns(before, now.clone()));
        }
        previous.cooldowns.extend((!now.is_empty()).then_some((id, now)));
    }
    for (blueprint, state, mut progress) in &mut entities {
        if let Some(moves) = own_trees(&content)(blueprint.0, state).and_then(|it| moves.get(&it)) {
            progress.relocate(moves);
        }
    }
}

/// Pairs each old cooldown node with a new one. Those of equal duration are paired first, and the rest in order.
fn match_cooldowns(
    before: Vec<(NodeId, u32)>,
    mut now: Vec<(NodeId, u32)>,
) -> Vec<(NodeId, NodeId)> {
    let (mut pairs, mut rest) = (Vec::new(), Vec::new());
    for (from, ticks) in before {
        match now.iter().position(|it| it.1 == ticks) {
            Some(at) => pairs.push((from, now.remove(at).0)),
            None => rest.push(from),
        }
    }
    pairs.extend(rest.into_iter().zip(now.into_iter().map(|it| it.0)));
    pairs
}
