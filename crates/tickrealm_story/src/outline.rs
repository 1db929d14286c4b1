//! Matches a player's saved progress to a quest's stages and goals after the quest has been edited.
//!
//! A player's progress holds an outline of the quest as it was when they last made progress in it. Their position in
//! the current quest is derived from that outline and never written back to it, so undoing an edit undoes its effect.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::{QuestStage, prelude::*};

/// Hashes of the fields that identify a stage or a goal, the most distinctive first. A missing field is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
struct Fingerprint([u32; 4]);

impl Fingerprint {
    fn new(texts: [String; 4]) -> Self {
        Self(texts.map(|it| if it.is_empty() { 0 } else { xxh3_64(it.as_bytes()) as u32 | 1 }))
    }

    fn of_stage(stage: &QuestStage, content: &Content) -> Self {
        let texts = stage.goals.iter().map(|it| it.text.as_str()).collect();
        let happenings =
            stage.goals.iter().filter_map(|it| Some(it.on.as_ref()?.to_ron(content))).collect();
        Self::new([stage.id.clone().unwrap_or_default(), stage.journal.clone(), texts, happenings])
    }

    fn of_goals(stage: &QuestStage, content: &Content) -> Vec<Self> {
        let goals = stage.goals.iter().map(|goal| {
            let happening = goal.on.as_ref().map(|it| it.to_ron(content)).unwrap_or_default();
            Self::new([String::new(), happening, goal.text.clone(), String::new()])
        });
        goals.collect()
    }

    fn similarity(self, other: Self) -> u32 {
        let hashes = self.0.into_iter().zip(other.0).zip([16, 3, 2, 2]);
        let similarity = hashes.filter(|((a, b), _)| *a != 0 && a == b).map(|it| it.1).sum();
        // Different ids can still match, as when a typo in one was fixed, but only if enough else is the same.
        if self.has_other_id(other) && similarity < 3 { 0 } else { similarity }
    }

    fn has_other_id(self, other: Self) -> bool {
        self.0[0] != other.0[0] && self.0[0] != 0 && other.0[0] != 0
    }
}

/// How to treat a new stage or goal that resembles none of the old ones.
#[derive(Clone, Copy, PartialEq)]
enum Unmatched {
    IsNew,
    MatchesByPosition,
}

/// For each of `new`, the index of its match in `old`. Only the first `listed` of `old` are in quest order; the rest
/// had already been removed from the quest.
fn align(
    old: &[Fingerprint],
    listed: usize,
    new: &[Fingerprint],
    unmatched: Unmatched,
) -> Vec<Option<usize>> {
    if old.get(..listed) == Some(new) {
        return (0..listed).map(Some).collect();
    }
    let pairs = (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to)));
    let mut alike: Vec<_> = pairs
        .map(|(from, to)| (old[from].similarity(new[to]), from, to))
        .filter(|it| it.0 > 0)
        .collect();
    alike.sort_by_key(|&(similarity, from, to)| (u32::MAX - similarity, from, to));
    let mut found = vec![None; new.len()];
    for (_, from, to) in alike {
        if found[to].is_none() && !found.contains(&Some(from)) {
            found[to] = Some(from);
        }
    }
    for to in (0..new.len()).filter(|_| unmatched == Unmatched::MatchesByPosition) {
        let from = if to == 0 { Some(0) } else { found[to - 1].map(|it| it + 1) };
        let is_free = |&from: &usize| {
            from < listed && !found.contains(&Some(from)) && !old[from].has_other_id(new[to])
        };
        found[to] = found[to].or(from.filter(is_free));
    }
    found
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
enum StageStatus {
    Ahead,
    Begun(Counts),
    Done,
}

/// How often each goal has been met. The first `listed` are the stage's goals, and removed goals come after them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
struct Counts {
    goals: Vec<(Fingerprint, u32)>,
    listed: usize,
}

/// Reorders `old` to match `new`, then appends the removed entries for which `should_keep` holds.
fn rearrange<T: Clone>(
    old: &[(Fingerprint, T)],
    listed: usize,
    new: &[Fingerprint],
    unmatched: Unmatched,
    should_keep: impl Fn(&T) -> bool,
) -> Vec<(Fingerprint, Option<T>)> {
    let found = align(&old.iter().map(|it| it.0).collect::<Vec<_>>(), listed, new, unmatched);
    let present = new
        .iter()
        .zip(&found)
        .map(|(&fingerprint, from)| (fingerprint, from.map(|from| old[from].1.clone())));
    let gone = old
        .iter()
        .enumerate()
        .filter(|(from, it)| !found.contains(&Some(*from)) && should_keep(&it.1));
    present.chain(gone.map(|(_, it)| (it.0, Some(it.1.clone())))).collect()
}

/// A quest's stages and a player's progress in each. The first `listed` are in the quest, and removed stages come after
/// them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub(crate) struct Outline {
    stages: Vec<(Fingerprint, StageStatus)>,
    listed: usize,
}

