//! How far a player has got with each quest.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    QuestGoal, QuestStage,
    outline::{FirstOutlines, Outline},
    prelude::*,
    quest::CompleteQuest,
};

/// Where a player stands with a quest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum QuestStatus {
    /// The player has not started it.
    NotStarted,
    /// The player is at one of its stages.
    InProgress,
    /// All its stages are done, and it has yet to be handed in.
    Ready,
    /// It is done, and its rewards are paid.
    Completed,
}

/// A player's progress in one quest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct QuestProgress {
    /// The index of the current stage, which is also the number of stages done.
    pub stage: usize,
    counts: BTreeMap<usize, u32>,
    completed: bool,
    /// `stage` and `counts` are derived from this. It is empty once the quest is completed.
    #[serde(default)]
    outline: Outline,
    /// The quest's [edition](Content::edition) when the player last made progress in it.
    #[serde(default)]
    edition: Option<u64>,
}

impl QuestProgress {
    /// How many times the goal with this index in the current stage has been met.
    pub fn count(&self, goal: usize) -> u32 {
        self.counts.get(&goal).copied().unwrap_or(0)
    }

    /// Derives `stage` and `counts` from `outline`. A count above what an edited goal needs is capped here, but stays
    /// whole in the outline.
    fn sync_from_outline(&mut self, outline: &Outline, quest: &Quest) {
        (self.stage, self.counts) = (outline.current(), outline.counts());
        let goals = quest.stages.get(self.stage).into_iter().flat_map(|it| &it.goals);
        for (at, goal) in goals.enumerate() {
            self.counts.entry(at).and_modify(|count| *count = goal.count.min(*count));
        }
    }

    /// Remaps the progress to the current version of `quest`, and applies `change` to it.
    fn change(&mut self, quest: &Quest, content: &Content, change: impl FnOnce(&mut Outline)) {
        let mut outline = self.outline.remapped_to(quest, content);
        change(&mut outline);
        let outline = outline.remapped_to(quest, content);
        self.sync_from_outline(&outline, quest);
        self.outline = outline;
    }
}

/// A player's quests. A player who has begun none has no journal.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Journal {
    quests: BTreeMap<Id<Quest>, QuestProgress>,
    tracked: Option<Id<Quest>>,
}

/// Action: show this quest's goals on the screen, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrackQuest(pub Option<Id<Quest>>);

impl Journal {
    /// Where the player stands with `quest`.
    pub fn status(&self, quest: Id<Quest>, content: &Content) -> QuestStatus {
        match self.progress(quest) {
            None => QuestStatus::NotStarted,
            Some(progress) if progress.completed => QuestStatus::Completed,
            Some(_) if self.stage(quest, content).is_none() => QuestStatus::Ready,
            Some(_) => QuestStatus::InProgress,
        }
    }

    /// The progress in `quest`, once it is begun.
    pub fn progress(&self, quest: Id<Quest>) -> Option<&QuestProgress> {
        self.quests.get(&quest)
    }

    /// The stage of `quest` that the player is at.
    pub fn stage<'a>(&self, quest: Id<Quest>, content: &'a Content) -> Option<&'a QuestStage> {
        let progress = self.progress(quest).filter(|progress| !progress.completed)?;
        content.get::<Quest>(quest)?.stages.get(progress.stage)
    }

    /// The quest whose goals are shown on the screen.
    pub fn tracked(&self) -> Option<Id<Quest>> {
        self.tracked
    }

    /// The points of all completed quests.
    pub fn points(&self, content: &Content) -> u32 {
        let completed = self.quests.iter().filter(|(_, progress)| progress.completed);
        completed.filter_map(|(&id, _)| Some(u32::from(content.get::<Quest>(id)?.points))).sum()
    }

    pub(crate) fn start(&mut self, quest: Id<Quest>, outline: Outline, edition: Option<u64>) {
        self.quests.insert(quest, QuestProgress { outline, edition, ..default() });
        self.tracked = Some(quest);
    }

    pub(crate) fn complete(&mut self, quest: Id<Quest>) {
        let progress = self.quests.entry(quest).or_default();
        (progress.completed, progress.outline) = (true, default());
        if self.tracked == Some(quest) {
            self.tracked = self.open_quests().first().copied();
        }
    }

    pub(crate) fn remap_after_edits(&mut self, first: &FirstOutlines, content: &Content) {
        for (&id, progress) in self.quests.iter_mut().filter(|(_, it)| !it.completed) {
            if progress.outline.is_empty() || !progress.outline.is_valid() {
                progress.outline = first.at(id, progress.stage, &progress.counts);
            }
            if let Some(quest) = content.get::<Quest>(id) {
                progress.sync_from_outline(&progress.outline.remapped_to(quest, content), quest);
            }
        }
    }

    fn change(&mut self, id: Id<Quest>, content: &Content, change: impl FnOnce(&mut Outline)) {
        if let Some((progress, quest)) = self.quests.get_mut(&id).zip(content.get(id)) {
            progress.change(quest, content, change);
            progress.edition = content.edition(id);
        }
    }

    /// The quests that are begun and not completed.
    pub fn open_quests(&self) -> Vec<Id<Quest>> {
        self.quests.iter().filter(|(_, progress)| !progress.completed).map(|(&id, _)| id).collect()
    }
}

/// Changes a player's journal, and tells them `text`.
pub(crate) fn update_and_tell(
    player: &mut EntityWorldMut,
    text: Phrase,
    change: impl FnOnce(&mut Journal),
) {
    change(&mut player.entry::<Journal>().or_default().get_mut());
    let entity = player.id();
    player.resource_mut::<Outbox>().tell(entity, text);
}

