//! The condition `AtStage`.

use std::num::NonZeroUsize;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

#[derive(Deserialize)]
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

/// Holds if the subject's quest is at the stage with this `id`, as in `AtStage("firewood", "chop")`. A number in place
/// of the id names a stage by its place, counted from 1.
#[derive(Deserialize)]

struct AtStage(Id<Quest>, StageRef);

impl Condition for AtStage {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        let content = world.resource::<Content>();
        let index = content.get::<Quest>(self.0).and_then(|quest| self.1.index_in(quest));
        subject.get::<Journal>().is_some_and(|journal| {
            journal.status(self.0, content) == QuestStatus::InProgress
                && journal.progress(self.0).is_some_and(|progress| Some(progress.stage) == index)
        })
    }

    fn check(&self, check: &mut Check) {
        let Some(quest) = check.content().get::<Quest>(self.0) else { return };
        let (name, last) = (check.content().id_text(self.0), quest.stages.len());
        let (written, why) = match &self.1 {
            stage if stage.index_in(quest).is_some() => return,
            StageRef::Number(number) => (number.to_string(), format!("the last stage is {last}")),
            StageRef::Id(id) => (format!("{id:?}"), "no stage has that id".to_owned()),
        };
        check.fail(&written, format!("`AtStage({name:?}, {written})` is used, but {why}"));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<AtStage>("AtStage");
}
