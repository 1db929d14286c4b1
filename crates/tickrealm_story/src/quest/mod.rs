//! The definition of a quest, and the conditions and effects that start, test and complete one.

mod offers;
mod review;

use std::{cell::RefCell, collections::BTreeSet};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub use self::offers::QuestOffers;
use crate::{journal, outline::Outline, prelude::*};

/// The definition of a quest.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct Quest {
    /// What players see it called.
    pub name: String,
    /// What the journal says before it is begun.
    pub summary: String,
    /// Its stages, which are done in order. It needs at least one.
    pub stages: Vec<QuestStage>,
    /// What the journal says after the last stage, until the effect `CompleteQuest`. Without it, the quest completes by
    /// itself after the last stage.
    pub hand_in: Option<String>,
    /// The blueprint of whoever starts the quest. They have an exclamation mark over their head while the player can
    /// start it. Without a giver the quest has no such mark.
    pub giver: Option<Id<Blueprint>>,
    /// Who has a question mark over their head once the quest is ready to hand in. Without it, the giver does.
    pub hand_in_to: Option<Id<Blueprint>>,
    /// The quest points that it earns.
    #[serde(default)]
    pub points: u16,
    /// Lower comes first in the journal, and is suggested first by the tracker.
    #[serde(default)]
    pub order: i32,
    /// Conditions that must hold for a player to start it.
    #[serde(default)]
    requires: Conditions,
    /// Effects that happen as it starts.
    #[serde(default)]
    on_start: Effects,
    /// Effects that happen as it is completed.
    #[serde(default)]
    rewards: Effects,
}

/// One part of a quest.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QuestStage {
    /// Names the stage for `AtStage`, and in saves, so that players keep their place however it is edited. Without an
    /// id it is recognised by its texts and its goals.
    pub id: Option<String>,
    /// What the journal says during this stage.
    pub journal: String,
    /// What the player must do, in any order. It needs at least one goal.
    pub goals: Vec<QuestGoal>,
    /// Effects that happen when all its goals are met. If they refuse, the stage waits until they can happen.
    #[serde(default)]
    pub(crate) then: Effects,
}

/// One thing to do in a stage of a quest. It needs `on`, `when` or both.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QuestGoal {
    /// What the tracker says.
    pub text: String,
    /// How many times the happening in `on` must come about. A count above 1 needs `on`. Default 1.
    #[serde(default = "once")]
    pub count: u32,
    /// A blueprint. The nearest thing of that kind gets a marker on the maps.
    pub find: Option<Id<Blueprint>>,
    /// A tile. Alone, it is the place that the maps point at. With `find`, only things within 12 tiles of it get the
    /// marker.
    pub near: Option<Tile>,
    /// The happening that counts toward it. Without one, the goal is met for as long as `when` holds.
    pub(crate) on: Option<Happening>,
    /// With `on`, the conditions that must hold for the happening to count. Without `on`, the goal is met while these
    /// hold.
    #[serde(default)]
    pub(crate) when: Conditions,
}

fn once() -> u32 {
    1
}

impl Quest {
    /// To whom it is handed in, if content says.
    pub fn receiver(&self) -> Option<Id<Blueprint>> {
        self.hand_in_to.or(self.giver)
    }
}

impl ContentKind for Quest {
    const NAME: &str = "quest";
}

impl Section for Quest {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        for text in [&self.name, &self.summary].into_iter().chain(&self.hand_in) {
            check.translatable(text);
        }
        check.at_least("stages", self.stages.len(), 1);

        let mut ids = BTreeSet::new();
        for stage in &self.stages {
            check.translatable(&stage.journal);
            if stage.goals.is_empty() {
                check.fail("goals", "a stage needs at least 1 goal");
                check.suggest("add one to `goals`");
            }
            if let Some(id) = stage.id.as_ref().filter(|&id| !ids.insert(id)) {
                check.fail(&format!("{id:?}"), format!("two stages have the id `{id}`"));
            }
        }
        for goal in self.stages.iter().flat_map(|stage| &stage.goals) {
            goal.on.iter().for_each(|it| it.check(check));
            check.translatable(&goal.text);
            check.at_least("count", goal.count, 1);
            if goal.on.is_none() && (goal.when.is_empty() || goal.count > 1) {
                check.fail_in_string(
                    &goal.text,
                    0,
                    "a goal needs `on`, or else `when` and no `count`",
                );
                check.suggest("add `on`");
            }
        }
    }
}

fn status(subject: EntityRef, quest: Id<Quest>, content: &Content) -> QuestStatus {
    subject
        .get::<Journal>()
        .map_or(QuestStatus::NotStarted, |journal| journal.status(quest, content))
}

