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
    static NAMED: RefCell<BTreeSet<(Id<Quest>, usize)>> = RefCell::default();
}

/// Stages count from 1.
#[derive(Deserialize)]
#[serde(from = "Written")]
struct AtStage(Id<Quest>, usize);

#[derive(Deserialize)]
struct Written(Id<Quest>, NonZeroUsize);

impl From<Written> for AtStage {
    fn from(Written(quest, stage): Written) -> Self {
        NAMED.with_borrow_mut(|named| named.insert((quest, stage.get())));
        Self(quest, stage.get())
    }
}

impl Condition for AtStage {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        subject.get::<Journal>().is_some_and(|journal| {
            journal.status(self.0, world.resource()) == QuestStatus::InProgress
                && journal.progress(self.0).is_some_and(|progress| progress.stage == self.1 - 1)
        })
    }
}

/// Reports each stage that content names beyond the `last` of the quest being checked.
pub(crate) fn check_named_stages(check: &mut Check, last: usize) {
    let Some(quest) = check.id::<Quest>() else { return };
    let id = check.content().id_text(quest);
    NAMED.with_borrow_mut(|named| {
        for (_, stage) in named.extract_if(.., |it| it.0 == quest).filter(|it| it.1 > last) {
            let message =
                format!("`AtStage({id:?}, {stage})` is used, but the last stage is {last}");
            check.fail("stages", message);
        }
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<AtStage>("AtStage");
}
