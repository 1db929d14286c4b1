//! Behavior trees. They have no loops, so a tick of one costs no more than its size.

mod node;
mod walk;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::CombatPlugin;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use self::{node::Node, walk::TreeRunner};
pub(crate) use self::{
    node::Tree,
    walk::{NodeId, TreeProgress, cooldowns_of},
};
use crate::machine::{self, MachineState};

/// The behavior tree that it follows, unless the state of its `machine` names another. Without it, an entity that has
/// `wander` or `combat` follows the tree `"standard"`. Players follow no tree.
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

/// Gives the tree of an entity's machine state, or else the tree of its blueprint.
pub(crate) fn own_trees(
    content: &Content,
) -> impl Fn(Id<Blueprint>, Option<&MachineState>) -> Option<Id<Tree>> {
    let (machines, sections) = (machine::trees(content), content.lookup::<TreeSection>());
    move |blueprint, state| machines(blueprint, state).or_else(|| Some(sections(blueprint)?.0))
}

/// With fewer mobs on a tree, running it for all costs less than narrowing them down.
const NARROWED_FROM: usize = 64;

type Mobs = QueryState<
    (Entity, Option<&'static FromBlueprint>, Option<&'static MachineState>, Has<Wander>),
    (With<Actor>, Without<Player>),
>;

fn run_trees(world: &mut World, mobs: &mut Mobs) {
    let content = world.resource::<Content>().clone();
    let (standard, own_tree) = (content.id("standard"), own_trees(&content));
    let tree_of =
        |(_, from, state, wanders): (Entity, Option<&FromBlueprint>, Option<&_>, bool)| {
            from.and_then(|it| own_tree(it.0, state)).or(standard.filter(|_| wanders))
        };

    let (order, mut groups) = (world.resource::<TurnOrder>(), BTreeMap::<_, Vec<_>>::new());
    mobs.iter(world).filter(|mob| order.contains(Side::Mobs, mob.0)).for_each(|mob| {
        tree_of(mob).into_iter().for_each(|tree| groups.entry(tree).or_default().push(mob.0));
    });
    let mut busy = Vec::new();
    for (tree, group) in groups {
        match group.len() < NARROWED_FROM {
            true => busy.extend(group),
            false => Node::Run(tree).find_busy(world, &group, &mut busy),
        }
    }

    let mut routes_left = world.resource::<MovementSettings>().mob_routes_per_tick;
    for mob in order.sort(Side::Mobs, busy) {
        if let Some(tree) = mobs.get(world, mob).ok().and_then(tree_of)
            && !world.get(mob).is_some_and(Health::is_dead)
        {
            TreeRunner { world, mob, content: &content, routes_left: &mut routes_left }.walk(tree);
        }
    }
}
