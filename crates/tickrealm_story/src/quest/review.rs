//! Finds quests that cannot be started, stages that cannot be passed, and quests that cannot be handed in.

use tickrealm_content::Review;

use crate::{prelude::*, reachable::Reachable};

pub(super) fn review_quests(review: &mut Review) {
    let (content, possible) = (review.content(), Reachable::new(review));
    let completions = possible.uses(review.mentions("CompleteQuest"));
    for (id, quest) in content.iter::<Quest>() {
        let name = content.id_text(id);
        if let Some(state) = possible.unmet_requirement(id) {
            let other = state.string.unwrap_or_default();
            let message = format!("quest `{name}` requires `{other}`, which can never be started");
            review.report(state.place, message, "mend that one, or drop the requirement");
        } else if !possible.quests.contains(&id) {
            let message =
                format!("the stages of quest `{name}` are unreachable: nothing starts it");
            let help = format!("add `StartQuest({name:?})` where a player can set it off");
            review.report(review.place(id, &[]), message, help);
        }
        // The remaining checks assume that the quest can start, so that one mistake is not reported many times.
        for (stage, goals) in quest.stages.iter().map(|it| &it.goals).enumerate() {
            for (goal, on) in goals.iter().map(|it| it.on.as_ref()).enumerate() {
                let Some((why, help)) =
                    on.and_then(|on| possible.why_impossible(review, on, Some(id)))
                else {
                    continue;
                };
                let path = ["stages", &stage.to_string(), "goals", &goal.to_string(), "on"];
                let message = format!(
                    "all after stage {} of quest `{name}` is unreachable: {why}",
                    stage + 1
                );
                review.report(review.place(id, &path), message, help);
            }
        }
        if quest.hand_in.is_some() && !possible.is_used(&completions, name, Some(id)) {
            let help = format!("add `CompleteQuest({name:?})` to a dialogue, or remove `hand_in`");
            let message = format!("quest `{name}` can never be handed in");
            review.report(review.place(id, &["hand_in"]), message, help);
        }
    }
}