/// Holds if the subject's quest has this status, as in `QuestIs("firewood", Ready)`.
#[derive(Deserialize)]
struct QuestIs(Id<Quest>, QuestStatus);

impl Condition for QuestIs {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        status(subject, self.0, world.resource()) == self.1
    }
}

/// Holds if the subject has not started the quest and its `requires` hold, as in `CanStart("firewood")`. If those
/// requirements lead back to the same quest, the inner `CanStart` does not hold.
#[derive(Deserialize)]
#[serde(transparent)]
struct CanStart(Id<Quest>);

thread_local! {
    // The quests whose requirements are being tested. It is a thread-local because `Condition::holds` has no parameter
    // that could carry them.
    static BEING_CHECKED: RefCell<BTreeSet<Id<Quest>>> = RefCell::default();
}

impl Condition for CanStart {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        let content = world.resource::<Content>();
        // Requirements that lead back to their own quest would otherwise be tested without end.
        if status(subject, self.0, content) != QuestStatus::NotStarted
            || !BEING_CHECKED.with_borrow_mut(|checking| checking.insert(self.0))
        {
            return false;
        }
        let quest = content.get::<Quest>(self.0);
        let holds = quest.is_some_and(|quest| quest.requires.hold(world, subject.id()));
        BEING_CHECKED.with_borrow_mut(|checking| checking.remove(&self.0));
        holds
    }
}

/// Holds if the subject has at least this many quest points, as in `QuestPoints(3)`.
#[derive(Deserialize)]
#[serde(transparent)]
struct QuestPoints(u32);

impl Condition for QuestPoints {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        subject.get::<Journal>().map_or(0, |journal| journal.points(world.resource())) >= self.0
    }
}

/// The quests that a plan starts or completes. It may do so to each only once.
#[derive(Default)]
struct QuestsInPlan(BTreeSet<Id<Quest>>);

impl Command for QuestsInPlan {
    type Out = ();

    fn apply(self, _: &mut World) {}
}

fn reserve_in_plan<'w>(plan: &mut Plan<'w>, id: Id<Quest>) -> Option<&'w Quest> {
    plan.draft::<QuestsInPlan>().0.insert(id).then(|| plan.world().resource::<Content>().get(id))?
}

/// Starts a quest and carries out its `on_start`, as in `StartQuest("firewood")`. It refuses unless `CanStart` holds.
#[derive(Deserialize)]
#[serde(transparent)]
struct StartQuest(Id<Quest>);

impl Effect for StartQuest {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let id = self.0;
        let quest =
            reserve_in_plan(plan, id).filter(|_| CanStart(id).holds(plan.world(), plan.subject()));
        let quest = quest.ok_or(Refusal::new("You cannot start that quest now."))?;
        let text = phrase!("Quest started: {quest}.", quest = phrase!(&quest.name));
        let content = plan.world().resource::<Content>();
        let (outline, edition) = (Outline::new(quest, content), content.edition(id));
        plan.then(move |player| {
            journal::update_and_tell(player, text, |journal| journal.start(id, outline, edition));
            crate::events::announce_quest(player, "quest_start", id);
        });
        quest.on_start.stage(plan)
    }
}

/// Completes a quest and pays its rewards, as in `CompleteQuest("firewood")`. It refuses unless the quest is `Ready`.
///
/// Pays the rewards in the same plan that marks the quest done, so they are paid once.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct CompleteQuest(pub(crate) Id<Quest>);

impl Effect for CompleteQuest {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let id = self.0;
        let quest = reserve_in_plan(plan, id)
            .filter(|_| QuestIs(id, QuestStatus::Ready).holds(plan.world(), plan.subject()));
        let quest = quest.ok_or(Refusal::new("That quest is not ready to be completed."))?;
        let text = phrase!("Quest complete: {quest}!", quest = phrase!(&quest.name));
        plan.then(move |player| {
            journal::update_and_tell(player, text, |journal| journal.complete(id));
            crate::events::announce_quest(player, "quest_complete", id);
        });
        quest.rewards.stage(plan)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(offers::plugin)
        .declare_content::<Quest>("quests")
        .declare_fields::<Quest>()
        .declare_review("quests", review::review_quests)
        .declare_condition::<QuestIs>("QuestIs")
        .declare_condition::<CanStart>("CanStart")
        .declare_condition::<QuestPoints>("QuestPoints")
        .declare_effect::<StartQuest>("StartQuest")
        .declare_effect::<CompleteQuest>("CompleteQuest");
}
