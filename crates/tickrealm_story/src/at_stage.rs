//! The condition `AtStage`, and the check that the stages it names exist.

use std::{cell::RefCell, collections::BTreeSet, num::NonZeroUsize};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

thread_local! {
    // Conditions have no validation hook and may appear in any plugin's section. So each `AtStage` is recorded here
    // while it is parsed, and is validated when its quest is checked.
    static MENTIONED_STAGES: RefCell<BTreeSet<(Id<Quest>, StageRef)>> = RefCell::default();
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(untagged, expecting = "a stage is named by its id, or by its number from 1")]
enum StageRef {
    Number(NonZeroUsize),
    Id(String),
}

impl StageRef {
    fn index_in(&self, quest: &Quest) -> Option<usize> {
        match self {
            Self::Number(number) => Some(number.get() - 1).filter(|&it| it < quest.stages.len()),
            Self::Id(id) => quest.stages.iter().position(|it| it.id.as_ref() == Some(id)),
        }
    }
}

#[derive(Deserialize)]
#[serde(from = "RawAtStage")]
struct AtStage(Id<Quest>, StageRef);

#[derive(Deserialize)]
struct RawAtStage(Id<Quest>, StageRef);

impl From<RawAtStage> for AtStage {
    fn from(RawAtStage(quest, stage): RawAtStage) -> Self {
        MENTIONED_STAGES.with_borrow_mut(|named| named.insert((quest, stage.clone())));
        Self(quest, stage)
    }
}

impl Condition for AtStage {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        let content = world.resource::<Content>();
        let index = content.get::<Quest>(self.0).and_then(|quest| self.1.index_in(quest));
        subject.get::<Journal>().is_some_and(|journal| {
            journal.status(self.0, content) == QuestStatus::InProgress
                && journal.progress(self.0).is_some_and(|progress| Some(progress.stage) == index)
        })
    }
}

/// Reports each stage of `quest` that an `AtStage` names but that does not exist.
pub(crate) fn check_named_stages(check: &mut Check, quest: &Quest) {
    let Some(id) = check.id::<Quest>() else { return };
    let name = check.content().id_text(id);
    MENTIONED_STAGES.with_borrow_mut(|named| {
        let first = (id, StageRef::Number(NonZeroUsize::MIN));
        let own: Vec<_> = named.range(first..).take_while(|it| it.0 == id).cloned().collect();
        for mention in own {
            named.remove(&mention);
            let message = match mention.1 {
                stage if stage.index_in(quest).is_some() => continue,
                StageRef::Number(number) => format!(
                    "`AtStage({name:?}, {number})` is used, but the last stage is {}",
                    quest.stages.len()
                ),
                StageRef::Id(id) => {
                    format!("`AtStage({name:?}, {id:?})` is used, but no stage has that id")
                }
            };
            check.fail("stages", message);
        }
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<AtStage>("AtStage");
}
