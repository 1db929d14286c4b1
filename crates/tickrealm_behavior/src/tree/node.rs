//! What a tree is made of, and the limits of its shape.

use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

/// Both count the trees that it runs.
const MOST_NODES: usize = 1_000;
const MOST_LEVELS: usize = 64;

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
}

impl ContentKind for Tree {
    const NAME: &str = "tree";
}

impl Section for Tree {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        let mut survey =
            Survey { content: check.content(), path: check.id().into_iter().collect(), nodes: 0 };
        if let Err(message) = survey.visit(&self.root, 1) {
            let culprit = survey.path.get(1).map(|&tree| check.content().id_text(tree));
            check.fail(&culprit.map_or("root".to_owned(), |id| format!("{id:?}")), message);
        }
    }
}

struct Survey<'a> {
    content: &'a Content,
    /// The trees that run one another, down to the node at hand.
    path: Vec<Id<Tree>>,
    nodes: usize,
}

impl Survey<'_> {
    fn visit(&mut self, node: &Node, level: usize) -> Result<(), String> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(format!("with the trees that it runs, it has over {MOST_NODES} nodes"));
        } else if level > MOST_LEVELS {
            return Err(format!(
                "with the trees that it runs, it is over {MOST_LEVELS} levels deep"
            ));
        }
        let &Node::Run(other) = node else {
            return node.children().iter().try_for_each(|child| self.visit(child, level + 1));
        };
        let is_circle = self.path.contains(&other);
        self.path.push(other);
        if is_circle {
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
