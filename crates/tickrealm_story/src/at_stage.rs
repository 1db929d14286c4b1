//! The condition `AtStage`, and the check that the stages it names exist.

use std::{cell::RefCell, collections::BTreeSet, num::NonZeroUsize};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

thread_local! {
    // A condition has no check of its own and may stand in any plugin's section, so each is noted as
    // it is read, for its quest's check to find.
    static NAMED: RefCell<BTreeSet<(Id<Quest>, Stage)>> = RefCell::default();
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(untagged, expecting = "a stage is named by its id, or by its number from 1")]
enum Stage {
    Number(NonZeroUsize),
    Id(String),
}

impl Stage {
    fn index_in(&self, quest: &Quest) -> Option<usize> {
        match self {
            Self::Number(number) => Some(number.get() - 1).filter(|&it| it < quest.stages.len()),
            Self::Id(id) => quest.stages.iter().position(|it| it.id.as_ref() == Some(id)),
        }
    }
}

#[derive(Deserialize)]
#[serde(from = "Written")]
struct AtStage(Id<Quest>, Stage);

#[derive(Deserialize)]
struct Written(Id<Quest>, Stage);

impl From<Written> for AtStage {
    fn from(Written(quest, stage): Written) -> Self {
        NAMED.with_borrow_mut(|named| named.insert((quest, stage.clone())));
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

/// Reports each stage that content names and `quest`, which is being checked, lacks.
pub(crate) fn check_named_stages(check: &mut Check, quest: &Quest) {
    let Some(id) = check.id::<Quest>() else { return };
    let name = check.content().id_text(id);
    NAMED.with_borrow_mut(|named| {
        let first = (id, Stage::Number(NonZeroUsize::MIN));
        let own: Vec<_> = named.range(first..).take_while(|it| it.0 == id).cloned().collect();
        for mention in own {
            named.remove(&mention);
            let message = match mention.1 {
                stage if stage.index_in(quest).is_some() => continue,
                Stage::Number(number) => format!(
                    "`AtStage({name:?}, {number})` is used, but the last stage is {}",
                    quest.stages.len()
                ),
                Stage::Id(id) => {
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
