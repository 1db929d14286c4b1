//! One tick of one mob's tree.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::node::{Node, Tree};

/// Where a mob has got to: the child that each sequence is at, and the tick on which each wait ends.
#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct Bookmarks(BTreeMap<Place, u64>);

impl Bookmarks {
    /// Moves each from the first place of a pair to the second.
    pub(crate) fn relocate(&mut self, moves: &[(Place, Place)]) {
        let moved: Vec<_> =
            moves.iter().filter_map(|(from, to)| Some((*to, self.0.remove(from)?))).collect();
        self.0.extend(moved);
    }
}

/// The place and the length of each cooldown in `tree`, and in the trees that it runs.
pub(crate) fn cooldowns_of(tree: Id<Tree>, content: &Content) -> Vec<(Place, u32)> {
    let root = Node::Run(tree);
    let (mut found, mut due) = (Vec::new(), vec![(&root, Place::default())]);
    while let Some((node, place)) = due.pop() {
        match *node {
            Node::Cooldown(ticks, _) => found.push((place, ticks)),
            Node::Run(tree) => {
                due.extend(content.get::<Tree>(tree).map(|it| (&it.root, place.then(0))))
            }
            _ => {}
        }
        due.extend(node.children().iter().enumerate().rev().map(|(at, it)| (it, place.then(at))));
    }
    found
}

/// A hash of the way from the root to a node.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place(u64);

impl Place {
    const SEQUENCE: usize = usize::MAX;

    fn then(self, turn: usize) -> Self {
        Self((self.0 ^ (turn as u32 as u64 + 1)).wrapping_mul(0x0100_0000_01b3))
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

pub(super) struct Walker<'a> {
    pub(super) world: &'a mut World,
    pub(super) mob: Entity,
    pub(super) content: &'a Content,
    pub(super) routes_left: &'a mut u32,
}

impl Walker<'_> {
    pub(super) fn walk(&mut self, tree: Id<Tree>) {
        self.run(&Node::Run(tree), Place::default());
    }

    fn run(&mut self, node: &Node, place: Place) -> Status {
        use Status::*;
        let below = |child| place.then(child);
        match node {
            Node::Select(children) => (children.iter().enumerate())
                .map(|(at, child)| self.run(child, below(at)))
                .find(|&status| status != Failed)
                .unwrap_or(Failed),
            Node::Sequence(children) => self.run_sequence(children, place),
            Node::All(children) => {
                (children.iter().enumerate()).fold(Succeeded, |all, (at, child)| {
                    if self.run(child, below(at)) == Running { Running } else { all }
                })
            }
            Node::While(when, child) if when.hold(self.world, self.mob) => {
                self.run(child, below(0))
            }
            Node::While(..) => Failed,
            Node::Cooldown(ticks, child) => self.run_cooled(*ticks, child, place),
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
            &Node::Wait(ticks) => self.wait(ticks, place),
            &Node::Goto(tile) => self.go(tile).unwrap_or(Failed),
            &Node::GotoFromHome(east, north) => (self.world.get(self.mob).copied())
                .and_then(|Home(home)| self.go(home.offset(east.into(), north.into())))
                .unwrap_or(Failed),
        }
    }

    fn run_sequence(&mut self, children: &[Node], place: Place) -> Status {
        let mark = place.then(Place::SEQUENCE);
        let first = self.bookmark(mark).map_or(0, |at| at as usize);
        let stop = (children.iter().enumerate().skip(first))
            .map(|(at, child)| (at, self.run(child, place.then(at))))
            .find(|&(_, status)| status != Status::Succeeded);
        self.set_bookmark(mark, stop.filter(|it| it.1 == Status::Running).map(|it| it.0 as u64));
        stop.map_or(Status::Succeeded, |(_, status)| status)
    }

    fn run_cooled(&mut self, ticks: u32, child: &Node, place: Place) -> Status {
        let now = *self.world.resource::<CurrentTick>();
        if self.bookmark(place).is_some_and(|ready| now.0 < ready) {
            return Status::Failed;
        }
        let status = self.run(child, place.then(0));
        self.set_bookmark(place, (status == Status::Succeeded).then(|| now.after(ticks)));
        status
    }

    fn wait(&mut self, ticks: u32, place: Place) -> Status {
        let now = *self.world.resource::<CurrentTick>();
        let end = Some(self.bookmark(place).unwrap_or(now.after(ticks))).filter(|&end| now.0 < end);
        self.set_bookmark(place, end);
        if end.is_some() { Status::Running } else { Status::Succeeded }
    }

    /// Mobs walk straight, so the route is given to them a leg at a time.
    fn go(&mut self, goal: Tile) -> Option<Status> {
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

    fn bookmark(&self, place: Place) -> Option<u64> {
        self.world.get::<Bookmarks>(self.mob)?.0.get(&place).copied()
    }

    fn set_bookmark(&mut self, place: Place, value: Option<u64>) {
        if self.bookmark(place) == value {
            return;
        }
        let mut mob = self.world.entity_mut(self.mob);
        let mut bookmarks = mob.entry::<Bookmarks>().or_default().into_mut();
        match value {
            Some(value) => bookmarks.0.insert(place, value),
            None => bookmarks.0.remove(&place),
        };
    }
}
