//! Knows a quest's stages and goals again after the quest has been edited.
//!
//! A player's progress holds an outline of the quest as it was when they last got on in it. Where they stand
//! in today's quest is worked out from that and never written back to it, so undoing an edit undoes its effect.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::{QuestStage, prelude::*};

/// Hashes of what tells a stage or a goal from the others, the most telling first. 0 is for what it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Marks([u32; 4]);

impl Marks {
    fn new(texts: [String; 4]) -> Self {
        Self(texts.map(|it| if it.is_empty() { 0 } else { xxh3_64(it.as_bytes()) as u32 | 1 }))
    }

    fn of_stage(stage: &QuestStage, content: &Content) -> Self {
        let texts = stage.goals.iter().map(|it| it.text.as_str()).collect();
        let happenings =
            stage.goals.iter().filter_map(|it| Some(it.on.as_ref()?.written(content))).collect();
        Self::new([stage.id.clone().unwrap_or_default(), stage.journal.clone(), texts, happenings])
    }

    fn of_goals(stage: &QuestStage, content: &Content) -> Vec<Self> {
        let goals = stage.goals.iter().map(|goal| {
            let happening = goal.on.as_ref().map(|it| it.written(content)).unwrap_or_default();
            Self::new([String::new(), happening, goal.text.clone(), String::new()])
        });
        goals.collect()
    }

    fn likeness(self, other: Self) -> u32 {
        let marks = self.0.into_iter().zip(other.0).zip([16, 3, 2, 2]);
        let likeness = marks.filter(|((a, b), _)| *a != 0 && a == b).map(|it| it.1).sum();
        // An id may have a typo mended, but then most else stays.
        if self.has_other_id(other) && likeness < 3 { 0 } else { likeness }
    }

    fn has_other_id(self, other: Self) -> bool {
        self.0[0] != other.0[0] && self.0[0] != 0 && other.0[0] != 0
    }
}

/// What to make of one that is like no other.
#[derive(Clone, Copy, PartialEq)]
enum Rewritten {
    IsNew,
    IsKnownByPlace,
}

/// For each of `new`, which of `old` it is. Only the first `listed` of `old` stood in order.
fn align(old: &[Marks], listed: usize, new: &[Marks], rewritten: Rewritten) -> Vec<Option<usize>> {
    if old.get(..listed) == Some(new) {
        return (0..listed).map(Some).collect();
    }
    let pairs = (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to)));
    let mut alike: Vec<_> = pairs
        .map(|(from, to)| (old[from].likeness(new[to]), from, to))
        .filter(|it| it.0 > 0)
        .collect();
    alike.sort_by_key(|&(likeness, from, to)| (u32::MAX - likeness, from, to));
    let mut found = vec![None; new.len()];
    for (_, from, to) in alike {
        if found[to].is_none() && !found.contains(&Some(from)) {
            found[to] = Some(from);
        }
    }
    for to in (0..new.len()).filter(|_| rewritten == Rewritten::IsKnownByPlace) {
        let from = if to == 0 { Some(0) } else { found[to - 1].map(|it| it + 1) };
        let is_free = |&from: &usize| {
            from < listed && !found.contains(&Some(from)) && !old[from].has_other_id(new[to])
        };
        found[to] = found[to].or(from.filter(is_free));
    }
    found
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Standing {
    Ahead,
    Begun(Counts),
    Done,
}

/// How often each goal has been met. Those of goals that are gone come after the `listed` ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Counts {
    goals: Vec<(Marks, u32)>,
    listed: usize,
}

/// Lays `old` out as `new`, and puts what is gone and worth keeping after it.
fn rearrange<T: Clone>(
    old: &[(Marks, T)],
    listed: usize,
    new: &[Marks],
    rewritten: Rewritten,
    is_worth: impl Fn(&T) -> bool,
) -> Vec<(Marks, Option<T>)> {
    let found = align(&old.iter().map(|it| it.0).collect::<Vec<_>>(), listed, new, rewritten);
    let present =
        new.iter().zip(&found).map(|(&marks, from)| (marks, from.map(|from| old[from].1.clone())));
    let gone = old
        .iter()
        .enumerate()
        .filter(|(from, it)| !found.contains(&Some(*from)) && is_worth(&it.1));
    present.chain(gone.map(|(_, it)| (it.0, Some(it.1.clone())))).collect()
}

/// A quest's stages, and how far a player is with each. Stages that are gone come after the `listed` ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outline {
    stages: Vec<(Marks, Standing)>,
    listed: usize,
}

