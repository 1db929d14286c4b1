//! Undo and redo. Each builder has their own, so a step is first moved past what others have done since.

use std::collections::{BTreeMap, VecDeque};

use tickrealm_tiles::prelude::*;

use super::draft::FileId;
use crate::Splice;

/// The oldest steps are forgotten when all together hold more than this.
const MAX_BYTES: usize = 64 << 20;

/// Who has made a step, and the number of their gesture.
pub(super) type Author = (String, u64);

#[derive(Clone, Default)]
pub(super) enum Effect {
    /// It changes what maps say about these tiles and edges.
    Cells {
        places: Vec<(Tile, Option<Edge>)>,
        /// From where to where things have moved.
        moves: Vec<(Tile, Tile)>,
    },
    /// It makes room for a stroke, as a new entry in a legend does. It stays if someone else has come to need it.
    Room { reloads: bool },
    /// The content must be loaded again.
    #[default]
    Reload,
}

#[derive(Clone, Default)]
pub(super) struct Step {
    /// A change on disk has the number 0, and cannot be undone.
    pub(super) author: Author,
    /// In the order in which they apply. One that changes nothing says that the step depends on that text.
    pub(super) splices: Vec<(FileId, Splice)>,
    pub(super) effect: Effect,
}

impl Step {
    fn inverse(&self) -> Self {
        let invert = |(file, it): &(FileId, Splice)| {
            (*file, Splice { at: it.at, old: it.new.clone(), new: it.old.clone() })
        };
        let mut effect = self.effect.clone();
        if let Effect::Cells { moves, .. } = &mut effect {
            moves.iter_mut().for_each(|it| *it = (it.1, it.0));
        }
        Self {
            author: self.author.clone(),
            splices: self.splices.iter().rev().map(invert).collect(),
            effect,
        }
    }

    fn bytes(&self) -> usize {
        let places = if let Effect::Cells { places, .. } = &self.effect {
            size_of_val(&places[..])
        } else {
            0
        };
        size_of::<Self>()
            + places
            + self
                .splices
                .iter()
                .map(|it| size_of_val(it) + it.1.old.len() + it.1.new.len())
                .sum::<usize>()
    }

    fn is_by(&self, name: &str) -> bool {
        self.author.0 == name && self.author.1 != 0
    }

    /// Rewrites this step and the `next`, so that they give the same text in the other order. Fails if they overlap.
    fn swap_with(&mut self, next: &mut Self) -> bool {
        // What follows added room in a row would move to other tiles without it.
        let margin = usize::from(matches!(self.effect, Effect::Room { .. }));
        for (file, first) in self.splices.iter_mut().rev() {
            for (_, second) in next.splices.iter_mut().filter(|it| it.0 == *file) {
                if second.at + second.old.len() + margin <= first.at {
                    first.at = first.at + second.new.len() - second.old.len();
                } else if second.at >= first.at + first.new.len() + margin {
                    second.at = second.at + first.old.len() - first.new.len();
                } else if first.old != first.new || second.old != second.new {
                    return false;
                }
            }
        }
        true
    }
}

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Step>,
    bytes: usize,
    /// Counts the steps that were ever pushed.
    pub(super) pushed: usize,
    /// For each builder, the gestures that they can redo. The last applies to the present text.
    undone: BTreeMap<String, Vec<Vec<Step>>>,
}

impl History {
    pub(super) fn can_undo(&self, name: &str) -> bool {
        self.done.iter().rev().any(|it| it.is_by(name))
    }

    pub(super) fn can_redo(&self, name: &str) -> bool {
        self.undone.get(name).is_some_and(|it| !it.is_empty())
    }

    /// Records a new step.
    pub(super) fn push(&mut self, step: Step) {
        self.undone.remove(&step.author.0);
        self.record(step);
        self.pushed += 1;
    }

