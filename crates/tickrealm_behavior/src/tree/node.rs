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
    pub(super) root: Node,
}

#[derive(Deserialize)]
pub(super) enum Node {
    Select(Vec<Node>),
    Sequence(Vec<Node>),
    All(Vec<Node>),
    While(Conditions, Box<Node>),
    Cooldown(u32, Box<Node>),
    Invert(Box<Node>),
    Run(Id<Tree>),
    If(Conditions),
    Until(Conditions),
    OneIn(u32),
    Do(Effects),
    Wait(u32),
    Goto(Tile),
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