impl Outline {
    pub(crate) fn new(quest: &Quest, content: &Content) -> Self {
        let stages: Vec<_> =
            quest.stages.iter().map(|it| (Marks::of_stage(it, content), Standing::Ahead)).collect();
        Self { listed: stages.len(), stages }.applied_to(quest, content)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// The same progress in `quest` as it is now. A new stage is skipped by those who are past its place.
    pub(crate) fn applied_to(&self, quest: &Quest, content: &Content) -> Self {
        let marks: Vec<_> = quest.stages.iter().map(|it| Marks::of_stage(it, content)).collect();
        let stages =
            rearrange(&self.stages, self.listed, &marks, Rewritten::IsKnownByPlace, |it| {
                *it != Standing::Ahead
            });
        let is_reached =
            |it: &(_, Option<Standing>)| matches!(it.1, Some(Standing::Begun(_) | Standing::Done));
        let reached = stages[..marks.len()].iter().rposition(is_reached).unwrap_or(0);
        let stages = stages.into_iter().enumerate().map(|(at, (marks, standing))| {
            (marks, standing.unwrap_or(if at < reached { Standing::Done } else { Standing::Ahead }))
        });
        let mut outline = Self { stages: stages.collect(), listed: marks.len() };

        let current = outline.current();
        if let Some(stage) = quest.stages.get(current) {
            let standing = &mut outline.stages[current].1;
            let old = if let Standing::Begun(counts) = standing {
                std::mem::take(counts)
            } else {
                Counts::default()
            };
            let goals = rearrange(
                &old.goals,
                old.listed,
                &Marks::of_goals(stage, content),
                Rewritten::IsNew,
                |&count| count > 0,
            );
            let goals =
                goals.into_iter().map(|(marks, count)| (marks, count.unwrap_or(0))).collect();
            *standing = Standing::Begun(Counts { goals, listed: stage.goals.len() });
        }
        outline
    }

    /// The place of the stage that the player is at, or the number of stages if all are done.
    pub(crate) fn current(&self) -> usize {
        let first = |is_wanted: fn(&Standing) -> bool| {
            self.stages[..self.listed].iter().position(|it| is_wanted(&it.1))
        };
        first(|it| matches!(it, Standing::Begun(_)))
            .or(first(|it| *it == Standing::Ahead))
            .unwrap_or(self.listed)
    }

    /// Those of the current stage, by the place of the goal.
    pub(crate) fn counts(&self) -> BTreeMap<usize, u32> {
        let Some((_, Standing::Begun(counts))) = self.stages[..self.listed].get(self.current())
        else {
            return default();
        };
        counts.goals[..counts.listed]
            .iter()
            .map(|it| it.1)
            .enumerate()
            .filter(|it| it.1 > 0)
            .collect()
    }

    pub(crate) fn add_to_count(&mut self, goal: usize, difference: i32) {
        let current = self.current();
        if let Some((_, Standing::Begun(counts))) = self.stages.get_mut(current)
            && let Some(goal) = counts.goals.get_mut(goal)
        {
            goal.1 = goal.1.saturating_add_signed(difference);
        }
    }

    pub(crate) fn finish_stage(&mut self) {
        let current = self.current();
        if let Some(stage) = self.stages[..self.listed].get_mut(current) {
            stage.1 = Standing::Done;
        }
    }

    /// A damaged save could name more than there are.
    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |it: &(_, Standing)| !matches!(&it.1, Standing::Begun(counts) if counts.listed > counts.goals.len());
        self.listed <= self.stages.len() && self.stages.iter().all(is_sound)
    }
}

/// Each quest as this world first saw it. Saves of format 1 know stages only by their places, which are read
/// against this however late their players return.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct FirstOutlines(BTreeMap<Id<Quest>, Vec<(Marks, Vec<Marks>)>>);

impl FirstOutlines {
    pub(crate) fn at(
        &self,
        quest: Id<Quest>,
        stage: usize,
        counts: &BTreeMap<usize, u32>,
    ) -> Outline {
        let stages =
            self.0.get(&quest).into_iter().flatten().enumerate().map(|(at, (marks, goals))| {
                let count = |(goal, &marks)| (marks, counts.get(&goal).copied().unwrap_or(0));
                let standing = match at.cmp(&stage) {
                    std::cmp::Ordering::Less => Standing::Done,
                    std::cmp::Ordering::Equal => Standing::Begun(Counts {
                        goals: goals.iter().enumerate().map(count).collect(),
                        listed: goals.len(),
                    }),
                    std::cmp::Ordering::Greater => Standing::Ahead,
                };
                (*marks, standing)
            });
        let stages: Vec<_> = stages.collect();
        Outline { listed: stages.len(), stages }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "story.follow_edits",
        "Finds each player's place in quests that have been edited.",
    );
    app.init_resource::<FirstOutlines>()
        .declare_state_resource::<FirstOutlines>("story.first_outlines")
        .declare_system(spec.and_on_reload().only_on(Role::Server), follow_edits)
        .add_observer(follow_on_arrival);
}

fn follow_edits(
    mut first: ResMut<FirstOutlines>,
    mut journals: Query<&mut Journal>,
    content: Res<Content>,
) {
    for (id, quest) in content.iter::<Quest>() {
        let marks = |it| (Marks::of_stage(it, &content), Marks::of_goals(it, &content));
        first.0.entry(id).or_insert_with(|| quest.stages.iter().map(marks).collect());
    }
    journals.iter_mut().for_each(|mut journal| journal.follow_edits(&first, &content));
}

fn follow_on_arrival(
    arrival: On<Spawned>,
    mut journals: Query<&mut Journal>,
    first: Res<FirstOutlines>,
    content: Res<Content>,
    role: Res<Role>,
) {
    if let (Role::Server, Ok(mut journal)) = (*role, journals.get_mut(arrival.entity)) {
        journal.follow_edits(&first, &content);
    }
}
