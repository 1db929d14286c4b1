//! Keeps each entity's place in its machine, and its cooldowns, when machines and trees are edited.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    machine::{Machine, MachineState, Runs},
    tree::{Bookmarks, Place, Tree, cooldowns_of, own_tree},
};

/// What machines and trees were made of when the world last had them.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Outlines {
    states: BTreeMap<Id<Machine>, BTreeSet<String>>,
    cooldowns: BTreeMap<Id<Tree>, Vec<(Place, u32)>>,
}

/// The state that it was in when an edit took that away. It goes back if the state does.
#[derive(Component, Serialize, Deserialize)]
struct FormerState(MachineState);

pub(crate) fn plugin(app: &mut App) {
    let spec = |name, description| {
        SystemSpec::once(name, description).and_on_reload().only_on(Role::Server)
    };
    app.init_resource::<Outlines>()
        .declare_state_resource::<Outlines>("behavior.outlines")
        .declare_state::<FormerState>("behavior.former_state")
        .declare_system(
            spec("behavior.follow_machines", "Keeps entities in their states through an edit."),
            follow_machines,
        )
        .declare_system(
            spec("behavior.follow_trees", "Keeps cooldowns running through an edit of their tree."),
            follow_trees,
        );
}

fn follow_machines(
    mut commands: Commands,
    mut outlines: ResMut<Outlines>,
    mut entities: Query<(Entity, &FromBlueprint, &mut MachineState, Option<&FormerState>)>,
    content: Res<Content>,
) {
    let mut renames = BTreeMap::new();
    for (id, machine) in content.iter::<Machine>() {
        let now: BTreeSet<_> = machine.states.keys().cloned().collect();
        let before = outlines.states.insert(id, now.clone()).unwrap_or_default();
        let (gone, new): (Vec<_>, Vec<_>) =
            (before.difference(&now).collect(), now.difference(&before).collect());
        if let ([old], [new]) = (&gone[..], &new[..]) {
            renames.insert((id, (*old).clone()), (*new).clone());
        }
    }
    let mut missing = BTreeSet::new();
    for (entity, blueprint, mut state, former) in &mut entities {
        let Some(&Runs(id)) = content.get(blueprint.0) else { continue };
        let has = |name| content.get::<Machine>(id).is_some_and(|it| it.states.contains_key(name));
        if let Some(FormerState(former)) = former.filter(|it| has(&it.0.name)) {
            *state = former.clone();
            commands.entity(entity).remove::<(FormerState, Bookmarks)>();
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

fn follow_trees(
    mut outlines: ResMut<Outlines>,
    mut entities: Query<(&FromBlueprint, Option<&MachineState>, &mut Bookmarks)>,
    content: Res<Content>,
) {
    let mut moves = BTreeMap::new();
    for (id, _) in content.iter::<Tree>() {
        let now = cooldowns_of(id, &content);
        let before = outlines.cooldowns.remove(&id).unwrap_or_default();
        if before != now {
            moves.insert(id, pair(before, now.clone()));
        }
        outlines.cooldowns.extend((!now.is_empty()).then_some((id, now)));
    }
    for (blueprint, state, mut bookmarks) in &mut entities {
        if let Some(moves) = own_tree(blueprint.0, state, &content).and_then(|it| moves.get(&it)) {
            bookmarks.relocate(moves);
        }
    }
}

/// Where each cooldown has gone. Those of the same length are paired first, and then the rest, in order.
fn pair(before: Vec<(Place, u32)>, mut now: Vec<(Place, u32)>) -> Vec<(Place, Place)> {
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
