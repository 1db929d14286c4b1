//! The effect `Hint`, which shows a player a short piece of advice.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;

/// A piece of advice for the player, in their language. The HUD shows it unless they have turned hints off.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Hint {
    /// The advice.
    pub text: String,
    /// The same for a touch screen, if that differs.
    pub touch: Option<String>,
    /// The name of a tab to draw attention to, such as `ui.inventory`.
    pub tab: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShowHint {
    text: ContentText,
    touch: Option<ContentText>,
    tab: Option<String>,
}

impl Effect for ShowHint {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (reader, scope) = (plan.subject(), plan.scope());
        let fill_in = |text: &ContentText| PlayerLanguage::translate(reader, text.fill(&scope));
        let hint = Hint {
            text: fill_in(&self.text),
            touch: self.touch.as_ref().map(fill_in),
            tab: self.tab.clone(),
        };
        let player = reader.id();
        plan.then(move |subject| subject.resource_mut::<Outbox>().to_player(player, hint));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        std::iter::once(&self.text).chain(&self.touch).for_each(|it| it.check(check));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.replicate_message::<Hint>("story.hint").declare_effect::<ShowHint>("Hint");
}
