//! Behavior trees. They have no loops, so a tick of one costs no more than its size.

mod node;
mod walk;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::CombatPlugin;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use self::walk::TreeRunner;
pub(crate) use self::{
    node::Tree,
    walk::{NodeId, TreeProgress, cooldowns_of},
};
use crate::machine::{self, MachineState};

#[derive(Deserialize)]
#[serde(transparent)]
struct TreeSection(Id<Tree>);

impl Section for TreeSection {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert_if_new(Actor);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Tree>("trees")
        .declare_fields::<Tree>()
        .declare_section::<TreeSection>("tree")
        .declare_state::<TreeProgress>("behavior.bookmarks")
        .declare_system(
            SystemSpec::tick(TickStage::World, "behavior.trees", "Runs each mob's behavior tree.")
                .priority(-20),
            run_trees,
        );
}

/// A game without the combat plugin lacks the fighting conditions and effects, so its `pick_fights` tree is empty.
pub(crate) fn declare_standard_trees(app: &mut App) {
    let fighting = match app.is_plugin_added::<CombatPlugin>() {
        true => include_str!("fighting.ron"),
        false => r#"(trees: {"pick_fights": (root: All([]))})"#,
    };
    app.declare_standard_content("the standard tree", include_str!("standard.ron"))
        .declare_standard_content("the standard tree for fights", fighting);
}

/// The tree of an entity's machine state, or else the tree of its blueprint.
pub(crate) fn own_tree(
    blueprint: Id<Blueprint>,
    state: Option<&MachineState>,
    content: &Content,
) -> Option<Id<Tree>> {
    machine::tree_of(blueprint, state, content)
        .or_else(|| Some(content.get::<TreeSection>(blueprint)?.0))
}

fn run_trees(
    world: &mut World,
    mob_query: &mut QueryState<
        (Option<&FromBlueprint>, Option<&MachineState>, Option<&Health>, Has<Wander>),
        With<EntityId>,
    >,
) {
    let content = world.resource::<Content>().clone();
    let standard = content.id("standard");
    let mut routes_left = world.resource::<MovementSettings>().mob_routes_per_tick;
    let mobs: Vec<_> = world.resource::<TurnOrder>().of(Side::Mobs).collect();
    for mob in mobs {
        let Ok((blueprint, state, health, wanders)) = mob_query.get(world, mob) else { continue };
        if health.is_some_and(Health::is_dead) {
            continue;
        }
        let own = |&FromBlueprint(blueprint)| own_tree(blueprint, state, &content);
        let tree = blueprint.and_then(own).or(standard.filter(|_| wanders));
        if let Some(tree) = tree {
            TreeRunner { world, mob, content: &content, routes_left: &mut routes_left }.walk(tree);
        }
    }
}