/// When an edit leaves a player nothing to do, their quest waits this long before it advances, so that the edit can
/// still be undone.
const GRACE_TICKS: u32 = 500;

/// For each of a player's open quests that was edited: its new edition, and the tick on which the grace period ends.
#[derive(Component, Default)]
struct EditGracePeriods(BTreeMap<Id<Quest>, (Option<u64>, u64)>);

/// Changes the count of each current goal of `quest` for which `recount` gives a difference.
fn recount(
    world: &mut World,
    (player, quest): (Entity, Id<Quest>),
    content: &Content,
    recount: impl Fn(&World, &QuestGoal, u32) -> Option<i32>,
) {
    let Some((journal, progress)) =
        world.get::<Journal>(player).and_then(|it| Some((it, it.progress(quest)?)))
    else {
        return;
    };
    let goals = journal.stage(quest, content).into_iter().flat_map(|stage| &stage.goals);
    let changes: Vec<_> = (goals.enumerate())
        .filter_map(|(at, goal)| Some((at, recount(world, goal, progress.count(at))?)))
        .collect();
    for (at, difference) in changes {
        if let Some(mut journal) = world.get_mut::<Journal>(player) {
            journal.change(quest, content, |outline| outline.add_to_count(at, difference));
        }
    }
}

pub(crate) fn count_happening(
    world: &mut World,
    player: Entity,
    happening: &Happening,
    context: &EffectContext,
    content: &Content,
) {
    for id in world.get::<Journal>(player).map(Journal::open_quests).unwrap_or_default() {
        recount(world, (player, id), content, |world, goal, count| {
            let counts = goal.on.as_ref() == Some(happening)
                && goal
                    .when
                    .holds_in(&Scope::new(world, world.entity(player)).with_context(context));
            counts.then(|| i32::from(count < goal.count))
        });
    }
}

/// Re-evaluates the goals that have only conditions, then advances the quests whose goals are all met.
pub(crate) fn advance_quests(world: &mut World, player: Entity, content: &Content) {
    for id in world.get::<Journal>(player).map(Journal::open_quests).unwrap_or_default() {
        if is_in_grace_period(world, player, id, content).unwrap_or(false) {
            continue;
        }
        recount(world, (player, id), content, |world, goal, count| {
            let holds = goal.on.is_none().then(|| goal.when.hold(world, player))?;
            (holds != (count > 0)).then_some(if holds { 1 } else { i32::MIN })
        });
        // If an effect is refused, the quest stays as it is and is tried again next tick.
        _ = Plan::carry_out(world, player, |plan| {
            advance_quest(plan, id, content).unwrap_or(Ok(()))
        });
    }
}

/// Whether the player's goals are all met only because of an edit in the last [`GRACE_TICKS`].
fn is_in_grace_period(
    world: &mut World,
    player: Entity,
    id: Id<Quest>,
    content: &Content,
) -> Option<bool> {
    let (journal, edition) = (world.get::<Journal>(player)?, content.edition(id));
    let (progress, now) = (journal.progress(id)?, *world.resource::<CurrentTick>());
    let noted = world.get::<EditGracePeriods>(player).and_then(|it| it.0.get(&id));
    if progress.edition == edition {
        if noted.is_some() {
            world.get_mut::<EditGracePeriods>(player)?.0.remove(&id);
        }
        return None;
    } else if let Some(&(_, until)) = noted.filter(|it| it.0 == edition) {
        return Some(now.0 < until);
    }
    let (quest, stage) = (content.get::<Quest>(id)?, journal.stage(id, content));
    let is_met = |(at, goal): (usize, &QuestGoal)| match goal.on {
        Some(_) => progress.count(at) >= goal.count,
        None => goal.when.hold(world, player),
    };
    let waits = stage.map_or(quest.hand_in.is_none(), |it| it.goals.iter().enumerate().all(is_met));
    let until = if waits { now.after(GRACE_TICKS) } else { 0 };
    world
        .entity_mut(player)
        .entry::<EditGracePeriods>()
        .or_default()
        .get_mut()
        .0
        .insert(id, (edition, until));
    if waits {
        let text = phrase!(
            "{quest} has changed, and will move on in a little while.",
            quest = phrase!(&quest.name)
        );
        world.resource_mut::<Outbox>().tell(player, text);
    }
    Some(waits)
}

fn advance_quest(plan: &mut Plan, id: Id<Quest>, content: &Content) -> Option<Verdict> {
    let (journal, quest) = (plan.subject().get::<Journal>()?, content.get::<Quest>(id)?);
    let Some(stage) = journal.stage(id, content) else {
        return quest.hand_in.is_none().then(|| CompleteQuest(id).stage(plan));
    };
    let progress = journal.progress(id)?;
    if stage.goals.iter().enumerate().any(|(at, goal)| progress.count(at) < goal.count) {
        return None;
    }
    let content = content.clone();
    let text = phrase!("Your journal has a new entry for {quest}.", quest = phrase!(&quest.name));
    plan.then(move |player| {
        update_and_tell(player, text, |journal| journal.change(id, &content, Outline::finish_stage))
    });
    Some(stage.then.stage(plan))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_shared_state::<Journal>("story.journal", Audience::Owner).declare_action(
        "story.track_quest",
        "Chooses the quest that the tracker shows.",
        track,
    );
}

fn track(
    In(Request { player, action, .. }): In<Request<TrackQuest>>,
    mut journals: Query<&mut Journal>,
) -> Verdict {
    let is_open = |journal: &Mut<Journal>| {
        action.0.is_none_or(|quest| journal.open_quests().contains(&quest))
    };
    let journal = journals.get_mut(player).ok().filter(is_open);
    journal.ok_or(Refusal::new("You are not on that quest."))?.tracked = action.0;
    Ok(())
}
