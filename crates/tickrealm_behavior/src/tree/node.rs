//! The nodes of a behavior tree, and the limits on its size and depth.

use bevy::prelude::{Entity, World};
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

/// Both limits include any trees that a tree runs with `Run`.
const MAX_NODES: usize = 1_000;
const MAX_DEPTH: usize = 64;

#[derive(Deserialize)]
pub(crate) struct Tree {
    /// The node that is run in each tick. Counting the trees that it runs, a tree has at most 1,000 nodes and 64
    /// levels.
    pub(super) root: Node,
}

/// One step of a behavior tree. Each time that it is run, it succeeds, fails or is still running.
#[derive(Deserialize)]
pub(super) enum Node {
    /// Tries its children in order until one does not fail, and fails if all of them do. It starts from the first child
    /// in each tick.
    Select(Vec<Node>),
    /// Runs its children in order, and fails as soon as one fails. If a child is still running, it goes on from that
    /// child in the next tick.
    Sequence(Vec<Node>),
    /// Runs every child. It is running while any child is, and otherwise succeeds.
    All(Vec<Node>),
    /// Runs the node if the conditions hold, and otherwise fails: `While([IsIdle], Do([Stroll]))`.
    While(Conditions, Box<Node>),
    /// Runs the node. Once the node has succeeded, this fails for the given number of ticks:
    /// `Cooldown(20, Do([Say("Halt!")]))`.
    Cooldown(u32, Box<Node>),
    /// Runs the node, and swaps success and failure.
    Invert(Box<Node>),
    /// Runs another tree, as in `Run("patrol")`. Trees may not run each other in a circle.
    Run(Id<Tree>),
    /// Succeeds if the conditions hold, and otherwise fails.
    If(Conditions),
    /// Is running until the conditions hold, and then succeeds.
    Until(Conditions),
    /// Succeeds at random, and otherwise fails. `OneIn(4)` succeeds one time in four.
    OneIn(u32),
    /// Carries out the effects and succeeds, or fails if one of them refuses.
    Do(Effects),
    /// Is running for a number of ticks, and then succeeds.
    Wait(u32),
    /// Walks to a tile, around obstacles, as in `Goto(14, 10)`. It succeeds on arrival, and fails if there is no route.
    /// It waits while the entity has a target.
    Goto(Tile),
    /// Walks as `Goto` does, to the tile that is so many tiles east and north of where the entity was placed:
    /// `GotoFromHome(6, 0)`.
    GotoFromHome(i16, i16),
}

impl Node {
    pub(super) fn children(&self) -> &[Self] {
        match self {
            Self::Select(all) | Self::Sequence(all) | Self::All(all) => all,
            Self::While(_, only) | Self::Cooldown(_, only) | Self::Invert(only) => {
                std::slice::from_ref(only)
            }
            _ => &[],
        }
    }

    /// Adds to `busy` at least those of `mobs` for which running it could change something.
    pub(super) fn find_busy(&self, world: &World, mobs: &[Entity], busy: &mut Vec<Entity>) {
        match self {
            Self::Select(_) | Self::All(_) | Self::Invert(_) => {
                self.children().iter().for_each(|child| child.find_busy(world, mobs, busy));
            }
            &Self::Run(tree) => {
                let tree = world.resource::<Content>().get::<Tree>(tree);
                tree.into_iter().for_each(|it| it.root.find_busy(world, mobs, busy));
            }
            Self::While(when, child) => {
                let mut mobs = mobs.to_vec();
                when.narrow(world, &mut mobs);
                child.find_busy(world, &mobs, busy);
            }
            Self::Do(effects) => {
                let mut mobs = mobs.to_vec();
                effects.narrow(world, &mut mobs);
                busy.append(&mut mobs);
            }
            // The rest keep track of their progress, roll dice, or are rare outside a sequence.
            _ => busy.extend(mobs),
        }
    }
}

impl ContentKind for Tree {
    const NAME: &str = "tree";
}

impl Section for Tree {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        let mut shape = ShapeCheck {
            content: check.content(),
            path: check.id().into_iter().collect(),
            nodes: 0,
        };
        if let Err(message) = shape.visit(&self.root, 1) {
            let culprit = shape.path.get(1).map(|&tree| check.content().id_text(tree));
            check.fail(&culprit.map_or("root".to_owned(), |id| format!("{id:?}")), message);
        }
    }
}

struct ShapeCheck<'a> {
    content: &'a Content,
    /// The chain of trees that leads to the current node through `Run` nodes.
    path: Vec<Id<Tree>>,
    nodes: usize,
}

impl ShapeCheck<'_> {
    fn visit(&mut self, node: &Node, level: usize) -> Result<(), String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(format!("with the trees that it runs, it has over {MAX_NODES} nodes"));
        } else if level > MAX_DEPTH {
            return Err(format!("with the trees that it runs, it is over {MAX_DEPTH} levels deep"));
        }
        let &Node::Run(other) = node else {
            return node.children().iter().try_for_each(|child| self.visit(child, level + 1));
        };
        let is_cycle = self.path.contains(&other);
        self.path.push(other);
        if is_cycle {
            let ids: Vec<_> = self.path.iter().map(|&tree| self.content.id_text(tree)).collect();
            return Err(format!("trees run each other in a circle: {}", ids.join(" → ")));
        }
        if let Some(tree) = self.content.get::<Tree>(other) {
            self.visit(&tree.root, level + 1)?;
        }
        self.path.pop();
        Ok(())
    }
}