impl Outline {
    pub(crate) fn new(quest: &Quest, content: &Content) -> Self {
        let stages: Vec<_> = quest
            .stages
            .iter()
            .map(|it| (Fingerprint::of_stage(it, content), StageStatus::Ahead))
            .collect();
        Self { listed: stages.len(), stages }.remapped_to(quest, content)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// The same progress, mapped onto the current version of `quest`. A player who is already past the position of a
    /// new stage skips it.
    pub(crate) fn remapped_to(&self, quest: &Quest, content: &Content) -> Self {
        let fingerprints: Vec<_> =
            quest.stages.iter().map(|it| Fingerprint::of_stage(it, content)).collect();
        let stages = rearrange(
            &self.stages,
            self.listed,
            &fingerprints,
            Unmatched::MatchesByPosition,
            |it| *it != StageStatus::Ahead,
        );
        let is_reached = |it: &(_, Option<StageStatus>)| {
            matches!(it.1, Some(StageStatus::Begun(_) | StageStatus::Done))
        };
        let reached = stages[..fingerprints.len()].iter().rposition(is_reached).unwrap_or(0);
        let stages = stages.into_iter().enumerate().map(|(at, (fingerprint, status))| {
            (
                fingerprint,
                status.unwrap_or(if at < reached { StageStatus::Done } else { StageStatus::Ahead }),
            )
        });
        let mut outline = Self { stages: stages.collect(), listed: fingerprints.len() };

        let current = outline.current();
        if let Some(stage) = quest.stages.get(current) {
            let status = &mut outline.stages[current].1;
            let old = if let StageStatus::Begun(counts) = status {
                std::mem::take(counts)
            } else {
                Counts::default()
            };
            let goals = rearrange(
                &old.goals,
                old.listed,
                &Fingerprint::of_goals(stage, content),
                Unmatched::IsNew,
                |&count| count > 0,
            );
            let goals = goals
                .into_iter()
                .map(|(fingerprint, count)| (fingerprint, count.unwrap_or(0)))
                .collect();
            *status = StageStatus::Begun(Counts { goals, listed: stage.goals.len() });
        }
        outline
    }

    /// The index of the stage that the player is at, or the number of stages if all are done.
    pub(crate) fn current(&self) -> usize {
        let first = |is_wanted: fn(&StageStatus) -> bool| {
            self.stages[..self.listed].iter().position(|it| is_wanted(&it.1))
        };
        first(|it| matches!(it, StageStatus::Begun(_)))
            .or(first(|it| *it == StageStatus::Ahead))
            .unwrap_or(self.listed)
    }

    /// The counts of the current stage, by goal index.
    pub(crate) fn counts(&self) -> BTreeMap<usize, u32> {
        let Some((_, StageStatus::Begun(counts))) = self.stages[..self.listed].get(self.current())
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
        if let Some((_, StageStatus::Begun(counts))) = self.stages.get_mut(current)
            && let Some(goal) = counts.goals.get_mut(goal)
        {
            goal.1 = goal.1.saturating_add_signed(difference);
        }
    }

    pub(crate) fn finish_stage(&mut self) {
        let current = self.current();
        if let Some(stage) = self.stages[..self.listed].get_mut(current) {
            stage.1 = StageStatus::Done;
        }
    }

    /// Whether each `listed` is within bounds, which it may not be in a damaged save.
    pub(crate) fn is_valid(&self) -> bool {
        let is_valid = |it: &(_, StageStatus)| !matches!(&it.1, StageStatus::Begun(counts) if counts.listed > counts.goals.len());
        self.listed <= self.stages.len() && self.stages.iter().all(is_valid)
    }
}

/// Each quest as this world first saw it. Saves of format 1 identify stages only by index, and are interpreted against
/// this however late their players return.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct FirstOutlines(BTreeMap<Id<Quest>, Vec<(Fingerprint, Vec<Fingerprint>)>>);

impl FirstOutlines {
    pub(crate) fn at(
        &self,
        quest: Id<Quest>,
        stage: usize,
        counts: &BTreeMap<usize, u32>,
    ) -> Outline {
        let stages = self.0.get(&quest).into_iter().flatten().enumerate().map(
            |(at, (fingerprint, goals))| {
                let count =
                    |(goal, &fingerprint)| (fingerprint, counts.get(&goal).copied().unwrap_or(0));
                let status = match at.cmp(&stage) {
                    std::cmp::Ordering::Less => StageStatus::Done,
                    std::cmp::Ordering::Equal => StageStatus::Begun(Counts {
                        goals: goals.iter().enumerate().map(count).collect(),
                        listed: goals.len(),
                    }),
                    std::cmp::Ordering::Greater => StageStatus::Ahead,
                };
                (*fingerprint, status)
            },
        );
        let stages: Vec<_> = stages.collect();
        Outline { listed: stages.len(), stages }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "story.follow_edits",
        "Finds each player's place in quests that have been edited.",
    )
    .in_stage(LaunchStage::Setup);
    app.init_resource::<FirstOutlines>()
        .declare_state_resource::<FirstOutlines>("story.first_outlines")
        .declare_system(spec.and_on_reload().only_on(Role::Server), remap_after_edits)
        .add_observer(remap_on_spawn);
}

fn remap_after_edits(
    mut first: ResMut<FirstOutlines>,
    mut journals: Query<&mut Journal>,
    content: Res<Content>,
) {
    for (id, quest) in content.iter::<Quest>() {
        let fingerprint =
            |it| (Fingerprint::of_stage(it, &content), Fingerprint::of_goals(it, &content));
        first.0.entry(id).or_insert_with(|| quest.stages.iter().map(fingerprint).collect());
    }
    journals.iter_mut().for_each(|mut journal| journal.remap_after_edits(&first, &content));
}

fn remap_on_spawn(
    arrival: On<Spawned>,
    mut journals: Query<&mut Journal>,
    first: Res<FirstOutlines>,
    content: Res<Content>,
    role: Res<Role>,
) {
    if let (Role::Server, Ok(mut journal)) = (*role, journals.get_mut(arrival.entity)) {
        journal.remap_after_edits(&first, &content);
    }
}
