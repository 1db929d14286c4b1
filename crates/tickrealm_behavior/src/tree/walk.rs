//! One tick of one mob's tree.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::node::{Node, Tree};

/// A mob's progress in its tree: the current child of each sequence, and the tick on which each wait or cooldown
/// ends.
#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct TreeProgress(BTreeMap<NodeId, u64>);

impl TreeProgress {
    /// For each pair, moves the progress of the first node to the second.
    pub(crate) fn relocate(&mut self, moves: &[(NodeId, NodeId)]) {
        let moved: Vec<_> =
            moves.iter().filter_map(|(from, to)| Some((*to, self.0.remove(from)?))).collect();
        self.0.extend(moved);
    }
}

/// The node id and duration of each cooldown in `tree`, and in the trees that it runs.
pub(crate) fn cooldowns_of(tree: Id<Tree>, content: &Content) -> Vec<(NodeId, u32)> {
    let root = Node::Run(tree);
    let (mut found, mut due) = (Vec::new(), vec![(&root, NodeId::default())]);
    while let Some((node, node_id)) = due.pop() {
        match *node {
            Node::Cooldown(ticks, _) => found.push((node_id, ticks)),
            Node::Run(tree) => {
                due.extend(content.get::<Tree>(tree).map(|it| (&it.root, node_id.child(0))))
            }
            _ => {}
        }
        due.extend(
            node.children().iter().enumerate().rev().map(|(at, it)| (it, node_id.child(at))),
        );
    }
    found
}

/// Identifies a node by a hash of the path to it from the root.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct NodeId(u64);

impl NodeId {
    const SEQUENCE: usize = usize::MAX;

    fn child(self, index: usize) -> Self {
        Self((self.0 ^ (index as u32 as u64 + 1)).wrapping_mul(0x0100_0000_01b3))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Succeeded,
    Failed,
    Running,
}

impl Status {
    fn of(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Succeeded } else { Self::Failed }
    }
}

pub(super) struct TreeRunner<'a> {
    pub(super) world: &'a mut World,
    pub(super) mob: Entity,
    pub(super) content: &'a Content,
    pub(super) routes_left: &'a mut u32,
}

impl TreeRunner<'_> {
    pub(super) fn walk(&mut self, tree: Id<Tree>) {
        self.run(&Node::Run(tree), NodeId::default());
    }

    fn run(&mut self, node: &Node, node_id: NodeId) -> Status {
        use Status::*;
        let below = |child| node_id.child(child);
        match node {
            Node::Select(children) => (children.iter().enumerate())
                .map(|(at, child)| self.run(child, below(at)))
                .find(|&status| status != Failed)
                .unwrap_or(Failed),
            Node::Sequence(children) => self.run_sequence(children, node_id),
            Node::All(children) => {
                (children.iter().enumerate()).fold(Succeeded, |all, (at, child)| {
                    if self.run(child, below(at)) == Running { Running } else { all }
                })
            }
            Node::While(when, child) if when.hold(self.world, self.mob) => {
                self.run(child, below(0))
            }
            Node::While(..) => Failed,
            Node::Cooldown(ticks, child) => self.run_cooldown(*ticks, child, node_id),
            Node::Invert(child) => match self.run(child, below(0)) {
                Running => Running,
                status => Status::of(status == Failed),
            },
            &Node::Run(tree) => {
                self.content.get::<Tree>(tree).map_or(Failed, |tree| self.run(&tree.root, below(0)))
            }
            Node::If(when) => Status::of(when.hold(self.world, self.mob)),
            Node::Until(when) if when.hold(self.world, self.mob) => Succeeded,
            Node::Until(_) => Running,
            &Node::OneIn(odds) => Status::of(
                self.world.resource_mut::<Random>().stream("behavior.trees").chance(1, odds),
            ),
            Node::Do(effects) => Status::of(
                Plan::carry_out(self.world, self.mob, |plan| effects.stage(plan)).is_ok(),
            ),
            &Node::Wait(ticks) => self.wait(ticks, node_id),
            &Node::Goto(tile) => {
                let scope = Scope::new(self.world, self.world.entity(self.mob));
                self.go_to(Plot::translate_for(tile, &scope)).unwrap_or(Failed)
            }
            &Node::GotoFromHome(east, north) => (self.world.get(self.mob).copied())
                .and_then(|Home(home)| self.go_to(home.offset(east.into(), north.into())))
                .unwrap_or(Failed),
        }
    }

    fn run_sequence(&mut self, children: &[Node], node_id: NodeId) -> Status {
        let mark = node_id.child(NodeId::SEQUENCE);
        let first = self.progress_at(mark).map_or(0, |at| at as usize);
        let stop = (children.iter().enumerate().skip(first))
            .map(|(at, child)| (at, self.run(child, node_id.child(at))))
            .find(|&(_, status)| status != Status::Succeeded);
        self.set_progress(mark, stop.filter(|it| it.1 == Status::Running).map(|it| it.0 as u64));
        stop.map_or(Status::Succeeded, |(_, status)| status)
    }

    fn run_cooldown(&mut self, ticks: u32, child: &Node, node_id: NodeId) -> Status {
        let now = *self.world.resource::<CurrentTick>();
        if self.progress_at(node_id).is_some_and(|ready| now.0 < ready) {
            return Status::Failed;
        }
        let status = self.run(child, node_id.child(0));
        self.set_progress(node_id, (status == Status::Succeeded).then(|| now.after(ticks)));
        status
    }

    fn wait(&mut self, ticks: u32, node_id: NodeId) -> Status {
        let now = *self.world.resource::<CurrentTick>();
        let end =
            Some(self.progress_at(node_id).unwrap_or(now.after(ticks))).filter(|&end| now.0 < end);
        self.set_progress(node_id, end);
        if end.is_some() { Status::Running } else { Status::Succeeded }
    }

    /// Mobs walk only in straight lines, so they are given the route one straight segment at a time.
    fn go_to(&mut self, goal: Tile) -> Option<Status> {
        let mob = self.world.entity(self.mob);
        let area = area_of(mob)?;
        if area.corner == goal {
            return Some(Status::Succeeded);
        }
        if *mob.get::<Intent>()? == Intent::Idle && *self.routes_left > 0 {
            *self.routes_left -= 1;
            let route =
                self.world.resource::<Collision>().exact_route(area, Goal::new(goal, Reach::Upon));
            *self.world.get_mut(self.mob)? = Intent::Walk(route.first_turn()?);
        }
        Some(Status::Running)
    }

    fn progress_at(&self, node_id: NodeId) -> Option<u64> {
        self.world.get::<TreeProgress>(self.mob)?.0.get(&node_id).copied()
    }

    fn set_progress(&mut self, node_id: NodeId, value: Option<u64>) {
        if self.progress_at(node_id) == value {
            return;
        }
        let mut mob = self.world.entity_mut(self.mob);
        let mut progress = mob.entry::<TreeProgress>().or_default().into_mut();
        match value {
            Some(value) => progress.0.insert(node_id, value),
            None => progress.0.remove(&node_id),
        };
    }
}