    /// Forgets the steps since [`pushed`](Self::pushed) was `mark`, and returns those that take them back.
    pub(super) fn roll_back(&mut self, mark: usize) -> Vec<Step> {
        let taken = self.done.split_off(self.done.len().saturating_sub(self.pushed - mark));
        self.bytes -= taken.iter().map(Step::bytes).sum::<usize>();
        let inverses: Vec<_> = taken.iter().rev().map(Step::inverse).collect();
        inverses.iter().for_each(|it| self.keep_redos_valid(it));
        inverses
    }

    fn record(&mut self, step: Step) {
        self.keep_redos_valid(&step);
        self.bytes += step.bytes();
        let newest = step.author.clone();
        self.done.push_back(step);
        // A gesture is forgotten whole.
        while let Some(oldest) = self
            .done
            .front()
            .map(|it| it.author.clone())
            .filter(|it| self.bytes > MAX_BYTES && *it != newest)
        {
            self.done.retain(|it| it.author != oldest || oldest.1 == 0);
            self.done.pop_front_if(|it| it.author == oldest);
            self.bytes = self.done.iter().map(Step::bytes).sum();
        }
    }

    /// Moves the other builders' redos past `step`. One that overlaps it is dropped, with those that come after.
    fn keep_redos_valid(&mut self, step: &Step) {
        for (_, gestures) in self.undone.iter_mut().filter(|it| *it.0 != step.author.0) {
            let mut back = step.inverse();
            let lost = gestures
                .iter_mut()
                .rposition(|steps| !steps.iter_mut().all(|it| back.swap_with(it)));
            gestures.drain(..lost.map_or(0, |it| it + 1));
        }
    }

    /// The steps that take back the last gesture of the builder `name`.
    pub(super) fn undo(&mut self, name: &str) -> Result<Vec<Step>, String> {
        let author = self
            .done
            .iter()
            .rfind(|it| it.is_by(name))
            .ok_or("There is nothing to undo.")?
            .author
            .clone();
        let own = self.done.iter().enumerate().rev().filter(|it| it.1.is_by(name));
        let start = own.take_while(|it| it.1.author == author).last().map_or(0, |it| it.0);

        let (mut later, mut taken, mut blocker) = (Vec::<Step>::new(), Vec::new(), None);
        for step in self.done.range(start..).rev() {
            let mut step = step.clone();
            if step.author == author {
                let (mut moved, mut passed) = (step.clone(), later.clone());
                let Some(other) = passed
                    .iter_mut()
                    .rev()
                    .find_map(|it| (!moved.swap_with(it)).then(|| it.author.0.clone()))
                else {
                    later = passed;
                    taken.push(moved);
                    continue;
                };
                blocker = Some(other);
                if !matches!(step.effect, Effect::Room { .. }) {
                    taken.clear();
                    break;
                }
                step.author.1 = 0;
            }
            later.push(step);
        }
        if taken.is_empty() {
            self.done.iter_mut().filter(|it| it.author == author).for_each(|it| it.author.1 = 0);
            return Err(format!(
                "{} has changed that since, so it stays. Undo again to go further back.",
                blocker.unwrap_or_default()
            ));
        }
        self.done.truncate(start);
        self.done.extend(later.into_iter().rev());
        self.bytes -= taken.iter().map(Step::bytes).sum::<usize>();
        let inverses: Vec<_> = taken.iter().map(Step::inverse).collect();
        inverses.iter().for_each(|it| self.keep_redos_valid(it));
        taken.reverse();
        self.undone.entry(name.to_owned()).or_default().push(taken);
        Ok(inverses)
    }

    /// The steps of the gesture that the builder `name` has last undone.
    pub(super) fn redo(&mut self, name: &str) -> Result<Vec<Step>, String> {
        let steps =
            self.undone.get_mut(name).and_then(Vec::pop).ok_or("There is nothing to redo.")?;
        steps.iter().for_each(|it| self.record(it.clone()));
        Ok(steps)
    }
}
